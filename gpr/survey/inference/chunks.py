"""What is kept of each piece of a file: one npz, in the file's own indices."""

import io
import json
from dataclasses import asdict, astuple, dataclass, fields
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

STRUCTURE = ("back", "rebar", "arches")


@dataclass(frozen=True)
class Chunk:
    assessment: Assessment
    #: An image has none.
    quality: Quality | None
    #: The samples at the upper and the lower edge of the tiles.
    edges: tuple[float, float]
    tiles: tuple[Tile, ...]
    warnings: tuple[str, ...]
    #: A box starts this far above the echo of its top.
    margin_samples: float


def encode(piece: Chunk, jpegs: list[bytes]) -> bytes:
    found = piece.assessment
    facts = {
        "format_version": CHUNK_VERSION,
        "findings": [asdict(finding) for finding in found.findings],
        "timing": found.timing and asdict(found.timing),
        "last_sample": found.last_sample,
        "edges": piece.edges,
        "tiles": [astuple(tile) for tile in piece.tiles],
        "warnings": piece.warnings,
        "margin_samples": piece.margin_samples,
    }
    arrays: dict[str, Any] = {
        name: np.array(astuple(getattr(found.structure, name)), float) for name in STRUCTURE
    }
    if piece.quality:
        arrays |= asdict(piece.quality)
    buffer = io.BytesIO()
    np.savez(
        buffer,
        facts=np.frombuffer(json.dumps(facts, default=float).encode(), np.uint8),
        jpegs=np.frombuffer(b"".join(jpegs), np.uint8),
        jpeg_ends=np.cumsum([len(jpeg) for jpeg in jpegs]),
        **arrays,
    )
    return buffer.getvalue()


def read_chunk(path: Path) -> Chunk:
    with decoding("result"), np.load(path, allow_pickle=False) as stored:
        facts = json.loads(stored["facts"].tobytes())
        check_version(facts["format_version"], CHUNK_VERSION)
        timing = facts["timing"] and Timing(**facts["timing"])
        return Chunk(
            Assessment(
                [Finding(**finding) for finding in facts["findings"]],
                Structure(*(Points(*stored[name]) for name in STRUCTURE)),
                timing,
                facts["last_sample"],
            ),
            Quality(*(stored[field.name] for field in fields(Quality))) if timing else None,
            tuple(facts["edges"]),
            tuple(Tile(*tile) for tile in facts["tiles"]),
            tuple(facts["warnings"]),
            facts["margin_samples"],
        )


@lru_cache(maxsize=4)
def read_jpegs(path: Path) -> list[bytes]:
    """One for each of the piece's tiles. A path names its content, so it is safe to remember."""
    with decoding("result"), np.load(path, allow_pickle=False) as stored:
        return [part.tobytes() for part in np.split(stored["jpegs"], stored["jpeg_ends"][:-1])]
