# The rotor's stages on a short schedule, on commutators (KolektorSDD). Its licence forbids commercial use.
_base_ = "stages.py"

options = dict(
    pictures=dict(folder="work_dirs/public/commutator", classes=(), tile_size=(96, 256)),
    train_dataloader=dict(batch_size=12),
    train_cfg=dict(max_iters=500, val_interval=500),
    param_scheduler={"0.end": 50},
    model_card=dict(trained_on="KolektorSDD (Kolektor Group, Tabernik et al., CC BY-NC-SA 4.0)."),
)
