# From the packaged detector to a teacher and a distilled student, for gpr stages. The budgets suit two cores.
student, teacher = "{{fileDirname}}/student.py", "{{fileDirname}}/teacher.py"
# A stage that goes on from another has a new seed, or it would see the same tiles again.
seed, steps, lr = "randomness.seed", "train_cfg.max_iters", "optim_wrapper.optimizer.lr"

stages = dict(
    student=dict(config=student, options={"load_from": "tunnel.safetensors", steps: 9000, lr: 0.005}),
    int8=dict(config=student, start="student", train=False, int8=True),
    # From random weights, the teacher would need many hours to see as many tiles as the student has.
    teacher=dict(
        config=teacher,
        start="student",
        options={"model.type": "distill.GrownYOLOv5", steps: 12_000, lr: 0.003, seed: 1},
    ),
    distilled=dict(
        config="{{fileDirname}}/distilled.py",
        start="student",
        teacher="teacher",
        control=True,
        options={seed: 2},
    ),
)
