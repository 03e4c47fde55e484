"""What a release stored opens whole. An upgrade voids no certificate and pays for no call.

The projects of 0.2.0 have that in their names, and the others are from 0.1.0.
"""

import json
import re
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from promises.released import (
    PROJECTS,
    attempts,
    broken,
    calls,
    clock,
    figures,
    levels_met,
    opened,
    paid,
    past,
    request_hashes,
    run,
)
from promises.shop import labelled, write
from promises.stored import ANY_STATUS, EXPECTED, WITHDRAWN, each, edit, succeed, verify

PENDING = [name for name in EXPECTED if name.endswith("pending")]
FINISHED = [name for name in EXPECTED if name not in PENDING]
CERTIFIED = [name for name in EXPECTED if EXPECTED[name]["certificates"]]
ASKED_AGAIN = "0.2.0/imported"
"""Its judge imports a module from outside its folder, so its verdicts may be of other code."""
REPLANTED = ["planted"]
"""Projects whose built-in recipes have been corrected since, so that a seed plants other edits."""
BOUNDS = (r"\.(low|high)$",)
"""A run that is a new attempt has its bounds at today's share of the risk."""
VETOES = (r" planted tnr\]", r" planted .*\.(low|high|outcome)$")
"""Beside human labels, planted checks have become vetoes, and none is listed twice."""
SLOW = ("litellm", "local", "chat", "checks", "0.2.0/upgraded", "0.2.0/offline", "0.2.0/looks")


def each_running(names):
    """For tests that run the judge, which may need an extra or take a second."""
    return each([pytest.param(n, marks=pytest.mark.slow) if n in SLOW else n for n in names])


def attempts_before(name):
    """For 0.1.0, only the certificates have the count."""
    held = {path.stem: json.loads(path.read_text()) for path in Path().glob("certificates/*.json")}
    return EXPECTED[name].get("attempts") or attempts({"judges": held})


def rows(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def assert_same_figures(promised, data, but=()):
    """`but` has patterns for figures that may differ."""
    assert promised
    promised = {key: v for key, v in promised.items() if not any(re.search(p, key) for p in but)}
    present = figures(data)
    # A rate that is corrected by the certificate's error rates is no promise.
    kept = {key: value for key, value in promised.items() if "corrected" not in key}
    near = {key: pytest.approx(value, abs=1e-6) for key, value in kept.items()}
    assert list(broken(near, present)) == []


def assert_rows_kept(old, new):
    assert len(new) == len(old) > 0
    by_id = [{row["id"]: row for row in table} for table in (old, new)]
    assert list(broken(*by_id)) == []


@each(CERTIFIED)
def test_each_certificate_verifies_until_it_expires(name, enter):
    enter(name)
    for judge, certificate in EXPECTED[name]["certificates"].items():
        command = f"verify --judge {judge} --require {certificate['status']} --require-data"
        expires = datetime.fromisoformat(certificate["expires"])
        assert succeed(command)["status"] == certificate["status"]
        with clock(expires - timedelta(minutes=1)):
            assert succeed(command)["valid"]
        with clock(expires + timedelta(minutes=1)):
            assert run(command)[0] == 1


@each([name for name in CERTIFIED if "levels" in EXPECTED[name]])
def test_each_certificate_meets_the_same_levels(name, enter):
    enter(name)
    promised = EXPECTED[name]["levels"]
    assert {judge: levels_met(judge) for judge in promised} == promised


def test_a_certificate_on_examples_meets_a_level_only_where_that_is_allowed(enter):
    enter("0.2.0/examples")
    assert verify("--min-level basic") == 1
    assert verify("--min-level basic --allow-unlevelled") == 0


@pytest.mark.parametrize(
    ("name", "unsigned"), [("chat", ()), ("0.2.0/prompts", ()), ("0.2.0/upgraded", ("rated",))]
)
def test_signatures_hold(name, unsigned, enter):
    enter(name)
    judges = succeed("verify --trust trusted.pem")["judges"]
    signed = EXPECTED[name]["certificates"].keys() - unsigned
    assert {name for name in judges if judges[name]["valid"]} == signed


@each_running(CERTIFIED)
def test_grading_gives_the_stored_verdicts_with_no_call(name, enter):
    server = enter(name)
    for judge in EXPECTED[name]["certificates"]:
        items = next(Path().glob("new.*"))
        data = succeed(f"grade {items} --judge {judge} {ANY_STATUS} -o again.jsonl")
        graded = rows(f"graded-{judge}.jsonl")
        if name == ASKED_AGAIN or judge == "earlier":  # A recorded judge is now known by its name.
            graded = [{key: row[key] for key in row.keys() - {"pair"}} for row in graded]
        assert (calls(data), paid(server)) == (len(graded) if name == ASKED_AGAIN else 0, 0)
        assert_rows_kept(graded, rows("again.jsonl"))
        Path("again.jsonl").unlink()


@pytest.mark.parametrize(
    ("name", "judge"),
    [("0.2.0/tuned", "taught"), ("0.2.0/combined", "thrifty"), ("0.2.0/prompts", "ours")],
)
def test_new_calls_carry_what_the_judge_was_given(name, judge, enter):
    """The scripted `learner` fails a promise only when it is sent its guidance and examples."""
    server = enter(name)
    succeed(f"grade new.csv --judge {judge} --fresh -o again.jsonl")
    assert paid(server) >= 4
    assert_rows_kept(rows(f"graded-{judge}.jsonl"), rows("again.jsonl"))


@each(FINISHED)
def test_the_history_opens_and_the_report_is_redrawn(name, enter):
    server = enter(name)
    listed = [past(succeed("history")), EXPECTED[name]["history"]]
    now, then = ([(*facts, state == "valid") for *facts, state in table] for table in listed)
    assert now == then
    data = succeed("report -o page.html")
    promised = EXPECTED[name]["report"]
    assert (data["status"], data["at"]) == (promised["status"], promised["at"])
    # That run took more tries than planned, so 0.2.0 showed a level which its `verify` refused.
    has_changed = bool(promised["changes"]) or name == "0.2.0/attempts"
    assert bool(data["changes"]) == has_changed, data["changes"]
    page = Path("page.html").read_text(encoding="utf-8")
    assert all(word in page for word in ("shipping", *EXPECTED[name]["certificates"]))
    assert paid(server) == 0


def test_the_redrawn_report_has_the_recorded_lint_finding(enter):
    enter("0.2.0/prompts")
    succeed("report -o page.html")
    assert "<code>skipped</code>" in Path("page.html").read_text(encoding="utf-8")


@each_running([name for name in FINISHED if name not in (*REPLANTED, *WITHDRAWN)])
def test_certifying_again_makes_no_call_and_gives_the_same_figures(name, enter):
    server = enter(name)
    ledger, before = rows("certificates/ledger.jsonl"), attempts_before(name)
    code, data = run("certify")
    assert code == EXPECTED[name]["certify"]["exit code"], data
    assert (calls(data), paid(server)) == (20 if name == ASKED_AGAIN else 0, 0)
    assert_same_figures(EXPECTED[name]["certify"]["figures"], data, but=VETOES)
    assert rows("certificates/ledger.jsonl")[: len(ledger)] == ledger
    assert list(broken(before, attempts(data))) == []
    assert verify() == code


def test_a_new_try_is_counted_after_the_stored_ones(enter):
    enter("0.2.0/attempts")
    edit("axcal.yaml", "model: judge", "model: another")
    assert attempts(run("certify")[1]) == {"mini": 4}


def test_more_labels_are_one_more_look_of_the_stored_attempt(enter):
    server = enter("0.2.0/looks")
    write("labelled.jsonl", rows("labelled.jsonl") + labelled(range(180, 190)))
    assert attempts(succeed("certify")) == {"mini": 1}
    assert paid(server) == 10


@pytest.mark.slow
@each(REPLANTED)
def test_certifying_planted_variants_again_repeats_no_request(name, enter):
    """A corrected built-in recipe makes new requests, and may move the figures."""
    server = enter(name)
    before = attempts_before(name)
    data = succeed("certify")
    assert (data["status"], attempts(data)) == ("provisional", before)
    assert request_hashes(server) & set(EXPECTED[name]["requests"]) == set()
    assert data["judges"]["mini"]["reused"] >= len(rows("good.jsonl"))


@pytest.mark.slow
@each(["planted", "0.2.0/planted"])
def test_a_repeated_request_would_be_noticed(name, enter):
    server = enter(name)
    succeed("certify --fresh")
    repeated = request_hashes(server) & set(EXPECTED[name]["requests"])
    assert len(repeated) >= len(rows("good.jsonl"))


@each(WITHDRAWN)
def test_verdicts_from_before_a_withdrawal_are_not_reused(name, enter):
    server = enter(name)
    assert_same_figures(EXPECTED[name]["certify"]["figures"], succeed("certify"), but=BOUNDS)
    assert paid(server) == len(rows("labelled.jsonl"))


@each(PENDING)
def test_a_pending_job_is_collected_and_not_sent_again(name, enter):
    server = enter(name)
    assert_same_figures(EXPECTED[name]["certify"]["figures"], succeed("certify"), but=BOUNDS)
    assert {method for method, *_ in server.log} == {"GET"}
    assert succeed("verify")["valid"]


def test_calibrating_again_makes_no_call(enter):
    server = enter("chat")
    assert (calls(succeed("calibrate --judge plain")), paid(server)) == (0, 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "judge", "method"),
    [
        ("0.2.0/tuned", "rated", "threshold"),
        ("0.2.0/combined", "stacked", "stack"),
        ("0.2.0/combined", "thrifty", "cascade"),
    ],
)
def test_tuning_again_makes_no_call_and_keeps_the_certificate(name, judge, method, enter):
    server = enter(name)
    data = succeed(f"tune --judge {judge} --method {method}")
    assert (data["judges"][judge]["method"], calls(data), paid(server)) == (method, 0, 0)
    assert verify(f"--judge {judge}") == 0


@pytest.mark.slow
def test_teaching_again_pays_only_for_the_prompts_that_changed(enter):
    server = enter("0.2.0/tuned")
    found = succeed("tune --judge taught --method examples")["judges"]["taught"]
    items = found["criteria"]["grounded"]["before"]["items"]
    assert list(found["criteria"]["grounded"]["tried"]) == ["examples"]
    assert (found["reused"], paid(server)) == (items, items)
    # Its script needs guidance too, so the earlier file stays, and with it the certificate.
    assert (found["method"], verify("--judge taught")) == (None, 0)


def test_rewriting_again_gives_the_same_variants_with_no_call(enter):
    server = enter("rewrites")
    succeed("degrade good.jsonl --config . --rewrite -o again.jsonl")
    assert paid(server) == 0
    assert_rows_kept(rows("rewrites.jsonl"), rows("again.jsonl"))


def test_recipes_can_name_every_released_operator(enter):
    enter("planted")
    data = succeed("degrade good.jsonl --degradation operators.yaml -o variants.jsonl")
    assert data["variants"] == len(rows("variants.jsonl")) > 0
    assert all(row["edit"]["name"].startswith("my_") for row in rows("variants.jsonl"))


def test_an_experiment_reuses_its_runs_and_compares_alike(enter):
    enter("experiment")
    runs = rows("runs.jsonl")
    _, compared = run("compare runs.jsonl --baseline bare")
    assert_same_figures(EXPECTED["experiment"]["compare"], compared)
    Path("runs.jsonl").unlink()
    assert succeed("experiment")["reused"] == len(runs)
    assert_rows_kept(runs, rows("runs.jsonl"))


def test_the_marker_gates_a_users_test(tmp_path):
    (tmp_path / "pytest.ini").write_text("[pytest]\n")
    (tmp_path / "test_users_gate.py").write_text(
        "import pytest\n"
        "@pytest.mark.axcal_certified('offline', judge='mine')\n"
        "def test_open(): pass\n"
        "@pytest.mark.axcal_certified(config='missing')\n"
        "def test_shut(): pass\n"
    )
    outcomes = {}

    class Recorder:
        def pytest_runtest_logreport(self, report):
            if report.when == "call":
                outcomes[report.head_line] = report.outcome

    options = ["--strict-markers", "--import-mode=importlib", "--capture=sys"]
    with opened("offline", tmp_path):
        pytest.main([str(tmp_path / "test_users_gate.py"), *options], plugins=[Recorder()])
    assert outcomes == {"test_open": "passed", "test_shut": "failed"}


def test_the_comparison_allows_only_additions():
    promised = {"kept": 1, "removed": 1, "run": {"changed": 1}}
    present = {"kept": 1, "added": 1, "run": {"changed": 2, "added": 1}}
    found = list(broken(promised, present))
    assert found == ["removed: gone", "run: changed: was 1, is 2"]


def test_every_project_is_tested():
    stored = {path.parent for path in PROJECTS.rglob("axcal.yaml")}
    assert stored == {PROJECTS / name for name in EXPECTED}
