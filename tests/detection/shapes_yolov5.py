# A very small YOLOv5 on synthetic bars. This folder must be on the Python path, for `shapes`.
_base_ = ["../../configs/_base_/yolov5.py", "../../configs/_base_/schedule.py"]
custom_imports = dict(imports=["detection.training", "shapes"])

model = dict(
    backbone=dict(scale=(0.1, 0.125), channels=(64, 128, 256, 256, 256)), bbox_head=dict(num_classes=2)
)
model_card = dict(
    classes=("bright", "dark"),
    tile_size=(64, 96),
    score_threshold=0.3,
    trained_on="Synthetic bars",
    preprocessing=dict(background=128),
)

train_cfg = dict(max_iters=120)
optim_wrapper = dict(type="OptimWrapper")  # the same arithmetic on every CPU
default_hooks = dict(plots=None)
train_dataloader = dict(batch_size=8, dataset=dict(type="Shapes", length=10_000, seed=0))
val_dataloader = dict(dataset=dict(type="Shapes", length=32, seed=1))
test_dataloader = dict(
    dataset=dict(
        type="Shapes",
        length=32,
        seed=2,
        pipeline=[dict(type="LoadImageFromFile"), dict(type="PackDetInputs")],  # read by inference_detector
    )
)
