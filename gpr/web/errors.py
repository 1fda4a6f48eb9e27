"""Errors that a page must tell from bad input."""

from gpr.errors import InputError


class StaleError(InputError):
    """A request is about something that has changed since its page saw it."""


class UnavailableError(InputError):
    """The storage cannot be used now. The same request may succeed later."""
