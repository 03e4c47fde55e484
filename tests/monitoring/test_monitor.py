"""`grade --name` keeps runs, and `monitor` shows them."""

import json
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner
from support import kinds
from support.monitoring import certified, day, traffic
from support.spot_checks import filled

import axcal
from axcal.cli import main

HOSTILE = "<script>$x$ ::error::"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = certified(tmp_path_factory.mktemp("days"))
    day(shop, 1, 10, good=8, bad=2)
    axcal.grade(traffic(shop, 2, good=5, bad=5), shop, name=HOSTILE)
    day(shop, 3, 10, good=6, bad=3, unseen=1)
    day(shop, 4, 10, good=10, named=False)
    return shop


def test_runs_come_oldest_first_with_their_own_labels_and_no_call(shop):
    calls = len(shop.seen())
    result = CliRunner().invoke(main, ["monitor", str(shop), "--json"])
    data = json.loads(result.stdout)
    assert (result.exit_code, data["alarms"], len(shop.seen())) == (0, [], calls)
    assert [run["name"] for run in data["runs"]] == ["day 1", HOSTILE, "day 3"]
    runs = [run["criteria"]["grounded"] for run in data["runs"]]
    keys = ("pass_rate", "corrected_pass_rate", "tpr", "tnr")
    assert [[run[key]["value"] for key in keys] for run in runs] == [
        pytest.approx([0.8, 0.8, 1, 1]),
        [0.5, None, None, None],
        pytest.approx([0.7, 0.6, 0.75, 1]),
    ]
    assert [run["average"] for run in runs] == pytest.approx([0.8, 0.8, 0.7])
    assert list(axcal.monitor(shop).to_frame()["labels"]) == [10, 0, 10]


def test_a_rate_that_is_under_the_policy_but_not_clearly_is_told_and_is_no_alarm(shop, tmp_path):
    assert "should be" not in str(axcal.monitor(shop))
    day(weak := certified(tmp_path), 1, 10, good=6, bad=2, unseen=2)
    assert (result := axcal.monitor(weak)).exit_code == 0
    assert "TPR (defects caught) is 0.50 over the last 7 runs, and should be 0.8" in str(result)


def test_the_records_hold_no_graded_text_and_a_rerun_adds_none(shop):
    files = sorted((shop.folder / "monitoring").iterdir())
    axcal.grade(shop.folder / "day1.jsonl", shop, name="day 1")
    axcal.grade(shop.folder / "day1.jsonl", shop)
    assert sorted((shop.folder / "monitoring").iterdir()) == files
    assert not any("Order" in path.read_text("utf-8") for path in files)


@pytest.mark.slow
def test_the_report_and_the_plot_keep_a_name_as_text(shop, tmp_path):
    import matplotlib

    matplotlib.use("agg")
    result = axcal.monitor(shop, report=tmp_path / "trend.html")
    page = (tmp_path / "trend.html").read_text("utf-8")
    assert "&lt;script&gt;$x$" in page
    assert "data:image/svg+xml" in page
    top, bottom = result.plot().axes
    assert list(top.lines[0].get_ydata()) == pytest.approx([0.8, 0.5, 0.7])
    assert bottom.get_xticklabels()[1].get_text().startswith("<script>$x$")


def test_labels_that_come_later_join_the_named_run(tmp_path):
    shop = certified(tmp_path)
    items = traffic(shop, 1, good=9, unseen=1)
    axcal.grade(items, shop, name="monday")
    axcal.grade(items, shop, labels=filled(shop, items))
    [run] = axcal.monitor(shop).runs
    assert run.criteria["grounded"].totals.corrected_pass_rate.value == pytest.approx(0.9)


@pytest.mark.parametrize("damage", ['{"format": 1, "at"', "<<<<<<< HEAD", '{"format": 2}'])
def test_a_damaged_line_is_named(shop, tmp_path, damage):
    shutil.copytree(shop, tmp_path / "copy")
    path = min((tmp_path / "copy" / "monitoring").iterdir())
    path.write_text(path.read_text("utf-8") + damage, "utf-8")
    with pytest.raises(axcal.InputError, match=f"{path.name} line 2"):
        axcal.monitor(tmp_path / "copy")


def test_with_no_run_it_says_how_to_keep_one(tmp_path):
    result = axcal.monitor(certified(tmp_path))
    assert result
    assert "grade ITEMS --name NAME" in repr(result)


@pytest.mark.slow
def test_two_branches_merge_and_their_labels_add_up_to_an_alarm(tmp_path):
    shop = certified(tmp_path)

    def git(*words):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
        subprocess.run(["git", *identity, *words], cwd=tmp_path, check=True, capture_output=True)

    git("init", "-b", "main")
    git("add", "certificates")
    git("commit", "-m", "Certify")
    for number, branch in enumerate(("one", "two")):
        git("checkout", "-b", branch, "main")
        day(shop, number, good=10, unseen=4)
        assert axcal.monitor(shop)
        git("add", "certificates", "monitoring", "spot-checks")
        git("commit", "-m", "Grade")
    git("merge", "one", "-m", "Merge")
    result = axcal.monitor(shop)
    assert ([run.name for run in result.runs], result.exit_code) == (["day 0", "day 1"], 1)
    assert not axcal.verify(shop)


@pytest.mark.slow
def test_runs_at_once_lose_no_record(tmp_path):
    shop = certified(tmp_path)
    command = [sys.executable, "-m", "axcal", "grade", "--name"]
    running = [
        subprocess.Popen([*command, str(n), traffic(shop, n)], cwd=tmp_path) for n in range(3)
    ]
    assert [process.wait() for process in running] == [0, 0, 0]
    assert sorted(run.name for run in axcal.monitor(shop).runs) == ["0", "1", "2"]


@pytest.mark.slow
def test_each_class_has_a_trend_of_its_own(tmp_path):
    axcal.certify(shop := kinds.shop(tmp_path, "classes"), quiet=True)
    for number, marks in enumerate([["tone"] * 3 + ["reasoning"], ["tone", "retrieval"] * 2], 1):
        rows = [kinds.row("classes", 100 * number + n, marks[n % 4]) for n in range(20)]
        items = shop.items(f"{number}.jsonl", [row | {"label": None} for row in rows])
        sheet = filled(shop, items, rate=lambda row: row["response"].split()[0])
        axcal.grade(items, shop, labels=sheet, name=f"day {number}")
    result = axcal.monitor(shop, report=tmp_path / "trend.html")
    averages = result.runs[1].criteria["cause"].average_shares
    assert averages == pytest.approx({"retrieval": 0.25, "reasoning": 0.125, "tone": 0.625})
    assert all(str(result).count(f" {name} ") == 2 for name in kinds.CAUSES)
