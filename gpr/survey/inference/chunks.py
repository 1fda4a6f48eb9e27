"""What is kept of each chunk of a file: one npz, in the file's own indices."""

import io
import json
from collections.abc import Sequence
from dataclasses import asdict, astuple, fields
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from gpr.io.notices import decoding
from gpr.io.stamp import check_version
from gpr.lining.assessment import Assessment, Doubt
from gpr.lining.display import Tile
from gpr.lining.findings import Finding
from gpr.lining.quality import Quality
from gpr.lining.structure import BackQuality, Points, Structure
from gpr.lining.timing import Timing
from gpr.survey.inference.files import CHUNK_VERSION
from gpr.survey.inference.predictions import STRUCTURE, Predictions, measures_of


def encode(chunk: Predictions, tiles: Sequence[tuple[Tile, bytes]]) -> bytes:
    """`tiles` each come with their JPEG."""
    jpegs = [jpeg for _, jpeg in tiles]
    found = chunk.assessment
    facts = {
        "format_version": CHUNK_VERSION,
        "findings": [asdict(finding) for finding in found.findings],
        "doubts": [asdict(doubt) for doubt in found.doubts],
        "timing": found.timing and asdict(found.timing),
        "last_sample": found.last_sample,
        "edges": chunk.edges,
        "tiles": [astuple(tile) for tile, _ in tiles],
        "warnings": chunk.warnings,
        "margin_samples": chunk.margin_samples,
        "has_time_zero": chunk.has_time_zero,
    }
    arrays: dict[str, Any] = {
        name: np.array(astuple(getattr(found.structure, name)), float) for name in STRUCTURE
    }
    if chunk.quality:
        arrays |= measures_of(chunk.quality)
    if chunk.usual_trace is not None:
        arrays["usual_trace"] = chunk.usual_trace
    if back := found.structure.back_quality:
        arrays |= {"back_errors": back.errors, "back_from_arches": np.asarray(back.from_arches, bool)}
    buffer = io.BytesIO()
    np.savez(
        buffer,
        facts=np.frombuffer(json.dumps(facts, default=float).encode(), np.uint8),
        jpegs=np.frombuffer(b"".join(jpegs), np.uint8),
        jpeg_ends=np.cumsum([len(jpeg) for jpeg in jpegs]),
        **arrays,
    )
    return buffer.getvalue()


def read_chunk(path: Path) -> Predictions:
    with decoding("result"), np.load(path, allow_pickle=False) as stored:
        facts = json.loads(stored["facts"].tobytes())
        check_version(facts["format_version"], CHUNK_VERSION)
        timing = facts["timing"] and Timing(**facts["timing"])
        back, rebar, arches = (Points(*stored[name]) for name in STRUCTURE)
        # Version 1 has neither doubts nor errors of the back.
        has_errors = "back_errors" in stored
        back_quality = BackQuality(stored["back_errors"], stored["back_from_arches"]) if has_errors else None
        return Predictions(
            Assessment(
                [Finding(**finding) for finding in facts["findings"]],
                Structure(back, rebar, arches, back_quality),
                timing,
                facts["last_sample"],
                tuple(Doubt(**doubt) for doubt in facts.get("doubts", ())),
            ),
            Quality(*(stored.get(field.name) for field in fields(Quality))) if timing else None,
            tuple(facts["edges"]),
            {path: tuple(Tile(*tile) for tile in facts["tiles"])},
            tuple(facts["warnings"]),
            facts["margin_samples"],
            stored.get("usual_trace"),
            facts.get("has_time_zero", True),
        )


@lru_cache(maxsize=4)
def read_jpegs(path: Path) -> list[bytes]:
    """One for each of the chunk's tiles. A path names its content, so it is safe to remember."""
    with decoding("result"), np.load(path, allow_pickle=False) as stored:
        return [part.tobytes() for part in np.split(stored["jpegs"], stored["jpeg_ends"][:-1])]
