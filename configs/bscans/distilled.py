# student.py's model, taught further by teacher.py with all four terms.
_base_ = ["student.py", "../_base_/distill.py"]

load_from = "work_dirs/bscans/student/iter_600.pth"
distiller = dict(
    teacher_config="{{fileDirname}}/teacher.py",
    teacher_checkpoint="work_dirs/bscans/teacher/iter_600.pth",
    output=dict(weight=3.0),
    feature=dict(weight=3.0),
    masked=dict(weight=1.0),
)
randomness = dict(seed=2)
optim_wrapper = dict(optimizer=dict(lr=0.001))
