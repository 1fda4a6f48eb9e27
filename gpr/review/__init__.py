"""A person's review of an output folder: its edits, the page that makes them, and what follows from them."""

from gpr.review.journal import Conflict
from gpr.review.review import Review

__all__ = ["Conflict", "Review"]
