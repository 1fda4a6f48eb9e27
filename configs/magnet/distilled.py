# The packaged model: student.py, taught further by teacher.py.
_base_ = ["student.py", "../_base_/distill.py"]

load_from = "work_dirs/magnet/student/iter_6000.pth"
distiller = dict(
    teacher_config="{{fileDirname}}/teacher.py", teacher_checkpoint="work_dirs/magnet/teacher/iter_1300.pth"
)
optim_wrapper = dict(optimizer=dict(lr=0.002))
train_cfg = dict(max_iters=600, val_interval=300)
