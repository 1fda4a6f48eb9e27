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
from gpr.lining.assessment import Assessment
from gpr.lining.display import Tile
from gpr.lining.findings import Finding
from gpr.lining.quality import Quality
from gpr.lining.structure import Points, Structure
from gpr.lining.timing import Timing
from gpr.survey.inference.files import CHUNK_VERSION
from gpr.survey.inference.predictions import STRUCTURE, Predictions


def encode(chunk: Predictions, tiles: Sequence[tuple[Tile, bytes]]) -> bytes:
    """`tiles` each come with their JPEG."""
    jpegs = [jpeg for _, jpeg in tiles]
    found = chunk.assessment
    facts = {
        "format_version": CHUNK_VERSION,
        "findings": [asdict(finding) for finding in found.findings],
        "timing": found.timing and asdict(found.timing),
        "last_sample": found.last_sample,
        "edges": chunk.edges,
        "tiles": [astuple(tile) for tile, _ in tiles],
        "warnings": chunk.warnings,
        "margin_samples": chunk.margin_samples,
    }
    arrays: dict[str, Any] = {
        name: np.array(astuple(getattr(found.structure, name)), float) for name in STRUCTURE
    }
    if chunk.quality:
        arrays |= asdict(chunk.quality)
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
        return Predictions(
            Assessment(
                [Finding(**finding) for finding in facts["findings"]],
                Structure(*(Points(*stored[name]) for name in STRUCTURE)),
                timing,
                facts["last_sample"],
            ),
            Quality(*(stored[field.name] for field in fields(Quality))) if timing else None,
            tuple(facts["edges"]),
            {path: tuple(Tile(*tile) for tile in facts["tiles"])},
            tuple(facts["warnings"]),
            facts["margin_samples"],
        )


@lru_cache(maxsize=4)
def read_jpegs(path: Path) -> list[bytes]:
    """One for each of the chunk's tiles. A path names its content, so it is safe to remember."""
    with decoding("result"), np.load(path, allow_pickle=False) as stored:
        return [part.tobytes() for part in np.split(stored["jpegs"], stored["jpeg_ends"][:-1])]
