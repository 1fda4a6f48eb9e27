# A second teacher: a ResNet-18 that learnt from ImageNet, with YOLOv5-master's neck, loss and suppression.
_base_ = ["../_base_/resnet18_yolov5.py", "_detector.py"]

model = dict(
    data_preprocessor=dict(mean=[128.0] * 3, std=[64.0] * 3, bgr_to_rgb=False),
    backbone=dict(lr_factor=0.5),  # there is much to learn from, and it is little like photographs
    neck=dict(type="MDFPN"),
    bbox_head=dict(_base_.head, loss=dict(_base_.head.loss, overlap="eiou")),
    test_cfg=dict(nms=dict(type="rwnms")),
)
