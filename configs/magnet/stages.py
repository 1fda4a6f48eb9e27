# The packaged `magnet` model, for tools/stages.py. With --data, a model of your own parts.
stages = dict(
    teacher=dict(config="teacher.py"),
    undistilled=dict(config="student.py"),
    student=dict(config="distilled.py", start="undistilled", teacher="teacher"),
    # Three views reject far fewer sound parts than one. A fourth would cost more time than it gains.
    packaged=dict(config="student.py", start="student", train=False, options=dict(mirrors=["x", "y"])),
)
