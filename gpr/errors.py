"""What the toolkit tells a user about their input."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


class InputError(ValueError):
    """Input that cannot be used. The message is one line: the value, the rule and the likely fix."""


class OptionError(InputError):
    """An option that cannot be used. `option` is its name in Python, if one alone is at fault."""

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option


class MistakesError(InputError):
    """Mistakes that stop a job before it writes anything, one to a line, to be put right together."""

    def __init__(self, *mistakes: str) -> None:
        super().__init__(*mistakes)
        self.mistakes = mistakes

    def __str__(self) -> str:
        return "\n".join(self.mistakes)


@contextmanager
def blaming(option: str) -> Iterator[None]:
    """Any `InputError` of the block is this option's fault."""
    try:
        yield
    except InputError as error:
        raise OptionError(str(error), option) from None


class InputWarning(UserWarning):
    """Input that was used, with something that the user should know."""


def missing_extra(name: str, error: ImportError) -> str:
    """The command names this Python, since any other's pip would look the toolkit up in an index."""
    return (
        f"this needs the `{name}` extra ({error}). "
        f'Install it with: {sys.executable} -m pip install "gpr-toolkit[{name}]"'
    )


def try_on_file(
    job: Callable[[], T],
    path: Path,
    failures: tuple[type[Exception], ...] = (InputError, OSError, MemoryError),
) -> tuple[T | None, str | None, tuple[str, ...]]:
    """The value or the error of a job on a file, and its warnings. Those are caught process-wide."""
    value, error = None, None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", InputWarning)
        try:
            value = job()
        except failures as failure:
            error = reason(failure, path)
    told = (reason(str(w.message), path) for w in caught if issubclass(w.category, InputWarning))
    return value, error, tuple(dict.fromkeys(told))


def reason(problem: BaseException | str, path: Path) -> str:
    """One line, without the file's name."""
    if isinstance(problem, MemoryError):
        return "there is not enough memory for it"
    if isinstance(problem, OSError) and problem.strerror:
        other = problem.filename and str(problem.filename) != str(path)
        return f"{problem.strerror}: {problem.filename}" if other else problem.strerror
    text = " ".join(str(problem).removeprefix(f"{path}: ").splitlines())
    if isinstance(problem, str | InputError | OSError):
        return text
    return f"the program failed on it ({type(problem).__name__}: {text})"
