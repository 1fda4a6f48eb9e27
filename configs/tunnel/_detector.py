# The classes, anchors and training mixture that the teacher and the student share.
_base_ = "_data.py"

model_card = dict(
    classes=("BM", "TK", "KD", "CS", "YBM"),
    tile_size=(96, 256),
    score_threshold=0.37,
    second_look=True,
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
# Twice the usual weight on objectness, since a false alarm costs an inspector a look, or a drill hole.
head = dict(num_classes=5, anchors=anchors, loss=dict(objectness_gain=2.0))

ground = dict(
    _base_.real,
    shares={"cavity": 5, "utility": 3, "intact": 1, "p-gpr": 0.6, "concrete-rebar": 0.5, "gprpy": 0.1},
    mixed_with=("intact", "utility"),
)
train_dataloader = dict(
    dataset=dict(
        type="Mixture",
        datasets=[_base_.simulated, dict(_base_.stock, source=ground, views=60)],
        shares=[0.94, 0.06],
    )
)
optim_wrapper = dict(optimizer=dict(lr=0.007))
