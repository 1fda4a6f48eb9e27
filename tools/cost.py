"""`gpr cost` as an MMDetection-style script."""

from detection.cli import main

if __name__ == "__main__":
    main("cost")
