"""Satellite fixes from sidecars."""

import re
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

from gpr.io.notices import warn
from gpr.io.sidecars import as_text, optional_sidecar
from gpr.radargram import Fix

#: The sentences that hold the receiver's own position. Others hold a way point's, or none.
_SENTENCE = r"\$(?:[A-Z]{2}(?:GGA|GNS|RMC|GLL|RMA)|PTNL,GGK|PUBX,00),[^\s\"$*]*(?:\*\w\w)?"
_DZG_SCAN = r"\$GSSIS,(\d{1,9})"
_SENSOFT_TRACE = r"^(?:Trace ?#\s*|(?=\d+,[^\n]*\$))(\d{1,9})"
_DEGREES = r"(\d{1,3}\.\d+)"
_COR_ROW = re.compile(
    rf"\s*(\d{{1,9}})\s+\S+\s+\S+\s+{_DEGREES}\s+([NS])\s+{_DEGREES}\s+([EW])(?:\s+(-?\d{{1,5}}(?:\.\d+)?)\s+M)?"
)


def dzg_fixes(path: Path) -> tuple[Fix, ...]:
    """From GSSI's `.DZG`: a scan number, from 0, and then NMEA sentences."""
    return _nmea_fixes(path, ".DZG", optional_sidecar(path, ".dzg"), _DZG_SCAN, first=0)


def sensoft_fixes(path: Path, content: bytes) -> tuple[Fix, ...]:
    """From a `.GPS` or `.GP2` of Sensors & Software: a trace number, from 1, and then NMEA sentences."""
    return _nmea_fixes(path, ".GPS or .GP2", content, _SENSOFT_TRACE, first=1)


def cor_fixes(path: Path) -> tuple[Fix, ...]:
    """From the `.cor` of MALA and ImpulseRadar, which counts traces from 1."""
    text = as_text(optional_sidecar(path, ".cor"))
    rows = [row for line in text.replace(",", ".").splitlines() if (row := _COR_ROW.match(line))]
    if text.strip() and not rows:
        warn(path, "its .cor file has no row of trace, date, time, latitude and longitude, and was left out")
    return tuple(
        Fix(
            int(row[1]) - 1,
            _signed(row[2], row[3]),
            _signed(row[4], row[5]),
            float(row[6]) if row[6] else None,
        )
        for row in rows
    )


def _signed(degrees: str, side: str) -> float:
    return -float(degrees) if side in "SW" else float(degrees)


def _nmea_fixes(path: Path, kind: str, content: bytes, trace_pattern: str, first: int) -> tuple[Fix, ...]:
    if not content.strip():
        return ()
    fixes, problem = _parse_track(content, trace_pattern, first)
    if problem:
        warn(path, f"its {kind} file {problem}")
    return fixes


@lru_cache(4)  # each channel and each chunk of a line opens it again
def _parse_track(content: bytes, trace_pattern: str, first: int) -> tuple[tuple[Fix, ...], str]:
    """The best fix of each trace, and what the user should know."""
    sentences, seen, trace = defaultdict[int, list[str]](list), set[str](), None
    for found in re.finditer(f"{trace_pattern}|{_SENTENCE}", as_text(content), re.MULTILINE):
        if found[1]:
            trace = int(found[1]) - first
        # Until the next fix comes, some loggers repeat the last one, though the antenna has moved on.
        elif trace is not None and found[0] not in seen:
            seen.add(found[0])
            sentences[trace].append(found[0])
    if not sentences:
        is_blank = trace is not None and b"$" not in content.replace(b"$GSSIS", b"")
        return (), "" if is_blank else "has no trace number with an NMEA position after it, and was left out"
    fixes = [fix for trace, own in sentences.items() if (fix := _best_fix(trace, own))]
    # Where no checksum holds, a program rewrote the sentences. Where most do, the others are damaged.
    sound = [fix for fix, is_sound in fixes if is_sound] or [fix for fix, _ in fixes]
    damaged = len(fixes) - len(sound)
    return tuple(
        sound
    ), f"has {damaged:,} fixes with a wrong checksum, which were left out" if damaged else ""


def _best_fix(trace: int, sentences: list[str]) -> tuple[Fix, bool] | None:
    """One with an elevation if there is any, and whether its checksum holds."""
    from pynmeagps import calc_checksum

    best = None
    for sentence in sorted(sentences, key=lambda sentence: sentence[3:6] not in ("GGA", "GNS")):
        body, _, checksum = sentence[1:].partition("*")
        if fix := _fix(trace, body):
            if checksum.upper() == calc_checksum(body):
                return fix, True
            best = best or (fix, False)
    return best


def _fix(trace: int, body: str) -> Fix | None:
    from pynmeagps import VALNONE, NMEAParseError, NMEAReader, NMEATypeError

    try:
        message = NMEAReader.parse(f"${body}*00".encode(), validate=VALNONE)
    except (NMEAParseError, NMEATypeError):
        return None
    said = getattr(message, "__dict__", {})
    is_void = (
        said.get("quality", said.get("gpsQual")) in (0, "")
        or said.get("status") == "V"
        or set(said.get("posMode") or "") == {"N"}
        or said.get("navStat") == "NF"
    )
    latitude, longitude, elevation = (said.get(name) for name in ("lat", "lon", "alt"))
    if is_void or not (isinstance(latitude, float) and isinstance(longitude, float)):
        return None
    return Fix(trace, latitude, longitude, elevation if isinstance(elevation, float) else None)
