"""A step of training and of distillation, loading included, beside Ultralytics' own trainer."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.speed.bench import ROOT, Bench, Run, compare
from benchmarks.speed.inputs.configs import pictures_loader, yolov5_config
from benchmarks.speed.inputs.parts import training_parts
from benchmarks.speed.laps import BATCH, WARM_STEPS
from benchmarks.speed.peers import yolo
from benchmarks.speed.table import Row


class Network(NamedTuple):
    title: str
    peer_name: str
    #: The width that gives our YOLOv5 about its FLOPs in a training pass.
    width: float


class Case(NamedTuple):
    network: Network
    side_px: int = 192
    steps: int = 8
    teacher: Network | None = None
    #: With ReLU, as our students have, and an optimiser step as seldom as the peer's.
    is_lean: bool = False

    @property
    def work(self) -> str:
        return ("Distillation" if self.teacher else "Training") + ", lean" * self.is_lean


YOLO26N, YOLOV5NU = Network("YOLO26n", "yolo26n", 0.28), Network("YOLOv5nu", "yolov5n", 0.32)
DISTILLING = Case(YOLO26N, teacher=Network("YOLO26s", "yolo26s", 0.58))


def rows(bench: Bench) -> Iterator[Row]:
    cases = [case for net in (YOLO26N, YOLOV5NU) for case in bench.sizes(Case(net), Case(net, 384, 4))]
    alone = {}
    for case in (*cases, *(Case(net, is_lean=True) for net in (YOLO26N, YOLOV5NU)), DISTILLING):
        alone[case] = train(bench, case)
        yield beside_peer(bench, case, alone[case])
    if not bench.cpu_time:  # a process knows only its own
        for case in (Case(YOLO26N), DISTILLING):
            run = train(bench, case, processes=2)
            peer, note = ("One process", alone[case]), _rates(run, alone[case])
            yield compare(
                f"{case.work}, `torchrun`", f"{case.side_px} px", call=run, command=run, peer=peer, note=note
            )


def train(bench: Bench, case: Case, processes: int = 1) -> Run:
    """Several processes share the batch and the cores."""
    settings: dict[str, Any] = {
        "custom_imports": {"imports": ["detection.training", "benchmarks.speed.torch_calls"]},
        "train_dataloader": pictures_loader(training_parts(bench.scratch), case.side_px, BATCH // processes),
        "train_cfg": {"max_iters": WARM_STEPS + case.steps},
        "default_hooks": {"laps": {"type": "LapsHook", "steps": case.steps, "side_px": case.side_px}},
    }
    if case.is_lean:
        settings |= {"model": {"activation": "relu"}, "optim_wrapper": {"accumulative_counts": 4}}
    if case.teacher:
        teacher, weights = _teacher(bench, case.teacher)
        settings["distiller"] = {"teacher_config": str(teacher), "teacher_checkpoint": str(weights)}
    bases = ["distill"] if case.teacher else []
    config = yolov5_config(bench.scratch / "run.json", case.network.width, *bases, **settings)
    script = (ROOT / "tools" / "train.py", config)
    if processes == 1:
        return bench.run(sys.executable, *script)
    torchrun = (
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--standalone",
        f"--nproc-per-node={processes}",
    )
    return bench.run(*torchrun, *script, "--launcher=pytorch", threads=max(bench.threads // processes, 1))


def beside_peer(bench: Bench, case: Case, run: Run) -> Row:
    names = (case.network.peer_name, case.teacher.peer_name if case.teacher else None)
    theirs = bench.peer(yolo.train, *names, training_parts(bench.scratch), case.side_px, case.steps)
    gflops = (" + ".join(f"{each:.2f}" for each in side.facts["gflops"]) for side in (run, theirs))
    note = f"{_rates(run, theirs)}; {' against '.join(gflops)} GFLOPs"
    peer = (case.network.title, theirs)
    return compare(
        case.work, f"{case.side_px} px", case.side_px**2, call=run, command=run, peer=peer, note=note
    )


def _teacher(bench: Bench, network: Network) -> tuple[Path, Path]:
    config = yolov5_config(bench.scratch / "teacher.json", network.width)
    if not (weights := config.with_suffix(".safetensors")).exists():
        bench.with_torch("write_random_weights", config, weights)
    return config, weights


def _rates(*runs: Run) -> str:
    return " against ".join(f"{BATCH / run.part().seconds:,.1f}" for run in runs) + " pictures a second"
