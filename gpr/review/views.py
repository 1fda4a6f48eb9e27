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
from gpr.review.placing import source_of
from gpr.review.radargrams import displays_of
from gpr.review.recalibration import LineChange
from gpr.survey.grading.cavities import CAVITIES
from gpr.survey.grading.coverage import blind_spans
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.results import LineResult, Results
from gpr.survey.grading.reviewed_spans import shown_part
from gpr.survey.grading.spans import difference, total_length, union
from gpr.survey.positions import position_key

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
        "findings": sorted(
            (
                _finding(finding, defect, line, results, naming)
                for defect in (*line.seen, *line.rejected)
                for finding in defect.findings
            ),
            key=lambda finding: finding["span"][0],
        ),
        "cores": _cores(line, results),
        "editedSteel": union(
            span
            for file in line.owned
            for span in shown_part(file, line.owned, file.review.edited_rebar + file.review.edited_arches)
        ).tolist(),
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


def recalibration_rows(changes: Sequence[LineChange], naming: Naming) -> list[list[str | int]]:
    return [
        [
            naming.line(change.line),
            " → ".join(f"{value:.2f}" if value else "-" for value in change.permittivities),
            *(change.changed, change.no_longer_failing, change.newly_failing, change.regraded),
        ]
        for change in changes
    ]


def cautions(state: ReviewState, naming: Naming) -> list[str]:
    """What somebody who is about to issue the report should know that it lacks."""
    results, words = state.results, naming.words
    told = [words("page_issue_failed", file=file.entry.label) for file in results.record.files if file.error]
    told += [words("page_issue_no_data", line=naming.line(line)) for line in results.lines if not line.owned]
    told += [notice["text"] for notice in _notices(state, naming)]
    if count := sum(bool(line.owned) and _summary(line, naming)["checked"] < 1 for line in results.lines):
        told.append(words("page_issue_unchecked", count=count))
    return told


def _unchecked(line: LineResult) -> np.ndarray:
    left = difference(difference(union([line.extent or (0, 0)]), line.marked), blind_spans(line.gaps))
    return left[left[:, 1] - left[:, 0] > 1e-5]


def _summary(line: LineResult, naming: Naming) -> Json:
    unreviewed = sum(defect.verdict == "unreviewed" for defect in line.seen)
    return {
        "name": naming.line(line),
        "isShown": bool(line.owned),
        "isDone": not unreviewed and not len(_unchecked(line)),
        "unreviewed": unreviewed,
        "hasFindings": bool(line.seen or line.rejected),
        "checked": round(total_length(line.checked) / line.assessed, 6) if line.assessed > 1e-6 else 0,
    }


def _finding(finding: Defect, defect: Defect, line: LineResult, results: Results, naming: Naming) -> Json:
    """Its number and its grade are those of the `defect` of the report, which may join it with others."""
    return {
        "key": finding.key,
        "no": defect.number or None,
        "label": finding.label,
        "score": None if finding.origin == "drawn" else round(finding.score, 2),
        "span": [finding.start, finding.end],
        "times": finding.times,
        "isCavity": finding.label in CAVITIES,
        "isPlaced": finding.is_placed,
        "ends": naming.defect_ends(line, finding),
        "length": finding.length_m,
        "top": finding.top_m,
        "topRange": [finding.least_top_m, finding.most_top_m],
        "height": finding.height_m,
        "heightRange": [finding.least_height_m, finding.most_height_m],
        "topTime": min(float(part.source.time(part.finding.top)) for part in finding.parts),
        "grade": None if defect.grade is None else results.record.survey.rules.grades[defect.grade],
        "joined": naming.defect_ends(line, defect) if defect.joined else None,
        "verdict": finding.verdict,
        "origin": finding.origin,
        "note": finding.note,
    }


def _cores(line: LineResult, results: Results) -> list[Json]:
    return [
        {"place": result.core.at_m, "time": result.time_ns, "cm": round(100 * result.core.thickness_m, 1)}
        for result in results.cores
        if line.track.unit == "chainage"
        and position_key(result.core.position) == position_key(line.track.position)
    ]


def _scene(line: LineResult, naming: Naming) -> Json:
    scene, tiles = viewer_data(line, naming), TilePacks(list(line.owned)).index
    for run, file in zip(scene["runs"], line.owned, strict=True):
        run |= {
            "pieces": tiles[file.index],
            "fingerprint": file.fingerprint,
            "count": file.shape[1],
            "displays": displays_of(file),
            "margin": float(file.time(file.predictions.margin_samples) - file.time(0)),
        }
    has_back = any(len(file.assessment.structure.back.traces) and file.is_timed for file in line.owned)
    return scene | {
        "findings": [],
        "hasBack": has_back,
        "hasMetres": line.has_metres,
        "imageRows": max(file.shape[0] * file.is_image for file in line.owned),
    }


def _scene_stamp(state: ReviewState, naming: Naming, index: int) -> str:
    """A verdict seldom changes a scene, which is large on a long line."""
    line = state.results.lines[index]
    facts = [
        unassessed_data(line, naming),
        [(file.permittivity.value, spans.tolist()) for file, spans in line.owned.items()],
    ]
    check = zlib.crc32(json.dumps(facts).encode())
    for picks in line.thickness.back, line.rebar, line.arches:
        check = zlib.crc32(np.array([picks.at, picks.time]).data, check)
    return f"{state.stamp}-{index}-{naming.words.language}-{check:08x}"


def _notices(state: ReviewState, naming: Naming) -> list[Json]:
    present = [source_of(one) for one in state.results.files.values()]
    movable = {old.name for old, _ in state.orphans if any(old.is_earlier(new) for new in present)}
    return [
        {
            "text": f"{file}: {notice.told(naming.words)}",
            "unused": file if notice.key == "edits_unused" else None,
            "canCarry": file in movable and notice.key == "edits_unused",
        }
        for file, notice in state.results.notices
    ]
