# The packaged student's teacher: a ResNet-18 that learnt from ImageNet, and keeps its first stage as it is.
_base_ = ["../_base_/resnet18_yolov5.py", "_detector.py"]

model = dict(
    data_preprocessor=dict(mean=[128.0] * 3, std=[32.0] * 3),
    backbone=dict(frozen_stages=1, lr_factor=0.15),
    neck=dict(out_channels=(64, 96, 128)),
    bbox_head=dict(num_classes=5, anchors=_base_.anchors, loss=dict(overlap="eiou")),
    test_cfg=dict(nms=_base_.nms),
)
train_dataloader = dict(batch_size=8)
train_cfg = dict(max_iters=1400, val_interval=700)
default_hooks = dict(checkpoint=dict(interval=200))
