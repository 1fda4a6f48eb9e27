"""Simulated tunnel linings: random scenes, a 2-D FDTD solver and instrument effects."""
