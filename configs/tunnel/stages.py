# The teacher, and the student with each way of teaching it, for gpr stages on a GPU.
options = dict(
    train_dataloader=dict(batch_size=192, num_workers=3, pin_memory=True),
    train_cfg=dict(max_iters=3000, val_interval=100_000),
    optim_wrapper=dict(mixed_precision=True, optimizer=dict(lr=0.006)),
    default_hooks=dict(checkpoint=dict(interval=2000)),
    randomness=dict(seed=1),  # or a later stage would see the first one's tiles again
)
first = {"randomness.seed": 0, "optim_wrapper.optimizer.lr": 0.01, "train_dataloader.num_workers": 5}

student, teacher = "{{fileDirname}}/student.py", "{{fileDirname}}/teacher.py"
taught = dict(config="{{fileDirname}}/distilled.py", start="beginner", teacher="teacher")
no_maps = {f"distiller.{term}.weight": 0 for term in ("feature", "attention", "masked")}
stages = dict(
    teacher=dict(
        config=teacher, options=first | {"train_dataloader.batch_size": 384, "train_cfg.max_iters": 4000}
    ),
    beginner=dict(
        config=student, options=first | {"train_dataloader.batch_size": 256, "train_cfg.max_iters": 6000}
    ),
    undistilled=dict(config=student, start="beginner"),
    output=dict(taught, options=no_maps),
    three=dict(taught, options={"distiller.output.weight": 0}),
    four=taught,
    int8=dict(config=student, start="four", train=False, int8=True),
    pruned=dict(
        config=teacher,
        start="teacher",
        options={"model.type": "distill.PrunedYOLOv5", "model.pruning_rate": 0.7},
    ),
)
