"""The command that runs the groups, keeps their rows and writes their tables."""

import json
import shutil
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.speed.bench import Bench
from benchmarks.speed.machine import describe
from benchmarks.speed.table import Row, markdown
from gpr_utils.atomic import atomic_path

GROUPS = (
    "startup", "reading", "writing", "steps", "simulation", "lines", "pictures", "report", "review",
    "analysis", "loading", "training", "export",
)  # fmt: skip


@click.command()
@click.argument("peer_python")
@click.argument("groups", nargs=-1, type=click.Choice(GROUPS))
@click.option(
    "-o",
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="work_dirs/speed",
    show_default=True,
)
@click.option("--quick", is_flag=True, help="Only the smallest input of each row.")
@click.option("--cpu-time", is_flag=True, help="Count CPU time in place of wall time, for busy cores.")
def main(peer_python: str, groups: tuple[str, ...], out: Path, quick: bool, cpu_time: bool) -> None:
    """Time every feature beside its peer. docs/benchmarks.md lists what PEER_PYTHON needs.

    Groups that are named are measured afresh. With none, those that the output folder lacks are measured.
    """
    if not (python := shutil.which(peer_python)):
        raise click.BadParameter(f"{peer_python} is not a program", param_hint="PEER_PYTHON")
    out /= ("quick" if quick else "full") + "-cpu" * cpu_time
    failed = []
    with TemporaryDirectory() as scratch:
        bench = Bench(str(Path(python).absolute()), Path(scratch), quick, cpu_time)
        if due := groups or [name for name in GROUPS if not (out / f"{name}.json").exists()]:
            _save(out / "machine.md", describe(bench))
        for name in due:
            try:
                _measure(bench, name, out / f"{name}.json")
            except Exception:  # the other groups are still worth having
                traceback.print_exc()
                failed.append(name)
    tables = {"machine": (out / "machine.md").read_text("utf-8")}
    for name in GROUPS:
        if (path := out / f"{name}.json").exists():
            tables[name] = markdown([Row.from_json(values) for values in json.loads(path.read_bytes())])
    _save(out / "tables.md", "".join(f"## {name}\n\n{table}\n\n" for name, table in tables.items()))
    click.echo(f"The tables are in {out / 'tables.md'}")
    if failed:
        sys.exit(f"These groups failed: {', '.join(failed)}")


def _measure(bench: Bench, name: str, path: Path) -> None:
    path.unlink(missing_ok=True)
    began_s = time.time()
    rows = list(import_module(f"benchmarks.speed.groups.{name}").rows(bench))
    _save(path, json.dumps(rows))
    click.echo(f"## {name} ({time.time() - began_s:.0f} s)\n\n{markdown(rows)}\n")


def _save(path: Path, text: str) -> None:
    with atomic_path(path) as partial:
        partial.write_text(text, "utf-8", newline="\n")


if __name__ == "__main__":
    main()
