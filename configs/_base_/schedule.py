# Training by iterations. An inheriting config gives each loader its dataset, and a model_card to export.
default_scope = "mmdet"
custom_imports = dict(imports=["detection.training"])  # a config that sets this keeps this entry first
randomness = dict(seed=0)

train_dataloader = dict(batch_size=16, num_workers=0, sampler=dict(type="InfiniteSampler", shuffle=True))
val_dataloader = dict(batch_size=16, num_workers=0, sampler=dict(type="DefaultSampler", shuffle=False))
test_dataloader = dict(batch_size=16, num_workers=0, sampler=dict(type="DefaultSampler", shuffle=False))

# The learning rate's course follows max_iters.
train_cfg = dict(type="IterationLoop", max_iters=10_000, val_interval=1000)
param_scheduler = dict(type="WarmupDecay", by_epoch=False, warmup_iters=200, decay="cosine", final_ratio=0.02)
optim_wrapper = dict(
    constructor="GroupedOptimizer",
    optimizer=dict(type="MuonAdamW", lr=0.008, weight_decay=0.05),  # or AdamW, or SGD
    clip_grad=dict(max_norm=35.0, foreach=True),
    mixed_precision=False,  # faster only on a GPU, or on a CPU with bfloat16 instructions
)
custom_hooks = [dict(type="FitAnchorsHook"), dict(type="EMAHook", ema_type="RampedEMA")]

val_cfg = dict(type="ValLoop")
test_cfg = dict(type="TestLoop")
val_evaluator = dict(type="BoxMAP")
test_evaluator = dict(type="BoxMAP")

default_hooks = dict(
    logger=dict(type="LoggerHook", interval=50, log_metric_by_epoch=False),
    checkpoint=dict(
        type="CheckpointHook",
        by_epoch=False,
        interval=500,
        max_keep_ckpts=2,
        save_best="box/mAP50",
        rule="greater",
    ),
)
log_processor = dict(by_epoch=False, window_size=50)
env_cfg = dict(dist_cfg=dict(backend="nccl"))  # gloo is used on the CPU, and on Windows
