import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from openpyxl import load_workbook

from gpr.errors import InputError
from gpr.models import MODELS_DIR
from gpr.report.naming import Naming
from gpr.review import Conflict, Review
from gpr.survey.inference.store import Store

CROWN = [("KD", 384, 386, "unreviewed"), ("TK", 399, 405.6, "unreviewed")]


def test_the_report_and_the_tables_follow_the_review(site):
    review, note = site.review, "=1+1 <script>x</script>"
    void, gap = review.findings("crown")
    review.reject(void)
    review.accept(gap, drilled=True)
    review.note(gap, note)
    review.relabel(review.findings("left sidewall")[0], "bm")
    review.draw("right sidewall", "KD", "DK12+390", "DK12+393.5", 6.0, 11.0)
    review.check("crown", "DK12+380", "DK12+410")
    assert "3 of them unreviewed" in site.run("report", site.out).output

    rows = site.rows()
    assert list(rows[0])[:10] == "file class score x0 y0 x1 y1 start_m end_m top_m".split()  # noqa: SIM905
    assert [
        (r["class"], r["review"], r["origin"], r["note"]) for r in rows if r["review"] != "unreviewed"
    ] == [
        ("BM", "eye", "changed", ""),
        ("TK", "drilling", "model", f"'{note}"),
        ("KD", "eye", "drawn", ""),
    ]
    assert [r["class"] for r in rows if r["line"] == "crown"] == ["TK"]
    # Its top is 0.7 periods of 2.5 ns under the box's edge, and 3.5 m of void is the third grade.
    assert [rows[-1][key] for key in ("start_m", "top_ns", "grade")] == ["12390.000", "7.750", "III"]
    page = (site.out / "report.html").read_text("utf-8")
    assert all(
        text in page for text in ("Confirmed by drilling", "rejected and left out: 1", "Draft, not issued")
    )
    assert "<script>x" not in page and "&lt;script&gt;x" in page
    book = load_workbook(site.out / "report.xlsx")
    assert [c.data_type for row in book["Defects"].iter_rows() for c in row if c.value == note] == ["s"]
    assert [c.value for c in book["Reviewed stretches"][2]][:4] == ["crown", "DK12+380.0", "DK12+410.0", 30]


def test_a_box_across_two_files_is_one_defect_and_shrinks_out_of_one(site):
    review = site.review
    review.resize(review.findings("crown")[1], "DK12+398", "DK12+407", 4.0, 9.0)
    assert site.seen("crown")[1:] == [("TK", 398, 407, "eye")]
    review.resize(review.findings("crown")[1], "DK12+399", "DK12+401", 4.0, 9.0)
    assert site.seen("crown")[1:] == [("TK", 399, 401, "eye")]
    assert review.findings("crown")[1].top_ns == pytest.approx(5.75)
    review.reset(review.findings("crown")[1])
    assert site.seen("crown") == CROWN


def test_verdicts_outlast_another_model(site):
    review = site.review
    void, gap = review.findings("crown")
    review.reject(void)
    review.accept(gap)
    review.draw_in_file("crown-2.DZT", "CS", 300, 40, 325, 70)
    review.check("crown")
    site.find(
        {
            # The rejected place with other ends and another class; something new under it; and further on.
            "crown-1.DZT": [("CS", 95, 158, 34, 66), ("BM", 110, 140, 120, 150), ("KD", 300, 325, 30, 60)],
            # The accepted gap goes on for 4.4 m more, and the drawn defect is found.
            "crown-2.DZT": [("TK", 0, 200, 44, 72), ("KD", 298, 330, 42, 75)],
        }
    )
    assert site.seen("crown") == [
        ("KD", 384, 386, "rejected"),
        ("BM", 384.4, 385.6, "unreviewed"),
        ("KD", 392, 393, "unreviewed"),
        ("TK", 399, 405.6, "eye"),
        ("TK", 405.6, 410, "unreviewed"),
        ("CS", 414, 415, "eye"),
    ]
    checked = [[380, 384.4], [385.6, 392], [393, 405.6], [410, 420]]
    assert review.lines[2].checked - 12_000 == pytest.approx(np.array(checked))
    review.accept(review.findings("crown")[4])
    assert site.seen("crown")[3:-1] == [("TK", 399, 405.6, "eye"), ("TK", 405.6, 410, "eye")]
    assert [round(d.length_m, 2) for d in review.lines[2].defects if d.label == "TK"] == [11]


def test_a_verdict_holds_in_a_file_that_overlaps(site):
    site.find({"crown-1.DZT": [("KD", 552, 573, 30, 60)]})
    site.review.reject(site.review.findings("crown")[0])
    site.find({"crown-2.DZT": [("KD", 1, 24, 30, 60)]})
    assert site.seen("crown") == [("KD", 402.08, 402.92, "rejected")]


def test_rejecting_a_finding_spares_the_one_inside_it(site):
    site.find({"crown-1.DZT": [("BM", 100, 400, 30, 90), ("KD", 200, 230, 35, 60)]})
    site.review.reject(site.review.findings("crown")[0])
    assert site.seen("crown") == [("BM", 384, 396, "rejected"), ("KD", 388, 389.2, "unreviewed")]


def test_edits_stay_on_their_echoes_when_the_survey_changes(site):
    site.review.accept(site.review.findings("left haunch")[0])
    site.review.check("left haunch", "DK12+405", "DK12+420")
    assert site.seen("left haunch") == [("CS", 408, 410, "eye")]
    site.rewrite('start = "DK12+420"\nend = "DK12+380"', 'start = "DK12+380"\nend = "DK12+420"')
    site.rewrite('"left-haunch.DZT"', '"renamed.DZT"')
    (site.raw / "left-haunch.DZT").rename(site.raw / "renamed.DZT")
    site.detect()
    assert site.seen("left haunch") == [("CS", 390, 392, "eye")]
    assert site.review.lines[1].checked.tolist() == [[12_380, 12_395]]


def test_edits_on_a_changed_file_are_kept_told_of_and_not_applied(site):
    def drawn():
        return [(row["file"], row["x0"]) for row in site.rows() if row["origin"] == "drawn"]

    site.review.draw_in_file("right-sidewall.DZT", "KD", 100, 40, 130, 70)
    original = (path := site.raw / "right-sidewall.DZT").read_bytes()
    path.write_bytes(original[:-1] + bytes([original[-1] ^ 1]))
    assert "right-sidewall.DZT: the review holds 1 edit" in site.detect().stderr
    assert drawn() == [] and "kept but do not count" not in (site.out / "report.html").read_text("utf-8")

    (review := site.review).carry_over("right-sidewall.DZT")
    assert [d.parts[0].finding.x0 for d in review.findings() if d.origin == "drawn"] == [100]
    review.undo()
    path.write_bytes(original)
    assert "review holds" not in site.detect().stderr
    assert drawn() == [("right-sidewall.DZT", "100")]


def test_a_model_with_other_classes_keeps_the_review_and_its_classes(site, tmp_path):
    onnx = pytest.importorskip("onnx")
    model = onnx.load(MODELS_DIR / "tunnel.onnx")
    (entry,) = (entry for entry in model.metadata_props if entry.key == "model_card")
    names = ["loose", "gap", "空洞", "wet", "very loose"]
    entry.value = json.dumps(json.loads(entry.value) | {"classes": names})
    onnx.save(model, tmp_path / "site.onnx")
    site.review.accept(site.review.findings("crown")[1])
    (tmp_path / "rules.toml").write_text('[length_m]\n"空洞" = [0.1, 0.2, 0.3]', "utf-8")
    site.detect("--model", tmp_path / "site.onnx", "--rules", tmp_path / "rules.toml")

    (review := site.review).draw("crown", "空洞", "DK12+381", "DK12+382", 20, 25)
    review.draw("crown", "wet", "DK12+417", "DK12+418", 20, 25)
    review.write_report()
    confirmed = [(row["class"], row["grade"]) for row in site.rows() if row["review"] == "eye"]
    assert confirmed == [("空洞", "IV"), ("TK", "IV"), ("wet", "")]
    assert {row["class"] for row in site.rows()} <= {*names, "TK"}
    naming = Naming.of(review.results)
    assert len(set(map(naming.colour, naming.classes))) == 6
    review.check("crown")
    assert site.run("dataset", site.out, "-o", tmp_path / "set").exit_code == 0
    categories = json.loads((tmp_path / "set/annotations/val.json").read_bytes())["categories"]
    assert [category["name"] for category in categories] == [*names, "TK"]


def test_a_corrected_back_gives_the_thickness_and_recalibrates_the_cores(site):
    def thickness(at):
        (row,) = (r for r in site.rows("thickness.csv") if (r["line"], r["at_m"]) == ("left haunch", at))
        return row["time_ns"], row["origin"]

    review = site.review
    review.correct_back("left haunch", [("DK12+400", 12.0), ("DK12+390", 8.0)])
    review.hide_back("left haunch", "DK12+396", "DK12+398")
    review.restore_back("left haunch", "DK12+390", "DK12+392")
    review.correct_back("crown", [("DK12+410", 7.7), ("DK12+412", 7.7)])
    review.write_report()
    assert (thickness("12395.000"), thickness("12397.000")) == (("10.00", "drawn"), ("", "drawn"))
    assert thickness("12391.000")[1] == "model"
    assert review.results.cores[1].time_ns == pytest.approx(7.7)


def test_each_author_undoes_their_own_and_overwrites_nobody_unseen(site):
    anna, ben = Review(site.out, "a"), Review(site.out, "b")
    void, gap = anna.findings("crown")
    anna.accept(void)
    ben.reject(gap)
    anna.check("crown")
    with pytest.raises(Conflict):
        Review(site.out, "b", seen=0).reject(void)
    assert anna.undo() and anna.undo() and not anna.undo()
    assert [verdict for *_, verdict in site.seen("crown")] == ["unreviewed", "rejected"]
    assert not len(anna.lines[2].checked)
    anna.redo()
    ben.note(void, "mine")
    with pytest.raises(Conflict):
        anna.undo()
    assert (anna.findings("crown")[0].verdict, anna.findings("crown")[0].note) == ("eye", "mine")


def test_writers_at_the_same_moment_lose_nothing_and_a_repeated_request_counts_once(site):
    def draw(index):
        Review(site.out, request=f"r{index % 6}").draw(
            4, "KD", 12_381 + 2 * (index % 6), 12_382 + 2 * (index % 6), 5, 9
        )

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(draw, range(8)))
    assert [start for _, start, *_ in site.seen(4)] == [381, 383, 385, 387, 389, 391]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda r: r.draw("crown", "XX", 12_390, 12_391, 5, 9), "no class 'XX'"),
        (lambda r: r.draw("crown", "KD", 12_390, float("nan"), 5, 9), "finite"),
        (lambda r: r.draw("crown", "KD", 12_390, 12_391, 900, 950), "no area"),
        (lambda r: r.draw("right sidewall", "KD", 12_415, 12_416, 5, 9), "no data there"),
        (lambda r: r.add_steel("crown", "bolts", 12_390, 5), "'rebar' or 'arches'"),
        (lambda r: r.fill_steel("crown", "arches", (12_390, 9), (12_391, 9), 0), "does not give a row"),
        (lambda r: r.discard_unused("crown-1.DZT"), "no unused edits"),
        (lambda r: r.check("invert"), "0 lines go by 'invert'"),
        (lambda r: r.correct_back("crown", [(12_390, 8)]), "points at 2"),
        (lambda r: r.note(r.findings()[0], "x" * 2001), "2,000 characters"),
    ],
)
def test_a_bad_edit_is_refused_and_stores_nothing(site, edit, message):
    with pytest.raises(InputError, match=message):
        edit(site.review)
    assert site.review.folder.now().snapshot.edits == {}


def test_a_command_waits_for_a_report_in_the_background_and_spares_a_data_set_under_way(site):
    (site.out / ".partial-set").mkdir()
    with ThreadPoolExecutor(1) as pool:
        with Store(site.out).locked(in_background=True):
            waiting = pool.submit(site.review.write_report)
            with pytest.raises(TimeoutError):
                waiting.result(0.3)
        waiting.result()
    (store := Store(site.out)).tidy(store.load())
    assert (site.out / ".partial-set").is_dir()


def test_a_back_that_is_drawn_across_two_files_has_no_hole(site):
    site.find({})
    (review := site.review).hide_back("crown", "DK12+398", "DK12+407")
    review.correct_back("crown", [("DK12+400", 8.0), ("DK12+405", 10.5)])
    back = review.lines[2].thickness.back
    inside = (back.at > 12_400.1) & (back.at < 12_404.9)
    assert back.time[inside] == pytest.approx(8 + (back.at[inside] - 12_400) / 2, abs=0.03)


def test_steel_is_added_moved_deleted_filled_and_restored(site):
    def arches():
        at = review.lines[2].arches.at - 12_000
        return at[(at > 399.8) & (at < 405.2)].round(2).tolist()

    site.find({})
    review = site.review
    found = arches()
    review.fill_steel("crown", "arches", ("DK12+405", 9), ("DK12+400", 9), 1.02)  # across the files' join
    assert arches() == [400, 401, 402, 403, 404, 405]
    review.delete_steel("crown", "arches", "DK12+401")
    review.move_steel("crown", "arches", "DK12+404", "DK12+404.1", 9)
    review.add_steel("crown", "arches", "DK12+400.1", 9)
    assert arches() == [400, 400.1, 402, 403, 404.1, 405]
    assert {s.arches.is_edited for s in review.lines[2].sections if s.start <= 12_402 < s.end} == {True}
    review.restore_steel("crown", "arches", "DK12+399", "DK12+406")
    assert arches() == found
