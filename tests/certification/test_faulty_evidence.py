"""What axcal finds wrong with the evidence, it acts on."""

import pytest
from support.gate import NEVER, project, said, shops
from support.projects import check, rows

import axcal
from axcal.formats.tables.reading import read_table, write_table


def certify(shop, **options):
    return axcal.certify(shop.folder, quiet=True, **options)


def bare(items):
    return [item | {"labels": {}} for item in items]


def label(shop, truths, **more):
    given = [{"id": id, "label": truth, **more} for id, truth in truths.items()]
    shop.items("labels.jsonl", given)


def test_ties_that_could_hide_the_defects_leave_it_inconclusive(tmp_path):
    items = rows(176, 24)
    shop = project(tmp_path, bare(items), NEVER.replace("never", "wrong"), labels="labels.jsonl")
    votes = [
        {"id": row["id"], "rater": rater, "label": row["labels"]["grounded"]}
        | ({"label": "fail"} if n < 36 and (n % 2 == 0) == (rater == "ann") else {})
        for n, row in enumerate(items)
        for rater in ("ann", "bo")
    ]
    shop.items("labels.jsonl", votes)
    result = certify(shop)
    assert (result.status, result.level, check(result, "tpr")["value"]) == ("inconclusive", None, 1)
    assert "--pick ties" in result.judges["mine"].criteria["grounded"].command


@pytest.fixture
def lopsided(tmp_path):
    """120 lone items, and 7 groups of 30 in which the judge is blind."""
    items = [
        row | {"group": f"g{(n - 120) // 30}" if n >= 120 else row["id"]}
        for n, row in enumerate(shops(330))
    ]
    blind = NEVER.replace("else", "and int(item.response.split()[1]) < 120 else")
    shop = project(tmp_path, bare(items), blind, policy={"looks": "any"})
    return shop, {row["id"]: row["labels"]["grounded"] for row in items}


def test_the_items_that_axcal_draws_stand_for_large_groups_too(lopsided):
    shop, truths = lopsided
    drawn = axcal.label(config=shop, size=127, output=shop.folder / "page.html").to_frame().id
    assert sum(int(id[1:]) >= 120 for id in drawn) == pytest.approx(127 * 210 / 330, abs=12)
    label(shop, {id: truths[id] for id in drawn})
    shop.set(labels="labels.jsonl")
    assert certify(shop).status in ("rejected", "inconclusive")


def test_one_label_a_group_does_not_stand_for_the_pool(lopsided):
    shop, truths = lopsided
    label(shop, {f"s{n}": truths[f"s{n}"] for n in [*range(120), *range(120, 330, 30)]})
    shop.set(labels="labels.jsonl")
    result = certify(shop)
    assert (result.status, result.level) == ("inconclusive", None)
    assert "Groups of 30 or more hold 64% of the responses" in said(result)
    more = axcal.label(config=shop, pick="more", size=40, output=shop.folder / "page.html")
    assert all(int(id[1:]) >= 120 for id in more.to_frame().id)


@pytest.mark.parametrize("vary", ["response", "context"])
def test_copies_with_a_counter_or_a_time_are_one_group(tmp_path, vary):
    def copy(row, k):
        changed = {
            "response": f"{row['response']} ({k})",
            "context": f"Retrieved at 09:1{k}. {row['context']}",
        }
        return row | {"id": f"{row['id']}-{k}", "query": f"{row['id']}?", vary: changed[vary]}

    result = certify(project(tmp_path, [copy(row, k) for row in shops(12) for k in range(8)]))
    assert (result.status, result.data.groups) == ("inconclusive", 12)


def test_a_column_that_only_defects_have_is_refused(tmp_path):
    items = [row | {"expected": "At nine." * ("never" in row["response"])} for row in shops(80)]
    shop = project(tmp_path, items)
    with pytest.raises(axcal.InputError, match="filled in for one class only"):
        certify(shop)
    assert not shop.seen()


def test_a_judge_that_holds_the_evidence_in_its_code_is_not_certified(tmp_path):
    known = [row["response"] for row in shops(80)[1::2]]
    shop = project(tmp_path, shops(80), f'return "fail" if item.response in {known} else "pass"')
    result = certify(shop)
    assert (result.status, result.level) == ("inconclusive", None)
    assert "may answer them from memory" in said(result)
    shop.judge("mine", NEVER)
    assert certify(shop).status == "certified"


def test_labels_on_an_earlier_wording_count_only_once_they_are_given_again(tmp_path):
    shop = project(tmp_path, bare(shops(80)))
    truths = {row["id"]: row["labels"]["grounded"] for row in shops(80)}

    def label_a_sheet(name):
        sheet = tmp_path / name
        axcal.label(config=shop, size=80, output=sheet)
        write_table(sheet, [row | {"label": truths[row["id"]]} for _, row in read_table(sheet)])

    label_a_sheet("first.csv")
    shop.set(labels="first.csv")
    shop.edit("rubric.yaml", "is supported by", "cites")
    result = certify(shop)
    assert (result.status, result.judges["mine"].checks) == ("inconclusive", [])
    assert "has changed since 80 labels" in said(result)
    label_a_sheet("second.csv")
    shop.set(labels=["first.csv", "second.csv"])
    assert certify(shop).status == "certified"


@pytest.mark.slow
def test_a_new_project_does_not_pass_plain_verify_without_labels(tmp_path):
    axcal.init(tmp_path)
    assert axcal.certify(tmp_path, quiet=True).status == "provisional"
    assert not axcal.verify(tmp_path)
    assert axcal.verify(tmp_path, require="provisional")


def test_beside_labels_few_planted_defects_block_nothing_and_no_check_comes_twice(tmp_path):
    body = 'return "pass" if set(item.response.split()) <= set(item.context.split()) else "fail"'
    items = rows(25, 0) + [
        row | {"response": row["response"].replace("within ", "within 1")}
        for row in rows(0, 25, 25)
    ]
    shop = project(tmp_path, items, body, degradations=["figure_changed"], variants_per_severity=12)
    result = certify(shop)
    planted = check(result, "tpr_moderate", "planted")
    assert (planted["role"], planted["outcome"], result.status) == (
        "veto",
        "undecided",
        "certified",
    )
    assert [c.evidence for c in result.judges["mine"].checks if c.name == "tnr"] == ["human"]


def test_large_groups_that_a_tuning_file_holds_are_not_asked_for(lopsided):
    shop, truths = lopsided
    label(shop, truths)
    seen = [row | {"id": f"t{n}", "group": f"g{n}"} for n, row in enumerate(rows(4, 3, 5000))]
    shop.items("tuning.jsonl", seen)
    shop.set(labels="labels.jsonl", tuning="tuning.jsonl")
    assert certify(shop).status == "certified"
