# The arc magnet paper's distillation: alpha T^2 KL + (1 - alpha) x the detection loss, with alpha 0.5.
# Its detection loss is model.bbox_head.loss = dict(overlap="giou", positive_weight=1.85).
_base_ = "distill.py"

distiller = dict(
    detection_weight=0.5,
    output=dict(weight=0.5, temperature=1.5),
    feature=dict(weight=0.0),
    attention=dict(weight=0.0),
    masked=dict(weight=0.0),
)
