"""How a long job tells of its progress and its problems."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from warnings import warn

from gpr.errors import InputWarning

#: Takes the amount of work just done, and a few words on each file that it finished.
Advance = Callable[[int, Sequence[str]], None]


class Monitor:
    """Problems become `InputWarning`s, and the rest is silent. Subclass it to show them in another way."""

    def problem(self, file: str, warnings: Iterable[str] = (), error: str | None = None) -> None:
        """The job carries on. With an `error`, it does so without that file."""
        for text in filter(None, (*warnings, error)):
            warn(f"{file}: {text}", InputWarning, stacklevel=2)

    def note(self, text: str) -> None:
        """Something that the user may have meant otherwise."""
        warn(text, InputWarning, stacklevel=2)

    def status(self, text: str) -> None:
        """What the job is doing."""

    @contextmanager
    def progress(self, title: str, total: int) -> Iterator[Advance]:
        yield lambda _amount, _finished: None
