"""The page's routes for a cube."""

import io

import numpy as np
from flask import Flask, Response, abort, request
from flask.typing import ResponseReturnValue

from gpr.analysis.cube import Cube
from gpr.analysis.slice_files import PALETTE, slice_limits
from gpr.plot.style import colour_map
from gpr.view.scene import Json

_MOST_TRACK_POINTS = 200


def _ranges_ns(cube: Cube) -> list[tuple[float, float]]:
    """A period thick, about each time of the cube."""
    first, last, half = float(cube.time_ns[0]), float(cube.time_ns[-1]), cube.period_ns / 2
    return [(max(time - half, first), min(time + half, last)) for time in cube.time_ns.tolist()]


def cube_settings(cube: Cube) -> Json:
    half_m = cube.cell_m / 2
    tracks = [
        line.places[
            np.linspace(0, len(line.places) - 1, min(len(line.places), _MOST_TRACK_POINTS)).astype(int)
        ]
        for line in cube.lines
    ]
    return {
        "x": [cube.x_m[0] - half_m, cube.x_m[-1] + half_m],
        "y": [cube.y_m[0] - half_m, cube.y_m[-1] + half_m],
        "slices": [{"times": span, "label": cube.label(*span)} for span in _ranges_ns(cube)],
        "tracks": [np.column_stack([track.real, track.imag]).round(3).tolist() for track in tracks],
    }


def add_slices(app: Flask, cube: Cube) -> None:
    ranges = _ranges_ns(cube)

    @app.get("/slices/<int:index>")
    def slice_image(index: int) -> ResponseReturnValue:
        from PIL import Image

        plane = cube.slice(*ranges[index]) if index < len(ranges) else abort(404)
        low, high = slice_limits(plane)
        image = Image.fromarray(colour_map(PALETTE)((plane[::-1] - low) / (high - low), bytes=True))
        image.save(buffer := io.BytesIO(), "PNG", compress_level=1)
        return Response(buffer.getvalue(), mimetype="image/png")

    @app.get("/api/nearest")
    def nearest() -> ResponseReturnValue:
        """The line that passes closest to a place, and the trace of its file there."""
        place = complex(request.args.get("x", 0.0, type=float), request.args.get("y", 0.0, type=float))
        if not np.isfinite(place):
            abort(400)
        best = []
        for number, line in enumerate(cube.lines):
            starts, steps = line.places[:-1], np.diff(line.places)
            along = np.clip(
                ((place - starts) * steps.conj()).real / np.maximum(np.abs(steps) ** 2, 1e-12), 0, 1
            )
            away = np.abs(starts + along * steps - place)
            at = int(away.argmin())
            best.append((away[at], number, float(line.traces[at] + along[at] * np.diff(line.traces)[at])))
        _, number, trace = min(best)
        return {"line": number, "trace": trace}
