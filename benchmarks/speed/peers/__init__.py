"""The peers' jobs. They run in the peers' Python, so they import nothing of the toolkit."""
