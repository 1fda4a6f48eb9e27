# Arc magnets: the Magnetic-Tile set, with the split.csv that keeps each tile's six exposures together.
_base_ = "../_base_/schedule.py"

load, labels, pack = dict(type="LoadImageFromFile"), dict(type="LoadAnnotations"), dict(type="PackDetInputs")
# Stretching puts a part's edges, where it chips and cracks, at the tile's edges.
frame = dict(type="FrameImage", tile_size=(256, 256), mode="stretch", levelled=True)
flaws = [("Blowhole", "pit"), ("Break", "chip"), ("Crack", "crack"), ("Fray", "patch"), ("Uneven", "band")]
# The training split has only 39 defective tiles, so most flaws are pasted or painted on sound ones.
train_pipeline = [
    load,
    labels,
    frame,
    dict(type="RandomTile", flip_x=0.5, flip_y=0.5, scale=0.25, aspect=0.45),
    dict(type="BlendNegative", prob=0.45),
    dict(type="PasteObjects", prob=0.15),
    dict(type="PaintFlaws", prob=0.75, flaws=flaws),
    dict(type="PaintStains", prob=0.5),
    dict(type="RandomExposure", contrast=0.3, brightness=0.15, noise=2, blur=0.6),
    pack,
]
test_pipeline = [load, frame, dict(pack, meta_keys=_base_.meta_keys)]

data = dict(type="Pictures", folder="work_dirs/public/magnetic-tile")
train_dataloader = dict(
    dataset=dict(data, split="train", balance=0.5, negative_share=0.8, pipeline=train_pipeline)
)
val_dataloader = test_dataloader = dict(dataset=dict(data, split="val", pipeline=test_pipeline))
val_evaluator = test_evaluator = [dict(type="BoxMAP"), dict(type="Verdicts", wanted_a_d=0.9)]
model_card = dict(
    trained_on="Images of ferrite arc magnets (Magnetic-Tile: Huang, Qiu and Yuan, 2020), and synthetic "
    "flaws painted on them."
)
