"""Running steps in turn, as they are typed, listed or found in a history."""

from collections.abc import Iterable
from typing import overload

from gpr.errors import InputError
from gpr.processing.engine.blocks import lazy, load
from gpr.processing.engine.step import STEPS, choices
from gpr.radargram import Applied, Line, Radargram

#: What comes before time zero is dropped last, so that the filters see the whole direct wave.
DEFAULT_CHAIN = (
    Applied("time_zero", {"trim": False}),
    Applied("dewow"),
    Applied("bandpass"),
    Applied("background", {"method": "local"}),
    Applied("gain", {"method": "quiet"}),
    Applied("crop", {"from_ns": 0}),
)
MOST_STEPS = 64


def parse_step(text: str) -> Applied:
    """A step from `NAME` or `NAME:key=value,key=value`."""
    name, _, rest = text.partition(":")
    arguments: dict[str, str] = {}
    for pair in filter(str.strip, rest.split(",")):
        key, equals, value = pair.partition("=")
        if not equals or _spelled(key) in arguments:
            raise InputError(
                f"cannot read {pair.strip()!r} in {text!r}; write NAME:key=value,key=value, "
                "each key once and decimals with a point"
            )
        arguments[_spelled(key)] = value
    return Applied(name, arguments)


def step_text(applied: Applied, digits: int = 17) -> str:
    """The inverse of `parse_step`, without the arguments that are at their defaults."""
    parameters = STEPS[applied.step].parameters if applied.step in STEPS else {}
    pairs = [
        f"{name}={float(f'{value:.{digits}g}') if isinstance(value, float) else str(value).lower()}"
        for name, value in applied.arguments.items()
        if name not in parameters or value != parameters[name].default
    ]
    return ":".join(filter(None, [applied.step, ",".join(pair.removesuffix(".0") for pair in pairs)]))


def _spelled(name: str) -> str:
    return name.strip().lower().replace("-", "_")


def check_steps(
    steps: Iterable[str | Applied] | str, default: Iterable[str | Applied] = DEFAULT_CHAIN
) -> tuple[Applied, ...]:
    """The steps with their names and arguments checked, before any file is opened.

    The step `default` is replaced by the steps of `default`.

    >>> check_steps("agc:window_ns=10")
    (Applied(step='agc', arguments={'window_ns': 10.0}),)
    """
    checked: list[Applied] = []
    for given in [steps] if isinstance(steps, str) else steps:
        applied = parse_step(given) if isinstance(given, str) else given
        name = _spelled(applied.step)
        if name == "default":
            if applied.arguments:
                raise InputError("default takes no arguments; list its steps to change one")
            checked += check_steps(default)
        elif name in STEPS:
            arguments = {_spelled(key): value for key, value in applied.arguments.items()}
            checked.append(Applied(name, STEPS[name].checked(arguments)))
        else:
            raise InputError(f"there is no step {applied.step!r}; {choices(name, [*STEPS, 'default'])}")
        if len(checked) > MOST_STEPS:
            raise InputError(f"there are more steps than the limit of {MOST_STEPS}")
    return tuple(checked)


@overload
def process(line: Radargram, steps: Iterable[str | Applied] | str = ...) -> Radargram: ...


@overload
def process(line: Line, steps: Iterable[str | Applied] | str = ...) -> Line: ...


def process(line: Line, steps: Iterable[str | Applied] | str = DEFAULT_CHAIN) -> Line:
    """Run steps in turn: texts such as `"bandpass:low_mhz=100"`, a recipe, or another line's history.

    A `Radargram` gives a `Radargram`. Any other line gives one that is computed as it is read, in memory
    that does not grow with its length.

    >>> process(gpr.read("gpr-demo/crown-1.DZT"), ["default", "agc:window_ns=8"])
    """
    checked = check_steps(steps)
    if not checked:
        return line
    result = lazy(line)
    for applied in checked:
        result = STEPS[applied.step].apply(result, **applied.arguments)
    return load(result) if isinstance(line, Radargram) else result
