# The packaged student, to be fine-tuned on a folder of B-scan images with two classes of its own.
_base_ = "../student.py"

load_from = "tunnel.safetensors"
model = dict(
    bbox_head=dict(num_classes=2, anchors=None),
    test_cfg=dict(suppression=dict(_delete_=True, method="rwnms")),
)
model_card = dict(second_look=False)
images = dict(_delete_=True, type="BScanImages", preprocessing=_base_.preprocessing)
train_dataloader = dict(batch_size=16)
optim_wrapper = dict(optimizer=dict(lr=0.002))
param_scheduler = dict(warmup_iters=50)
default_hooks = dict(checkpoint=dict(interval=500, save_best=None))
