"""The steps that a user names."""
