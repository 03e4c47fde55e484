import csv

import pytest
from support.chat_server import ChatServer, completion, verdicts
from support.projects import RIGHT, Shop, rows

import axcal

SOMETIMES_WRONG = f"""\
if "broken" in item.response:
    raise ValueError("no")
if "hello" in item.response:
    return "skip"
if "0 ships" in item.response:
    return "pass"
{RIGHT}"""


def bare(items):
    return [{key: value for key, value in item.items() if key != "labels"} for item in items]


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path, rows(100, 100), SOMETIMES_WRONG)
    assert axcal.certify(shop).status == "certified"
    return shop


def test_every_item_gets_a_row_in_order_and_an_error_is_no_pass(shop, cli):
    texts = ["fine", "=wrong", "broken", "hello"]
    items = shop.items("new.jsonl", [{"id": f"00{n}", "response": t} for n, t in enumerate(texts)])
    result = cli("grade", items, "--config", shop, "-o", shop.folder / "out.csv", "--json")
    with (shop.folder / "out.csv").open(encoding="utf-8-sig") as file:
        written = [(row["id"], row["verdict"], row["status"]) for row in csv.DictReader(file)]
    outcomes = ["pass", "fail", "error", "skip"]
    assert written == [(f"00{n}", outcome, "certified") for n, outcome in enumerate(outcomes)]
    grounded = result.data["criteria"]["grounded"]
    assert grounded["counts"] == dict.fromkeys(outcomes, 1)
    assert (grounded["pass_rate"]["value"], grounded["pass_rate"]["sides"]) == (1 / 3, 2)
    assert "ValueError: no" in grounded["first_error"]
    assert grounded["error_ids"] == ["002"]
    calls = [
        axcal.grade(items, shop, fresh=f).to_dict()["judges"]["mine"]["calls"]
        for f in (False, True)
    ]
    assert calls == [0, 4]


def test_a_labelled_sample_corrects_the_pass_rate(shop):
    items = rows(100, 300, start=500)
    labels = [
        {"id": i["id"], "criterion": "grounded", "label": i["labels"]["grounded"]}
        for i in items[::3]
    ]
    grounded = axcal.grade(bare(items), shop, labels=labels, random_labels=True).to_dict()[
        "criteria"
    ]["grounded"]
    assert grounded["correction"]["from"] == "labelled_sample"
    assert grounded["corrected_pass_rate"]["value"] == pytest.approx(0.25, abs=0.02)


@pytest.mark.slow
def test_a_provisional_certificate_is_marked_and_planted_rates_correct_nothing(tmp_path):
    axcal.demo(tmp_path)
    result = axcal.grade(tmp_path / "good.jsonl", tmp_path, judge="exact")
    assert set(result.to_frame().status) == {"provisional"}
    assert "Provisional" in repr(result)
    corrected = result.to_dict()["criteria"]["figures"]["corrected_pass_rate"]
    assert (corrected["value"], "no labels" in corrected["reason"]) == (None, True)
    with pytest.raises(axcal.NotCertifiedError, match="provisional for figures, and not certified"):
        axcal.grade(tmp_path / "good.jsonl", tmp_path, judge="exact", require="certified")


def test_bad_input_is_refused_before_any_call(shop, cli):
    calls = len(shop.seen())
    good = shop.items("new.jsonl", rows(3, 0, start=500))
    bad = shop.write("bad.jsonl", good.read_text() + "{oops\n")
    for items, output, words in [
        (bad, "o.csv", "line 4"),
        (good, "o.txt", "o.txt"),
        (good, good, "also an input"),
    ]:
        result = cli("grade", items, "--config", shop, "-o", shop.folder / output)
        assert (result.exit_code, words in result.stderr) == (2, True)
    assert axcal.grade(good, shop, dry_run=True).to_dict()["judges"]["mine"]["calls"] == 3
    assert len(shop.seen()) == calls


@pytest.mark.slow
def test_grade_stops_when_another_model_answers_and_goes_on_when_it_is_back(tmp_path):
    serving = ["small-1"]

    def script(request):
        said = verdicts(grounded="fail" if "wrong" in request.section("response") else "pass")
        return completion(said, model=serving[0])

    with ChatServer(script) as server:
        shop = Shop(
            tmp_path, judges={"mine": {"kind": "openai", "model": "small", "base_url": server.url}}
        )
        axcal.certify(shop)
        items, calls = bare(rows(50, 50, start=500)), len(server.requests)
        serving[0] = "small-2"
        with pytest.raises(axcal.NotCertifiedError, match=r"small-1.*small-2"):
            axcal.grade(items, shop)
        assert len(server.requests) - calls <= 16
        shop.items("labelled.jsonl", rows(45, 45))
        with pytest.raises(axcal.RunStoppedError, match=r"small-1.*small-2"):
            axcal.certify(shop)
        shop.items("labelled.jsonl", rows(40, 40))
        serving[0] = "small-1"
        assert axcal.grade(items, shop).to_dict()["criteria"]["grounded"]["counts"]["fail"] == 50


def test_items_without_a_field_that_all_certified_ones_had_are_flagged(shop, cli):
    items = shop.write("new.csv", "response,kb_text\nIt ships.,It ships.\n")
    assert "No `context` in 1 of 1 item." in cli("grade", items, "--config", shop).stdout
    named = cli("grade", items, "--config", shop, "--column", "context=kb_text", "--json")
    assert named.data["notes"] == []
    some = axcal.grade([*rows(5, 0, start=500), {"response": "It ships."}], shop).to_dict()
    assert some["notes"][0].startswith("No `context` in 1 of 6 items")
    assert axcal.grade(rows(1, 0, start=500), shop).to_dict()["notes"] == []
    ledger = shop.folder / "certificates" / "ledger.jsonl"
    assert cli("grade", items, "--config", shop, "-o", ledger).exit_code == 2


def test_a_run_with_no_usable_verdict_exits_2_and_the_report_shows_the_items(tmp_path, cli):
    shop = Shop(tmp_path, body=f'assert "odd" not in item.response\n{RIGHT}')
    axcal.certify(shop)
    odd = shop.items("odd.jsonl", [{"context": "The kettle is blue.", "response": "An odd reply."}])
    assert cli("grade", odd, "--config", shop, "--report", tmp_path / "r.html").exit_code == 2
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "An odd reply." in page
    assert "The kettle is blue." in page
    assert axcal.grade([{"response": "An odd reply."}, {"response": "Fine."}], shop).exit_code == 3


def test_an_interrupted_fresh_run_resumes(shop):
    items = bare(rows(10, 10, start=500))
    axcal.grade(items, shop)
    with pytest.raises(axcal.RunStoppedError):
        axcal.grade(items, shop, fresh=True, max_calls=12)
    assert axcal.grade(items, shop, fresh=True).judges["mine"].calls == 8


def test_a_table_too_large_to_hold_gives_the_same_rows(tmp_path, monkeypatch):
    axcal.certify(shop := Shop(tmp_path, rows(25, 25), repeats=1), quiet=True)
    items = shop.items("new.jsonl", [row | {"labels": None} for row in rows(20, 10, start=500)])
    held = axcal.grade(items, shop).to_frame()
    monkeypatch.setattr("axcal.grading.table.MOST_HELD", 7)
    assert len(held) == 30
    assert axcal.grade(items, shop).to_frame().equals(held)
