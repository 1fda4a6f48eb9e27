"""Data for training: augmented batches with no network, and `gpr dataset`."""

from collections.abc import Iterator

from benchmarks.speed.bench import ROOT, Bench, compare
from benchmarks.speed.inputs.configs import pictures_loader, yolov5_config
from benchmarks.speed.inputs.parts import TRAINING_PICTURES, labelled_parts, training_parts
from benchmarks.speed.laps import BATCH
from benchmarks.speed.peers import yolo
from benchmarks.speed.table import Row

_TILES = 320


def rows(bench: Bench) -> Iterator[Row]:
    folder = training_parts(bench.scratch)
    for side_px in bench.sizes(192, 384):
        loader = pictures_loader(folder, side_px, BATCH)
        config = yolov5_config(bench.scratch / "loading.json", 1, train_dataloader=loader)
        yield compare(
            f"{TRAINING_PICTURES} pictures, as mosaics",
            f"{side_px} px",
            side_px**2,
            call=bench.with_torch("load_batches", config, TRAINING_PICTURES),
            peer=("Ultralytics", bench.peer(yolo.load_batches, folder, side_px)),
        )

    lines = bench.scratch / "simulated"
    bench.gpr("simulate", "-o", lines, "-n", 2, "--length-m", 5, "--antenna", 400)
    config = bench.scratch / "tiles.py"
    source = f"dict(_base_.tiles, folder={str(lines)!r})"
    config.write_text(
        f"_base_ = {str(ROOT / 'configs' / 'tunnel' / '_data.py')!r}\n"
        f"stock = dict(source={source}, views=4, folder='views')\n"
        f"train_dataloader = dict(batch_size={BATCH}, dataset=dict(stock, type='StockedTiles'))",
        "utf-8",
    )
    run = bench.with_torch("load_batches", config, _TILES)
    yield compare(f"{_TILES} radar tiles, from stocked views", "96 x 256 px", call=run)

    for count in bench.sizes(100, 1000):
        folder = labelled_parts(bench.scratch, count, (400, 300))
        yield compare(
            "`gpr dataset`", f"{count:,} pictures", count, command=bench.gpr("dataset", folder, "-o", "out")
        )
