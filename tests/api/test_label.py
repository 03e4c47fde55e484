import json
import re

import pytest
from support.browser import browser, page  # noqa: F401
from support.projects import Shop, check, rows

import axcal
from axcal.formats.tables.reading import read_table, write_table

NASTY = "</script><img src=x onerror=alert(1)> <!-- {{ x }} 日本語"


def bare(items):
    return [{key: value for key, value in item.items() if key != "labels"} for item in items]


def data_in(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', path.read_text("utf-8"), re.S)[1])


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
    with pytest.raises(axcal.InputError, match="no stored result is inconclusive"):
        picked(shop, pick="more")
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
    shop = Shop(tmp_path, bare(rows(170, 30)))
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
    with pytest.raises(axcal.InputError, match="may hold labels"):
        axcal.label(config=shop, output=sheet)


def test_the_page_of_variants_is_blind_and_people_can_discard_them(tmp_path):
    shop = Shop(tmp_path, rows(20, 0), degradations=["figure_far", "harmless"])
    before = check(axcal.certify(shop), "tpr_blatant", "planted")["n"]
    ids = picked(shop, pick="variants", size=500)
    data = data_in(tmp_path / "page.html")
    assert {key for item in data["items"] for key in item} == {"id", "context", "response"}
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


@pytest.mark.slow
def test_labelling_by_keyboard_survives_a_reload_and_feeds_certify(tmp_path, page):  # noqa: F811
    items = [row | {"query": NASTY} for row in bare(rows(30, 30))]
    shop = Shop(tmp_path, items, repeats=1)
    picked(shop)
    page.goto((tmp_path / "page.html").as_uri())
    assert NASTY in page.inner_text("#item")
    page.keyboard.press("s")
    page.keyboard.press("b")
    page.keyboard.press("n")
    page.keyboard.type("=fps note")
    page.keyboard.press("Enter")
    for done in range(60):
        if done == 25:
            page.reload()
            assert (page.inner_text("#count"), page.inner_text("#place")) == (
                "25 labelled",
                "26 of 60",
            )
        page.keyboard.press("f" if "wrong" in page.inner_text(".judged") else "p")
    page.click("#download")
    assert "name" in page.inner_text("#notice")
    page.keyboard.type("rater one")
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(tmp_path / "labels.jsonl")
    assert "=fps note" in (tmp_path / "labels.jsonl").read_text()
    assert (page.problems, {url[:5] for url in page.urls}) == ([], {"file:"})
    shop.set(labels="labels.jsonl")
    result = axcal.certify(shop)
    assert (result.status, check(result, "accuracy")["n"]) == ("certified", 60)
    assert result.to_dict()["notes"] == []


@pytest.mark.slow
def test_two_people_at_one_browser_keep_their_labels_apart(tmp_path, page):  # noqa: F811
    picked(Shop(tmp_path, bare(rows(5, 5))))
    page.goto((tmp_path / "page.html").as_uri())

    def sign_in(name):
        page.fill("#rater", name)
        page.keyboard.press("Enter")
        return page.inner_text("#count")

    sign_in("first")
    page.keyboard.press("p")
    with page.expect_download():
        page.click("#download")
    page.reload()
    assert (sign_in("second"), sign_in("first")) == ("0 labelled", "1 labelled")


@pytest.mark.slow
def test_the_page_draws_one_item_however_many_it_holds(tmp_path, page):  # noqa: F811
    picked(Shop(tmp_path, bare(rows(2000, 0))), pick="all")
    page.goto((tmp_path / "page.html").as_uri())
    page.keyboard.press("p")
    assert page.inner_text("#place") == "2 of 2000"
    assert page.locator("body *").count() < 60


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
