# Steel and pipes in walls (Yue et al.), on the authors' split.
_base_ = "_images.py"

model_card = dict(classes=("steel", "pipe"))
data = dict(_base_.images, folder="work_dirs/public/p-gpr", width=256)
augment = dict(flip_x=0.5, scale=0.15, aspect=0.2, shift=(0.05, 0.03), contrast=0.25, noise=3)
train_dataloader = dict(dataset=dict(data, split="train", augment=augment))
val_dataloader = dict(dataset=dict(data, split="val"))
test_dataloader = dict(dataset=dict(data, split="test"))
train_cfg = dict(max_iters=1000, val_interval=500)
