"""A judge that runs elsewhere is known by its name, its version and its certified verdicts."""

import pytest
from support.projects import Shop, rows
from support.spot_checks import filled

import axcal

ITEMS = rows(60, 60)


def table(items, wrong=()):
    other = {"pass": "fail", "fail": "pass"}
    said = ((i["id"], i["labels"]["grounded"]) for i in items)
    return "id,verdict\n" + "".join(f"{id},{other[x] if id in wrong else x}\n" for id, x in said)


def judge(**settings):
    return {"theirs": {"kind": "recorded", "table": "verdicts.csv", **settings}}


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path, ITEMS, judges=judge(version=1))
    shop.write("verdicts.csv", table(ITEMS, wrong={"i3"}))
    assert axcal.certify(shop, quiet=True)
    return shop


def test_its_certificate_says_what_axcal_cannot_see(shop):
    assert "cannot see the prompt" in shop.certificate("theirs")["warnings"][0]


def test_appended_rows_keep_the_certificate_and_are_graded(shop):
    new = rows(7, 3, start=500)
    shop.write("verdicts.csv", table(new[::-1] + ITEMS, wrong={"i3"}))
    assert axcal.verify(shop)
    release = shop.items("new.jsonl", [{**item, "labels": {}} for item in new])
    assert axcal.grade(release, config=shop).criteria["grounded"].pass_rate.value == 0.7
    assert axcal.certify(shop, quiet=True)
    assert shop.certificate("theirs")["attempts"]["made"] == 1


@pytest.mark.parametrize(
    "rewritten", [table(ITEMS), table(ITEMS[1:], wrong={"i3"})], ids=["changed", "lost"]
)
def test_a_changed_or_lost_verdict_voids_it_also_without_the_data(shop, rewritten):
    (shop.folder / "labelled.jsonl").unlink()
    assert axcal.verify(shop)
    shop.write("verdicts.csv", rewritten)
    assert axcal.verify(shop).problems == [
        "theirs: its recorded verdicts changed on 1 certified item"
    ]


def test_a_new_version_is_another_judge(shop):
    shop.set(judges=judge(version=2))
    assert 'version changed from "1" to "2"' in axcal.verify(shop).problems[0]


def test_verdicts_that_were_mended_on_the_open_items_are_no_evidence(tmp_path):
    shop = Shop(tmp_path, ITEMS, judges=judge())
    shop.write("verdicts.csv", table(ITEMS, wrong={f"i{n}" for n in range(60, 100)}))
    assert not axcal.certify(shop, quiet=True)
    shop.write("verdicts.csv", table(ITEMS))
    assert axcal.certify(shop, quiet=True)
    [accuracy] = [c for c in shop.certificate("theirs")["checks"] if c["name"] == "accuracy"]
    assert accuracy["value"] == 1
    assert 70 < accuracy["n"] < 100


def test_ids_that_named_other_text_are_refused(shop):
    reused = [{**item, "response": "That is wrong.", "labels": {}} for item in ITEMS]
    with pytest.raises(axcal.InputError, match="'i0' named other text"):
        axcal.grade(reused, shop, min_pass_rate=0.3, judge_only=True)


def test_ids_that_were_graded_on_other_text_are_refused_until_the_table_is_written(shop):
    good, bad = rows(20, 0, start=500), rows(0, 20, start=500)
    shop.write("verdicts.csv", table(ITEMS + good, wrong={"i3"}))
    assert axcal.grade(good, shop)
    with pytest.raises(axcal.InputError, match="'i500' named other text"):
        axcal.grade(bad, shop)
    shop.write("verdicts.csv", table(ITEMS + bad, wrong={"i3"}))
    assert axcal.grade(bad, shop).criteria["grounded"].pass_rate.value == 0


def test_a_spot_check_that_comes_before_the_rows_withdraws_nothing(shop):
    new = rows(30, 30, start=500)
    assert axcal.grade(new, shop, labels=filled(shop, new)).exit_code == 2
    shop.write("verdicts.csv", table(ITEMS + new, wrong={"i3"}))
    assert axcal.grade(new, shop, name="day")
    assert axcal.monitor(shop).runs[0].criteria["grounded"].tpr.value == 1
    assert axcal.verify(shop)


def test_a_drawn_item_does_not_get_the_verdict_of_a_later_one_with_its_id(shop):
    for new in (rows(0, 30, start=500), rows(30, 0, start=500)):
        shop.write("verdicts.csv", table(ITEMS + new, wrong={"i3"}))
        axcal.grade(new, shop, labels=filled(shop, new))
    assert axcal.certify(shop, quiet=True)
