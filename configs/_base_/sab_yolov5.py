# SAB-YOLOv5: SPD in the backbone and at the output end, ASPP and BiFPN, each of which also works alone.
# The paper's scale is "x".
_base_ = "yolov5.py"

model = dict(
    backbone=dict(downsample="SPDConv", pooling="ASPP"),
    neck=dict(type="BiFPNConcat", downsample="SPDConv"),
)
