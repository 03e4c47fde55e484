"""Values from LLMBar, PandaLM, LLM-Rubric and DevAI, whose authors collected the labels."""

import pytest

import axcal

ANNOTATORS = ["annotator1", "annotator2", "annotator3"]


@pytest.fixture
def load(public_data):
    return lambda name: axcal.load_dataset(name, source=public_data).to_frame()


def test_llmbar_gpt4_in_both_orders(load):
    found = axcal.agree(load("llmbar"), judge="GPT-4", human="gold", swapped="GPT-4_swapped")
    found = found.to_dict()
    assert found["accuracy"]["value"] == 0.95
    names = ("accuracy_swapped", "accuracy_both", "order_consistency")
    assert [found["pairwise"][name]["value"] for name in names] == [0.96, 0.93, 0.95]


def test_llmbar_kappas(load):
    rows = load("llmbar")
    kappas = {
        "GPT-4": 0.8977,
        "ChatGPT": 0.6025,
        "LLaMA2": 0.5732,
        "PaLM2": 0.5618,
        "Falcon": 0.4532,
    }
    for judge, kappa in kappas.items():
        found = axcal.agree(rows, judge=judge, human="gold", fail=1).to_dict()
        assert found["kappa"]["value"] == pytest.approx(kappa, abs=5e-5)


def test_llmbar_with_verdicts_numbered_from_zero_is_refused(load):
    rows = load("llmbar")
    with pytest.raises(axcal.InputError, match="recode"):
        axcal.agree(rows.assign(j=rows["GPT-4"].astype(int) - 1), judge="j", human="gold", fail=1)


def test_pandalm_raters_and_judges(load):
    rows = load("pandalm")
    found = axcal.agree(rows, judge="pandalm-7b", human=ANNOTATORS).to_dict()
    kappas = [pair["kappa"] for pair in found["humans"]["pairwise"]]
    assert kappas == pytest.approx([0.852, 0.879, 0.862], abs=5e-4)
    assert found["accuracy"]["value"] == pytest.approx(0.6677, abs=5e-5)

    found = axcal.agree(rows, judge="gpt-3.5-turbo", human=ANNOTATORS).to_dict()
    assert found["errors"] + found["strays"] == 25
    assert found["accuracy"]["value"] == pytest.approx(0.6977, abs=5e-5)

    as_ties = rows.assign(j=rows["gpt-3.5-turbo"].replace("unreadable", "tie"))
    found = axcal.agree(as_ties, judge="j", human=ANNOTATORS).to_dict()
    assert found["accuracy"]["value"] == pytest.approx(0.7107, abs=5e-5)


def test_llm_rubric_overall_score(load):
    found = axcal.agree(load("llm-rubric"), judge="Q0_judge", human="Q0_human", scale="ordinal")
    scores = found.to_dict()["ordinal"]
    published = {"rmse": 1.201643, "pearson": 0.140091, "spearman": 0.086990, "kendall": 0.081134}
    assert {name: scores[name] for name in published} == pytest.approx(published, abs=5e-7)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "judge", "status", "values"),
    [
        ("llmbar", "GPT-4", "certified", {"accuracy": 0.93, "order": 0.95}),
        ("pandalm", "pandalm-7b", "rejected", {"accuracy": 0.6677}),
        ("pandalm", "gpt-3.5-turbo", "rejected", {"accuracy": 0.6977, "error_rate": 25 / 999}),
        ("llm-rubric", "gpt-3.5-turbo", "rejected", {"weighted_kappa": 0.0798}),
        ("devai", "agent-as-a-judge", "certified", {"accuracy": 984 / 1098}),
    ],
)
def test_certify_decides_on_recorded_verdicts(public_data, tmp_path, name, judge, status, values):
    axcal.load_dataset(name, source=public_data, project=tmp_path / name)
    result = axcal.certify(tmp_path / name, quiet=True, unseal=True)
    found = result.to_frame().set_index(["judge", "name"]).value[judge]
    assert result.judges[judge].status == status
    assert {check: found[check] for check in values} == pytest.approx(values, abs=5e-5)
    rows = result.items
    if name == "devai":
        agents = rows.assign(right=rows.truth == rows.verdict, passed=rows.truth == "pass").groupby(
            rows.id.str.rpartition("-")[0]
        )
        assert agents.right.mean().round(3).tolist() == [0.866, 0.921, 0.902]
        assert agents.passed.mean().round(3).tolist() == [0.445, 0.221, 0.429]
    if name == "llm-rubric":
        truth, verdict = rows.truth.astype(int), rows.verdict.astype(int)
        assert ((truth - verdict) ** 2).mean() ** 0.5 == pytest.approx(1.201643, abs=1e-6)
        assert truth.corr(verdict) == pytest.approx(0.140091, abs=1e-6)
