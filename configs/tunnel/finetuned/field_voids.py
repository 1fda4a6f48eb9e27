# Cavities and utilities in the ground (Mojahid et al.). It has no test split.
_base_ = "_images.py"

preprocessing = dict(_base_.preprocessing, rows=160, image_stretch=1.0)
model_card = dict(classes=("cavities", "Utility"), tile_size=(160, 160), preprocessing=preprocessing)
data = dict(_base_.images, folder="work_dirs/public/field-voids", preprocessing=preprocessing, width=160)
augment = dict(flip_x=0.5, scale=0.5, aspect=0.3, shift=0.15, blend=0.4, paste=0.2, contrast=0.4, noise=4)
train_dataloader = dict(dataset=dict(data, split="train", invert=0.5, negative_share=0.12, augment=augment))
val_dataloader = dict(dataset=dict(data, split="val"))
test_dataloader = dict(dataset=dict(data, split="val"))
train_cfg = dict(max_iters=600, val_interval=600)
