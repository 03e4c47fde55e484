import json

import pytest
from support.projects import Shop, rows

import axcal

LENIENT = 'return "pass"'


def read(path):
    return path.read_text(encoding="utf-8")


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
    assert step in top


def test_a_redraw_makes_no_call_and_tells_what_changed(tmp_path, cli):
    shop = Shop(tmp_path)
    axcal.certify(shop, quiet=True)
    calls, again = len(shop.seen()), tmp_path / "again.html"
    assert cli("report", shop, "-o", again, "--json").data["changes"] == []
    assert read(again) == read(tmp_path / "reports" / "certify.html")

    shop.edit("rubric.yaml", "Each fact", "Every fact")
    shop.items("labelled.jsonl", rows(41, 40))
    changes = " ".join(cli("report", shop, "-o", again, "--json").data["changes"])
    assert "the rubric was edited" in changes
    assert "from 80 rows to 81" in changes
    assert "Certified (out of date)</h1>" in read(again)
    assert len(shop.seen()) == calls


def test_a_missing_edited_or_newer_record_is_refused(tmp_path, cli):
    shop = Shop(tmp_path, body=LENIENT)
    assert "run `axcal certify` first" in cli("report", shop).stderr
    axcal.certify(shop, quiet=True)
    path = tmp_path / ".axcal" / "certify.json"
    text = read(path)
    for changed, cause in (
        (text[:50], "damaged or edited"),
        (text.replace("rejected", "certified"), "damaged or edited"),
        (json.dumps({"format": 2}), "upgrade axcal"),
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
    cli("grade", items, "--config", shop, "--report", path)
    assert read(path).count('data-verdict="fail"') == 3

    table = shop.write("t.csv", "j,h\npass,pass\nfail,fail\npass,fail\n")
    cli("agree", table, "--judge", "j", "--human", "h", "--report", path)
    assert "Agrees on 2 of 3 items" in read(path)

    axcal.write_report(axcal.verify(shop), path)
    assert "mine" in read(path).split("<body>")[1]


@pytest.mark.slow
def test_ten_thousand_long_mistakes_stay_under_5_mb_and_say_what_is_left_out(tmp_path):
    items = rows(5000, 5000)
    body = (
        "import axcal\n"
        "verdict = 'pass' if 'wrong' in item.response else 'fail'\n"
        "return axcal.Verdict(verdict, reason='é<&' * 450)"
    )
    axcal.certify(Shop(tmp_path, items, body, repeats=1, stop_early=False), quiet=True)
    path = tmp_path / "reports" / "certify.html"
    assert path.stat().st_size < 5_000_000
    assert "of 10,000, taken from each kind" in read(path)
