# The teacher, and the student with each way of teaching it, for gpr stages.
_base_ = "../_base_/stages_gpu.py"

student, teacher = "{{fileDirname}}/student.py", "{{fileDirname}}/teacher.py"
further = {"train_cfg.max_iters": 5000, "optim_wrapper.optimizer.lr": 0.005}
taught = dict(config="{{fileDirname}}/distilled.py", start="beginner", teacher="teacher")
no_maps = {f"distiller.{term}.weight": 0 for term in ("feature", "attention", "masked")}
stages = dict(
    teacher=dict(config=teacher),
    beginner=dict(config=student),
    undistilled=dict(config=student, start="beginner", options=further, sweep={"randomness.seed": [1, 2]}),
    output=dict(taught, options=further | no_maps),
    three=dict(taught, options=further | {"distiller.output.weight": 0}),
    four=dict(taught, options=further),
    int8=dict(config=student, start="four", train=False, int8=True),
    pruned=dict(
        config=teacher,
        start="teacher",
        options=further | {"model.type": "distill.PrunedYOLOv5", "model.pruning_rate": 0.7},
    ),
)
