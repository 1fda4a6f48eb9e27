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

val_dataloader = dict(dataset=dict(tiles, folder="work_dirs/lines/val"))
test_dataloader = dict(
    dataset=dict(
        tiles, folder="work_dirs/lines/test", pipeline=[dict(type="LoadPicture"), dict(type="PackDetInputs")]
    )
)
