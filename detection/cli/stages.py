"""Run the stages that a file lists, and compare them in a table.

The same command carries on if it is stopped.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mmengine.config import Config


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--data", help="a folder of labelled images, in place of the configs' own")
    parser.add_argument("--only", nargs="+", default=(), metavar="STAGE", help="these and what they need")
    parser.add_argument("--work-dir", help="folder for each stage's checkpoints and model file")


def run(plan: "Config", args: Namespace) -> None:
    from detection.engine.stages import run_stages, write_table

    if args.data:
        trained_on = f"The labelled images in {Path(args.data).resolve().name}."
        plan.merge_from_dict({"options.pictures.folder": args.data})
        plan.options.setdefault("model_card", {})
        plan.options.model_card.setdefault("trained_on", trained_on)
    results = list(run_stages(plan, args.only, args.packaged))
    print(write_table(results, Path(plan.work_dir, "table.md")))
    print(f"Each stage's model.onnx and plots are in its folder under {plan.work_dir}.")
