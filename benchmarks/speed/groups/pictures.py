"""Detection on images of parts: `judge_all`, and `gpr detect --model magnet` to the page and the tables."""

from collections.abc import Iterator

from benchmarks.speed import calls
from benchmarks.speed.bench import Bench, compare
from benchmarks.speed.inputs.parts import magnet_images
from benchmarks.speed.peers import yolo
from benchmarks.speed.table import Row


def rows(bench: Bench) -> Iterator[Row]:
    for size, counts in ((None, (100, 1000)), ((4000, 3000), (2, 20))):
        for count in bench.sizes(*counts):
            folder = magnet_images(bench.scratch, count, size)
            yield compare(
                f"{size[0]:,} x {size[1]:,} px" if size else "Magnetic-Tile as published",
                f"{count:,} images",
                count,
                call=bench.ours(calls.judge, folder),
                command=bench.gpr("detect", folder, "--model", "magnet", "-o", "out"),
                peer=("YOLO26n", bench.peer(yolo.detect_pictures, folder)),
            )
