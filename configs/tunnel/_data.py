# What every tunnel model learns from. docs/model-card.md has the commands that make and fetch it.
_base_ = "../_base_/schedule.py"
custom_imports = dict(imports=["detection.training", "gpr.training"])
preprocessing = dict(
    recipe="lining-1",
    rows=96,
    pixels_per_period=6.5,
    pixels_per_wavelength=8.0,
    zoom_exponent=0.35,
    lead_periods=1.0,
    margin_periods=0.7,
)
tiles = dict(type="SimulatedTiles", preprocessing=preprocessing, width=256)
real = dict(type="RealTiles", root="work_dirs/public", preprocessing=preprocessing, width=256)

# The detectors and the structure network share these views, which take 2 MB for each line.
stock = dict(type="StockedTiles", folder="work_dirs/views")
varied = dict(
    tiles,
    folder="work_dirs/lines/train",
    augmentation=dict(warp=0.7, clutter=0.4, image=0.07),
    clutter=dict(
        root=real["root"], shares={"intact": 2, "utility": 2, "p-gpr": 1, "korea-lining": 3, "gprpy": 1}
    ),
)
mixed = dict(stock, source=varied, views=10)
# Most of a tunnel is sound. A model that seldom sees a whole sound line calls its strongest echo a defect.
sound = dict(stock, source=dict(varied, folder="work_dirs/lines/sound-train"), views=10)

train_dataloader = dict(batch_size=32, collate_fn=dict(type="joined_collate"))
val_dataloader = dict(dataset=dict(tiles, folder="work_dirs/lines/val"))
test_dataloader = dict(
    dataset=dict(
        tiles,
        folder="work_dirs/lines/test",
        pipeline=[
            dict(type="LoadImageFromFile"),
            dict(type="DrawBScan", preprocessing=preprocessing, width=256),
            dict(type="PackDetInputs", meta_keys=_base_.meta_keys),
        ],
    )
)
