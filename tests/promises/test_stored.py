"""What the release stored opens whole. An upgrade voids no certificate and pays for no call."""

import json
from contextlib import ExitStack
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from promises.released import (
    HERE,
    PROJECTS,
    broken,
    calls,
    clock,
    figures,
    opened,
    paid,
    past,
    request_hashes,
    run,
)

EXPECTED = json.loads((HERE / "expected.json").read_text())
PENDING = [name for name in EXPECTED if name.endswith("pending")]
FINISHED = [name for name in EXPECTED if name not in PENDING]
CERTIFIED = [name for name in EXPECTED if EXPECTED[name]["certificates"]]
EXTRAS = ("litellm", "local")


def each(names):
    return pytest.mark.parametrize("name", names)


def each_running(names):
    """For tests that run the judge, which may need an extra."""
    return each([pytest.param(n, marks=pytest.mark.slow) if n in EXTRAS else n for n in names])


@pytest.fixture
def enter(tmp_path):
    with ExitStack() as stack:
        yield lambda name: stack.enter_context(opened(name, tmp_path))


def succeed(command):
    code, data = run(command)
    assert code == 0, data
    return data


def rows(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def assert_same_figures(promised, data):
    assert promised
    present = figures(data)
    near = {key: pytest.approx(value, abs=1e-6) for key, value in promised.items()}
    assert list(broken(near, present)) == []


def assert_rows_kept(old, new):
    assert len(new) == len(old) > 0
    by_id = [{row["id"]: row for row in table} for table in (old, new)]
    assert list(broken(*by_id)) == []


@each(CERTIFIED)
def test_each_certificate_verifies_until_it_expires(name, enter):
    enter(name)
    for judge, certificate in EXPECTED[name]["certificates"].items():
        command = f"verify --judge {judge} --require-data"
        expires = datetime.fromisoformat(certificate["expires"])
        assert succeed(command)["status"] == certificate["status"]
        with clock(expires - timedelta(minutes=1)):
            assert succeed(command)["valid"]
        with clock(expires + timedelta(minutes=1)):
            code, data = run(command)
        assert code == 1
        assert "expired" in " ".join(data["problems"])


def test_signatures_hold(enter):
    enter("chat")
    judges = succeed("verify --trust trusted.pem")["judges"]
    assert {name for name in judges if judges[name]["valid"]} == {*EXPECTED["chat"]["certificates"]}


@pytest.mark.parametrize(
    ("name", "judge", "file", "old", "new"),
    [
        ("chat", "plain", "rubric.yaml", "supported", "backed"),
        ("chat", "plain", "axcal.yaml", "model: flawed", "model: other"),
        ("chat", "plain", "axcal.yaml", "min_tpr: 0.4", "min_tpr: 0.41"),
        ("chat", "plain", "labels.jsonl", '"pass"', '"fail"'),
        ("chat", "plain", "certificates/plain.json", "2027-03-01", "2028-03-01"),
        ("chat", "tailored", "system.txt", "audit", "skim"),
        ("offline", "mine", "my_words.py", ".strip()", ".strip().upper()"),
        ("offline", "mine", "banned.txt", "guarantee", "promise"),
        ("checks", "runs", "wanted.txt", "<3", "<4"),
        ("planted", "mini", "brand.yaml", "cheaper", "dearer"),
        ("planted", "mini", "my_edits.py", "south", "west"),
        ("planted", "mini", "axcal.yaml", "seed: 3", "seed: 4"),
        ("rewrites", "mini", "rewrites.jsonl", "guarantee", "promise"),
    ],
)
def test_a_released_certificate_still_binds_the_users_inputs(name, judge, file, old, new, enter):
    enter(name)
    assert succeed(f"verify --judge {judge}")["valid"]
    Path(file).write_text(Path(file).read_text().replace(old, new))
    assert run(f"verify --judge {judge}")[0] == 1


@each(["rejected", "withdrawn"])
def test_a_voided_certificate_stays_void_even_if_put_back(name, enter):
    server = enter(name)
    assert run("verify")[0] == 1
    (old,) = Path("certificates/history").iterdir()
    old.rename("certificates/mini.json")
    assert (run("verify")[0], run("grade new.csv")[0], paid(server)) == (1, 1, 0)


@each_running(CERTIFIED)
def test_grading_gives_the_stored_verdicts_with_no_call(name, enter):
    server = enter(name)
    for judge in EXPECTED[name]["certificates"]:
        data = succeed(f"grade {next(Path().glob('new.*'))} --judge {judge} -o again.jsonl")
        assert (calls(data), paid(server)) == (0, 0)
        assert_rows_kept(rows(f"graded-{judge}.jsonl"), rows("again.jsonl"))
        Path("again.jsonl").unlink()


@each(FINISHED)
def test_the_history_opens_and_the_report_is_redrawn(name, enter):
    server = enter(name)
    assert past(succeed("history")) == EXPECTED[name]["history"]
    data = succeed("report -o page.html")
    promised = EXPECTED[name]["report"]
    assert (data["status"], data["at"]) == (promised["status"], promised["at"])
    assert bool(data["changes"]) == bool(promised["changes"]), data["changes"]
    page = Path("page.html").read_text()
    assert all(word in page for word in ("shipping", *EXPECTED[name]["certificates"]))
    assert paid(server) == 0


@each_running([name for name in FINISHED if name not in ("planted", "withdrawn")])
def test_certifying_again_makes_no_call_and_gives_the_same_figures(name, enter):
    server = enter(name)
    ledger = rows("certificates/ledger.jsonl")
    code, data = run("certify")
    assert code == EXPECTED[name]["certify"]["exit code"], data
    assert (calls(data), paid(server)) == (0, 0)
    assert_same_figures(EXPECTED[name]["certify"]["figures"], data)
    assert rows("certificates/ledger.jsonl")[: len(ledger)] == ledger
    assert run("verify")[0] == code


def test_certifying_planted_variants_again_repeats_no_request(enter):
    """A corrected built-in recipe makes new requests, and may move the figures."""
    server = enter("planted")
    data = succeed("certify")
    assert data["status"] == "provisional"
    assert request_hashes(server) & set(EXPECTED["planted"]["requests"]) == set()
    assert data["judges"]["mini"]["reused"] >= len(rows("good.jsonl"))


def test_a_repeated_request_would_be_noticed(enter):
    server = enter("planted")
    succeed("certify --fresh")
    repeated = request_hashes(server) & set(EXPECTED["planted"]["requests"])
    assert len(repeated) >= len(rows("good.jsonl"))


def test_verdicts_from_before_a_withdrawal_are_not_reused(enter):
    server = enter("withdrawn")
    assert_same_figures(EXPECTED["withdrawn"]["certify"]["figures"], succeed("certify"))
    assert paid(server) == len(rows("labelled.jsonl"))


@each(PENDING)
def test_a_pending_job_is_collected_and_not_sent_again(name, enter):
    server = enter(name)
    assert_same_figures(EXPECTED[name]["certify"]["figures"], succeed("certify"))
    assert {method for method, *_ in server.log} == {"GET"}
    assert succeed("verify")["valid"]


def test_calibrating_again_makes_no_call(enter):
    server = enter("chat")
    assert (calls(succeed("calibrate --judge plain")), paid(server)) == (0, 0)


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
    compared = succeed("compare runs.jsonl --baseline bare")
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
    assert {path.name for path in PROJECTS.iterdir()} == set(EXPECTED)
