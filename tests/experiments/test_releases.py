from xml.etree import ElementTree

import pytest
from support.projects import RIGHT, Shop, rows
from support.spot_checks import drawn, filled, forget_spot_checks, truth
from support.spot_checks import release as bare

import axcal
from axcal.formats.tables.reading import read_table, write_table

SKIPPING = f'if "Hello" in item.response: return "skip"\nassert "odd" not in item.response\n{RIGHT}'


@pytest.fixture(scope="module")
def certified(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("shop"), rows(60, 60), SKIPPING, repeats=1)
    assert axcal.certify(shop, quiet=True).status == "certified"
    return shop


@pytest.fixture
def shop(certified):
    return forget_spot_checks(certified)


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
    options = ("--no-worse", "--judge-only", "--junit", tmp_path / "j.xml", "--json")
    done = cli("compare", old, new, "--config", shop, *options)
    found = done.data["criteria"]["grounded"]
    assert (done.exit_code, found["decision"], done.data["condition"]) == (code, decision, "v2")
    assert [item["id"] for item in found["worse"]] == [f"i{500 + good + n}" for n in range(bad)]
    assert len(list(ElementTree.parse(tmp_path / "j.xml").iter("failure"))) == (code > 0)


def test_a_large_fall_on_few_trials_cannot_be_told(shop):
    [good, bad] = release(1, 1, id=None, scenario="ship")
    runs = [good | {"condition": "a"}] * 5 + [
        r | {"condition": "b"} for r in [good] * 2 + [bad] * 3
    ]
    codes = [axcal.compare(runs, shop, baseline="a", no_worse=on).exit_code for on in (False, True)]
    assert codes == [3, 3]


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
    ],
)
def test_a_loss_that_the_verdicts_cannot_show_is_not_ruled_out(shop, new, words):
    result = axcal.compare(release(200, 0), shop, new=new, no_worse=True, judge_only=True)
    assert (result.exit_code, words in result.criteria["grounded"].gate.reason) == (3, True)


def test_the_judges_errors_on_the_baseline_cannot_hide_a_loss(shop):
    old = release(200, 0)[:140] + [i | {"response": "It is odd."} for i in release(200, 0)[140:]]
    result = axcal.compare(old, shop, new=release(140, 60), no_worse=True, judge_only=True)
    assert result.exit_code == 3


def test_turns_of_few_conversations_count_as_few(shop):
    def gate(size):
        items = [item | {"group": f"chat{n // size}"} for n, item in enumerate(release(200, 0))]
        return axcal.compare(items, shop, new=items, no_worse=True, judge_only=True)

    assert (gate(2).exit_code, gate(100).exit_code) == (0, 3)
    assert "only 2 groups" in gate(100).criteria["grounded"].gate.reason


def labelled(items):
    return [item | {"labels": {"grounded": truth(item)}} for item in items]


def test_only_labels_on_changed_pairs_pass_a_release(shop):
    old, new = bare(200, start=2000), bare(200, start=2000)
    new[:80] = [item | {"response": f"Yes. {item['response']}"} for item in new[:80]]
    gate = axcal.compare(old, shop, new=new, no_worse=True).criteria["grounded"].gate
    assert (gate.result, gate.basis, "spot_check=[old, new]" in gate.next) == (
        "undecided",
        "judge",
        True,
    )
    assert axcal.compare(old, shop, new=new, no_worse=True, judge_only=True)
    assert axcal.compare(old, shop, new=old, no_worse=True)

    _, shown = drawn(shop, old, new, size=200)
    firsts = [row["response"].startswith("Yes") for row in shown[::2]]
    assert (len(shown), 25 < sum(firsts) < 55) == (160, True)
    assert all(row["id"].startswith("masked-") for row in shown)
    result = axcal.compare(
        old, shop, new=new, no_worse=True, labels=filled(shop, old, new, size=25)
    )
    found = result.criteria["grounded"]
    assert (result.exit_code, found.gate.basis, found.corrected_difference.value) == (
        0,
        "labels",
        0,
    )


@pytest.mark.parametrize("gated", [False, True])
@pytest.mark.parametrize("how", ["column", "part of a column", "sheet"])
def test_a_loss_that_only_people_see_is_found(shop, how, gated):
    start = 3000 + 200 * gated + 400 * len(how)
    old, new, labels = bare(200, start=start), bare(100, unseen=100, start=start), None
    if how == "sheet":
        labels = filled(shop, old, new, size=30)
    else:
        step = 1 if how == "column" else 3
        old[::step], new[::step] = labelled(old[::step]), labelled(new[::step])
    result = axcal.compare(old, shop, new=new, no_worse=gated, labels=labels)
    found = result.criteria["grounded"]
    assert (result.exit_code, found.decision, found.basis) == (1, "hurts", "labels")
    assert found.difference.value == 0


def test_a_label_whose_id_names_two_responses_is_refused(shop):
    with pytest.raises(axcal.InputError, match="could be for either"):
        axcal.compare(bare(2), shop, new=bare(1, 1), labels=[{"id": "i501", "label": "pass"}])


@pytest.mark.parametrize(
    "new", [release(6, 4), release(80, 0), release(60, 0) + release(200, 0, response="Hello.")[60:]]
)
def test_what_cannot_be_told_exits_3_without_a_gate_too(shop, new):
    result = axcal.compare(release(10 if len(new) == 10 else 200, 0), shop, new=new)
    assert (result.exit_code, result.criteria["grounded"].decision) == (3, "cannot_tell")


def test_one_table_of_runs_is_spot_checked_and_a_crash_needs_no_label(shop):
    def runs(condition, count, **fields):
        return bare(count, start=9000, id=None, scenario="s", condition=condition, **fields)

    table = runs("a", 60) + runs("b", 20, response="Soon.") + runs("b", 20, ending="crashed")
    sheet = filled(shop, table, baseline="a", size=200)
    result = axcal.compare(table, shop, baseline="a", labels=sheet, no_worse=True)
    assert (len(list(read_table(sheet))), result.exit_code) == (80, 1)
    assert result.criteria["grounded"].corrected_difference.value == pytest.approx(-0.5)


def test_no_key_reaches_a_ci_log_from_a_query_or_a_reason(tmp_path, cli, monkeypatch):
    body = """\
from axcal import Verdict
assert "odd" not in item.response, item.query
return Verdict("fail" if "wrong" in item.response else "pass", reason=item.query or "")"""
    shop = Shop(tmp_path, body=body, repeats=1)
    assert axcal.certify(shop, quiet=True)
    token, summary = "ghp_" + "a1B2c3" * 6, tmp_path / "summary.md"
    old, new = (release(*counts, query=f"{token} ann@corp.org") for counts in ((20, 0), (0, 20)))
    files = (
        shop.items("old.jsonl", old),
        shop.items("new.jsonl", [*new[1:], new[0] | {"response": "odd"}]),
    )
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    said = cli("compare", *files, "--config", shop, "--no-worse").output
    said += cli("grade", files[1], "--config", shop, "--by", "query").output + summary.read_text()
    assert ("[secret]" in said, "a1B2c3" in said, "corp.org" in said) == (True, False, False)


def test_labels_on_the_new_release_alone_can_leave_the_judges_word_in_doubt(tmp_path):
    shop = Shop(tmp_path, repeats=1)
    assert axcal.certify(shop, quiet=True)
    old = bare(100)
    for unseen, code in ((50, 3), (3, 0)):
        new = bare(100 - unseen, unseen=unseen)
        new = [item | {"labels": {"grounded": truth(item)}} for item in new]
        assert axcal.compare(old, shop, new=new).exit_code == code
        assert axcal.compare(old, shop, new=new, no_worse=True, judge_only=True).exit_code == code
