# YOLOv5-master, the teacher: YOLOv5s with four switches, each of which also works alone.
_base_ = "yolov5.py"

model = dict(
    backbone=dict(block="C3CSFM"),
    neck=dict(type="MDFPN"),
    bbox_head=dict(loss=dict(overlap="eiou")),
    test_cfg=dict(nms=dict(type="rwnms")),
)
