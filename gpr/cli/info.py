"""`gpr info`: what is in a radar file."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from gpr.cli.outcomes import attempt, exit_if_failed
from gpr.cli.parameters import reading_options
from gpr.errors import InputError
from gpr.inputs import Input, expand
from gpr.instruments import INSTRUMENTS
from gpr.options import ReadOptions

if TYPE_CHECKING:
    from gpr.io import FileLine

_MARKS_SHOWN = 8


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list, with an object for each line.")
@reading_options
def info(files: tuple[str, ...], as_json: bool, reading: ReadOptions) -> None:
    """Show the size, axes, antenna and marks of radar files, or of all those in a folder."""
    outcomes = []
    for item in expand(files, reading):
        outcomes.append(outcome := attempt(item, _facts))
        if outcome.value and not as_json:
            click.echo(_printable(item.label))
            for name, text in _rows(outcome.value).items():
                click.echo(f"  {name:<21}{_printable(text)}")
        outcome.tell()
    if as_json:
        entries = [
            {
                "file": o.item.name,
                "channel": o.item.channel,
                **(o.value or {}),
                "warnings": o.warnings,
                "error": o.error,
            }
            for o in outcomes
        ]
        click.echo(json.dumps(entries, indent=2))
    exit_if_failed(outcomes)


def _facts(item: Input) -> dict[str, Any]:
    line = item.open()
    header, (samples, traces) = line.header, line.shape
    return {
        "format": line.format,
        "n_samples": samples,
        "n_traces": traces,
        "n_channels": line.channels,
        "time_window_ns": header.dt_ns and header.dt_ns * samples,
        "length_m": header.dx_m and header.dx_m * (traces - 1),
        **{name: value for name, value in vars(header).items() if name not in ("file_name", "origin")},
        "history": [asdict(applied) for applied in header.history],
        "estimated_antenna_mhz": None if header.antenna_mhz else _estimated_mhz(line),
        "fixes": [fix._asdict() for fix in header.fixes],
        "control_points": [point._asdict() for point in header.control_points],
        "details": {name: text for name, text in line.details.items() if text},
    }


def _estimated_mhz(line: "FileLine") -> float | None:
    from gpr.processing.steps.spectrum import estimate_antenna_mhz

    try:
        return estimate_antenna_mhz(line)
    except InputError:  # no time axis, or no signal
        return None


def _rows(facts: dict[str, Any]) -> dict[str, str]:
    def stated(template: str, key: str) -> str:
        return "" if facts[key] is None else template.format(**facts)

    marks, fixes, profile = facts["marks"], facts["fixes"], INSTRUMENTS.get(facts["instrument"])
    listed = ", ".join(map(str, marks[:_MARKS_SHOWN])) + (", ..." if len(marks) > _MARKS_SHOWN else "")
    rows = {
        "format": facts["format"],
        "size": f"{facts['n_samples']:,} samples x {facts['n_traces']:,} traces",
        "sample interval": stated("{dt_ns:.6g} ns, {time_window_ns:.6g} ns in all", "dt_ns")
        or stated("{dz_m:.6g} m of depth", "dz_m")
        or "unknown; give --dt-ns or --window-ns",
        "first sample": stated("{start_ns:.4g} ns after time zero", "start_ns"),
        "trace spacing": stated("{dx_m:.6g} m, {length_m:.6g} m in all", "dx_m") or "unknown",
        "antenna": stated("{antenna_mhz:g} MHz", "antenna_mhz")
        or stated(
            "not stated; about {estimated_antenna_mhz:g} MHz, estimated from the spectrum",
            "estimated_antenna_mhz",
        )
        or "unknown",
        "antenna offset": stated("{antenna_offset_m:.4g} m", "antenna_offset_m"),
        "permittivity": stated("{permittivity:.4g}", "permittivity"),
        "marks": f"{len(marks):,}, at traces {listed}" if marks else "none",
        "mark spacing": stated("{mark_spacing_m:.4g} m, as set", "mark_spacing_m") if marks else "",
        "satellite fixes": "{:,}, the first at {latitude_deg:.6f}, {longitude_deg:.6f}".format(
            len(fixes), **fixes[0]
        )
        if fixes
        else "",
        "array offset": stated("{cross_offset_m:.4g} m across the line", "cross_offset_m")
        if facts["n_channels"] > 1
        else "",
        "profile": str(profile or ""),
        "processing": ", ".join(entry["step"] for entry in facts["history"]),
    }
    return {name: text for name, text in (rows | facts["details"]).items() if text}


def _printable(text: str) -> str:
    """Text from a file must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)
