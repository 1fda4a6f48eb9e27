# YOLOv5-master on the tunnel data.
_base_ = ["../_base_/yolov5_master.py", "_detector.py"]

model = dict(bbox_head=_base_.head)
train_cfg = dict(max_iters=17_000, val_interval=1000)
