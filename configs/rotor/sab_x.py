# SAB-YOLOv5 at the paper's scale. It needs a GPU.
_base_ = ["../_base_/sab_yolov5.py", "_data.py"]

model = dict(backbone=dict(scale="x"), bbox_head=dict(num_classes=len(_base_.classes)))
train_dataloader = dict(batch_size=8)
train_cfg = dict(max_iters=30_000, val_interval=3000)
