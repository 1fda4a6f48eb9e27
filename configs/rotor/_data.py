# Line-scan pictures of unrolled rotors with their LabelImg files, split by `gpr dataset SOURCE -o FOLDER`.
_base_ = "../_base_/schedule.py"

classes = ("edge breakage", "crack", "crack-h", "subfissure")
# The smallest defects are 5 pixels across, so nothing is shrunk.
data = dict(
    type="Pictures",
    folder="work_dirs/rotor/data",
    classes=classes,
    tile_size=(640, 640),
    framing=dict(mode="tiles", levelled=True),
)
augment = dict(
    flip_x=0.5, flip_y=0.5, scale=0.2, focus=0.8, paste=0.3, contrast=0.3, brightness=0.15, noise=3
)
train_dataloader = dict(dataset=dict(data, split="train", negative_share=0.4, augment=augment))
val_dataloader = dict(batch_size=4, dataset=dict(data, split="val"))
test_dataloader = dict(batch_size=4, dataset=dict(data, split="val"))
val_evaluator = test_evaluator = [dict(type="BoxMAP"), dict(type="Verdicts", wanted_a_d=0.9)]
model_card = dict(trained_on="Line-scan pictures of rotors.")
