# The packaged model's network, learning from labels alone.
_base_ = ["../_base_/tiny_yolov5.py", "_detector.py"]

model = dict(
    data_preprocessor=dict(std=[32.0] * 3),
    bbox_head=dict(num_classes=5, anchors=_base_.anchors),
    test_cfg=dict(nms=_base_.nms),
)
train_cfg = dict(max_iters=6000, val_interval=1500)
