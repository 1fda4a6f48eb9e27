"""Detection heads and their priors."""
