# From your labelled B-scan images (--data) to a teacher, a distilled student and its control, for gpr stages.
stages = dict(
    start=dict(config="{{fileDirname}}/student.py"),
    teacher=dict(config="{{fileDirname}}/teacher.py", start="start"),
    student=dict(config="{{fileDirname}}/distilled.py", start="start", teacher="teacher", control=True),
)
