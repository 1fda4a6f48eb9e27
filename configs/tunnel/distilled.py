# The packaged student, taught further by teacher.py with all four terms. Their weights are not tuned.
_base_ = ["student.py", "../_base_/distill.py"]

load_from = "tunnel.safetensors"
distiller = dict(
    teacher_config="{{fileDirname}}/teacher.py",
    teacher_checkpoint="weights/tunnel-teacher.safetensors",
    output=dict(weight=3.0),
    feature=dict(weight=3.0),
    masked=dict(weight=1.0),
)
randomness = dict(seed=1)  # or it would see the first run's tiles again
optim_wrapper = dict(optimizer=dict(lr=0.005))
train_cfg = dict(max_iters=5000)
