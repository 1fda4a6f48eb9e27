"""Draw where a checkpoint looks, on test data or on image files."""

from argparse import ArgumentError, ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mmengine.config import Config


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("images", type=Path, nargs="*", help="default: the config's test data")
    parser.add_argument("-o", "--out", type=Path, required=True, help="a .png or .jpg")
    parser.add_argument("--count", type=int, default=8, help="the most tiles to draw")
    parser.add_argument("--layers", nargs="+", default=["backbone"], help="such as backbone.stages.1")
    parser.add_argument("--threshold", type=float, help="default: the model card's")


def run(config: "Config", args: Namespace) -> None:
    from detection.evaluation.heatmap import draw_heat_maps

    if args.count < 1 or args.out.suffix.lower() not in (".png", ".jpg"):
        raise ArgumentError(None, "--count must be 1 or more, and --out a .png or .jpg")
    if args.out.resolve() in [path.resolve() for path in args.images]:
        raise ArgumentError(None, "--out would overwrite one of the images")
    draw_heat_maps(config, args.checkpoint, args.out, args.images, args.count, args.layers, args.threshold)
    print(f"Wrote {args.out}.")
