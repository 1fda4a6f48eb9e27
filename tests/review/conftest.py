"""The demo, with findings that the tests give, so that none hangs on a model's scores."""

import csv
import shutil
from dataclasses import replace

import pytest
from click.testing import CliRunner

from gpr.cli import main
from gpr.cli.demo import SURVEY
from gpr.lining.findings import Finding
from gpr.review import Review
from gpr.survey.inference.chunks import encode, read_chunk, read_jpegs
from gpr.survey.inference.store import Store

#: Class, first and last trace, upper and lower sample. Traces are 4 cm apart, but on the right haunch.
FINDINGS = {
    "left-sidewall.DZT": [("YBM", 425, 500, 30, 75)],
    "left-haunch.DZT": [("CS", 250, 300, 40, 85)],
    "crown-1.DZT": [("KD", 100, 150, 30, 60), ("TK", 475, 575, 45, 70)],
    "crown-2.DZT": [("TK", 0, 90, 45, 70)],
    "right-haunch.DZT": [("CS", 150, 200, 45, 85), ("KD", 940, 970, 40, 70)],
}


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


class Site:
    def __init__(self, folder):
        self.raw, self.out = folder / "raw", folder / "out"
        self.run = invoke

    @property
    def review(self):
        return Review(self.out)

    def detect(self, *options, status=0):
        result = invoke("detect", self.raw / "survey.toml", "-o", self.out, "--jobs", 1, *options)
        assert result.exit_code == status, result.output
        return result

    def rewrite(self, old, new):
        text = (self.raw / "survey.toml").read_text()
        assert old in text
        (self.raw / "survey.toml").write_text(text.replace(old, new))

    def change_a_byte(self, name, status=0):
        content = (self.raw / name).read_bytes()
        (self.raw / name).write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
        result = self.detect(status=status)
        self.find(FINDINGS)
        return result

    def find(self, findings, doubts=()):
        """As if a model had found just these, and had these doubts in each file."""
        store = Store(self.out)
        record = store.load()
        for file in (file for file in record.files if not file.error):
            chunk = read_chunk(path := store.chunk_path(file.fingerprint, 0))
            boxes = [
                Finding(label, 0.8, x0, y0, x1, y1, y0 + chunk.margin_samples, *heights_m)
                for label, x0, x1, y0, y1, *heights_m in findings.get(file.entry.name, ())
            ]
            chunk = replace(chunk, assessment=replace(chunk.assessment, findings=boxes, doubts=doubts))
            path.write_bytes(encode(chunk, list(zip(chunk.tiles[path], read_jpegs(path), strict=True))))
        store.save(record)

    def rows(self, name="defects.csv", folder=None):
        with ((folder or self.out) / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def seen(self, line):
        """Its findings, with places from DK12+000."""
        return [
            (d.label, round(d.start - 12_000, 2), round(d.end - 12_000, 2), d.verdict)
            for d in self.review.findings(line)
        ]


@pytest.fixture(scope="session")
def examined_demo(tmp_path_factory):
    site = Site(folder := tmp_path_factory.mktemp("demo"))
    shutil.copytree(SURVEY.parent, site.raw)
    site.detect()
    site.find(FINDINGS)
    shutil.move(folder, moved := folder.with_name("moved-demo"))  # so each copy must find its own raw files
    return moved


@pytest.fixture
def site(examined_demo, tmp_path):
    return Site(shutil.copytree(examined_demo, tmp_path / "site"))
