"""A whole tunnel. The modules here read what the crew did; `examination` and `grading` work on it."""
