# Training by iterations. An inheriting config gives each loader its dataset, and a model_card to export.
default_scope = "mmdet"
custom_imports = dict(imports=["detection.training"])  # a config that sets this keeps this entry first
randomness = dict(seed=0)

train_dataloader = dict(batch_size=16, num_workers=0, sampler=dict(type="InfiniteSampler", shuffle=True))
val_dataloader = dict(batch_size=16, num_workers=0, sampler=dict(type="DefaultSampler", shuffle=False))
test_dataloader = dict(batch_size=16, num_workers=0, sampler=dict(type="DefaultSampler", shuffle=False))

# The learning rate's course follows max_iters.
train_cfg = dict(type="IterationLoop", max_iters=10_000, val_interval=1000)
param_scheduler = [
    dict(type="LinearLR", start_factor=0.01, by_epoch=False, end=100),
    dict(type="LinearLR", start_factor=1.0, end_factor=0.02, by_epoch=False),  # or CosineAnnealingLR
]
optim_wrapper = dict(
    type="AutoOptimWrapper",  # bfloat16 where the CPU has it; or OptimWrapper, or AmpOptimWrapper
    constructor="GroupedOptimizer",
    optimizer=dict(type="MuonAdamW", lr=0.008, weight_decay=0.05),  # or AdamW, or SGD
    clip_grad=dict(max_norm=35.0, foreach=True),
)
# It averages about the last twentieth of the steps so far, which suits short and long runs alike.
ema = dict(type="EMAHook", ema_type="MomentumAnnealingEMA", gamma=20, momentum=0.0005, update_buffers=True)
custom_hooks = [dict(type="FitAnchorsHook"), ema]

# For a test pipeline's PackDetInputs, so that MMDetection's inferencers see tiles as the exported model does.
meta_keys = ("img_id", "img_path", "ori_shape", "img_shape", "scale_factor", "tiling", "origin")

val_cfg = dict(type="ValLoop")
test_cfg = dict(type="TestLoop")
val_evaluator = dict(type="BoxMAP")
test_evaluator = dict(type="BoxMAP")

default_hooks = dict(
    logger=dict(type="LoggerHook", interval=50, log_metric_by_epoch=False),
    plots=dict(type="PlotsHook"),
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
visualizer = dict(type="DetLocalVisualizer", vis_backends=[dict(type="LocalVisBackend")])
