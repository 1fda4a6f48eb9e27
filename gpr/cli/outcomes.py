"""Doing a job on each input, and carrying on past those that fail."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import click

from gpr.cli.output import tell
from gpr.errors import try_on_file
from gpr.inputs import Input

T = TypeVar("T")


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """What became of one input. `error` and `warnings` are one line each, without the file's name."""

    item: Input
    value: T | None = None
    error: str | None = None
    warnings: tuple[str, ...] = ()

    def tell(self) -> None:
        tell(self.item.label, self.warnings, self.error)


def attempt(item: Input, job: Callable[[Input], T]) -> Outcome[T]:
    """Run the job and print nothing. Warnings are caught process-wide, so run one attempt to a process."""
    return Outcome(item, *try_on_file(lambda: job(item), item.path))


def run_each(items: Iterable[Input], job: Callable[[Input], T]) -> list[Outcome[T]]:
    """Run the job on each input in turn, printing warnings and failures as they come."""
    outcomes = []
    for item in items:
        outcomes.append(attempt(item, job))
        outcomes[-1].tell()
    return outcomes


def exit_if_failed(outcomes: Sequence[Outcome[Any]]) -> None:
    if any(outcome.error for outcome in outcomes):
        raise click.exceptions.Exit(1)
