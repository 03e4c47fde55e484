import importlib.util
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binom
from support.chat_server import ChatServer, completion, verdicts
from support.projects import RIGHT, Shop, rows

import axcal
from axcal.stats.paired import fall_p_value

MAY_SLIP = f"""\
if random.Random(item.response).random() < float(os.environ.get("SLIP", 0)):
    return "pass"
{RIGHT}"""


def test_the_test_is_the_mid_p_sign_test_for_one_new_run():
    before = np.array([True] * 9 + [False] * 2 + [True] * 30)
    after = np.array([False] * 9 + [True] * 2 + [True] * 30)[:, None]
    expected = binom.sf(9, 11, 0.5) + binom.pmf(9, 11, 0.5) / 2
    assert fall_p_value(before, after) == pytest.approx(expected)


@pytest.mark.slow
def test_an_unchanged_judge_is_asked_again_and_keeps_its_certificate(tmp_path, cli):
    shop = Shop(tmp_path, rows(200, 200))
    axcal.certify(shop)
    shutil.rmtree(tmp_path / ".axcal")
    for _ in range(2):
        result = cli("drift", shop, "--json")
        assert (result.exit_code, result.data["judges"]["mine"]["calls"]) == (0, 250)
    assert axcal.verify(shop)


def test_a_fall_withdraws_the_certificate_and_the_old_verdicts(tmp_path, cli, monkeypatch):
    shop = Shop(tmp_path, rows(60, 60), MAY_SLIP)
    axcal.certify(shop)
    saved = (tmp_path / "certificates" / "mine.json").read_text()
    monkeypatch.setenv("SLIP", "0.4")
    result = cli("drift", shop)
    assert (result.exit_code, "TPR on grounded fell from 1.00" in result.stdout) == (1, True)
    shop.write("certificates/mine.json", saved)
    assert "withdrawn" in cli("verify", shop).stdout
    again = axcal.certify(shop).to_dict()["judges"]["mine"]
    assert (again["reused"], again["status"]) == (0, "rejected")


@pytest.mark.slow
def test_another_model_behind_the_name_is_drift(tmp_path):
    serving = ["small-1"]

    def script(request):
        said = verdicts(grounded="fail" if "wrong" in request.section("response") else "pass")
        return completion(said, model=serving[0])

    with ChatServer(script) as server:
        judge = {"kind": "openai", "model": "small", "base_url": server.url}
        shop = Shop(tmp_path, judges={"mine": judge})
        axcal.certify(shop)
        serving[0] = "small-2"
        found = axcal.drift(shop, size=20).to_dict()["judges"]["mine"]
        assert found["change"] == "small-2 answered in place of small-1"
        assert not axcal.verify(shop)
        axcal.certify(shop)
    assert axcal.verify(shop)
    assert shop.certificate()["models_answered"] == ["small-2"]


def test_drift_needs_a_certificate(tmp_path, cli):
    shop = Shop(tmp_path)
    assert (cli("drift", shop).exit_code, shop.seen()) == (1, [])


@pytest.mark.slow
def test_few_false_alarms_and_most_falls_caught():
    path = Path(__file__).parents[2] / "benchmarks" / "drift.py"
    spec = importlib.util.spec_from_file_location("drift_benchmark", path)
    benchmark = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(benchmark)
    assert benchmark.simulate(100, 0.9, None, runs=400) <= 0.05
    assert benchmark.simulate(100, 0.9, "items", runs=200) >= 0.9


@pytest.mark.parametrize(("tested", "other"), [("mine", "vote"), ("vote", "mine")])
@pytest.mark.slow
def test_drift_crosses_between_a_panel_and_its_members(tmp_path, monkeypatch, tested, other):
    shop = Shop(tmp_path, rows(60, 60), MAY_SLIP)
    shop.set(
        judges=shop.config["judges"] | {"vote": {"kind": "panel", "members": ["mine"], "draws": 2}}
    )
    axcal.certify(shop)
    assert axcal.verify(shop, judge=other)
    monkeypatch.setenv("SLIP", "1")
    assert axcal.drift(shop, judge=tested, size=40).drifted
    assert not axcal.verify(shop)
    assert axcal.certify(shop, judge=other).status == "rejected"


def test_a_judge_that_cannot_run_keeps_its_certificate(tmp_path, cli, monkeypatch):
    shop = Shop(tmp_path, body=f'os.environ["SHOP_KEY"]\n{RIGHT}')
    monkeypatch.setenv("SHOP_KEY", "x")
    axcal.certify(shop)
    monkeypatch.delenv("SHOP_KEY")
    result = cli("drift", shop)
    assert (result.exit_code, bool(axcal.verify(shop))) == (2, True)
    assert "KeyError: 'SHOP_KEY' (mine.py line 6)" in result.stderr
    (tmp_path / "labelled.jsonl").unlink()
    result = cli("drift", shop)
    assert (result.exit_code, "data is not here" in result.stderr) == (2, True)
