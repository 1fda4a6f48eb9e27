"""An edit reaches the finding that it names, and no other."""

import pytest

VOID, GAP = ("KD", 384, 386, "unreviewed"), ("TK", 399, 405.6, "unreviewed")


def test_touching_findings_are_joined_in_the_report_alone(site):
    review = site.review
    review.draw("right sidewall", "BM", "DK12+400.9", "DK12+405", 6, 10)
    review.accept(review.findings(4)[0], drilled=True)
    key = review.draw("right sidewall", "BM", "DK12+404.8", "DK12+406.3", 6, 10)
    (joined,) = review.lines[4].defects
    assert (joined.length_m, joined.findings[1].key) == (pytest.approx(5.4), key)
    review.relabel(review.findings(4)[1], "KD")
    assert site.seen(4) == [("BM", 400.9, 405, "drilling"), ("KD", 404.8, 406.3, "eye")]
    review.write_report()
    assert [(row["class"], row["review"]) for row in site.rows()[-2:]] == [("BM", "drilling"), ("KD", "eye")]


def test_a_finding_leaves_only_by_a_verdict_on_it(site):
    review = site.review
    void, gap = review.findings("crown")
    keys = [
        review.draw("crown", "KD", void.start, void.end, *void.times),
        review.draw("crown", "CS", "DK12+401.5", "DK12+403.5", *gap.times),
    ]
    assert [one for one in site.seen("crown") if one[3] == "unreviewed"] == [VOID, GAP]
    for finding in review.findings("crown"):
        if finding.key in keys:
            review.reject(finding)
            review.reset(finding)
    review.resize(gap, "DK12+383", gap.end, void.times[0], gap.times[1])
    assert site.seen("crown") == [("TK", 383, 405.6, "eye"), VOID]
    assert [finding.key for finding in review.findings("crown")] == [gap.key, void.key]


def test_a_finding_that_is_reset_comes_back_under_another(site):
    review = site.review
    void = review.findings("crown")[0]
    review.resize(void, "DK12+390", "DK12+391", *void.times)
    review.draw("crown", "BM", "DK12+383", "DK12+387", *void.times)
    review.reset(void)
    assert VOID in site.seen("crown")


@pytest.mark.parametrize("which", [1, 2])
def test_the_parts_of_a_finding_that_a_new_survey_has_parted_are_judged_apart(site, which):
    review = site.review
    review.accept(gap := review.findings("crown")[1])
    review.note(gap, "both")
    site.rewrite('start = "DK12+402"\nend = "DK12+420"', 'start = "DK12+420"\nend = "DK12+402"')
    site.detect()
    keys = [finding.key for finding in review.findings("crown")]
    assert len(set(keys)) == 3 and gap.key in keys

    review.note(review.findings("crown")[which], "one")
    review.reject(review.findings("crown")[which])
    told = [(finding.verdict, finding.note) for finding in review.findings("crown")]
    assert (told[which], told[3 - which]) == (("rejected", "one"), ("eye", "both"))
    review.reset(review.findings("crown")[which])
    assert [review.findings("crown")[i].verdict for i in (which, 3 - which)] == ["unreviewed", "eye"]
    assert [finding.key for finding in review.findings("crown")] == keys


def test_earlier_edits_do_not_overrule_a_later_verdict(site):
    review = site.review
    for finding in review.findings("right haunch"):
        review.accept(finding)
    review.note(review.findings("right haunch")[0], "earlier")
    site.change_a_byte("right-haunch.DZT")
    review.reject(review.findings("right haunch")[0])
    review.carry_over("right-haunch.DZT")
    told = [(f.label, f.verdict, f.note) for f in review.findings("right haunch")]
    assert told == [("CS", "rejected", "earlier"), ("KD", "eye", "")]


def test_a_defect_has_the_greatest_height_of_its_parts_while_it_keeps_its_class(site):
    def heights():
        gap = review.lines[2].defects[-1]
        return gap.height_m, gap.least_height_m, gap.most_height_m

    first, second = ("TK", 475, 575, 45, 70), ("TK", 0, 90, 45, 70)
    site.find({"crown-1.DZT": [(*first, 0.05, 0.03, 0.09)], "crown-2.DZT": [(*second, 0.06, 0.04, 0.08)]})
    (gap,) = (review := site.review).findings("crown")
    review.resize(gap, gap.start - 1, gap.end, *gap.times)
    assert heights() == (0.06, 0.04, 0.09)
    review.relabel(gap, "CS")
    assert heights() == (None, None, None)
