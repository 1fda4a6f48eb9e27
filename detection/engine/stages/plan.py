"""The stages that a file lists."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

from mmengine.config import Config

from detection.engine.loading import load_config
from detection.errors import DetectionError


@dataclass(frozen=True)
class Stage:
    """A config, by its path from the stages' file, with `options` as --cfg-options gives them."""

    config: str
    options: dict[str, Any] = field(default_factory=dict)
    #: Earlier stages: to start from, to learn from, and whose sweep chose this one's settings.
    start: str | None = None
    teacher: str | None = None
    chosen_by: str | None = None
    #: An ancestor, whose weights are averaged with this one's in the end, so that less is forgotten.
    averaged_with: str | None = None
    #: Adds the stage NAME-control: the same start, data, seed and steps, but no teacher.
    control: bool = False
    #: Without training, the starting weights are scored as they are.
    train: bool = True
    int8: bool = False
    #: One run for each combination of these options' values. Later stages get the one that maximises
    #: `objective`, which is a factor for each of some figures, or else the first.
    sweep: dict[str, Sequence[Any]] = field(default_factory=dict)
    objective: dict[str, float] = field(default_factory=dict)

    @property
    def needs(self) -> list[str]:
        return [name for name in (self.start, self.teacher, self.chosen_by, self.averaged_with) if name]

    def choices(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.sweep, values, strict=True)) for values in product(*self.sweep.values()))


def read_stages(plan: Config, only: Sequence[str] = ()) -> dict[str, Stage]:
    """In order. With `only`, those stages and what they need."""
    stages: dict[str, Stage] = {}
    for name, settings in plan.to_dict().get("stages", {}).items():
        try:
            stage = Stage(**settings)
        except TypeError as error:
            raise DetectionError(f"The stage {name} is incomplete or wrong: {error}") from error
        if unknown := [need for need in stage.needs if need not in stages]:
            raise DetectionError(f"The stage {name} needs {unknown[0]}, which must come before it.")
        if not Path(plan.filename).parent.joinpath(stage.config).is_file():
            raise DetectionError(f"The stage {name} needs {stage.config}, which is not beside its file.")
        if stage.control and not (stage.teacher and stage.train):
            raise DetectionError(f"The stage {name} is not taught, so it needs no control.")
        stages[name] = stage
        if stage.control:
            options = {
                key: value
                for key, value in _dotted(stage.options).items()
                if key.split(".")[0] != "distiller"
            }
            untaught = options | {"distiller": None, "runner_type": "Runner"}
            stages[f"{name}-control"] = replace(stage, options=untaught, teacher=None, control=False)
    if not stages:
        raise DetectionError(f"{plan.filename} lists no stages. Train a single config with `gpr train`.")
    if unknown := [name for name in only if name not in stages]:
        raise DetectionError(f"There is no stage {unknown[0]}, only {', '.join(stages)}.")
    wanted = {*(only or stages), *(f"{name}-control" for name in only)}
    for name in reversed(stages):
        wanted.update(stages[name].needs if name in wanted else ())
    return {name: stage for name, stage in stages.items() if name in wanted}


def stage_config(plan: Config, stage: Stage, overrides: dict[str, Any]) -> Config:
    """The stage's config, with the plan's `options`, then its own, then these."""
    options = _dotted(plan.to_dict().get("options", {})) | _dotted(stage.options) | overrides
    if "distiller" in options and options["distiller"] is None:  # whatever the plan says of its parts
        options = {key: value for key, value in options.items() if not key.startswith("distiller.")}
    return load_config(Path(plan.filename).parent / stage.config, options)


def _dotted(options: dict[str, Any]) -> dict[str, Any]:
    """Nested dicts as dotted keys, so that one set of options does not wipe out another's neighbours."""
    flat: dict[str, Any] = {}
    for key, value in options.items():
        is_nested = isinstance(value, dict) and value and not value.get("_delete_")
        flat |= (
            {f"{key}.{inner}": leaf for inner, leaf in _dotted(value).items()} if is_nested else {key: value}
        )
    return flat
