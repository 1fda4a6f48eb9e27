"""Export a checkpoint as a model to run (OUT.onnx) or as weights to train on (OUT.safetensors)."""

from pathlib import Path

from detection.cli import config_parser, configured
from detection.export import export_onnx
from detection.training.loading import MODELS, load_detector
from detection.weights import write_safetensors

if __name__ == "__main__":
    parser = config_parser(__doc__)
    parser.add_argument("checkpoint", type=Path, help="a checkpoint, safetensors or a yolov5 state dict")
    parser.add_argument("out", type=Path)
    parser.add_argument("--int8", action="store_true", help="quantise, on the config's training data")
    args = parser.parse_args()
    if args.int8 and args.out.suffix != ".onnx":
        parser.error("--int8 is for an .onnx file")
    with configured(args) as config:
        if args.out.suffix == ".safetensors":
            detector, classes = load_detector(config, args.checkpoint)
            write_safetensors(detector.state_dict(), args.out, classes)
        elif hasattr(MODELS.get(config.model.type), "export"):  # it is no box detector, and knows its own way
            load_detector(config, args.checkpoint)[0].export(config, args.out)
        else:
            box_px, score = export_onnx(config, args.checkpoint, args.out, args.int8)
            print(f"In float it agrees with torch within {box_px:.1e} px and {score:.1e} in score.")
            if args.int8:
                print("Measure what INT8 costs with tools/test.py, and what it gains with tools/cost.py.")
        print(f"Wrote {args.out} ({args.out.stat().st_size / 1e6:.2f} MB).")
