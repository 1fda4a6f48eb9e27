"""The report of an examined line: writing it again and opening it; and a tunnel's documents and re-test."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed import browser, calls
from benchmarks.speed.bench import Bench, compare
from benchmarks.speed.groups.lines import examined
from benchmarks.speed.inputs.lines import dzt, length_of
from benchmarks.speed.peers import files
from benchmarks.speed.table import Row
from gpr.report.documents import NAMES
from gpr.web.pages import PAGE

_TRACES = (50_000, 500_000)
_TRACES_PER_FIGURE = 5000
_POSITIONS = ("left sidewall", "left haunch", "crown", "right haunch", "right sidewall", "invert")
_TUNNEL = """\
design = "../design.csv"
[tunnel]
pour_length_m = 12
origin = 0
radius_m = 6
[defaults]
permittivity = 7.2
"""


def tunnel_survey(folder: Path, name: str, km: int, error_m: float) -> Path:
    """Six lines. All their files are links to one, since only what follows inference is timed here."""
    (survey := folder / name / "survey.toml").parent.mkdir(parents=True)
    source, blocks = dzt(folder, _TRACES[0]), [_TUNNEL]
    for index, (position, part) in enumerate((p, n) for p in _POSITIONS for n in range(km)):
        survey.with_name(f"{index}.DZT").hardlink_to(source)
        blocks.append(
            f'[[files]]\nfile = "{index}.DZT"\nposition = "{position}"\nstart = {1000 * part + error_m}'
        )
    design = "".join(f"{m},{m + 100},45,25,80\n" for m in range(0, 1000 * km, 100))
    (folder / "design.csv").write_text(
        f"from,to,thickness (cm),rebar spacing (cm),arch spacing (cm)\n{design}"
    )
    survey.write_text("\n".join(blocks))
    return survey


def rows(bench: Bench) -> Iterator[Row]:
    for traces in bench.sizes(*_TRACES):
        out, peer = examined(bench, traces), None
        if traces == _TRACES[0]:
            peer = (
                "Matplotlib",
                bench.peer(files.write_figures, dzt(bench.scratch, traces), _TRACES_PER_FIGURE),
            )
        call, command = bench.ours(calls.write_report, out), bench.gpr("report", out)
        yield compare("Writing it", length_of(traces), traces, call=call, command=command, peer=peer)
    for traces in bench.sizes(*_TRACES):
        page = examined(bench, traces) / PAGE
        opening, note = bench.ours(browser.open_report, page).part(), f"{page.stat().st_size / 1e6:.1f} MB"
        yield Row("Opening its page", length_of(traces), traces, command=opening, note=f"A file of {note}")
    km = 1 if bench.quick else 10
    before, after = (bench.scratch / f"{name}-out" for name in ("before", "after"))
    for out, error_m in ((before, 0.0), (after, 0.6)):
        bench.gpr("detect", tunnel_survey(bench.scratch, f"{out.name}-files", km, error_m), "-o", out)
    given = f"Six lines of {km} km"
    yield compare("The comparison", given, command=bench.gpr("compare", before, after, "-o", "changes"))
    yield compare("The report", given, command=bench.gpr("report", before))
    for title, kind in (("Word document", "docx"), ("DXF plan", "dxf")):
        yield compare(
            f"The report with its {title}", given, command=bench.gpr("report", before, "--to", kind)
        )
        (before / NAMES[kind]).unlink()  # or the next run would bring it up to date too
