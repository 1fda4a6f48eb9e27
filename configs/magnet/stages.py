# The packaged `magnet` model, for gpr stages. With --data, a model of your own parts.
stages = dict(
    teacher=dict(config="{{fileDirname}}/teacher.py"),
    undistilled=dict(config="{{fileDirname}}/student.py"),
    student=dict(config="{{fileDirname}}/distilled.py", start="undistilled", teacher="teacher", control=True),
    # Three views reject far fewer sound parts than one, and only doubtful images need them.
    packaged=dict(
        config="{{fileDirname}}/student.py",
        start="student",
        train=False,
        options={"mirrors": ["x", "y"], "model_card.doubtful": (0.14, 0.55)},
    ),
)
