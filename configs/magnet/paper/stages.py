# Every stage of the arc magnet paper, for gpr stages.
stages = dict(
    scratch=dict(config="{{fileDirname}}/yolov5s.py"),
    pretrained=dict(config="{{fileDirname}}/pretrained.py"),
    teacher=dict(config="{{fileDirname}}/transferred.py", start="pretrained"),
    pruned=dict(config="{{fileDirname}}/pruned.py", start="teacher", train=False),
    retrained=dict(
        config="{{fileDirname}}/pruned.py",
        start="teacher",
        sweep={"model.pruning_rate": [0.6, 0.65, 0.7, 0.75, 0.8, 0.85]},
        # A_D in per cent plus the MB saved. Any model reaches any A_D by rejecting more sound parts.
        objective={"verdict/A_D_at_5pc": 100, "mb": -1},
    ),
    distilled=dict(
        config="{{fileDirname}}/distilled.py",
        start="teacher",
        teacher="teacher",
        chosen_by="retrained",
        options={"model.bbox_head.loss.positive_weight": 1.0},
    ),
    distilled_lambda=dict(
        config="{{fileDirname}}/distilled.py", start="teacher", teacher="teacher", chosen_by="retrained"
    ),
)
