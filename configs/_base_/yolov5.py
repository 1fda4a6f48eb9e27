# YOLOv5. An inheriting config sets at least the backbone's scale and the head's num_classes.
model = dict(
    type="YOLOv5",
    data_preprocessor=dict(type="DetDataPreprocessor", mean=[128.0] * 3, std=[64.0] * 3, pad_size_divisor=32),
    backbone=dict(type="YOLOv5Backbone", scale="s", block="C3"),  # n, s, m, l, x or (depth, width)
    neck=dict(type="YOLOv5Neck"),
    bbox_head=dict(
        type="YOLOv5Head",
        num_classes=80,
        loss=dict(type="YOLOv5Loss", overlap="ciou", box_gain=5.0, objectness_gain=1.0, class_gain=1.0),
    ),
    # The low threshold is for mAP. An exported model takes its threshold from model_card.
    test_cfg=dict(score_thr=0.001, nms=dict(type="nms"), max_per_img=100),
)
