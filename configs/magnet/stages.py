# The packaged `magnet` model, for gpr stages. With --data, a model of your own parts.
stages = dict(
    teacher=dict(config="{{fileDirname}}/teacher.py"),
    undistilled=dict(config="{{fileDirname}}/student.py"),
    student=dict(config="{{fileDirname}}/distilled.py", start="undistilled", teacher="teacher"),
    # Three views reject far fewer sound parts than one. A fourth would cost more time than it gains.
    packaged=dict(
        config="{{fileDirname}}/student.py", start="student", train=False, options=dict(mirrors=["x", "y"])
    ),
)
