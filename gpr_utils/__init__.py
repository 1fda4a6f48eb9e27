"""Plumbing that `gpr` and `detection` share. It knows nothing of radar or of detectors."""
