# The student, taught by teacher.py with all four terms. Their weights are not tuned.
_base_ = ["student.py", "../_base_/distill.py"]

distiller = dict(
    teacher_config="{{fileDirname}}/teacher.py", teacher_checkpoint="work_dirs/tunnel/teacher/iter_12000.pth"
)
