# The packaged network that reads the lining's back, bars and arches.
_base_ = "_data.py"

model = dict(
    type="StructureNet", data_preprocessor=dict(type="DetDataPreprocessor", mean=[128.0] * 3, std=[64.0] * 3)
)
model_card = dict(preprocessing=_base_.preprocessing, thresholds=dict(back=0.65, rebar=0.5, arch=0.4))

linings = dict(_base_.real, shares={"korea-lining": 5, "cavity": 1, "intact": 0.5})
train_dataloader = dict(
    dataset=dict(
        type="Mixture",
        datasets=[_base_.mixed, _base_.sound, dict(_base_.stock, source=linings, views=60)],
        shares=[0.66, 0.3, 0.04],
    ),
)

train_cfg = dict(max_iters=10_000, val_interval=1000)
custom_hooks = [_base_.ema]
val_evaluator = dict(type="StructureEntropy")
test_evaluator = dict(type="StructureEntropy")
default_hooks = dict(checkpoint=dict(save_best="structure/entropy", rule="less"))
