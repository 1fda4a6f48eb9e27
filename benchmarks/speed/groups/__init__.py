"""One table to a module. Its `rows` measures them."""
