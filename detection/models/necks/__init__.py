"""Necks: feature pyramids."""
