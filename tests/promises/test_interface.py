"""A program written against the release keeps working. Additions pass; removals fail."""

import json

import pytest
from promises import interface
from promises.released import HERE, opened

PROMISED = json.loads((HERE / "interface.json").read_text())


def broken(section, facts):
    assert PROMISED[section]
    return list(interface.broken(PROMISED[section], dict(facts)))


@pytest.mark.parametrize("section", interface.DECLARED)
def test_names_arguments_flags_and_keys_remain(section):
    assert broken(section, interface.DECLARED[section]()) == []


@pytest.mark.parametrize("project", interface.COMMANDS)
@pytest.mark.slow
def test_commands_keep_their_exit_codes_and_json_fields(project, tmp_path):
    assert broken(f"outputs {project}", interface.outputs(project, tmp_path)) == []


@pytest.mark.parametrize("project", interface.CALLS)
@pytest.mark.slow
def test_results_keep_their_attributes_and_columns(project, tmp_path):
    assert broken(f"results {project}", interface.results(project, tmp_path)) == []


def test_the_comparison_allows_only_additions():
    promised = {"kept": 1, "removed": 1, "run": {"changed": 1}}
    present = {"kept": 1, "added": 1, "run": {"changed": 2, "added": 1}}
    found = list(interface.broken(promised, present))
    assert found == ["removed: gone", "run: changed: was 1, is 2"]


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
