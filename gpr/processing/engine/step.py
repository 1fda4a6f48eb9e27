"""What makes a function a step. Its signature serves Python, `--step`, recipe files and the history."""

import inspect
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import update_wrapper
from typing import Annotated, Any, Concatenate, Generic, Literal, ParamSpec, get_args, get_origin, overload

import numpy as np

from gpr.errors import InputError
from gpr.io.user_text import suggestion
from gpr.processing.engine.blocks import LazyLine, lazy, load
from gpr.processing.engine.threads import serial_blas
from gpr.radargram import Applied, Line, Radargram

P = ParamSpec("P")


@dataclass(frozen=True)
class Within:
    """The values that a number may take, ends included."""

    low: float
    high: float


Positive = Annotated[float, Within(1e-6, 1e9)]
NotNegative = Annotated[float, Within(0, 1e9)]
Number = Annotated[float, Within(-1e9, 1e9)]
Index = Annotated[int, Within(0, 1e12)]
Count = Annotated[int, Within(1, 100_000)]
Fraction = Annotated[float, Within(0, 1)]
Permittivity = Annotated[float, Within(1, 100)]

STEPS: dict[str, "Step[...]"] = {}
_TRUTH = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


class Step(Generic[P]):
    """Decorates a function from a lazy line and keyword arguments to a lazy line.

    Calling the step checks the arguments and adds them to the history. A `Radargram` gives a `Radargram`;
    any other line gives one that is computed as it is read.
    """

    def __init__(self, function: Callable[Concatenate[LazyLine, P], LazyLine]) -> None:
        update_wrapper(self, function)
        self._function: Callable[..., LazyLine] = function
        self.name = function.__name__
        self.parameters = dict(list(inspect.signature(function).parameters.items())[1:])
        STEPS[self.name] = self

    @overload
    def __call__(self, line: Radargram, /, *args: P.args, **arguments: P.kwargs) -> Radargram: ...

    @overload
    def __call__(self, line: Line, /, *args: P.args, **arguments: P.kwargs) -> Line: ...

    def __call__(self, line: Line, /, **arguments: Any) -> Line:  # type: ignore[misc]
        result = self.apply(lazy(line), **arguments)
        return load(result) if isinstance(line, Radargram) else result

    def apply(self, line: LazyLine, /, **arguments: Any) -> LazyLine:
        checked = self.checked(arguments)
        try:
            if 0 in line.shape:
                raise InputError("the line holds no samples")
            with serial_blas():
                result = self._function(line, **checked)
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None
        applied = Applied(self.name, checked | self.checked(checked | result.chosen))
        result.header = replace(result.header, history=(*result.header.history, applied))
        result.before = line
        return result

    def checked(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Every argument, defaults included, as its declared type. Text is converted."""
        for name in arguments:
            if name not in self.parameters:
                raise InputError(f"{self.name} has no argument {name!r}; {choices(name, self.parameters)}")
        checked = {}
        for name, parameter in self.parameters.items():
            value = arguments.get(name, parameter.default)
            if value is parameter.empty:
                raise InputError(f"{self.name} needs {name}; write {self.name}:{name}=VALUE")
            try:
                checked[name] = _converted(value, parameter.annotation)
            except ValueError as rule:
                raise InputError(f"{self.name}: {name} is {value!r}, but must be {rule}") from None
        return checked

    @property
    def usage(self) -> str:
        """The step as it is typed, with its defaults."""
        shown = []
        for name, parameter in self.parameters.items():
            if get_origin(parameter.annotation) is Literal:
                value = "|".join(get_args(parameter.annotation))
            else:
                value = {None: "auto", parameter.empty: "VALUE"}.get(parameter.default, parameter.default)
            shown.append(f"{name}={str(value).lower() if isinstance(value, bool) else value}")
        return ":".join(filter(None, [self.name, ",".join(shown)]))


def choices(typed: str, known: Iterable[str]) -> str:
    """The end of a message about a name that is not known."""
    names = list(known)
    with_units = [name for name in names if name.startswith(f"{typed}_")]
    if with_units:
        return f"did you mean {' or '.join(with_units)}?"
    return suggestion(typed, names) if names else "it takes none"


def _converted(value: Any, annotation: Any) -> Any:
    """The value as the annotated type, or a ValueError that states the rule."""
    text = str(value).strip().lower()
    kinds = get_args(annotation)
    if type(None) in kinds:
        return None if value is None or text == "auto" else _converted(value, kinds[0])
    if get_origin(annotation) is Literal:
        if text not in kinds:
            raise ValueError(f"one of {', '.join(kinds)}")
        return text
    if annotation is bool:
        if text not in _TRUTH:
            raise ValueError("true or false")
        return _TRUTH[text]
    kind, within = kinds
    try:
        number = float(value if isinstance(value, np.floating) else text)
    except ValueError:
        number = math.nan
    if not within.low <= number <= within.high or kind(number) != number:
        raise ValueError(f"a {'whole ' if kind is int else ''}number from {within.low:g} to {within.high:g}")
    return kind(number)


def interval_ns(line: LazyLine) -> float:
    if line.header.dz_m:
        raise InputError("the rows are depths, not times; put this step before depth")
    if not line.header.dt_ns:
        raise InputError("the time between samples is unknown; give it with --dt-ns")
    return line.header.dt_ns


def spacing_m(line: LazyLine) -> float:
    if not line.header.dx_m:
        raise InputError("the trace spacing is unknown; give it with --dx-m, or put the step distance first")
    return line.header.dx_m


def times_ns(line: LazyLine) -> np.ndarray:
    """The time of each row: from time zero once that is set, and until then from the first sample."""
    return (line.header.start_ns or 0.0) + interval_ns(line) * np.arange(line.shape[0])
