"""The first stage: each file placed and put through the models, and what the output folder keeps of it."""
