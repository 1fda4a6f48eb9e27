"""Export to ONNX, and the exported networks alone, on one core."""

from collections.abc import Iterator

from benchmarks.speed import calls
from benchmarks.speed.bench import ROOT, Bench, compare
from benchmarks.speed.peers import yolo
from benchmarks.speed.table import Row
from gpr.models import MODELS_DIR

_SHAPE = (4, 96, 256, 3)


def rows(bench: Bench) -> Iterator[Row]:
    student, teacher = (ROOT / "configs" / "tunnel" / f"{name}.py" for name in ("student", "teacher"))
    weights = {student: MODELS_DIR / "tunnel.safetensors", teacher: bench.scratch / "master.safetensors"}
    networks = []
    for name, config, peer in bench.sizes(
        ("`tunnel`", student, "yolo26n"), ("YOLOv5-master", teacher, "yolo26s")
    ):
        if not weights[config].exists():
            bench.with_torch("write_random_weights", config, weights[config])
        own_file, peer_file = (bench.scratch / f"{stem}.onnx" for stem in (config.stem, peer))
        ours = bench.with_torch("run_tool", ROOT / "tools" / "export.py", config, weights[config], own_file)
        theirs = bench.peer(yolo.export, peer, _SHAPE[1:3], _SHAPE[0], peer_file)
        title = peer.replace("yolo", "YOLO")
        yield compare("Export", name, call=ours, command=ours, peer=(title, theirs))
        if config == student:
            networks.append((f"{name}, packaged in INT8", MODELS_DIR / "tunnel.onnx", title, peer_file))
        networks.append((name, own_file, title, peer_file))
    for name, own_file, title, peer_file in networks:
        yield compare(
            "Four tiles of 96 x 256 px",
            name,
            call=bench.ours(calls.run_network, own_file, _SHAPE, False),
            peer=(title, bench.ours(calls.run_network, peer_file, _SHAPE, True)),
        )
