# The papers' baseline, Faster R-CNN, on labelled B-scan images.
_base_ = ["../_base_/faster_rcnn.py", "../tunnel/_data.py"]

model = dict(roi_head=dict(bbox_head=dict(num_classes=5)))
load, labels, pack = dict(type="LoadImageFromFile"), dict(type="LoadAnnotations"), dict(type="PackDetInputs")
draw = dict(type="DrawBScan", preprocessing=_base_.preprocessing, width=256)
tile = dict(type="RandomTile", flip_x=0.5, scale=0.25, aspect=0.3, shift=(0.1, 0.08), mosaic=0.2)
exposure = dict(type="RandomExposure", contrast=0.3, noise=4)

data = dict(type="Pictures", folder="work_dirs/bscans/data")
train_dataloader = dict(
    batch_size=16,
    collate_fn=dict(type="pseudo_collate"),
    dataset=dict(data, split="train", balance=0.5, pipeline=[load, labels, draw, tile, exposure, pack]),
)
val_dataloader = test_dataloader = dict(
    dataset=dict(data, _delete_=True, split="val", pipeline=[load, draw, pack])
)
optim_wrapper = dict(optimizer=dict(lr=0.002))
train_cfg = dict(max_iters=1200, val_interval=200)
