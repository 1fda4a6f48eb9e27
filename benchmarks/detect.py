"""`gpr detect` as a whole process, on a demo line and on its traces many times over, as a Markdown table.

usage: python benchmarks/detect.py
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from processing import REPEATS, repeat_traces, whole_process

import gpr
from gpr.cli.demo import SURVEY


def main() -> None:
    print("| Metres | Traces | Time | Peak memory |\n|---|---|---|---|")
    with TemporaryDirectory() as folder:
        source, page = Path(folder, "line.DZT"), Path(folder, "out", "report.html")
        for times in (1, 400):
            source.write_bytes((SURVEY / "crown.DZT").read_bytes())
            repeat_traces(source, times)
            command: list[str | Path] = [sys.executable, "-c", "from gpr.cli import main; main()", "detect"]
            seconds, memory = whole_process([*command, source, "-o", page.parent], page, REPEATS)
            line = gpr.open_line(source)
            length_m = (line.shape[1] - 1) * (line.header.dx_m or 0)
            print(f"| {length_m:,.0f} | {line.shape[1]:,} | {seconds:.2f} s | {memory} |")


if __name__ == "__main__":
    main()
