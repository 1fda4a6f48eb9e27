"""The second stage: what was found in the files, merged along each line and held against the design."""
