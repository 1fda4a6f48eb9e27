# Steel and pipes in walls (Yue et al.), on the authors' split.
_base_ = "../../bscans/student.py"

model = dict(bbox_head=dict(num_classes=2))
model_card = dict(trained_on="Simulated linings, then images of steel and pipes in walls (Yue et al.).")
# Its echoes are thin and very flat, so the images are drawn taller and narrower than usual.
draw = dict(_base_.draw, preprocessing=dict(_base_.preprocessing, rows=128, image_stretch=0.55), width=160)
train_pipeline = [
    _base_.load,
    _base_.labels,
    draw,
    dict(type="RandomTile", flip_x=0.5, scale=0.25, aspect=0.4, shift=(0.1, 0.08), mosaic=0.3),
    dict(type="RandomExposure", contrast=0.4, gamma=0.2, noise=5),
    _base_.pack,
]
data = dict(folder="work_dirs/public/p-gpr", pipeline=[_base_.load, draw, _base_.test_pipeline[-1]])
train_dataloader = dict(dataset=dict(data, pipeline=train_pipeline))
val_dataloader = dict(dataset=data)
test_dataloader = dict(dataset=dict(data, split="test"))
mirrors = ["x"]
train_cfg = dict(max_iters=1000, val_interval=500)
