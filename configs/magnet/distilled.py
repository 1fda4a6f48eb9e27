# The packaged model: student.py, taught further by teacher.py.
_base_ = ["student.py", "../_base_/distill.py"]

load_from = "work_dirs/magnet/student/iter_6000.pth"
distiller = dict(
    teacher_config="{{fileDirname}}/teacher.py",
    teacher_checkpoint="work_dirs/magnet/teacher/iter_1400.pth",
    # The student already fits the labels, so what it can still gain is the teacher's way of seeing.
    output=dict(weight=3.0),
    feature=dict(weight=5.0),
    masked=dict(weight=2.0),
)
optim_wrapper = dict(optimizer=dict(lr=0.003))
train_cfg = dict(max_iters=700, val_interval=350)
