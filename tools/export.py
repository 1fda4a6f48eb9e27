"""Export a checkpoint as a model to run (OUT.onnx) or as weights to train on (OUT.safetensors)."""

from pathlib import Path

from detection.cli import config_parser, configured
from detection.export import export_onnx
from detection.training.loading import load_detector
from detection.weights import write_safetensors

if __name__ == "__main__":
    parser = config_parser(__doc__)
    parser.add_argument("checkpoint", type=Path, help="a checkpoint, safetensors or a yolov5 state dict")
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    with configured(args) as config:
        if args.out.suffix == ".safetensors":
            detector, classes = load_detector(config, args.checkpoint)
            write_safetensors(detector.state_dict(), args.out, classes)
        else:
            box_px, score = export_onnx(config, args.checkpoint, args.out)
            print(f"Agrees with torch within {box_px:.1e} px and {score:.1e} in score.")
        print(f"Wrote {args.out} ({args.out.stat().st_size / 1e6:.2f} MB).")
