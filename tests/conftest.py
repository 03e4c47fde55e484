import gc
import json
import os
import signal
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from axcal.cli import main

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Each core has a test process of its own.
gc.set_threshold(50_000)  # Otherwise much of the time goes on walking the libraries' objects.
# A run in the background inherits an ignored Ctrl-C, which tests of interruption need.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parents[1]


def pytest_addoption(parser):
    about = "Try the `Next:` commands that results print: the first of each wording, or all."
    parser.addoption("--next-steps", nargs="?", const="first", choices=["first", "all"], help=about)


def pytest_configure(config):
    if chosen := config.getoption("next_steps"):
        from support.next_steps import NextSteps

        config.pluginmanager.register(NextSteps(every=chosen == "all"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """CI installs all that the tests need, and sets this so that a skip cannot hide one."""
    report = yield
    if report.skipped and os.environ.get("AXCAL_TEST_NO_SKIPS"):
        *_, reason = report.longrepr
        if "AXCAL_TEST_DATA" not in reason or os.environ.get("AXCAL_TEST_DATA"):
            report.outcome, report.longrepr = "failed", f"This test must run here. {reason}"
    return report


@pytest.fixture(autouse=True)
def _no_outside_settings(monkeypatch, tmp_path_factory):
    """Keep a developer's keys, cache and CI system out of every test."""
    for name in ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "TF_BUILD", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    monkeypatch.setenv("AXCAL_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, one subfolder each, named by AXCAL_TEST_DATA."""
    folder = os.environ.get("AXCAL_TEST_DATA")
    if not folder:
        pytest.skip("needs local copies of the public data sets: set AXCAL_TEST_DATA")
    return Path(folder).resolve()


@pytest.fixture
def cli():
    """Run `axcal` in this process. With --json, the parsed output is in `.data`."""

    def run(*args):
        result = CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False)
        if "--json" in args:
            result.data = json.loads(result.stdout)
        return result

    return run
