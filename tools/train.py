"""Train or distil the detector that a config describes."""

from detection.cli import config_parser, configured
from detection.training.run import train

if __name__ == "__main__":
    parser = config_parser(__doc__)
    parser.add_argument("--work-dir", help="folder for logs and checkpoints")
    parser.add_argument("--resume", action="store_true", help="go on from the folder's last checkpoint")
    parser.add_argument(
        "--launcher", choices=["none", "pytorch"], default="none", help="pytorch for torchrun"
    )
    args = parser.parse_args()
    with configured(args) as config:
        train(config, args.resume, args.launcher)
