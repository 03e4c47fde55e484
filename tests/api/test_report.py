import json
import re
from pathlib import Path

import pytest
from markupsafe import escape
from support.labelling import data_in
from support.projects import Shop, rows

import axcal
from axcal.decision.levels import BASIS_WORDS
from axcal.report.html import page as listing

LENIENT = 'return "pass"'


def read(path):
    return path.read_text(encoding="utf-8")


def entries(path):
    """The id and label of each entry, and whether it has its text."""
    data = data_in(read(path))
    return [(id, data["kinds"][kind][1], bool(rest)) for id, kind, _, *rest in data["entries"]]


@pytest.mark.parametrize(
    ("options", "headline", "step"),
    [
        ({}, "Certified", "<code>certificates/mine.json</code>"),
        ({"body": LENIENT}, "Rejected", "<code>axcal "),
        ({"items": rows(8, 8)}, "Inconclusive", "--pick more"),
    ],
)
def test_certify_writes_a_report_that_opens_with_the_decision(tmp_path, options, headline, step):
    result = axcal.certify(Shop(tmp_path, **options), quiet=True)
    path = tmp_path / "reports" / "certify.html"
    assert result.to_dict()["report"] == str(path)
    top = read(path).split("<nav")[0]
    assert f"{headline}</h1>" in top
    assert step in top.split("</header>")[0]
    assert "Every claim is supported by the context" in top


def test_a_redraw_makes_no_call_and_tells_what_changed(tmp_path, cli):
    shop = Shop(tmp_path)
    axcal.certify(shop, quiet=True)
    calls, again = len(shop.seen()), tmp_path / "again.html"
    assert cli("report", shop, "-o", again, "--json").data["changes"] == []
    pages = (read(path) for path in (again, tmp_path / "reports" / "certify.html"))
    assert len({re.sub("drawn on .* UTC", "", page) for page in pages}) == 1

    shop.edit("rubric.yaml", "Each fact", "Every fact")
    shop.items("labelled.jsonl", rows(41, 40))
    changes = " ".join(cli("report", shop, "-o", again, "--json").data["changes"])
    assert "the rubric was edited" in changes
    assert "from 80 rows to 81" in changes
    assert "Certified (out of date)</h1>" in read(again)
    assert len(shop.seen()) == calls


def test_a_missing_edited_or_newer_record_is_refused(tmp_path, cli):
    shop = Shop(tmp_path, body=LENIENT)
    assert "run `axcal certify --config" in cli("report", shop).stderr
    axcal.certify(shop, quiet=True)
    path = tmp_path / ".axcal" / "certify.json"
    text = read(path)
    for changed, cause in (
        (text[:50], "damaged or edited"),
        (text.replace("rejected", "certified"), "damaged or edited"),
        (json.dumps({"format": 4}), "upgrade axcal"),
    ):
        path.write_text(changed, encoding="utf-8")
        assert cause in cli("report", shop).stderr


def test_a_folder_of_the_users_keeps_its_files_in_git(tmp_path):
    shop = Shop(tmp_path)
    (tmp_path / "reports").mkdir()
    ignore = shop.write("reports/.gitignore", "*.tmp")
    axcal.certify(shop, quiet=True)
    axcal.write_report(shop)
    assert read(ignore) == "*.tmp\n/certify*.html\n"


def test_the_decision_stands_when_the_report_cannot_be_written(tmp_path):
    shop = Shop(tmp_path)
    shop.write("reports", "a file")
    summary = axcal.certify(shop, quiet=True).to_dict()
    assert (summary["status"], summary["report"]) == ("certified", None)
    assert "No report was written" in summary["notes"][-1]


def test_grade_agree_and_any_other_result_get_a_page(tmp_path, cli):
    shop, path = Shop(tmp_path), tmp_path / "out.html"
    axcal.certify(shop, quiet=True)
    items, calls = shop.items("new.jsonl", rows(5, 3, start=500)), len(shop.seen())
    assert (
        "end the name with .html" in cli("grade", items, "--config", shop, "--report", items).stderr
    )
    assert len(shop.seen()) == calls
    cli("grade", items, "--config", shop, "--report", path, "--min-pass-rate", 0.99)
    assert 'verdict=fail&amp;show=all">3<' in read(path)
    assert read(path).index("Release gate") < read(path).index("Pass rates")
    assert [label for _, label, _ in entries(path)] == ["fail"] * 3 + ["pass"] * 5

    table = shop.write("t.csv", "j,h\npass,pass\nfail,fail\npass,fail\n")
    cli("agree", table, "--judge", "j", "--human", "h", "--report", path)
    assert "Agrees on 2 of 3 items" in read(path)

    axcal.write_report(axcal.verify(shop), path)
    assert "mine" in read(path).split("<body>")[1]


def test_past_its_room_a_report_lists_items_without_their_text_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "TEXT_FOR_MISTAKES", 2000)
    monkeypatch.setattr(listing, "TEXT_FOR_THE_REST", 1000)
    path = Path(axcal.certify(Shop(tmp_path, body=LENIENT), quiet=True, unseal=True).report)
    found = entries(path)
    assert [label for _, label, _ in found] == ["missed defect"] * 40 + ["right"] * 40
    assert 5 < (kept := sum(has_text for *_, has_text in found)) < 40
    assert f"the last {80 - kept} in the list come without their text" in read(path)


def test_a_judge_that_is_kept_from_an_earlier_run_is_marked_once_it_changes(tmp_path):
    shop = Shop(tmp_path, repeats=1)
    shop.set(judges=shop.config["judges"] | {"lax": shop.judge("lax", LENIENT)})
    axcal.certify(shop, judge="mine", quiet=True)
    path = Path(axcal.certify(shop, judge="lax", quiet=True).report)
    assert "<code>mine</code> passed every check" in read(path)
    assert "level <code>strict</code>" in read(path)
    assert axcal.write_report(shop).status == "certified"
    shop.edit("mine.py", '"wrong"', '"never"')
    axcal.certify(shop, judge="lax", quiet=True)
    assert "Certified (out of date)</h1>" in read(path)
    assert "axcal grade" not in read(path)


def test_warnings_and_tuning_are_shown(tmp_path):
    judges = {"words": {"kind": "overlap"}}
    shop = Shop(tmp_path, rows(60, 60), judges=judges, tuning=0.4, policy={"min_tpr": 0.5})
    axcal.tune(shop, apply=True)
    top, rest = read(Path(axcal.certify(shop, quiet=True).report)).split("<nav")
    assert "min_tpr 0.5 (default 0.8)" in top
    assert re.search(r"before \(words\).*?after \(threshold\)", rest, re.S)
    again = read(Path(axcal.write_report(shop).report))
    assert re.search(r"Threshold for grounded: [\d.]+, in place of [\d.]+", again)


@pytest.mark.parametrize("basis", ["program", "raters", "examples"])
@pytest.mark.slow
def test_a_certificate_that_earns_no_level_says_what_it_rests_on(tmp_path, basis):
    shop = Shop(tmp_path, [row | {"origin": "program"} for row in rows(40, 40)], repeats=1)
    if basis == "raters":
        items = rows(150, 150)
        votes = [{"id": i["id"]} | dict.fromkeys("abc", i.pop("labels")["grounded"]) for i in items]
        shop.items("labelled.jsonl", items)
        shop.set(labels=shop.items("votes.jsonl", votes).name, policy={"rater_margin": 0.1})
    elif basis == "examples":
        shop.items("examples.jsonl", rows(5, 5))
        judge = {
            "kind": "checks",
            "checks": {"grounded": {"check": "pattern", "forbid": "wrong"}},
        }
        shop.set(labelled=None, examples="examples.jsonl", judges={"mine": judge})
    page = Path(axcal.certify(shop, quiet=True).report)
    assert escape(BASIS_WORDS[basis]) in read(page).split("</header>")[0]
    assert {label for _, label, _ in entries(page)} == {"right"}
