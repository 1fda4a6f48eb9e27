# A student for images of parts: 0.43 million parameters. ONNX Runtime fuses its ReLU into the convolutions.
_base_ = "yolov5.py"

model = dict(
    activation="relu",
    backbone=dict(scale=(0.33, 1), channels=(16, 32, 48, 80, 112)),
    neck=dict(out_channels=(48, 48, 80)),
    bbox_head=dict(loss=dict(overlap="eiou")),
)
