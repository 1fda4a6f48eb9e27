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
    Applied("background"),
    Applied("gain"),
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


def _spelled(name: str) -> str:
    return name.strip().lower().replace("-", "_")


def check_steps(steps: Iterable[str | Applied] | str) -> tuple[Applied, ...]:
    """The steps with their names and arguments checked, before any file is opened. `default` is expanded."""
    checked: list[Applied] = []
    for given in [steps] if isinstance(steps, str) else steps:
        applied = parse_step(given) if isinstance(given, str) else given
        name = _spelled(applied.step)
        if name == "default":
            if applied.arguments:
                raise InputError("default takes no arguments; list its steps to change one")
            checked += check_steps(DEFAULT_CHAIN)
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
    """
    checked = check_steps(steps)
    if not checked:
        return line
    result = lazy(line)
    for applied in checked:
        result = STEPS[applied.step].apply(result, **applied.arguments)
    return load(result) if isinstance(line, Radargram) else result
