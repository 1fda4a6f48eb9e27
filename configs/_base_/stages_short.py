# For a file of stages that must finish on a CPU: a few hundred steps each, by an optimiser that needs few.
options = dict(
    train_dataloader=dict(batch_size=16),
    train_cfg=dict(max_iters=500, val_interval=100_000),
    optim_wrapper=dict(optimizer=dict(_delete_=True, type="MuonAdamW", lr=0.008, weight_decay=0.05)),
    param_scheduler={"0.end": 30},
)
