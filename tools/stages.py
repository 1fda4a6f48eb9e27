"""Run the stages that a file lists, and compare them in a table. The same command carries on if stopped."""

from pathlib import Path

from detection.cli import config_parser, configured
from detection.stages import run_stages, write_table

if __name__ == "__main__":
    parser = config_parser(__doc__)
    parser.add_argument("--data", help="a folder of labelled pictures, in place of the configs' own")
    parser.add_argument("--only", nargs="+", default=(), metavar="STAGE", help="these and what they need")
    parser.add_argument("--work-dir", help="folder for each stage's checkpoints and model file")
    args = parser.parse_args()
    with configured(args) as plan:
        if args.data:
            trained_on = f"The labelled pictures in {Path(args.data).resolve().name}."
            plan.merge_from_dict({"options.pictures.folder": args.data})
            plan.options.setdefault("model_card", {})
            plan.options.model_card.setdefault("trained_on", trained_on)
        results = list(run_stages(plan, args.only))
        print(write_table(results, Path(plan.work_dir, "table.md")))
        print(f"Each stage's model.onnx is in its folder under {plan.work_dir}.")
