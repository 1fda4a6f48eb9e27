# The teacher's modules one by one, for gpr stages: at scale n, from random weights, for minutes on one core.
options = dict(
    train_dataloader=dict(batch_size=16, dataset=dict(shares=[1, 0])),
    train_cfg=dict(max_iters=800, val_interval=100_000),
    param_scheduler={"0.end": 50},
)
plain = "{{fileDirname}}/yolov5n.py"
csfm, mdfpn = {"model.backbone.block": "C3CSFM"}, {"model.neck.type": "MDFPN"}
eiou, rwnms = {"model.bbox_head.loss.overlap": "eiou"}, {"model.test_cfg.nms.type": "rwnms"}
stages = dict(
    baseline=dict(config=plain, sweep={"randomness.seed": [0, 1, 2]}),
    c3csfm=dict(config=plain, options=csfm),
    mdfpn=dict(config=plain, options=mdfpn),
    eiou=dict(config=plain, options=eiou),
    rwnms=dict(config=plain, start="baseline", train=False, options=rwnms),
    master=dict(config=plain, options=csfm | mdfpn | eiou | rwnms),
    resnet=dict(config="{{fileDirname}}/teacher_resnet.py"),
)
