# The packaged network that reads the lining's back, bars and arches, and measures defects.
_base_ = "_data.py"

model = dict(
    type="StructureNet", data_preprocessor=dict(type="DetDataPreprocessor", mean=[128.0] * 3, std=[64.0] * 3)
)
model_card = dict(
    preprocessing=_base_.preprocessing,
    # docs/model-card.md says how these were set on the validation lines.
    thresholds=dict(back=0.5, back_error=0.12, rebar=0.3, arch=0.45, visibility=0.9),
    # Its large errors are mostly too deep, which is the side that passes a thin lining.
    back_lead_rows=0.3,
    ranges=dict(back_error=2.3, height_error=2.0),
)

linings = dict(_base_.real, shares={"korea-lining": 5, "concrete-rebar": 4, "cavity": 1, "intact": 0.5})
train_dataloader = dict(
    dataset=dict(
        type="Mixture",
        datasets=[_base_.simulated, dict(_base_.stock, source=linings, views=60)],
        shares=[0.95, 0.05],
    ),
)

train_cfg = dict(max_iters=10_500, val_interval=1000)
custom_hooks = [_base_.ema]
test_dataloader = dict(dataset=dict(pipeline=[dict(type="PackTile")]))
val_evaluator = dict(type="StructureEntropy")
test_evaluator = dict(type="StructureEntropy")
default_hooks = dict(checkpoint=dict(save_best="structure/entropy", rule="less"))
