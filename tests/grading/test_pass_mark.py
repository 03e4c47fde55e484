from xml.etree import ElementTree

import numpy as np
import pytest
from support.projects import RIGHT, Shop, rows
from support.releases import World, one_release, two_releases, until_decided

import axcal
from axcal.formats.tables.reading import write_table

LENIENT = f'if item.response[9] == "0": return "pass"\nassert "odd" not in item.response\n{RIGHT}'


def release(good, bad, **fields):
    return [item | {"labels": None} | fields for item in rows(good, bad, start=500)]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Its judge misses a tenth of the defects."""
    shop = Shop(tmp_path_factory.mktemp("shop"), rows(100, 100), LENIENT, repeats=1)
    assert axcal.certify(shop, quiet=True).status == "certified"
    return shop


@pytest.mark.parametrize(
    ("good", "bad", "mark", "code"),
    [(190, 10, 0.8, 0), (0, 20, 0.8, 1), (100, 100, 0.8, 1), (160, 40, 0.8, 3), (5, 0, 0.8, 3)],
)
def test_the_bounds_set_the_exit_code_and_junit(shop, cli, tmp_path, good, bad, mark, code):
    write_table(tmp_path / "new.jsonl", release(good, bad))
    files = ("--judge-only", "--junit", tmp_path / "j.xml", "--markdown", tmp_path / "s.md")
    done = cli("grade", tmp_path / "new.jsonl", "--config", shop, "--min-pass-rate", mark, *files)
    failures = [f.text for f in ElementTree.parse(tmp_path / "j.xml").iter("failure")]
    word = {0: "pass", 1: "fail", 3: "undecided"}[code]
    assert (done.exit_code, [text.split(":")[0] for text in failures]) == (
        code,
        [word] * (code > 0),
    )
    assert f"at least 0.8): {word}" in (tmp_path / "s.md").read_text()


@pytest.mark.slow
def test_a_provisional_judge_passes_only_with_labels_and_an_exact_check_on_its_own_rate(tmp_path):
    policy = {"human_labels": "optional"}
    body = 'return "pass" if set(item.response.split()) <= set(item.context.split()) else "fail"'
    shop = Shop(tmp_path, body=body, policy=policy, labelled=None, good="good.jsonl", repeats=1)
    shop.set(degradations=["figure_far", "figure_changed"])
    shop.items("good.jsonl", rows(90, 0))
    assert axcal.certify(shop, quiet=True).status == "provisional"
    bare = axcal.grade(release(100, 0), shop, min_pass_rate=0.5)
    assert (bare.exit_code, "spot_check" in bare.criteria["grounded"].gate.reason) == (3, True)
    assert axcal.grade(rows(100, 0, start=500), shop, min_pass_rate=0.5).exit_code == 0

    shop.set(judges={"exact": {"kind": "checks", "checks": {"grounded": {"check": "figures"}}}})
    assert axcal.certify(shop, quiet=True).status == "provisional"
    assert axcal.grade(release(100, 0), shop, min_pass_rate=0.95).exit_code == 0
    # People fail half of these for a fault that the check cannot see.
    assert axcal.grade(rows(50, 50, start=500), shop, min_pass_rate=0.95).exit_code == 1


def test_mostly_errors_never_exit_0_and_the_verdicts_are_still_written(shop, cli, tmp_path):
    def graded(errors):
        odd = [item | {"response": "It is rather odd."} for item in release(errors, 0)]
        write_table(tmp_path / "new.jsonl", odd + release(50, 0)[errors:])
        return cli("grade", tmp_path / "new.jsonl", "--config", shop, "-o", tmp_path / "v.csv")

    done = graded(47)
    assert (done.exit_code, "47 of 50 verdicts on grounded are errors" in done.stdout) == (3, True)
    assert len((tmp_path / "v.csv").read_text().splitlines()) == 51
    assert graded(2).exit_code == 0


@pytest.mark.parametrize("mark", [90, -0.1, float("nan")])
def test_a_mark_that_is_no_rate_is_refused(shop, mark):
    with pytest.raises(axcal.InputError, match="expected 0 to 1"):
        axcal.grade(release(1, 0), shop, min_pass_rate=mark)


def test_pass_rates_are_given_for_each_value_of_any_column(shop, cli, tmp_path):
    regions = ["north"] * 30 + [""] * 10 + ["=south"] * 20
    items = [i | {"Sales Region": r} for i, r in zip(release(40, 20), regions, strict=True)]
    write_table(tmp_path / "new.csv", items)
    by = ("--by", "sales_region", "--by", "group")
    found = cli("grade", tmp_path / "new.csv", "--config", shop, *by, "--json").data["by"]
    rates = {v: s["criteria"]["grounded"]["pass_rate"] for v, s in found["sales_region"].items()}
    assert {v: r["value"] for v, r in rates.items()} == {"north": 1, "(blank)": 1, "=south": 0.1}
    assert rates["north"]["low"] == pytest.approx(0.025 ** (1 / 30))
    assert len(found["group"]) == 60
    more = ("--min-pass-rate", 0.1, "--report", tmp_path / "r.html")
    shown = cli("grade", tmp_path / "new.csv", "--config", shop, *by[:2], *more).stdout
    assert shown.index("=south") < shown.index("north")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "By sales_region" in page and "Release gate" in page


def test_values_that_look_alike_are_named(shop):
    regions = ["North", "north.", "south"]
    items = [i | {"region": r} for i, r in zip(release(3, 0), regions, strict=True)]
    [note] = axcal.grade(items, shop, by="region").notes
    assert "'North' and 'north.' apart" in note


def test_a_column_that_cannot_slice_costs_no_call(shop):
    before = shop.seen()
    with pytest.raises(axcal.InputError, match="did you mean 'region'"):
        axcal.grade(release(3, 0, region="north"), shop, by="regoin")
    with pytest.raises(axcal.InputError, match="over 1,000 different values"):
        axcal.grade(release(1001, 0), shop, by="id")
    assert shop.seen() == before


def test_by_turn_a_bad_first_answer_gets_a_verdict_of_its_own(shop):
    turns = ["When?", "That is wrong.", "Sure?", "It ships in two days."]
    roles = ["user", "assistant"] * 2
    messages = [{"role": r, "content": t} for r, t in zip(roles, turns, strict=True)]
    result = axcal.grade(
        [{"id": "a", "context": "Two days.", "messages": messages}], shop, by_turn=True
    )
    assert (list(result.to_frame().verdict), result.groups) == (["fail", "pass"], 1)


@pytest.mark.parametrize(("suffix", "column"), [("csv", "label"), ("jsonl", "Label")])
def test_grades_own_verdicts_are_no_labels(shop, tmp_path, suffix, column):
    file = tmp_path / f"v.{suffix}"
    axcal.grade(release(20, 20), shop, output=file)
    file.write_text(file.read_text(encoding="utf-8").replace("verdict", column), encoding="utf-8")
    with pytest.raises(axcal.InputError, match="judge"):
        axcal.grade(release(20, 20), shop, labels=file)


def test_only_peoples_labels_correct_a_rate(shop):
    def graded(origin):
        labels = [{"id": "i500", "label": "pass", "origin": origin}]
        result = axcal.grade(release(20, 20), shop, labels=labels, random_labels=True)
        return bool(result.criteria["grounded"].correction), len(result.notes)

    origins = ("human", "model", "program")
    assert [graded(origin) for origin in origins] == [(True, 0), (False, 1), (False, 1)]


def test_a_weak_policy_is_named_and_a_floor_refuses_it(tmp_path):
    weak = {"min_tpr": 0.1, "min_accuracy": 0.1, "min_kappa": 0.05}
    body = f'if item.response[9] in "01234": return "pass"\n{RIGHT}'
    shop = Shop(tmp_path, body=body, policy=weak, repeats=1)
    assert axcal.certify(shop, quiet=True).status == "certified"
    old, new = release(5, 0), release(5, 0)
    for result in (axcal.grade(new, shop), axcal.compare(old, shop, new=new)):
        assert "min_tpr" in " ".join(result.notes)
    with pytest.raises(axcal.NotCertifiedError, match="basic"):
        axcal.grade(new, shop, min_level="basic")
    with pytest.raises(axcal.NotCertifiedError, match="basic"):
        axcal.compare(old, shop, new=new, min_level="basic")


def test_each_verdict_is_written_with_its_confidence(tmp_path):
    shop = Shop(tmp_path, repeats=1)
    body = 'return 0.0 if "wrong" in item.response else 0.6'
    shop.set(judges={"mine": shop.judge("mine", body, scale=[0, 1], threshold=0.5)})
    axcal.certify(shop, quiet=True)
    assert list(axcal.grade(release(1, 1), shop).to_frame().confidence) == pytest.approx([0.6, 1])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "at_the_limit", "better", "mark"),
    [(one_release, [0.8], [0.95], 0.8), (two_releases, [0.9, 0.8], [0.8, 0.9], -0.1)],
)
def test_a_release_at_the_limit_seldom_passes_and_a_better_one_does(
    make, at_the_limit, better, mark
):
    world, rng = World(tpr=0.1, items=400, correlation=0.3, skips=0.1), np.random.default_rng(0)

    def passes(rates, runs):
        releases = (make(rng, world, *rates) for _ in range(runs))
        return [until_decided(r, mark, (30, 60, 120, 400))[0] for r in releases].count(
            "pass"
        ) / runs

    assert passes(at_the_limit, 100) <= 0.05
    assert passes(better, 20) >= 0.8
