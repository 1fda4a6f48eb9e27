# YOLOv5-master on the tunnel data.
_base_ = ["../_base_/yolov5_master.py", "_detector.py"]

model = dict(bbox_head=dict(num_classes=5, anchors=_base_.anchors))
train_cfg = dict(max_iters=17_000, val_interval=1000)
