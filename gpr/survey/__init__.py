"""A whole tunnel: the survey, the batch that examines its files, and the results."""
