"""A toolkit for ground-penetrating radar."""
