"""`python -m gpr`, which is how torchrun starts it."""

from gpr.cli import main

if __name__ == "__main__":
    main(prog_name="gpr")
