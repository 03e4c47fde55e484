"""From an undecided gate's message to a passing gate."""

import shlex

import pytest
from support.browser import tab  # noqa: F401
from support.labelling import Rater, review
from support.projects import Shop
from support.spot_checks import release, truth

import axcal

# ruff: noqa: F811
pytestmark = pytest.mark.slow

RIGHT_ARROW = "\ue014"


@pytest.fixture
def gate(tmp_path, cli):
    """Runs the gate on a release of which people pass 95%."""
    shop = Shop(tmp_path, repeats=1)
    axcal.certify(shop, quiet=True)
    items = shop.items("new.jsonl", release(380, 20))
    return lambda *more: cli(
        "grade", items, "--config", shop, "--min-pass-rate", 0.75, "--json", *more
    )


def asked_for(gate):
    """The arguments of the command that the undecided gate gives."""
    said = gate().data["criteria"]["grounded"]["gate"]
    assert (said["result"], said["next"] in said["reason"]) == ("undecided", True)
    return shlex.split(said["next"])[2:]


def label_one(rater):
    rater.label(truth({"response": rater.tab.text(".judged")})[0])


def test_served(tab, gate):
    rater = Rater(tab)
    with review(*asked_for(gate), "--size", 50) as server:
        rater.start(server.address, "a")
        rater.label(RIGHT_ARROW)
        assert "Item 1 has no label" in tab.text("#notice")
        rater.label("b")
        while not tab.text("#answer"):
            assert rater.count < 50
            label_one(rater)
        assert "passes" in tab.text("#answer")
        assert tab.faults() == []
        server.stop()
    assert gate().data["criteria"]["grounded"]["gate"]["result"] == "pass"


def test_offline(tab, gate, cli, tmp_path):
    asked, rater = asked_for(gate), Rater(tab)
    items, page = asked[asked.index("--spot-check") + 1], tmp_path / "page.html"
    cli("label", "--spot-check", items, "--config", tmp_path, "--size", 50, "-o", page)
    rater.start(page, "a")
    for _ in range(50):
        label_one(rater)
    assert tab.text("#notice").startswith("All done")
    said = gate("--labels", tab.download("#download", tmp_path / "a.jsonl")).data
    assert [said["criteria"]["grounded"]["gate"][key] for key in ("result", "basis")] == [
        "pass",
        "labels",
    ]
