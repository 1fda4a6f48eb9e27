# The packaged `tunnel` model. docs/model-card.md has the commands that make its data.
_base_ = ["../_base_/yolov5.py", "../_base_/schedule.py"]
custom_imports = dict(imports=["detection.training", "gpr.training"])

model = dict(
    backbone=dict(scale="n"),
    bbox_head=dict(num_classes=5),
    # One echo is one finding, and it is an alarm even if its class is in doubt.
    test_cfg=dict(suppression=dict(class_agnostic=True, objectness_only=True, overlap_threshold=0.25)),
)
model_card = dict(
    classes=("BM", "TK", "KD", "CS", "YBM"),
    tile_size=(96, 256),
    score_threshold=0.25,
    trained_on="Simulated tunnel linings only (2-D FDTD, 200 to 1,600 MHz). "
    "It has not been validated on labelled tunnel data.",
    preprocessing=dict(
        recipe="lining-1",
        rows=96,
        pixels_per_period=6.5,
        pixels_per_wavelength=8.0,
        zoom_exponent=0.35,
        lead_periods=1.0,
        margin_periods=0.7,
    ),
)

tiles = dict(type="SimulatedTiles", preprocessing=model_card["preprocessing"], width=256)
train_dataloader = dict(dataset=dict(tiles, folder="work_dirs/lines/train", tiles_per_view=8))
val_dataloader = dict(dataset=dict(tiles, folder="work_dirs/lines/val"))
test_dataloader = dict(
    dataset=dict(
        tiles, folder="work_dirs/lines/test", pipeline=[dict(type="LoadPicture"), dict(type="PackDetInputs")]
    )
)
