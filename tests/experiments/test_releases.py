from xml.etree import ElementTree

import pytest
from support.comparisons import pairs_of
from support.projects import RIGHT, Shop, rows
from support.releases import World, margin, share_passing

import axcal
from axcal.experiments.comparison import DecisionRule, no_worse
from axcal.formats.tables.reading import write_table

SKIPPING = f'if "Hello" in item.response: return "skip"\nassert "odd" not in item.response\n{RIGHT}'


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("shop"), rows(60, 60), SKIPPING, repeats=1)
    assert axcal.certify(shop, quiet=True).status == "certified"
    return shop


def release(good, bad, **fields):
    return [
        item | {"labels": None, "query": f"When does {item['id']} ship?"} | fields
        for item in rows(good, bad, start=500)
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("good", "bad", "decision", "code"),
    [
        (300, 0, "no_difference", 0),
        (290, 10, "hurts", 0),
        (240, 60, "hurts", 1),
        (9, 1, "cannot_tell", 3),
    ],
)
def test_only_a_loss_that_is_ruled_out_passes(shop, cli, tmp_path, good, bad, decision, code):
    old, new = tmp_path / "v1.csv", tmp_path / "v2.jsonl"
    write_table(old, release(good + bad, 0))
    write_table(new, release(good, bad))
    done = cli(
        "compare", old, new, "--config", shop, "--no-worse", "--junit", tmp_path / "j.xml", "--json"
    )
    found = done.data["criteria"]["grounded"]
    assert (done.exit_code, found["decision"], done.data["condition"]) == (code, decision, "v2")
    assert [item["id"] for item in found["worse"]] == [f"i{500 + good + n}" for n in range(bad)]
    assert len(list(ElementTree.parse(tmp_path / "j.xml").iter("failure"))) == (code > 0)


def test_a_large_fall_on_few_trials_is_refused_only_by_the_gate(shop):
    [good, bad] = release(1, 1, id=None, scenario="ship")
    runs = [good | {"condition": "a"}] * 5 + [
        r | {"condition": "b"} for r in [good] * 2 + [bad] * 3
    ]
    codes = [axcal.compare(runs, shop, baseline="a", no_worse=on).exit_code for on in (False, True)]
    assert codes == [0, 3]


@pytest.mark.parametrize(
    ("old_fields", "change", "by"),
    [
        ({}, lambda n, item: item, "id"),
        ({"id": None}, lambda n, item: item | {"id": None}, "query and context"),
        ({}, lambda n, item: item | {"id": f"i{519 - n}"}, "query and context"),
        ({}, lambda n, item: item | {"id": f"t{n}", "context": f"{item['context']} New."}, "query"),
        ({"id": None, "query": None}, lambda n, i: i | {"id": None, "query": None}, "context"),
    ],
)
def test_items_are_paired_by_what_both_releases_share(shop, old_fields, change, by):
    new = [change(n, item) for n, item in enumerate(release(17, 3))][::-1]
    result = axcal.compare(release(20, 0, **old_fields), shop, new=new)
    assert (result.paired_by, result.n, len(result.criteria["grounded"].worse)) == (by, 40, 3)
    assert "Got worse: 3" in repr(result)


def test_files_with_nothing_in_common_are_refused(shop):
    with pytest.raises(axcal.InputError, match="same inputs"):
        axcal.compare(release(3, 0), shop, new=rows(3, 0, start=900))
    with pytest.raises(axcal.InputError, match="--baseline, or give two files"):
        axcal.compare(release(3, 0), shop)


def test_a_response_that_did_not_change_is_judged_once(shop):
    items = [item | {"response": f"Again: {item['response']}"} for item in release(8, 0)]
    before = len(shop.seen())
    axcal.compare(items, shop, new=items)
    assert len(shop.seen()) == before + 8


@pytest.mark.slow
@pytest.mark.parametrize(
    ("new", "words"),
    [
        (release(160, 0), "40 of the baseline's 200 scenarios were not run"),
        (release(200, 0)[40:] + release(40, 0, response="Hello there, reader."), "skipped"),
        (release(200, 0, response="Заказ будет отправлен завтра."), "unlike"),
        (release(200, 0, context=None), "lack a field"),
    ],
)
def test_a_loss_that_the_verdicts_cannot_show_is_not_ruled_out(shop, new, words):
    result = axcal.compare(release(200, 0), shop, new=new, no_worse=True)
    assert (result.exit_code, words in result.criteria["grounded"].gate.reason) == (3, True)


def test_the_judges_errors_on_the_baseline_cannot_hide_a_loss(shop):
    old = release(200, 0)[:140] + [i | {"response": "It is odd."} for i in release(200, 0)[140:]]
    assert axcal.compare(old, shop, new=release(140, 60), no_worse=True).exit_code == 3


def test_turns_of_few_conversations_count_as_few(shop):
    def gate(size):
        items = [item | {"group": f"chat{n // size}"} for n, item in enumerate(release(200, 0))]
        return axcal.compare(items, shop, new=items, no_worse=True)

    assert (gate(2).exit_code, gate(100).exit_code) == (0, 3)
    assert "only 2 groups" in gate(100).criteria["grounded"].gate.reason


def test_a_judge_that_errs_must_show_a_smaller_loss():
    def result(rate, size, scenarios=100):
        rates = dict.fromkeys(("good_passed", "bad_not_passed"), (rate, size))
        rule = DecisionRule(margin=0.1, judge_rates=rates)
        trials = 10_000 // scenarios
        pairs = pairs_of([(0.8 * trials, 0.74 * trials)] * scenarios, (trials, trials))
        return no_worse(pairs, list(range(scenarios)), rule, hurts=True, doubt="").result

    assert [result(0.95, 500), result(0.82, 500), result(0.95, 10)] == ["pass", "fail", "fail"]
    assert result(0.95, 500, scenarios=1) == "fail"


@pytest.mark.slow
def test_a_release_at_the_margin_seldom_passes_and_an_equal_one_does():
    world = World(0.9, 0.9, 0.5, 200)
    assert share_passing(margin, world, 300, old=0.9, new=0.8) <= 0.05
    assert share_passing(margin, world, 40, old=0.9, new=0.9) >= 0.7
