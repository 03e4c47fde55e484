"""Today's code decides as release 0.2.0 did, but for the corrections that are listed here."""

import json
from fnmatch import fnmatchcase

import pytest
from promises import golden
from promises.released import broken

GOLDEN = json.loads(golden.FILE.read_text())

_IN_AGREE = ("agree devai *", "agree synthetic *")
CORRECTIONS = {
    "`agree` and `certify` give the same figures": [
        *((case, f".kappa.{bound}") for case in _IN_AGREE for bound in ("low", "high")),
        *((f"agree synthetic {case}", ".kappa.value") for case in ("errors", "poor")),
        *((f"agree synthetic {case}", ".kappa.*") for case in ("skips", "mixed")),
        *((f"agree synthetic {case}", ".*accuracy.*") for case in ("skips", "mixed")),
        ("agree synthetic *", ".humans.kappa_ceiling"),
    ],
    "`threshold: tuned` follows the policy": [("certify begin overlap threshold=tuned", "*")],
    "Ties are weighed against each class": [("certify synthetic ties", "*level")],
    "All attempts on the same labels share one risk": [("certify begin two judges looks=3", "*")],
    "Rules that planted false labels are retired": [
        ("certify begin overlap planted", figure)
        for figure in ("* planted *", "* all error_rate].*", ".data.items", ".data.planted")
    ],
}
"""Deliberate changes, each under the name that CHANGELOG.md gives it, with the figures it moves:

    "Name of the correction": [("certify synthetic errors", "* kappa].value"), ...]

Each pair is a case and a figure, as a failure prints them, in which `*` stands for any text. Keep
them narrow, and test the new values where the correction is tested.
"""


def matches(text, pattern):
    return fnmatchcase(text, pattern.replace("[", "[[]"))


def flat(figures):
    return {
        f"{holder.removesuffix('.')}.{key}": value
        for holder, held in figures.items()
        for key, value in held.items()
    }


def unexplained(case, promised, present, corrections):
    """The figures of a case that are gone or have changed, and that no correction lists."""
    pairs = [pair for listed in corrections.values() for pair in listed]
    moved = [figure for cases, figure in pairs if matches(case, cases)]
    kept = {
        path: pytest.approx(value, abs=1e-6) if isinstance(value, float) else value
        for path, value in flat(promised).items()
        if not any(matches(path, figure) for figure in moved)
    }
    return list(broken(kept, flat(present)))


@pytest.mark.slow
@pytest.mark.parametrize("case", GOLDEN)
def test_the_figures_are_those_of_the_release(case, request, tmp_path, monkeypatch):
    # The release took the whole risk at every attempt. With that, the bounds must be the same.
    monkeypatch.setattr("axcal.core.policy.ATTEMPT_SHARES", (1.0,) * 10)
    data = None if "synthetic" in case else request.getfixturevalue("public_data")
    present = golden.compute(case, data, tmp_path)
    differences = unexplained(case, GOLDEN[case], present, CORRECTIONS)
    assert not differences, "\n".join(differences)


def test_every_case_has_figures():
    assert [case for case in GOLDEN if GOLDEN[case]] == list(golden.CASES)


def test_a_correction_excuses_only_what_it_lists():
    then = {".checks[kappa]": {"low": 0.5}, ".": {"status": "certified"}}
    now = {".checks[kappa]": {"low": 0.6}, ".": {"status": "rejected"}}
    corrections = {"One kappa": [("certify *", ".checks[kappa].*")]}
    status = ".status: was 'certified', is 'rejected'"
    assert unexplained("certify begin", then, now, corrections) == [status]
    assert len(unexplained("agree llmbar", then, now, corrections)) == 2
