# A narrower RetinaNet distilled from that one, by config alone. The teacher's checkpoint is an option.
_base_ = ["shapes_retinanet.py", "../../configs/_base_/distill.py"]

model = dict(neck=dict(out_channels=8), bbox_head=dict(in_channels=8, feat_channels=8))
distiller = dict(teacher_config="{{ fileDirname }}/shapes_retinanet.py")
