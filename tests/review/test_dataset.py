import json
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image

import gpr
from detection.labels import read_labels
from gpr.lining.assessment import bscan_of
from gpr.lining.model import load_model
from gpr.lining.stored_bscan import StoredBScan, open_bscan
from gpr.review import Review
from gpr.review.dataset.blocks import CheckedStretch, blocks_of


def labels_of(site, folder):
    result = site.run("dataset", site.out, "-o", folder)
    assert result.exit_code == 0, result.output
    return read_labels(folder), result.stderr


def test_checked_stretches_become_the_models_own_bscans_split_by_block(site, tmp_path):
    review = site.review
    for finding in review.findings():
        review.accept(finding)
    for line in review.lines[:4]:
        review.check(line)
    labels, _ = labels_of(site, tmp_path / "set")
    assert labels.classes == ("BM", "TK", "KD", "CS", "YBM")
    assert "right-sidewall.DZT" not in {p.extra["file"] for p in labels.pictures}
    assert all(256 <= p.width <= 1500 for p in labels.pictures)
    assert all(any(p.marks for p in labels.part(split)) for split in ("train", "val"))
    assert sum(len(p.marks) for p in labels.pictures) == 7  # the gap in both its files, and no other is cut

    files = {file.entry.name: file for file in review.results.files.values()}
    spans = [(p, np.sort(files[p.extra["file"]].placement.place(p.extra["traces"]))) for p in labels.pictures]
    for first, (start, end) in spans:
        assert {p.split for p, (low, high) in spans if min(end, high) - max(start, low) > 0.05} == {
            first.split
        }

    # The reversed line is in its file's order. 4 cm a trace, and 8 columns a wavelength of 28.33 cm.
    (image,) = (p for p in labels.pictures if p.extra["file"] == "left-haunch.DZT" and p.marks)
    first, last = image.extra["columns"]
    scale = load_model().scale
    seen = bscan_of(gpr.open_line(site.raw / "left-haunch.DZT", antenna_offset_m=0.16), scale)
    assert isinstance(stored := open_bscan(image.path, scale), StoredBScan)
    assert np.array_equal(stored.pixels(0, last - first), seen.pixels(first, last))
    assert image.boxes[0, ::2] + first == pytest.approx(np.array([250.5, 300.5]) * 4 * 8 / 28.33, abs=0.1)
    assert seen.down.index_at(image.boxes[0, 1::2]) == pytest.approx([40, 85], abs=0.01)

    # A time-triggered line is stretched between its marks, so a box is as wide as its metres.
    widths = sorted(m.box[2] - m.box[0] for p in labels.pictures if "right-h" in p.name for m in p.marks)
    lengths_m = sorted(d.length_m for d in review.findings("right haunch"))
    assert widths == pytest.approx(np.array(lengths_m) * 8 / 0.2833, abs=0.2)


def test_nothing_unchecked_or_unjudged_passes_as_sound(site, tmp_path):
    review = site.review
    assert "no stretch is checked" in site.run("dataset", site.out).output
    review.check("left sidewall", "DK12+383", "DK12+415")
    review.draw("left sidewall", "KD", "DK12+385", "DK12+386", 5, 9)
    assert "check more" in site.run("dataset", site.out).output
    review.draw("left sidewall", "KD", "DK12+403", "DK12+404", 5, 9)
    labels, warnings = labels_of(site, tmp_path / "set")
    assert "left-sidewall.DZT: 1 finding(s) in its checked stretches have no verdict" in warnings
    (first, before), (after, last) = sorted(p.extra["traces"] for p in labels.pictures)
    assert (first, last) == (75, 875) and before < 425 - 10 and after > 500 + 10

    (site.raw / "left-sidewall.DZT").write_bytes((site.raw / "left-haunch.DZT").read_bytes())
    assert "has changed since it was examined" in site.run("dataset", site.out).output


def test_an_image_is_copied_only_if_all_of_it_is_checked(site, tmp_path):
    (folder := tmp_path / "images").mkdir()
    for index in range(3):
        grey = np.random.default_rng(index).normal(128, 3, (192, 300))
        Image.fromarray(grey.astype(np.uint8)).save(folder / f"{index}.png")
    site.out = tmp_path / "out"
    assert site.run("detect", folder, "-o", site.out).exit_code == 0
    site.find({})
    review = Review(site.out)
    for index in range(3):
        review.draw(f"{index}.png", "CS", 50, 120, 30, 80)
        review.check(f"{index}.png", end=250 if index == 2 else None)
    # Two of its rows make one of the B-scan's, which has 6.5 to a period.
    assert review.findings()[0].parts[0].finding.top == pytest.approx(30 + 0.7 * 6.5 * 2)
    labels, warnings = labels_of(site, tmp_path / "set")
    assert "2.png: an image is used only if all" in warnings
    assert [p.path.read_bytes() for p in labels.pictures] == [
        (folder / f"{i}.png").read_bytes() for i in (0, 1)
    ]
    assert labels.pictures[0].boxes.tolist() == [[50.5, 30.5, 120.5, 80.5]]
    assert json.loads((tmp_path / "set/annotations/val.json").read_bytes())["annotations"]


@pytest.mark.parametrize("seed", range(3))
def test_blocks_go_round_the_defects_of_all_lines(seed):
    rng = np.random.default_rng(seed)
    starts = rng.uniform(0, 1000, 60)
    defects = np.column_stack([starts, starts + rng.uniform(0.5, 6, 60)])
    blocks = blocks_of([CheckedStretch(0, 1000, 0.035), CheckedStretch(203, 640, 0.021)], defects)
    assert (blocks[0][0], blocks[-1][1]) == (0, 1000) and all(a[1] == b[0] for a, b in pairwise(blocks))
    cuts = np.array([start for start, _ in blocks[1:]])
    assert not ((defects[:, :1] < cuts) & (cuts < defects[:, 1:])).any()
    assert np.diff(blocks).min() >= 256 * 0.035 and np.diff(blocks).max() <= 1500 * 0.021
    assert not ((cuts > 203) & (cuts < 203 + 256 * 0.021)).any()
