# Steel and pipes in walls (Yue et al.), on the authors' split.
_base_ = "_images.py"

# Its echoes are thin and very flat, so the images are drawn taller and narrower than usual.
preprocessing = dict(_base_.preprocessing, rows=128, image_stretch=0.55)
model_card = dict(classes=("steel", "pipe"), tile_size=(128, 160), preprocessing=preprocessing)
data = dict(_base_.images, folder="work_dirs/public/p-gpr", preprocessing=preprocessing, width=160)
augment = dict(
    flip_x=0.5, scale=0.25, aspect=0.4, shift=(0.1, 0.08), mosaic=0.3, contrast=0.4, gamma=0.2, noise=5
)
train_dataloader = dict(dataset=dict(data, split="train", augment=augment))
val_dataloader = dict(dataset=dict(data, split="val"))
test_dataloader = dict(dataset=dict(data, split="test"))
mirrors = ["x"]
train_cfg = dict(max_iters=1000, val_interval=500)
