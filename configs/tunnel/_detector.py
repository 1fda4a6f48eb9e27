# The classes, training mixture and suppression that the teacher and the student share.
_base_ = "_data.py"

model_card = dict(
    classes=("BM", "TK", "KD", "CS", "YBM"),
    tile_size=(96, 256),
    score_threshold=0.35,
    trained_on="Simulated tunnel linings (2-D FDTD, 200 to 1,600 MHz), and real images of ground cavities, "
    "pipes and walls. It has not been validated on labelled tunnel data.",
    preprocessing=_base_.preprocessing,
)
# Fitted to the training data once, because the output term compares the two heads anchor by anchor.
anchors = [
    [(8.5654, 15.6806), (19.6008, 14.4931), (14.3518, 24.0671)],
    [(43.3694, 14.3522), (31.9123, 24.8134), (89.2419, 13.1260)],
    [(68.8212, 23.9217), (176.7319, 20.6406), (70.9556, 54.0459)],
]

simulated = dict(
    _base_.tiles,
    folder="work_dirs/lines/train",
    tiles_per_view=8,
    augmentation=dict(warp=0.7, clutter=0.5, image=0.07),
    clutter=dict(
        root=_base_.real.root,
        shares={"intact": 2, "utility": 2, "p-gpr": 1, "korea-lining": 3, "gprpy": 1},
    ),
)
# Most of a tunnel is sound. A model that seldom sees a whole sound line calls its strongest echo a defect.
sound = dict(
    simulated, folder="work_dirs/lines/sound-train", augmentation=dict(warp=0.7, clutter=0.3, image=0.05)
)
ground = dict(
    _base_.real,
    shares={"cavity": 5, "utility": 3, "intact": 1, "p-gpr": 0.6, "gprpy": 0.1},
    mixed_with=("intact", "utility"),
)
train_dataloader = dict(
    batch_size=32,
    dataset=dict(type="Mixture", datasets=[simulated, sound, ground], shares=[0.64, 0.28, 0.08]),
)
optim_wrapper = dict(optimizer=dict(lr=0.007))
param_scheduler = dict(decay="linear")
