"""What the toolkit tells a user about their input."""


class InputError(ValueError):
    """Input that cannot be used. The message is one line: the value, the rule and the likely fix."""


class InputWarning(UserWarning):
    """Input that was used, with something that the user should know."""
