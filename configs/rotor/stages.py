# The small SAB-YOLOv5 and its student, for gpr stages.
stages = dict(
    teacher=dict(config="{{fileDirname}}/sab_n.py"),
    student=dict(config="{{fileDirname}}/distilled.py", teacher="teacher"),
)
