# The student: a YOLOv5 with 0.75 million parameters, narrowest where its maps are coarsest.
_base_ = ["../_base_/yolov5.py", "_detector.py"]

model = dict(
    activation="relu",
    backbone=dict(scale=(0.33, 1), channels=(16, 32, 64, 96, 160)),
    neck=dict(out_channels=(64, 64, 96)),
    bbox_head=dict(_base_.head, loss=dict(_base_.head.loss, overlap="eiou")),
    # One echo is one finding, and it is an alarm even if its class is in doubt.
    test_cfg=dict(
        nms=dict(type="rwnms", class_agnostic=True, objectness_only=True, iou_threshold=0.1, sigma=0.02)
    ),
)
train_cfg = dict(max_iters=17_000, val_interval=1000)
