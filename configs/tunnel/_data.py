# What every tunnel model learns from. docs/model-card.md has the commands that make and fetch it.
_base_ = "../_base_/schedule.py"
custom_imports = dict(imports=["detection.training", "gpr.training"])
preprocessing = dict(
    recipe="lining-2",
    rows=96,
    pixels_per_period=6.5,
    pixels_per_wavelength=8.0,
    zoom_exponent=0.35,
    lead_periods=1.0,
    margin_periods=0.7,
)
tiles = dict(type="SimulatedTiles", preprocessing=preprocessing, width=256)
real = dict(type="RealTiles", root="work_dirs/public", preprocessing=preprocessing, width=256)

# The detectors and the structure network share these views, which take 0.2 MB each.
stock = dict(type="StockedTiles", folder="work_dirs/views")
clutter = {"intact": 2, "utility": 2, "p-gpr": 1, "korea-lining": 3, "concrete-rebar": 1, "gprpy": 1}
varied = dict(
    tiles,
    folder="work_dirs/lines/train",
    line_pipeline=[
        dict(type="LengthenGap", prob=0.2),
        dict(type="ShortLine", prob=0.08),
        # Most of a tunnel is sound. A model that seldom sees a sound line calls its strongest echo a defect.
        dict(type="RandomSplice", sound_share=0.15),
        dict(type="RandomWarp", prob=0.55),
        dict(type="RandomFootprint", prob=0.3),
        dict(type="AddClutter", prob=0.2, root=real["root"], shares=clutter),
        dict(type="PlotAsImage", prob=0.08),
    ],
    least_visibility=0.35,
)
simulated = dict(stock, source=varied, views=32)
# Scores are for the defects whose echo is at least as strong as the clutter round it.
visible = dict(tiles, least_visibility=1.0)

train_dataloader = dict(batch_size=32, collate_fn=dict(type="joined_collate"))
val_dataloader = dict(dataset=dict(visible, folder="work_dirs/lines/val"))
test_dataloader = dict(
    dataset=dict(
        visible,
        folder="work_dirs/lines/test",
        pipeline=[
            dict(type="LoadImageFromFile"),
            dict(type="DrawBScan", preprocessing=preprocessing, width=256),
            dict(type="PackDetInputs", meta_keys=_base_.meta_keys),
        ],
    )
)
