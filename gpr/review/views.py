"""The state of a review as the page takes it."""

import json
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from gpr.report.naming import Naming
from gpr.report.tile_packs import TilePacks
from gpr.report.viewer_data import unassessed_data, viewer_data
from gpr.review.edits import Edit, Judgement, Source
from gpr.review.folder import ReviewState
from gpr.review.lookup import findings_of
from gpr.review.placing import source_of
from gpr.survey.grading.coverage import unassessed_for
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.results import LineResult, Results
from gpr.survey.grading.spans import difference, total_length, union

Json = dict[str, Any]


def view_of(state: ReviewState, naming: Naming, index: int | None, known_scene: str) -> Json:
    """All lines in short and one in full: by default, the first with work left. A known scene is left out."""
    results = state.results
    lines = [_summary(line, naming) for line in results.lines]
    shown = [i for i, line in enumerate(results.lines) if line.owned]
    if index is None or index not in shown:
        index = next((i for i in shown if not lines[i]["isDone"]), shown[0])
    line = results.lines[index]
    scene = _scene_stamp(state, naming, index)
    return {
        "stamp": state.stamp,
        "step": state.snapshot.step,
        "classes": [
            {"label": label, "name": naming.label(label), "colour": naming.colour(label)}
            for label in naming.classes
        ],
        "notices": _notices(state, naming),
        "lines": lines,
        "line": index,
        "findings": [_finding(defect, line, results, naming) for defect in findings_of(line)],
        "checked": line.checked.tolist(),
        "unchecked": _unchecked(line).tolist(),
        "corrected": line.corrected.tolist(),
        "sceneStamp": scene,
        "scene": None if scene == known_scene else _scene(line, naming),
    }


def place_of(edits: Sequence[Edit], results: Results) -> Json | None:
    """The line and the stretch that the first of these edits lies on."""
    for edit in edits:
        spans = (
            [(box.source, (box.x0, box.x1)) for box in edit.boxes]
            if isinstance(edit, Judgement)
            else [(edit.source, edit.traces)]
        )
        for index, line in enumerate(results.lines):
            places = [
                place
                for file in line.owned
                for source, traces in spans
                if source.key == Source.of(file).key
                for place in file.placement.place(traces).tolist()
            ]
            if places:
                return {
                    "line": index,
                    "span": [min(places), max(places)],
                    "isFinding": edit.kind == "judgement",
                }
    return None


def _unchecked(line: LineResult) -> np.ndarray:
    left = difference(
        difference(union([line.extent or (0, 0)]), line.marked), unassessed_for(line.gaps, "defects")
    )
    return left[left[:, 1] - left[:, 0] > 1e-5]


def _summary(line: LineResult, naming: Naming) -> Json:
    unreviewed = sum(defect.verdict == "unreviewed" for defect in line.defects)
    return {
        "name": naming.line(line),
        "isShown": bool(line.owned),
        "isDone": not unreviewed and not len(_unchecked(line)),
        "unreviewed": unreviewed,
        "findings": len(line.defects) + len(line.rejected),
        "checked": round(total_length(line.checked) / line.assessed, 6) if line.assessed > 1e-6 else 0,
    }


def _finding(defect: Defect, line: LineResult, results: Results, naming: Naming) -> Json:
    return {
        "keys": [defect.key],
        "no": defect.number or None,
        "label": defect.label,
        "score": None if defect.origin == "drawn" else round(defect.score, 2),
        "span": [defect.start, defect.end],
        "times": defect.times,
        "isPlaced": defect.is_placed,
        "ends": naming.defect_ends(line, defect),
        "length": defect.length_m,
        "top": defect.top_m,
        "topTime": min(float(part.source.time(part.finding.top)) for part in defect.parts),
        "grade": None if defect.grade is None else results.record.survey.rules.grades[defect.grade],
        "verdict": defect.verdict,
        "origin": defect.origin,
        "note": defect.note,
    }


def _scene(line: LineResult, naming: Naming) -> Json:
    scene, tiles = viewer_data(line, naming), TilePacks(list(line.owned)).index
    for run, file in zip(scene["runs"], line.owned, strict=True):
        run |= {
            "pieces": tiles[file.index],
            "fingerprint": file.fingerprint,
            "count": file.shape[1],
            "margin": float(file.time(file.predictions.margin_samples) - file.time(0)),
        }
    return scene | {"findings": []}


def _scene_stamp(state: ReviewState, naming: Naming, index: int) -> str:
    """A verdict seldom changes a scene, which is large on a long line."""
    line = state.results.lines[index]
    facts = [
        unassessed_data(line, naming),
        [(file.permittivity.value, spans.tolist()) for file, spans in line.owned.items()],
    ]
    check = zlib.crc32(
        np.ascontiguousarray(line.thickness.back.time).data, zlib.crc32(json.dumps(facts).encode())
    )
    return f"{state.stamp}-{index}-{naming.words.language}-{check:08x}"


def _notices(state: ReviewState, naming: Naming) -> list[Json]:
    present = [source_of(one) for one in state.results.files.values()]
    movable = {old.name for old, _ in state.orphans if any(old.is_earlier(new) for new in present)}
    return [
        {
            "text": f"{file}: {notice.told(naming.words)}",
            "file": file if file in movable and notice.key == "edits_unused" else None,
        }
        for file, notice in state.results.notices
    ]
