# SAB-YOLOv5: three switches, each of which also works alone. The paper's scale is "x".
_base_ = "yolov5.py"

model = dict(
    backbone=dict(downsample="SPDConv", pooling="ASPP"),
    neck=dict(type="BiFPNConcat"),
)
