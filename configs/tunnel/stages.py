# The packaged model, its teacher, and each way of teaching it, for gpr stages. The budgets suit two cores.
options = dict(train_cfg=dict(val_interval=100_000))

student, teacher = "{{fileDirname}}/student.py", "{{fileDirname}}/teacher.py"
# A stage that goes on from another has a new seed, or it would see the same tiles again.
seed, steps, lr = "randomness.seed", "train_cfg.max_iters", "optim_wrapper.optimizer.lr"
wary = {"train_dataloader.dataset.shares": [0.6, 0.33, 0.07]}
brief = wary | {steps: 300, lr: 0.0005, seed: 3}

taught = dict(config="{{fileDirname}}/distilled.py", start="student", teacher="teacher")
no_maps = {f"distiller.{term}.weight": 0 for term in ("feature", "attention", "masked")}
stages = dict(
    beginner=dict(config=student, options={"model.bbox_head.loss.objectness_gain": 1.0}),
    further=dict(config=student, start="beginner", options=wary | {steps: 4000, lr: 0.003, seed: 1}),
    student=dict(config=student, start="further", train=False, averaged_with="beginner"),
    # From random weights, the teacher would need over ten hours to see as many tiles as the student has.
    teacher=dict(
        config=teacher,
        start="student",
        options={"model.type": "distill.GrownYOLOv5", steps: 800, lr: 0.001, seed: 2},
    ),
    undistilled=dict(config=student, start="student", options=brief),
    output=dict(taught, options=brief | no_maps),
    three=dict(taught, options=brief | {"distiller.output.weight": 0}),
    four=dict(taught, options=brief),
    int8=dict(config=student, start="four", train=False, int8=True),
    pruned=dict(
        config=teacher,
        start="teacher",
        options=brief | {"model.type": "distill.PrunedYOLOv5", "model.pruning_rate": 0.7, lr: 0.005},
    ),
)
