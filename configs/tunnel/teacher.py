# YOLOv5-master on the tunnel data. It has the student's ReLU, so that it can be grown from that.
_base_ = ["../_base_/yolov5_master.py", "_detector.py"]

model = dict(activation="relu", bbox_head=_base_.head)
train_cfg = dict(max_iters=17_000, val_interval=1000)
