# The packaged tunnel student, fine-tuned on a folder of labelled B-scan images. It stays a radar model.
_base_ = "../tunnel/student.py"

load_from = "tunnel.safetensors"
model = dict(bbox_head=dict(anchors=None), test_cfg=dict(nms=dict(_delete_=True, type="rwnms")))
model_card = dict(_delete_=True, trained_on="Labelled B-scan images.")

load, labels, pack = dict(type="LoadImageFromFile"), dict(type="LoadAnnotations"), dict(type="PackDetInputs")
draw = dict(type="DrawBScan", preprocessing=_base_.preprocessing, width=256)
# Depth and polarity can tell one defect from another, so nothing is turned over or inverted.
train_pipeline = [
    load,
    labels,
    draw,
    dict(type="RandomTile", flip_x=0.5, scale=0.25, aspect=0.3, shift=(0.1, 0.08), mosaic=0.2),
    dict(type="RandomExposure", contrast=0.3, noise=4),
    pack,
]
test_pipeline = [load, draw, dict(pack, meta_keys=_base_.meta_keys)]

data = dict(_delete_=True, type="Pictures", folder="work_dirs/bscans/data")
train_dataloader = dict(
    batch_size=16, dataset=dict(data, split="train", balance=0.5, pipeline=train_pipeline)
)
val_dataloader = test_dataloader = dict(dataset=dict(data, split="val", pipeline=test_pipeline))
optim_wrapper = dict(optimizer=dict(lr=0.002))
train_cfg = dict(max_iters=600, val_interval=100)
default_hooks = dict(checkpoint=dict(interval=100, save_best=None))
