# The pruned model, taught by the unpruned one. positive_weight is the paper's lambda.
_base_ = ["pruned.py", "../../_base_/distill_kl.py"]

model = dict(bbox_head=dict(loss=dict(positive_weight=1.85)))
distiller = dict(teacher_config="{{fileDirname}}/transferred.py", teacher_checkpoint=_base_.load_from)
