"""Text and CSV: a row to a sample and a column to a trace, or a long table with a row to each value."""

import re
import tempfile
import warnings
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np

from gpr.errors import InputError
from gpr.io.blocks import blocks
from gpr.io.file_line import FileLine
from gpr.io.limits import MAX_TEXT_BYTES, read_whole
from gpr.io.notices import warn
from gpr.io.records import read_at
from gpr.io.sidecars import as_text
from gpr.io.spacing import METRES
from gpr.io.stamp import STAMP_TITLE, stamp_lines, stamped_header
from gpr.io.text_table import TextTable, count_cells, filled_rows, is_numeric_row, parse_table
from gpr.radargram import Header, Line

_SUFFIXES = (".csv", ".tsv", ".txt", ".asc")
_VALUE = r"[\s\"]*[=:][\s\",;]*(\d{1,12}(?:[.,]\d+)?(?:e[-+]?\d{1,2})?)"
_STATED = {
    "samples": r"(?:number of samples|samples(?: per \w+)?)",
    "traces": r"(?:number of )?traces",
    "window_ns": r"time[ _]?windows?[ _]?[(\[]?ns[)\]]?",
    "dt_ns": r"(?:dt|sampl\w+ interval)[ _]?[(\[]?ns[)\]]?",
    "dx_m": r"(?:dx|trace (?:interval|spacing))[ _]?[(\[]?m[)\]]?",
}
_NS = {"ps": 1e-3, "ns": 1.0, "us": 1e3, "\N{GREEK SMALL LETTER MU}s": 1e3, "ms": 1e6, "s": 1e9}
_TIME_LABEL = re.compile(r"time|twt|^t(?![a-z\d])|(?<![a-z])ns(?![a-z])|时")
_DEPTH_LABEL = re.compile(r"depth|深")
_PEEK_BYTES = 1 << 18


def sniff(path: Path, head: bytes) -> bool:
    rows = [row for _, row in filled_rows(as_text(head))]
    numeric = sum(len(row) for row in rows if is_numeric_row(row))
    return path.suffix.lower() in _SUFFIXES or numeric > len(head) / 2


def is_line(path: Path) -> bool:
    """Tell a matrix of samples from the notes and tables that share a survey's folder."""
    text = as_text(read_at(path, 0, _PEEK_BYTES))
    rows = [row for _, row in filled_rows(text)]
    numeric = [row for row in rows if is_numeric_row(row)]
    if not numeric:
        return False
    notes = [row for row in rows[:50] if not is_numeric_row(row)]
    if "samples" in _stated(notes) or any(STAMP_TITLE in row for row in notes):
        return True
    if count_cells(max(numeric, key=len)) >= 10:
        return len(numeric) >= 16 or path.stat().st_size > _PEEK_BYTES
    try:
        with warnings.catch_warnings(action="ignore"):
            values = parse_table(path, "\n".join(rows[:-1])).values
    except InputError:
        return False
    # A few traces: unlike coordinates or a design table, each swings about zero.
    swings = (values.min(axis=0) < 0) & (values.max(axis=0) > 0)
    return len(values) >= 16 and bool(swings[-1] and swings[1:].all())


def read(path: Path, channel: int, transpose: bool = False) -> FileLine:
    table = parse_table(path, as_text(read_whole(path, MAX_TEXT_BYTES)))
    values, details = table.values, dict[str, str]()
    header = stamped_header([note.strip('#", \t;') for note in table.notes])
    if header is None:
        values, header = _from_other_software(path, table, transpose, details)
    if missing := np.count_nonzero(~np.isfinite(values)):
        warn(path, f"{missing:,} of its values are empty or not finite")
    return FileLine.in_memory(path, header, values, details)


def _from_other_software(
    path: Path, table: TextTable, transpose: bool, details: dict[str, str]
) -> tuple[np.ndarray, Header]:
    values, stated = table.values, _stated(table.notes)
    samples, traces = shape = int(stated.get("samples", 0)), int(stated.get("traces", 0))
    is_turned = values.shape == (traces, samples) != shape
    if samples > 1 and traces and not is_turned and len(values) > 1.5 * samples and values.shape[1] < 10:
        values, header = _from_long_table(path, values, samples), Header()
    elif transpose or is_turned:
        values, header = _without_axes(values.T, [], details)
    else:
        values, header = _without_axes(values, table.labels, details)
    if any(declared not in (0, found) for declared, found in zip(shape, values.shape, strict=True)):
        warn(path, f"its heading declares the shape {shape}, but it holds {values.shape}")
    dt_ns = header.dt_ns or stated.get("dt_ns") or stated.get("window_ns", 0) / len(values)
    return values, replace(header, dt_ns=None if header.dz_m else dt_ns, dx_m=stated.get("dx_m"))


def _stated(notes: list[str]) -> dict[str, float]:
    text = "\n".join(note[:200] for note in notes[:200]).lower()
    found = {name: re.search(rf"(?m)^[^\w\n]*{key}{_VALUE}", text) for name, key in _STATED.items()}
    return {name: float(match[1].replace(",", ".")) for name, match in found.items() if match}


def _from_long_table(path: Path, values: np.ndarray, samples: int) -> np.ndarray:
    """Trace follows trace. Columns but the amplitude are constant, or only rise, along a trace."""
    whole = len(values) // samples
    if len(values) % samples:
        warn(path, "the last trace is cut off and was dropped")
    cube = values[: whole * samples].reshape(whole, samples, -1)
    moving = np.flatnonzero((cube[:, 1:] != cube[:, :-1]).any(axis=(0, 1)))
    swinging = moving if len(moving) == 1 else np.flatnonzero((cube[:, 1:] < cube[:, :-1]).any(axis=(0, 1)))
    if len(swinging) != 1:
        raise InputError(f"{len(swinging)} of its columns could be the amplitude; keep only the one that is")
    return cube[:, :, swinging[0]].T


def _even_step(values: np.ndarray) -> float | None:
    """The step of a series that rises evenly, but for rounding in print."""
    if len(values) < 3 or not (np.abs(values) < 1e15).all():
        return None
    step = float(values[-1] - values[0]) / (len(values) - 1)
    return step if np.abs(values - values[0] - step * np.arange(len(values))).max() < 0.25 * step else None


def _is_numbering(values: np.ndarray) -> bool:
    return (
        len(values) >= 3
        and values[0] in (0, 1)
        and np.array_equal(values, values[0] + np.arange(len(values)))
    )


def _without_axes(
    values: np.ndarray, labels: list[str], details: dict[str, str]
) -> tuple[np.ndarray, Header]:
    """Take off a first row that numbers or places the traces, and the columns that do so for samples."""
    top = values[0, 1:]
    is_axis = _is_numbering(values[0]) or _is_numbering(top) or (len(top) >= 8 and _even_step(top))
    if is_axis and len(values) > 1 and not labels and not _even_step(values[-1, 1:]):
        values, details["first row"] = values[1:], "taken as the traces' numbers or positions"
    names = [label.casefold() for label in labels] or [""] * values.shape[1]
    times = [i for i, name in enumerate(names) if _TIME_LABEL.search(name)]
    depths = [i for i, name in enumerate(names) if _DEPTH_LABEL.search(name) and i not in times]
    # Where many columns bear such a word, it names the traces.
    times, depths = (found if len(found) == 1 else [] for found in (times, depths))
    unnamed = []
    if len(values) >= (3 if labels else 8) and not _even_step(values[:, -1]):
        unnamed = list(takewhile(lambda i: _even_step(values[:, i]), range(min(values.shape[1], 2))))
    axes = {*times, *depths, *unnamed}
    if len(axes) in (0, values.shape[1]):
        return values, Header()
    header = Header()
    if column := times or depths or [i for i in unnamed if not _is_numbering(values[:, i])]:
        name, step = names[column[0]], _even_step(values[:, column[0]])
        if not step:
            raise InputError(
                f"its column {name!r} does not rise in even steps; a row may be missing or doubled"
            )
        words = re.findall(r"[a-z\N{GREEK SMALL LETTER MU}]+", name)
        if column is depths:
            header = Header(dz_m=step * next((METRES[word] for word in words if word in METRES), 0))
        else:
            unit = next((word for word in words if word in _NS), "s" if step < 1e-7 else "ns")
            header, details["time column"] = Header(dt_ns=step * _NS[unit]), f"taken as {unit}"
    return np.delete(values, list(axes), axis=1), header


def write(line: Line, path: Path) -> None:
    """A row to a sample, after comment lines that hold the axes.

    A row spans the whole line, so blocks are spooled to disk and their pieces of each row read back.
    """
    with (
        tempfile.TemporaryFile(dir=path.parent) as spool,
        path.open("w", encoding="utf-8", newline="\n") as file,
    ):
        pieces = []
        for _, block in blocks(line):
            pieces.append((spool.tell(), block.dtype, block.shape[1]))
            spool.write(np.ascontiguousarray(block).data)
        file.writelines(f"# {text}\n" for text in stamp_lines(line.header))
        for sample in range(line.shape[0]):
            for offset, dtype, width in pieces:
                spool.seek(offset + sample * width * dtype.itemsize)
                row = np.frombuffer(spool.read(width * dtype.itemsize), dtype)
                # Nine digits give a float32 back exactly.
                cell = ",%.9g" if dtype == np.float32 else ",%r"
                file.write((cell * width % tuple(row.tolist()))[offset == 0 :])
            file.write("\n")
