# The teacher's modules one by one, at scale n on a short schedule, for gpr stages.
_base_ = "../_base_/stages_gpu.py"

options = dict(train_dataloader=dict(batch_size=128), train_cfg=dict(max_iters=2000))
plain, master = "{{fileDirname}}/yolov5n.py", "{{fileDirname}}/teacher.py"
eiou = {"model.bbox_head.loss.overlap": "eiou"}
stages = dict(
    baseline=dict(config=plain, sweep={"randomness.seed": [0, 1, 2]}),
    c3csfm=dict(config=plain, options={"model.backbone.block": "C3CSFM"}),
    mdfpn=dict(config=plain, options={"model.neck.type": "MDFPN"}),
    eiou=dict(config=plain, options=eiou),
    rwnms=dict(
        config=plain, start="eiou", train=False, options=eiou | {"model.test_cfg.suppression.method": "rwnms"}
    ),
    master=dict(config=master, options={"model.backbone.scale": "n"}),
    # Two teachers at full size.
    master_s=dict(config=master),
    resnet=dict(config="{{fileDirname}}/teacher_resnet.py"),
)
