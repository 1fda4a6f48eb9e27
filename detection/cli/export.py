"""Export a checkpoint as a model to run, or as weights to train on."""

from argparse import ArgumentError, ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mmengine.config import Config


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("checkpoint", type=Path, help="a checkpoint, safetensors or a yolov5 state dict")
    parser.add_argument("out", type=Path, help="NAME.onnx to run, or NAME.safetensors to train on")
    parser.add_argument("--int8", action="store_true", help="quantise, on the config's training data")


def run(config: "Config", args: Namespace) -> None:
    from detection.deploy.export import export_onnx
    from detection.deploy.weights import write_safetensors
    from detection.engine.loading import MODELS, load_detector
    from detection.runtime import Predictor

    if args.int8 and args.out.suffix != ".onnx":
        raise ArgumentError(None, "--int8 is for an .onnx file")
    if args.out.suffix == ".safetensors":
        detector, classes = load_detector(config, args.checkpoint)
        write_safetensors(detector.state_dict(), args.out, classes)
    elif hasattr(MODELS.get(config.model.type), "export"):  # it is no box detector, and knows its own way
        load_detector(config, args.checkpoint)[0].export(config, args.out)
    else:
        box_px, score = export_onnx(config, args.checkpoint, args.out, args.int8)
        print(f"In float it agrees with torch within {box_px:.1e} px and {score:.1e} in score.")
        if (card := Predictor(args.out, 1).card).framing and not card.familiarity:
            print("Without its training images, it cannot tell a blurred or foreign image from a sound part.")
        if args.int8:
            print("Measure what INT8 costs with the test command, and what it gains with the cost command.")
    print(f"Wrote {args.out} ({args.out.stat().st_size / 1e6:.2f} MB).")
