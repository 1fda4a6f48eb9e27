# MMDetection's own RetinaNet, made very small.
_base_ = "../../configs/_base_/schedule.py"
custom_imports = dict(imports=["detection.training", "shapes"])

model = dict(
    type="RetinaNet",
    data_preprocessor=dict(type="DetDataPreprocessor", mean=[128.0] * 3, std=[64.0] * 3, pad_size_divisor=32),
    backbone=dict(type="ResNet", depth=18, base_channels=4, out_indices=(1, 2, 3), norm_eval=False),
    neck=dict(type="FPN", in_channels=[8, 16, 32], out_channels=16, num_outs=3),
    bbox_head=dict(
        type="RetinaHead",
        num_classes=2,
        in_channels=16,
        feat_channels=16,
        stacked_convs=1,
        anchor_generator=dict(type="AnchorGenerator", scales=[2], ratios=[0.5, 1.0], strides=[8, 16, 32]),
        loss_cls=dict(type="FocalLoss", use_sigmoid=True),
        loss_bbox=dict(type="L1Loss"),
    ),
    train_cfg=dict(
        assigner=dict(type="MaxIoUAssigner", pos_iou_thr=0.5, neg_iou_thr=0.4),
        allowed_border=-1,
        pos_weight=-1,
    ),
    test_cfg=dict(nms_pre=20, score_thr=0.001, nms=dict(type="nms", iou_threshold=0.5), max_per_img=10),
)

train_cfg = dict(max_iters=4)
default_hooks = dict(plots=None)
train_dataloader = dict(batch_size=4, dataset=dict(type="Shapes", length=100, seed=0))
val_dataloader = dict(dataset=dict(type="Shapes", length=4, seed=1))
test_dataloader = dict(dataset=dict(type="Shapes", length=4, seed=2))
