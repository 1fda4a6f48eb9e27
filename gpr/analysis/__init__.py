"""What an analyst measures on processed lines: permittivity, picks, positions and depth slices."""

from gpr.analysis.velocity import fit_permittivity

__all__ = ["fit_permittivity"]
