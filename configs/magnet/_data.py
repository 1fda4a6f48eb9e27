# Arc magnets: the Magnetic-Tile set, with the split.csv that keeps each tile's six exposures together.
_base_ = "../_base_/schedule.py"

# Stretching puts a part's edges, where it chips and cracks, at the tile's edges.
data = dict(
    type="Pictures",
    folder="work_dirs/public/magnetic-tile",
    tile_size=(256, 256),
    framing=dict(mode="stretch", levelled=True),
)
plain = dict(
    flip_x=0.5, flip_y=0.5, scale=0.25, aspect=0.45, contrast=0.3, brightness=0.15, noise=2, blur=0.6
)
# The training split has only 39 defective tiles, so most flaws are pasted or painted on sound ones.
train_dataloader = dict(
    dataset=dict(
        data,
        split="train",
        negative_share=0.8,
        augment=dict(plain, blend=0.45, paste=0.15, paint=0.75, stain=0.5),
        flaws=[
            ("Blowhole", "pit"),
            ("Break", "chip"),
            ("Crack", "crack"),
            ("Fray", "patch"),
            ("Uneven", "band"),
        ],
    )
)
val_dataloader = dict(dataset=dict(data, split="val"))
test_dataloader = dict(dataset=dict(data, split="val"))
val_evaluator = test_evaluator = [dict(type="BoxMAP"), dict(type="Verdicts", wanted_a_d=0.9)]
param_scheduler = dict(decay="linear", warmup_iters=50)
model_card = dict(
    trained_on="Pictures of ferrite arc magnets (Magnetic-Tile: Huang, Qiu and Yuan, 2020), and synthetic "
    "flaws painted on them."
)
