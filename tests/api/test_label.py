import json
import re

import pytest
from support.labelling import data_in
from support.projects import Shop, check, rows

import axcal
from axcal.formats.tables.reading import read_table, write_table
from axcal.project.data import hash_fraction


def bare(items):
    return [{key: value for key, value in item.items() if key != "labels"} for item in items]


def picked(shop, **options):
    return list(axcal.label(config=shop, output=shop.folder / "page.html", **options).to_frame().id)


def test_a_random_sample_is_sized_by_the_plan_and_leaves_out_what_is_labelled(tmp_path):
    shop = Shop(tmp_path, rows(10, 10) + bare(rows(500, 500, start=20)))
    ids = picked(shop)
    assert len(ids) == axcal.plan(shop).to_dict()["labels"] - 20
    assert min(int(id[1:]) for id in ids) >= 20
    assert 0.4 < sum(int(id[1:]) >= 520 for id in ids) / len(ids) < 0.6
    assert picked(shop, size=7) == ids[:7]


def test_more_labels_settle_an_inconclusive_result(tmp_path):
    truth = rows(200, 200, start=20)
    shop = Shop(tmp_path, rows(10, 10) + bare(truth))
    assert picked(shop, pick="more") == picked(shop)
    assert axcal.certify(shop).status == "inconclusive"
    ids = picked(shop, pick="more")
    assert 20 < len(ids) < 200
    shop.items("labelled.jsonl", rows(10, 10) + [row for row in truth if row["id"] in ids])
    assert axcal.certify(shop).status == "certified"


def test_ties_are_picked(tmp_path):
    shop = Shop(tmp_path, bare(rows(3, 0)), labels="labels.csv")
    assert len(picked(shop)) == 3
    shop.write("labels.csv", "id,a,b\ni0,pass,fail\ni1,pass,pass\n")
    assert picked(shop, pick="ties") == ["i0"]


def test_a_sample_that_a_judge_picked_is_balanced_and_only_tunes(tmp_path):
    shop = Shop(tmp_path, bare(rows(340, 100)))
    sheet = tmp_path / "sheet.xlsx"
    axcal.label(config=shop, pick="judged", size=40, output=sheet)
    filled = [
        r | {"label": "fail" if "wrong" in r["response"] else "pass"} for _, r in read_table(sheet)
    ]
    assert sum(row["label"] == "fail" for row in filled) == 20
    write_table(sheet, filled)
    shop.set(labels="sheet.xlsx")
    assert axcal.certify(shop).to_dict()["judges"]["mine"]["checks"] == []
    assert (
        axcal.calibrate(shop).to_dict()["judges"]["mine"]["criteria"]["grounded"]["human"]["bad"]
        == 20
    )
    shop.set(labels=None)
    with pytest.raises(axcal.InputError, match="may hold labels"):
        axcal.label(config=shop, output=sheet)


def test_the_page_of_variants_is_blind_and_people_can_discard_them(tmp_path):
    shop = Shop(tmp_path, rows(20, 0), degradations=["figure_far", "harmless"])
    before = check(axcal.certify(shop), "tpr_blatant", "planted")["n"]
    ids = picked(shop, pick="variants", size=500)
    data = data_in((tmp_path / "page.html").read_text("utf-8"))
    assert {key for item in data["items"] for key in item["content"]} == {"context", "response"}
    assert not re.search("figure_far|blatant|harmless|planted|~", json.dumps(data))
    masked = next(item["id"] for item, id in zip(data["items"], ids, strict=True) if "figure" in id)
    shop.write("labels.csv", f"id,label\n{masked},pass\n")
    shop.set(labels="labels.csv")
    result = axcal.certify(shop)
    assert check(result, "tpr_blatant", "planted")["n"] == before - 1
    assert check(result, "tnr")["n"] == 20


def test_label_studio_tasks_come_back_through_import(tmp_path):
    shop = Shop(tmp_path, bare(rows(2, 0)))
    axcal.label(config=shop, output=tmp_path / "tasks.json")
    tasks = json.loads((tmp_path / "tasks.json").read_text())
    assert set(re.findall(r"\$(\w+)", (tmp_path / "tasks.xml").read_text())) <= set(
        tasks[0]["data"]
    )
    result = [{"from_name": "label", "type": "choices", "value": {"choices": ["fail"]}}]
    done = [
        t | {"id": n, "annotations": [{"completed_by": 3, "result": result}]}
        for n, t in enumerate(tasks)
    ]
    labels = axcal.import_items(shop.write("export.json", json.dumps(done))).labels
    assert {(x["id"], x["criterion"], x["label"]) for x in labels} == {
        (f"i{n}", "grounded", "fail") for n in (0, 1)
    }


def test_more_always_gives_a_batch_and_only_of_items_that_can_be_evidence(tmp_path):
    items = rows(10, 10) + bare(rows(200, 200, start=20))
    items = [item | {"group": f"g{n % 100}"} for n, item in enumerate(items)]
    shop = Shop(tmp_path, items, policy={"looks": "any"}, tuning=0.25, repeats=1)
    assert picked(shop, pick="more")
    axcal.certify(shop, quiet=True)
    assert 20 <= len(picked(shop, pick="more")) <= 40
    held = {n for n in range(100) if hash_fraction(f"g{n}", "tuning") < 0.25}
    sealed = {f"i{n}" for n in range(20, 420) if n % 100 not in held}
    assert set(picked(shop, pick="more", size=500)) == sealed


def test_items_picked_by_hand_after_a_report_only_tune(tmp_path):
    shop, sheet = Shop(tmp_path, rows(5, 5), repeats=1), tmp_path / "again.csv"
    misses = shop.items("misses.jsonl", bare(rows(2, 0)) + bare(rows(1, 0, start=50)))
    axcal.certify(shop, quiet=True)
    assert "second-look" in axcal.label(misses, shop, output=sheet).notes[-1]
    assert {row["id"]: row["tuning_only"] for _, row in read_table(sheet)} == {
        "i0": "yes",
        "i1": "yes",
        "i50": "no",
    }


def test_a_sheet_shows_extra_fields_and_knows_the_response_that_was_labelled(tmp_path):
    shop = Shop(tmp_path, [r | {"Locale": "fr"} for r in bare(rows(2, 0))], extra_fields=["Locale"])
    axcal.label(config=shop, output=(sheet := tmp_path / "sheet.xlsx"))
    filled = [row | {"label": "pass"} for _, row in read_table(sheet)]
    assert filled[0]["extra"] == "Locale: fr"
    write_table(sheet, filled)
    shop.set(labels="sheet.xlsx")
    shop.edit("labelled.jsonl", "1001 ships within", "1001 arrives within")
    assert picked(shop) == ["i1"]


def test_no_file_of_the_project_is_written_over(tmp_path):
    shop = Shop(tmp_path, bare(rows(2, 0)), labels="labels.csv")
    with pytest.raises(axcal.InputError, match="also an input"):
        axcal.label(config=shop, output=tmp_path / "labels.csv")


def test_a_bare_sheet_leads_to_labels_and_a_certificate(tmp_path, cli):
    sheet, folder = tmp_path / "responses.csv", tmp_path / "evals"
    write_table(sheet, [{"Notes": r["context"] * 2, "Answer": r["response"]} for r in rows(40, 40)])
    assert "If 'Notes' holds the source" in cli("init", folder, "--from", sheet).stdout
    assert cli("label", "--config", folder, "-o", folder / "done.csv").exit_code == 0
    tasks = [row for _, row in read_table(folder / "done.csv")]
    filled = [row | {"label": "Fail" if "wrong" in row["response"] else "Pass"} for row in tasks]
    write_table(folder / "done.csv", filled)
    config = (folder / "axcal.yaml").read_text().replace("good:", "labelled:")
    judge = '  baseline: {kind: python, function: "mine:judge"}'
    config = re.sub(r"  baseline:.*", judge, config) + "labels: done.csv\ndegradations: []\n"
    (folder / "axcal.yaml").write_text(config)
    (folder / "mine.py").write_text("judge = lambda i, c: 'fail' if 'wrong' in i.text else 'pass'")
    assert axcal.certify(folder).status == "certified"
    assert cli("verify", folder, "--require", "certified").exit_code == 0


def test_a_page_of_the_first_release_is_not_overwritten(tmp_path):
    shop = Shop(tmp_path)
    old = shop.write("page.html", "<script>const KEY = `axcal-labels-${data.key}`;</script>")
    with pytest.raises(axcal.InputError, match="may hold labels"):
        axcal.label(config=shop, output=old, pick="all")
    old.unlink()
    assert axcal.label(config=shop, output=old, pick="all") and axcal.label(
        config=shop, output=old, pick="all"
    )
