# Plain YOLOv5n on the tunnel data: the ablation's baseline.
_base_ = ["../_base_/yolov5.py", "_detector.py"]

model = dict(backbone=dict(scale="n"), bbox_head=_base_.head)
