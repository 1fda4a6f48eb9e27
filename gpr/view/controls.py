"""The page's controls for a step, from its signature."""

import inspect
from typing import Any, Literal, get_args, get_origin

from gpr.processing import STEPS


def step_controls() -> dict[str, Any]:
    """For each step, its description, and each argument's default and either its choices or its range."""
    return {
        name: {
            "help": " ".join(str(step.__doc__).replace("`", "").split()),
            "arguments": [{"name": key} | _control(value) for key, value in step.parameters.items()],
        }
        for name, step in sorted(STEPS.items())
    }


def _control(parameter: inspect.Parameter) -> dict[str, Any]:
    annotation, default = parameter.annotation, parameter.default
    control = {"default": None if default is parameter.empty else default}
    if type(None) in get_args(annotation):
        annotation = get_args(annotation)[0]
    if annotation is bool:
        return control | {"kind": "flag"}
    if get_origin(annotation) is Literal:
        return control | {"kind": "choice", "choices": get_args(annotation)}
    kind, within = get_args(annotation)
    return control | {"kind": kind.__name__, "low": within.low, "high": within.high}
