# The teacher, and the student with each way of teaching it, for gpr stages. It is sized for a GPU.
options = dict(train_dataloader=dict(num_workers=3), train_cfg=dict(val_interval=100_000))
student, teacher = "{{fileDirname}}/student.py", "{{fileDirname}}/teacher.py"
taught = dict(config="{{fileDirname}}/distilled.py", start="beginner", teacher="teacher")
# The schedule of distilled.py.
further = {"train_cfg.max_iters": 5000, "optim_wrapper.optimizer.lr": 0.005}
stages = dict(
    teacher=dict(config=teacher),
    beginner=dict(config=student),
    undistilled=dict(config=student, start="beginner", options=further, sweep={"randomness.seed": [1, 2]}),
    output=dict(
        taught, options={f"distiller.{term}.weight": 0 for term in ("feature", "attention", "masked")}
    ),
    three=dict(taught, options={"distiller.output.weight": 0}),
    four=taught,
    pruned=dict(
        config=teacher,
        start="teacher",
        options=further | {"model.type": "distill.PrunedYOLOv5", "model.pruning_rate": 0.7},
    ),
)
