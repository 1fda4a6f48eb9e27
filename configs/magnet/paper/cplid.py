# The paper's second experiment, on insulators (CPLID, Tao et al., 2018). No licence allows shipping weights.
_base_ = "../../_base_/stages_short.py"

verdicts = [dict(type="BoxMAP"), dict(type="Verdicts", wanted_a_d=1.0, harmless=["insulator"])]
photos = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadAnnotations"),
    dict(type="FrameImage", tile_size=(224, 288), mode="stretch"),
    dict(type="RandomTile", flip_x=0.5, scale=0.3, shift=0.1),
    dict(type="RandomExposure", contrast=0.3, brightness=0.3, colour=0.1),
    dict(type="PackDetInputs"),
]
options = {
    "pictures": dict(folder="work_dirs/public/cplid", tile_size=(224, 288), framing=dict(levelled=False)),
    "train_dataloader": dict(batch_size=8, dataset=dict(pipeline=photos)),
    "train_cfg": dict(max_iters=800),
    "model": dict(backbone=dict(scale="n")),
    "val_evaluator": verdicts,
    "test_evaluator": verdicts,
    "model_card": dict(trained_on="Insulators (CPLID, Tao et al., 2018).", harmless=("insulator",)),
}
# Halving scale n gives the widths of the paper's student, from a teacher that a CPU can train.
stages = dict(
    teacher=dict(config="{{fileDirname}}/yolov5s.py"),
    student=dict(
        config="{{fileDirname}}/distilled.py",
        start="teacher",
        teacher="teacher",
        options={"model.pruning_rate": 0.5},
    ),
)
