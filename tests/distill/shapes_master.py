# A very small YOLOv5-master on synthetic bars.
_base_ = ["../../configs/_base_/yolov5_master.py", "../../configs/_base_/schedule.py"]
custom_imports = dict(imports=["detection.training", "shapes"])

model = dict(
    # Unlike the student's, so that the distiller has to convert.
    data_preprocessor=dict(mean=[0.0] * 3, std=[255.0] * 3),
    backbone=dict(scale=(0.1, 0.125), channels=(64, 128, 192, 320, 320)),
    bbox_head=dict(num_classes=2),
)
model_card = dict(tile_size=(64, 96), score_threshold=0.3, trained_on="Synthetic bars")

train_cfg = dict(max_iters=120)
optim_wrapper = dict(type="OptimWrapper", optimizer=dict(lr=0.02))  # the run is very short
default_hooks = dict(plots=None)
train_dataloader = dict(batch_size=8, dataset=dict(type="Shapes", length=10_000, seed=0))
val_dataloader = dict(dataset=dict(type="Shapes", length=32, seed=1))
test_dataloader = dict(dataset=dict(type="Shapes", length=32, seed=2))
