"""Saying which line of many an error or a warning is about."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from gpr.errors import InputError, InputWarning, OptionError, reason
from gpr.inputs import Input


@contextmanager
def naming(item: Input) -> Iterator[None]:
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", InputWarning)
            yield
    except (InputError, OSError) as error:
        kind = OptionError if isinstance(error, OptionError) else InputError
        raise kind(f"{item.label}: {reason(error, item.path)}") from None
    for message in dict.fromkeys(reason(str(warning.message), item.path) for warning in caught):
        warnings.warn(f"{item.label}: {message}", InputWarning, stacklevel=3)
