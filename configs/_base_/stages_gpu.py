# For a file of stages on a GPU, where a step takes about as long with 256 small tiles as with 32.
options = dict(
    train_dataloader=dict(batch_size=256, num_workers=3),
    train_cfg=dict(max_iters=8000, val_interval=100_000),
    optim_wrapper=dict(mixed_precision=True),
    default_hooks=dict(checkpoint=dict(interval=2000)),
)
