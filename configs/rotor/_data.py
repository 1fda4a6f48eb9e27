# Line-scan images of unrolled rotors with their LabelImg files, split by `gpr dataset SOURCE -o FOLDER`.
_base_ = "../_base_/schedule.py"

classes = ("edge breakage", "crack", "crack-h", "subfissure")
load, labels, pack = dict(type="LoadImageFromFile"), dict(type="LoadAnnotations"), dict(type="PackDetInputs")
# The smallest defects are 5 pixels across, so nothing is shrunk.
frame = dict(type="FrameImage", tile_size=(640, 640), mode="tiles", levelled=True)
train_pipeline = [
    load,
    labels,
    frame,
    dict(type="RandomTile", flip_x=0.5, flip_y=0.5, scale=0.2, focus=0.8),
    dict(type="PasteObjects", prob=0.3),
    dict(type="RandomExposure", contrast=0.3, brightness=0.15, noise=3),
    pack,
]
test_pipeline = [load, frame, dict(pack, meta_keys=_base_.meta_keys)]

data = dict(type="Pictures", folder="work_dirs/rotor/data", classes=classes)
train_dataloader = dict(
    dataset=dict(data, split="train", balance=0.5, negative_share=0.4, pipeline=train_pipeline)
)
val_dataloader = test_dataloader = dict(batch_size=1, dataset=dict(data, split="val", pipeline=test_pipeline))
val_evaluator = test_evaluator = [dict(type="BoxMAP"), dict(type="Verdicts", wanted_a_d=0.9)]
model_card = dict(trained_on="Line-scan images of rotors.")
