# A tiny student of sab_n.py. For sab_x.py, change the teacher and the tile size.
_base_ = ["../_base_/tiny_yolov5.py", "_data.py", "../_base_/distill.py"]

model = dict(bbox_head=dict(num_classes=len(_base_.classes)))
pictures = dict(tile_size=(256, 256))
_base_.test_dataloader.dataset.pipeline[1].update(pictures)  # for MMDetection's inferencers
distiller = dict(
    teacher_config="{{fileDirname}}/sab_n.py", teacher_checkpoint="work_dirs/rotor/sab_n/iter_5000.pth"
)
train_cfg = dict(max_iters=5000, val_interval=1000)
