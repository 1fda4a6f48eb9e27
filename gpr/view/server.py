"""The view's web application. A request names its line and its steps, so the server keeps no session."""

import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Literal, TypeVar

import numpy as np
from flask import Flask, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, ValidationError

from gpr.analysis import Picks, write_picks_csv
from gpr.analysis.picks import own_traces
from gpr.errors import InputError
from gpr.options import LANGUAGES
from gpr.phrases import Translator
from gpr.plot import bscan_figure, save_figure
from gpr.processing import DEFAULT_CHAIN, check_steps, write_recipe
from gpr.processing.chain import MOST_STEPS
from gpr.view import scene
from gpr.view.controls import step_controls
from gpr.view.picking import Edit, Finite, Picking, picks_in_sight
from gpr.view.slices import add_slices, cube_settings
from gpr.view.workbench import RECIPE_FILE, Stage, Workbench
from gpr.web.app import make_app
from gpr.web.tiles import amplitude_tile

M = TypeVar("M", bound=BaseModel)


class _Style(BaseModel):
    palette: str = "gray"
    contrast: Finite = 1.0


class _Batch(_Style):
    to: Literal["png", "h5", "sgy", "dzt", "csv", "npy", "geojson"]


class _Figure(_Style):
    title: str = ""
    places: tuple[Finite, Finite]
    times: tuple[Finite, Finite]


def view_app(bench: Workbench, port: int) -> Flask:
    app = make_app(__name__, port, bench.path)
    _add_page(app, bench)
    _add_picks(app, bench)
    _add_exports(app, bench)
    if bench.cube:
        add_slices(app, bench.cube)
    return app


def _words() -> Translator:
    asked = request.args.get("language")
    return Translator(asked if asked in LANGUAGES else request.accept_languages.best_match(LANGUAGES, "en"))


def _index() -> int:
    return request.args.get("line", 0, type=int)


def _steps() -> tuple[str, ...]:
    steps = tuple(request.args.getlist("step"))
    if len(steps) > MOST_STEPS:
        raise InputError(f"there are more steps than the limit of {MOST_STEPS}")
    return steps


def _whole(bench: Workbench) -> Stage:
    stage = bench.stage(_index(), _steps())
    if stage.error:
        raise InputError(stage.error)
    return stage


def _body(model: type[M]) -> M:
    try:
        return model.model_validate_json(request.get_data())
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def _add_page(app: Flask, bench: Workbench) -> None:
    @app.get("/")
    def page() -> ResponseReturnValue:
        words = _words()
        settings = {
            "language": words.language,
            "words": words.unfilled("view_", "axis_"),
            "controls": step_controls(),
            "defaultSteps": [vars(applied) for applied in DEFAULT_CHAIN],
            "tileColumns": scene.TILE_COLUMNS,
            "cube": bench.cube and cube_settings(bench.cube),
        }
        labels = [item.path.name if bench.cube and item.channels == 1 else item.label for item in bench.items]
        html = render_template(
            "view.html", words=words, title=bench.path.resolve().name, labels=labels, settings=settings
        )
        return html.encode(errors="replace")

    @app.get("/api/steps")
    def first_steps() -> ResponseReturnValue:
        return {"steps": [vars(applied) for applied in bench.first_steps(_index())]}

    @app.get("/api/scene")
    def get_scene() -> ResponseReturnValue:
        stage, words = bench.stage(_index(), _steps()), _words()
        header, read_trace = stage.line.header, request.args.get("readTrace", type=float)
        return {
            "scene": scene.scene_of(stage, bench.item(_index()).path.name, words),
            "chosen": [applied.arguments for applied in stage.applied],
            "warnings": stage.warnings,
            "error": stage.error,
            "fit": scene.fit_of(stage, words),
            "rawSteps": scene.raw_steps(stage),
            "canPick": header.start_ns is not None,
            "trace": None
            if read_trace is None
            else float(own_traces(header, np.nan_to_num(np.array(read_trace)))),
        }

    @app.get("/tiles/<int:stride>/<int:index>")
    def tile(stride: int, index: int) -> ResponseReturnValue:
        stage = bench.stage(_index(), _steps())
        return amplitude_tile(scene.tile(stage.line, stride, index), stage.limits)

    @app.get("/api/traces/<int:trace>")
    def get_trace(trace: int) -> ResponseReturnValue:
        stage = bench.stage(_index(), _steps())
        raw = bench.stage(_index(), tuple(scene.raw_steps(stage)))
        return {"processed": scene.trace_of(stage, trace), "raw": scene.trace_of(raw, trace)}


def _picks(bench: Workbench, stage: Stage) -> Picks:
    return Picks.of(stage.raw, bench.item(_index()).channel)


def _add_picks(app: Flask, bench: Workbench) -> None:
    picking = Picking()

    @app.get("/api/picks")
    def get_picks() -> ResponseReturnValue:
        stage = bench.stage(_index(), _steps())
        start, stop = (request.args.get(name, 0, type=int) for name in ("start", "stop"))
        picks = _picks(bench, stage)
        return picks_in_sight(picks, stage.line, start, stop) | {"canUndo": picking.can_undo(picks)}

    @app.post("/api/picks")
    def edit_picks() -> ResponseReturnValue:
        stage, edit = bench.stage(_index(), _steps()), _body(Edit)
        bench.attempt(_index(), lambda: picking.edit(_picks(bench, stage), stage.line, edit))
        return get_picks()


def _add_exports(app: Flask, bench: Workbench) -> None:
    def saved(path: Path, write: Callable[[Path], None]) -> ResponseReturnValue:
        return {"saved": str(path), "warnings": bench.attempt(_index(), lambda: write(path))[1]}

    @app.post("/api/recipe")
    def save_recipe() -> ResponseReturnValue:
        answer = saved(bench.out / RECIPE_FILE, lambda path: write_recipe(_steps(), path))
        bench.steps = check_steps(_steps())
        return answer

    @app.post("/api/apply")
    def apply() -> ResponseReturnValue:
        batch = _body(_Batch)
        style = batch.model_dump(exclude={"to"}) if batch.to == "png" else {}
        conversion = bench.conversion(batch.to, check_steps(_steps()), **style)
        _, warnings = bench.attempt(_index(), lambda: conversion(bench.item(_index())))
        return {"saved": str(bench.out), "warnings": warnings}

    @app.post("/api/table")
    def save_table() -> ResponseReturnValue:
        stage, path = _whole(bench), bench.item(_index()).output(bench.out, ".picks.csv")
        return saved(path, lambda path: write_picks_csv(_picks(bench, stage), stage.line, path))

    @app.post("/api/figure")
    def save_view() -> ResponseReturnValue:
        stage, asked, item = _whole(bench), _body(_Figure), bench.item(_index())
        line, header = stage.line, stage.line.header
        first, last = (
            np.clip(np.divide(asked.places, header.dx_m or 1), 0, line.shape[1] - 1)
            .round()
            .astype(int)
            .tolist()
        )
        top, bottom = (
            asked.times if header.datum_m is None else (header.datum_m - depth for depth in asked.times)
        )

        def write(path: Path) -> None:
            figure = bscan_figure(
                line, first, last + 1, title=asked.title, palette=asked.palette, contrast=asked.contrast,
                hyperbolas=line.fit.hyperbolas if line.fit else (),
                curves=_picks(bench, stage).curves(line) if header.start_ns is not None else None,
            )  # fmt: skip
            for ax in figure.axes:
                ax.set_ylim(bottom, top)
            save_figure(figure, path)

        paths = (item.output(bench.out, f"-figure-{number}.png") for number in itertools.count(1))
        return saved(next(path for path in paths if not path.exists()), write)
