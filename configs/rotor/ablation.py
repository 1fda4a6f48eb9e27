# SAB-YOLOv5's modules one by one, at scale n on arc magnets, which are the same ferrite. For gpr stages.
_base_ = "../_base_/stages_short.py"

options = {"model.backbone.scale": "n", "pictures": dict(tile_size=(128, 128))}
plain = "{{fileDirname}}/../magnet/paper/yolov5s.py"
spd = {"model.backbone.downsample": "SPDConv"}
spd_output = {"model.neck.downsample": "SPDConv"}
aspp = {"model.backbone.pooling": "ASPP"}
bifpn = {"model.neck.type": "BiFPNConcat"}
stages = dict(
    baseline=dict(config=plain, sweep={"randomness.seed": [0, 1]}),
    spd=dict(config=plain, options=spd),
    spd_both=dict(config=plain, options=spd | spd_output),
    aspp=dict(config=plain, options=aspp),
    bifpn=dict(config=plain, options=bifpn),
    sab=dict(config=plain, options=spd | spd_output | aspp | bifpn),
)
