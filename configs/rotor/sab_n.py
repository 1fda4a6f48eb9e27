# SAB-YOLOv5 at a scale that trains on a CPU.
_base_ = "sab_x.py"

model = dict(backbone=dict(scale="n"))
pictures = dict(tile_size=(256, 256))
_base_.test_dataloader.dataset.pipeline[1].update(pictures)  # for MMDetection's inferencers
train_dataloader = dict(batch_size=16)
train_cfg = dict(max_iters=5000, val_interval=1000)
