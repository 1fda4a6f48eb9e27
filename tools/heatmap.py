"""Draw where a checkpoint looks, on the config's test data or on picture files."""

from pathlib import Path

from detection.cli import config_parser, configured
from detection.heatmap import draw_heat_maps

if __name__ == "__main__":
    parser = config_parser(__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("pictures", type=Path, nargs="*")
    parser.add_argument("-o", "--out", type=Path, required=True, help="a .png or .jpg")
    parser.add_argument("--count", type=int, default=8, help="the most tiles to draw")
    parser.add_argument("--layers", nargs="+", default=["backbone"], help="such as backbone.stages.1")
    parser.add_argument("--threshold", type=float, help="default: the model card's")
    args = parser.parse_args()
    if args.count < 1 or args.out.suffix.lower() not in (".png", ".jpg"):
        parser.error("--count must be 1 or more, and --out a .png or .jpg")
    if args.out.resolve() in [path.resolve() for path in args.pictures]:
        parser.error("--out would overwrite one of the pictures")
    with configured(args) as config:
        draw_heat_maps(
            config, args.checkpoint, args.out, args.pictures, args.count, args.layers, args.threshold
        )
        print(f"Wrote {args.out}.")
