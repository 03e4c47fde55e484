"""Grading, spot checks and comparisons on a scale, classes, pairs and a checklist."""

import pytest
from click.testing import CliRunner
from support import kinds
from support.kinds import CRITERIA, ENTRIES, RIGHT, response, row
from support.spot_checks import drawn, filled, forget_spot_checks

import axcal
from axcal.cli import main

UNSURE = 'if "unsure" in item.response_a + item.response_b: return "a"\n'
DOWN = 'if "down" in item.response: raise ValueError("down")\n'


@pytest.fixture(scope="module")
def certified(tmp_path_factory):
    shops = {}

    def shop(kind):
        if kind not in shops:
            body = (UNSURE if kind == "pairwise" else DOWN) + RIGHT[kind]
            shops[kind] = kinds.shop(tmp_path_factory.mktemp(kind), kind, body)
            assert axcal.certify(shops[kind], quiet=True).status == "certified"
        return forget_spot_checks(shops[kind])

    return shop


def release(marks, **fields):
    return [
        {"id": f"r{n}", "query": f"Where is order {n}?", "response": response(n, mark)} | fields
        for n, mark in enumerate(marks)
    ]


def pairs(marks):
    return [row("pairwise", 500 + n, mark) | {"label": None} for n, mark in enumerate(marks)]


def point(row):
    return row["response"].split()[0]


def better(row):
    a, b = row["response_a"][0], row["response_b"][0]
    return "a" if a > b else "b" if b > a else "tie"


def only(result):
    [found] = result.criteria.values()
    return found


def test_a_mean_on_a_scale_passes_on_labels_alone(certified):
    shop, items = certified("scale"), release([5, 4] * 100)
    result = axcal.grade(items, shop, min_score=3.5)
    assert (result.exit_code, only(result).score.value) == (3, 4.5)
    assert only(result).pass_rate.value is None
    assert "min_score=3.5" in only(result).gate.next
    assert axcal.grade(items, shop, min_score=3.5, judge_only=True)
    assert axcal.grade(items, shop, min_score=4.9).exit_code == 1

    result = axcal.grade(items, shop, min_score=3.5, labels=filled(shop, items, rate=point))
    assert (result.exit_code, only(result).gate.basis) == (0, "labels")
    assert only(result).corrected_score.low < 4.5 < only(result).corrected_score.high
    assert "4.50 (" in repr(result)


def test_people_overrule_a_generous_judge(certified):
    shop, items = certified("scale"), release([5] * 200)
    result = axcal.grade(items, shop, min_score=4, labels=filled(shop, items, rate=lambda _: 3))
    assert result.exit_code == 1
    assert only(result).corrected_score.value == pytest.approx(3, abs=0.1)


def test_an_error_is_the_worst_point(certified):
    found = only(axcal.grade(release([5, "5 down"] * 5), certified("scale")))
    assert (found.score.value, found.counts["error"]) == (3, 5)


@pytest.mark.slow
def test_where_lower_is_better_the_mark_is_a_ceiling(tmp_path):
    shop = kinds.shop(tmp_path, "scale", criterion={"scale": [5, 4, 3, 2, 1]})
    axcal.certify(shop, quiet=True)
    low, high = release([1, 2] * 50), release([4, 5] * 50)
    assert axcal.grade(low, shop, min_score=2.5, labels=filled(shop, low, rate=point))
    assert axcal.grade(high, shop, min_score=2.5).exit_code == 1
    assert only(axcal.compare(high, shop, new=low)).decision == "helps"


@pytest.mark.slow
def test_classes_have_shares_and_no_gate(certified):
    shop, items = certified("classes"), release(["tone", "tone", "tone", "retrieval"] * 25)
    labels = filled(shop, items, rate=lambda row: point(row).replace("retrieval", "reasoning"))
    result = axcal.grade(items, shop, labels=labels)
    assert [share.value for share in only(result).shares.values()] == [0.25, 0, 0.75]
    corrected = [share.value for share in only(result).corrected_shares.values()]
    assert corrected == pytest.approx([0, 0.25, 0.75], abs=0.07)
    assert "judge's share" in repr(result)
    with pytest.raises(axcal.InputError, match="No class is better"):
        axcal.compare(items, shop, new=items)


@pytest.mark.slow
def test_a_checklist_weighs_its_entries(certified):
    shop = certified("checklist")
    marks = {"greets answers": 1, "greets": 0.75, "greets swears": 0.25, "answers swears": 0}
    for mark, score in marks.items():
        assert only(axcal.grade(release([mark], checklist=ENTRIES), shop)).score.value == score

    items = release(["greets answers", "greets"] * 50, checklist=ENTRIES)

    def rate(row):
        missed = row["criterion"] == "done/y" and "answers" not in row["response"]
        return "fail" if missed else "pass"

    result = axcal.grade(items, shop, min_score=0.7, labels=filled(shop, items, rate=rate))
    assert (result.exit_code, only(result).correction.size) == (0, 60)
    assert result.to_frame().criterion.tolist()[:3] == ["done/x", "done/y", "done/z"]
    old = release(["greets answers"] * 100, checklist=ENTRIES)
    found = only(axcal.compare(old, shop, new=release(["answers"] * 100, checklist=ENTRIES)))
    assert (found.decision, found.difference.value) == ("hurts", -0.75)


def test_a_table_of_pairs_is_scored_by_what_b_wins(certified):
    shop, items = certified("pairwise"), pairs("bbba" * 40)
    result = axcal.grade(
        items, shop, min_score=0.5, labels=filled(shop, items, rate=better, size=90)
    )
    assert (result.exit_code, only(result).score.value) == (0, 0.75)


@pytest.mark.parametrize(
    ("kind", "items", "options", "said"),
    [
        ("scale", release([5]), {"min_pass_rate": 0.9}, "use --min-score"),
        ("scale", release([5]), {"min_score": 0.9}, "runs from 1 to 5"),
        ("scale", release([5]), {"min_score": {"helpfull": 4}}, "'helpful'"),
        ("classes", release(["tone"]), {"min_score": 0.9}, "none is graded here"),
        ("checklist", release(["greets"]), {}, "no `checklist`"),
        ("pairwise", release([5]), {}, "axcal compare OLD NEW"),
    ],
)
def test_what_cannot_be_graded_is_refused_before_any_call(certified, kind, items, options, said):
    shop = certified(kind)
    calls = len(shop.seen())
    with pytest.raises(axcal.InputError, match=said):
        axcal.grade(items, shop, **options)
    assert len(shop.seen()) == calls


def test_the_command_line_takes_a_mark_for_each_criterion(certified):
    shop = certified("scale")
    command = ["grade", str(shop.items("new.jsonl", release([5] * 50))), "--config", str(shop)]
    command += ["--report", str(shop.folder / "grades.html")]
    run = CliRunner().invoke(main, [*command, "--min-score", "helpful=4"])
    assert run.exit_code == 3 and "--min-score helpful=4" in " ".join(run.output.split())
    assert CliRunner().invoke(main, [*command, "--min-score", "high"]).exit_code == 2


def test_a_fall_from_5_to_3_hurts_and_names_the_items(certified):
    shop, old, new = certified("scale"), release([5] * 60), release([3] * 60)
    result = axcal.compare(old, shop, new=new, no_worse=True)
    found = only(result)
    assert (result.exit_code, found.decision, found.difference.value) == (1, "hurts", -2)
    assert len(found.worse) == 60 and "3, from 5" in repr(result)


def test_no_loss_on_a_scale_is_shown_by_labels(certified):
    shop, old, new = certified("scale"), release([4] * 200), release([5] * 50 + [4] * 150)
    assert axcal.compare(old, shop, new=new, no_worse=True, margin=0.02).exit_code == 3
    labels = filled(shop, old, new, rate=point)
    result = axcal.compare(old, shop, new=new, no_worse=True, margin=0.02, labels=labels)
    assert result and only(result).corrected_difference.value == pytest.approx(0.25)


def test_two_releases_meet_head_to_head(certified):
    shop, old = certified("pairwise"), release([3] * 200)
    new = release([4] * 90 + [2] * 10 + ["3 Yes."] * 20 + [3] * 80)
    calls = len(shop.seen())
    result = axcal.compare(old, shop, new=new, no_worse=True)
    found = only(result)
    assert (found.wins, found.ties, found.losses, len(found.worse)) == (90, 100, 10, 10)
    assert (found.win_rate.value, found.decision, result.exit_code) == (0.7, "helps", 3)
    assert len(shop.seen()) - calls == 2 * 120

    _, shown = drawn(shop, old, new)
    assert 15 < sum(row["response_a"].startswith("3 Order") for row in shown) < 45
    labels = filled(shop, old, new, rate=better)
    result = axcal.compare(old, shop, new=new, no_worse=True, labels=labels)
    assert result and only(result).corrected_win_rate.value == pytest.approx(0.7, abs=0.05)
    assert "wins 90, ties 100 and loses 10" in repr(result)
    assert axcal.compare(old, shop, new=new, no_worse=True)
    assert axcal.compare(new, shop, new=old, no_worse=True).exit_code == 1


def test_answers_that_change_with_the_order_pass_no_gate(certified):
    shop, old, new = certified("pairwise"), release([3] * 200), release(["3 unsure"] * 200)
    result = axcal.compare(old, shop, new=new, no_worse=True, judge_only=True)
    found = only(result)
    assert (found.contradictions, found.decision, result.exit_code) == (200, "cannot_tell", 3)


@pytest.mark.slow
def test_one_rubric_compares_singly_and_head_to_head(tmp_path):
    body = f"if criterion.id == 'helpful': {RIGHT['scale']}\n{RIGHT['pairwise']}"
    items = [
        row(kind, n) | {"label": None, "labels": {CRITERIA[kind]["id"]: row(kind, n)["label"]}}
        for kind, start in (("scale", 0), ("pairwise", 100))
        for n in range(start, start + 70)
    ]
    shop = kinds.shop(tmp_path, "scale", body, items=items)
    shop.set(rubric={"criteria": [CRITERIA["scale"], CRITERIA["pairwise"]]})
    assert axcal.certify(shop, quiet=True)
    old, new = release([3] * 100), release([4] * 100)
    assert list(axcal.grade(new, shop).criteria) == ["helpful"]

    labels = filled(shop, old, new, size=30, rate=lambda r: (point if r["response"] else better)(r))
    result = axcal.compare(old, shop, new=new, no_worse=True, labels=labels)
    assert result and [c.correction.size for c in result.criteria.values()] == [30, 30]
