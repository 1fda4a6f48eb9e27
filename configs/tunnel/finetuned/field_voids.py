# Cavities and utilities in the ground (Mojahid et al.). It has no test split.
_base_ = "../../bscans/student.py"

model = dict(bbox_head=dict(num_classes=2))
model_card = dict(
    trained_on="Simulated linings, then images of ground cavities and utilities (Mojahid et al.)."
)
draw = dict(_base_.draw, preprocessing=dict(_base_.preprocessing, rows=160, image_stretch=1.0), width=160)
train_pipeline = [
    _base_.load,
    _base_.labels,
    draw,
    dict(type="RandomTile", flip_x=0.5, scale=0.5, aspect=0.3, shift=0.15),
    dict(type="BlendNegative", prob=0.4),
    dict(type="PasteObjects", prob=0.2),
    dict(type="RandomExposure", contrast=0.4, noise=4),
    dict(type="InvertEchoes", prob=0.5),
    _base_.pack,
]
data = dict(folder="work_dirs/public/field-voids", pipeline=[_base_.load, draw, _base_.test_pipeline[-1]])
train_dataloader = dict(dataset=dict(data, negative_share=0.12, pipeline=train_pipeline))
val_dataloader = test_dataloader = dict(dataset=data)
