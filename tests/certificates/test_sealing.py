"""Verdicts are shown on open items only, and what was shown is no evidence for what it shaped."""

import json
import re

import pytest
from support.gate import NEVER, Hosted, project, said, shops
from support.projects import check

import axcal

TELLS = """\
import axcal
n = int(item.response.split()[1])
bad = "never" in item.response and n % 20 != 1
return axcal.Verdict("fail" if bad else "pass", reason=f"Told {n}.")
"""


def certify(shop, **options):
    return axcal.certify(shop.folder, quiet=True, **options)


def taken(result, judge="mine"):
    return result.judges[judge].criteria["grounded"].attempt


def catching(numbers):
    return f'return "fail" if int(item.response.split()[1]) in {sorted(numbers)} else "pass"'


def misses(result):
    return {int(id[1:]) for id in result.items.query("truth != verdict").id}


def test_the_first_try_counts_every_label_and_shows_the_open_ones(tmp_path):
    result = certify(project(tmp_path, shops(200)))
    assert (check(result, "accuracy")["n"], taken(result).open_counted) == (200, True)
    assert 45 <= len(result.items) == taken(result).open <= 75


@pytest.mark.slow
def test_no_command_shows_a_sealed_verdict(tmp_path, cli):
    unlabelled = [row | {"labels": {}} for row in shops(20, 100)]
    shop = project(tmp_path, shops() + unlabelled, TELLS, policy={"level": "basic"})
    opened = {int(id[1:]) for id in certify(shop).items.id}
    page, rows = tmp_path / "page.html", tmp_path / "graded.csv"
    commands = [
        ["certify", "--junit", tmp_path / "junit.xml", "--markdown", tmp_path / "summary.md"],
        ["report"],
        ["calibrate"],
        ["lint", "--measured"],
        ["drift"],
        ["history"],
        ["label", "--pick", "disagreements", "-o", page],
        ["grade", tmp_path / "labelled.jsonl", "-o", rows, "--report", tmp_path / "graded.html"],
    ]
    outputs = []
    for command in commands:
        outputs += [cli(*command, *form, "--config", shop) for form in ([], ["--json"])]
    assert [output.exit_code for output in outputs] == [0] * len(outputs)
    files = (p for p in tmp_path.rglob("*") if p.is_file() and "sqlite" not in p.name)
    texts = [*(o.output for o in outputs), *(p.read_text(errors="replace") for p in files)]
    told = {int(n) for text in texts for n in re.findall(r"Told (\d+)", text)}
    assert told - set(range(100, 120)) == opened


def test_a_judge_that_is_patched_for_the_misses_it_was_shown_is_not_certified(tmp_path):
    caught = {n for n in range(80) if n % 10 in (1, 3)}
    shop = project(tmp_path, shops(80), catching(caught))
    first = certify(shop)
    assert (first.status, 0 < len(misses(first)) < 12) == ("rejected", True)
    shop.judge("mine", catching(caught | misses(first)))
    second = certify(shop)
    assert (second.status, misses(second)) == ("rejected", set())
    assert check(second, "accuracy")["n"] == 80 - len(first.items)


def test_unsealing_says_its_cost_and_leaves_no_evidence_for_an_edited_judge(tmp_path, cli):
    shop = project(tmp_path, shops(80), catching(range(1, 30, 2)))
    assert "Unsealing opens" in cli("certify", shop, "--unseal", "--dry-run").stdout
    assert not shop.seen()
    assert "Unsealing opens" in cli("certify", shop, "--unseal").stderr
    shop.judge("mine", NEVER)
    result = certify(shop)
    assert (result.status, result.level, len(result.items)) == ("inconclusive", None, 80)
    count = int(re.search(r"label about (\d+) new responses", said(result))[1])
    shop.items("labelled.jsonl", shops(80 + count))
    assert (certify(shop).status, taken(certify(shop)).number) == ("certified", 1)


def test_a_report_can_unseal_too(tmp_path):
    shop = project(tmp_path, body=TELLS, policy={"level": "basic"})
    certify(shop)
    page = axcal.write_report(shop.folder, unseal=True).report
    assert len(set(re.findall(r"Told \d+", (tmp_path / page).read_text()))) == 100
    assert axcal.verify(shop.folder)
    shop.judge("mine", NEVER)
    assert certify(shop).status == "inconclusive"


@pytest.mark.parametrize("edit", ["judge", "rubric", "label"])
def test_after_an_edit_the_open_items_never_count_again(tmp_path, edit):
    shop, rows = project(tmp_path), shops()
    shown = certify(shop).items
    if edit == "judge":
        shop.judge("mine", f"# Edited.\n{NEVER}")
    elif edit == "rubric":
        shop.edit("rubric.yaml", "Every claim", "Each claim")
    else:
        rows[int(shown.id[0][1:])]["labels"]["grounded"] = "skip"
        shop.items("labelled.jsonl", rows)
    assert check(certify(shop), "accuracy")["n"] == 100 - len(shown)
    project(tmp_path)
    assert check(certify(shop), "accuracy")["n"] == 100 - len(shown)


def test_new_ids_and_groups_do_not_seal_an_item_again(tmp_path):
    shop = project(tmp_path)
    shown = set(certify(shop).items.response)
    rows = [row | {"id": f"n{n}", "group": f"g{n}"} for n, row in enumerate(shops()[::-1])]
    shop.items("labelled.jsonl", rows)
    shop.judge("mine", f"# Edited.\n{NEVER}")
    result = certify(shop)
    assert set(result.items.response) == shown
    assert check(result, "accuracy")["n"] == 100 - len(shown)


@pytest.mark.slow
@pytest.mark.parametrize("compared", [False, True])
def test_another_model_keeps_the_open_items_unless_it_was_picked_on_them(tmp_path, compared):
    with Hosted() as server:
        shop = project(tmp_path, shops(60), judges={"j": server.settings})
        (axcal.calibrate if compared else certify)(shop)
        shop.set(judges={"j": server.settings | {"model": "newer"}})
        assert taken(certify(shop), "j").open_counted != compared


@pytest.mark.parametrize("edit", ["relabelled", "removed"])
def test_edits_that_all_favour_the_judge_leave_the_first_labels_in_force(tmp_path, edit):
    caught = {n for n in range(80) if n % 10 in (1, 3)}
    shop = project(tmp_path, shops(80), catching(caught), stop_early=False)
    assert certify(shop).status == "rejected"
    missed = set(range(1, 80, 2)) - caught
    rows = [
        row | {"labels": {"grounded": "pass"}} if n in missed else row
        for n, row in enumerate(shops(80))
        if edit == "relabelled" or n not in missed
    ]
    shop.items("labelled.jsonl", rows)
    result = certify(shop)
    assert (result.status, check(result, "tpr")["value"] < 0.6) == ("rejected", True)
    assert "the first labels stay" in said(result)


def test_the_ledger_holds_no_text_and_no_verdict_that_can_be_read(tmp_path):
    certify(project(tmp_path))
    ledger = (tmp_path / "certificates" / "ledger.jsonl").read_text()
    [use] = [line for line in map(json.loads, ledger.splitlines()) if line["event"] == "use"]
    assert ("Shop" in ledger, set(use["results"])) == (False, set("0123"))


def test_grade_counts_a_sealed_verdict_and_gives_the_peoples_label_in_its_row(tmp_path):
    shop = project(tmp_path, body=TELLS, policy={"level": "basic"})
    opened = set(certify(shop).items.id)
    items = [row | {"labels": {}} for row in shops(110)]
    (tmp_path / "labelled.jsonl").unlink()
    result = axcal.grade(items, shop.folder)
    rows = result.to_frame().set_index("id")
    assert result.criteria["grounded"].counts["fail"] == 49
    assert set(rows[rows.sealed].index) == {f"s{n}" for n in range(100)} - opened
    assert all(rows.verdict[f"s{n}"] == "fail" for n in range(1, 100, 2) if f"s{n}" not in opened)
    with pytest.raises(axcal.InputError, match="sealed"):
        axcal.grade(items, shop.folder, by="id")
    axcal.grade(items, shop.folder, output=(graded := tmp_path / "graded.csv"))
    with pytest.raises(axcal.InputError, match="hold people's labels"):
        axcal.agree(graded, judge="verdict", human="status")


def test_compare_counts_sealed_items_and_does_not_list_them(tmp_path):
    shop = project(tmp_path, body=TELLS, policy={"level": "basic"})
    opened = set(certify(shop).items.id)
    new = [row | {"labels": {}} for row in shops()]
    old = [row | {"response": f"Shop {n} is open."} for n, row in enumerate(new)]
    found = axcal.compare(old, shop.folder, new=new).criteria["grounded"]
    assert (found.difference.value, found.sealed) == (pytest.approx(-0.45), 100 - len(opened))
    assert set() < {item.id for item in found.worse} <= opened
