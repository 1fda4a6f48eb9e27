"""Detection on pictures of parts: `judge_all`, and `gpr detect --model magnet` to the page and the tables."""

from collections.abc import Iterator

from benchmarks.speed import calls
from benchmarks.speed.bench import Bench, compare
from benchmarks.speed.inputs.parts import labelled_parts
from benchmarks.speed.peers import yolo
from benchmarks.speed.table import Row


def rows(bench: Bench) -> Iterator[Row]:
    for size, counts in (((400, 300), (100, 1000)), ((4000, 3000), (2, 20))):
        for count in bench.sizes(*counts):
            folder = labelled_parts(bench.scratch, count, size, holed_share=0.2) / "images" / "train"
            yield compare(
                f"{size[0]:,} x {size[1]:,} px",
                f"{count:,} pictures",
                count,
                call=bench.ours(calls.judge, folder),
                command=bench.gpr("detect", folder, "--model", "magnet", "-o", "out"),
                peer=("YOLO26n", bench.peer(yolo.detect_pictures, folder)),
            )
