# The packaged `magnet` model, for tools/stages.py. With --data, a model of your own parts.
stages = dict(
    teacher=dict(config="teacher.py"),
    undistilled=dict(config="student.py"),
    student=dict(config="distilled.py", start="undistilled", teacher="teacher"),
)
