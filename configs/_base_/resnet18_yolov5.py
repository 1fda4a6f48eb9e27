# YOLOv5's neck and head on a ResNet-18 that learnt from ImageNet (Ross Wightman's timm, Apache-2.0).
# Its 47 MB are fetched when a new run starts, and never for testing, export or teaching.
_base_ = "yolov5.py"

model = dict(
    data_preprocessor=dict(mean=[123.675, 116.28, 103.53], std=[58.395, 57.12, 57.375], bgr_to_rgb=True),
    backbone=dict(
        _delete_=True, type="PretrainedResNet", depth=18, weights="timm/resnet18.a1_in1k", lr_factor=0.1
    ),
    neck=dict(out_channels=(64, 128, 256)),
)
