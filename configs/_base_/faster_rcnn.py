# MMDetection's own Faster R-CNN on an ImageNet ResNet-18, as a baseline or a teacher. It cannot be exported.
coder = dict(type="DeltaXYWHBBoxCoder", target_means=[0.0] * 4)
assigner = dict(type="MaxIoUAssigner", ignore_iof_thr=-1)
sampler = dict(type="RandomSampler", neg_pos_ub=-1)
proposals = dict(nms_pre=500, max_per_img=200, nms=dict(type="nms", iou_threshold=0.7), min_bbox_size=0)

model = dict(
    type="FasterRCNN",
    data_preprocessor=dict(type="DetDataPreprocessor", mean=[128.0] * 3, std=[64.0] * 3, pad_size_divisor=32),
    backbone=dict(type="PretrainedResNet", depth=18, weights="timm/resnet18.a1_in1k"),
    neck=dict(type="FPN", in_channels=[128, 256, 512], out_channels=64, num_outs=3),
    rpn_head=dict(
        type="RPNHead",
        in_channels=64,
        feat_channels=64,
        anchor_generator=dict(
            type="AnchorGenerator", scales=[2, 3], ratios=[0.3, 0.6, 1.2], strides=[8, 16, 32]
        ),
        bbox_coder=dict(coder, target_stds=[1.0] * 4),
        loss_cls=dict(type="CrossEntropyLoss", use_sigmoid=True),
        loss_bbox=dict(type="L1Loss"),
    ),
    roi_head=dict(
        type="StandardRoIHead",
        bbox_roi_extractor=dict(
            type="SingleRoIExtractor",
            roi_layer=dict(type="RoIAlign", output_size=7, sampling_ratio=2),
            out_channels=64,
            featmap_strides=[8, 16, 32],
        ),
        bbox_head=dict(
            type="Shared2FCBBoxHead",
            in_channels=64,
            fc_out_channels=256,
            num_classes=80,
            bbox_coder=dict(coder, target_stds=[0.1, 0.1, 0.2, 0.2]),
            loss_bbox=dict(type="L1Loss"),
        ),
    ),
    train_cfg=dict(
        rpn=dict(
            assigner=dict(assigner, pos_iou_thr=0.7, neg_iou_thr=0.3, min_pos_iou=0.3),
            sampler=dict(sampler, num=256, pos_fraction=0.5, add_gt_as_proposals=False),
            allowed_border=-1,
            pos_weight=-1,
        ),
        rpn_proposal=proposals,
        rcnn=dict(
            assigner=dict(assigner, pos_iou_thr=0.5, neg_iou_thr=0.5, match_low_quality=False),
            sampler=dict(sampler, num=64, pos_fraction=0.25, add_gt_as_proposals=True),
            pos_weight=-1,
        ),
    ),
    test_cfg=dict(
        rpn=proposals, rcnn=dict(score_thr=0.001, nms=dict(type="nms", iou_threshold=0.5), max_per_img=100)
    ),
)
