import csv
import re
from collections import Counter

import pytest
from support.judging import ask, ask_all, criteria, make_judge, verdict

from axcal import Criterion, InputError, Item
from axcal.judges.base import Call

NLI = "cross-encoder/nli-deberta-v3-small"
FILLER = 14 * (
    "The river rises in the northern hills and flows south through farmland. "
    "Its banks flood in spring, and herons nest along them. "
)


@pytest.fixture
def local():
    pytest.importorskip("torch")
    pytest.importorskip("transformers")
    return lambda model=NLI, **settings: make_judge(kind="local", model=model, **settings)


def test_a_folder_is_known_by_its_files_and_not_its_place(tmp_path):
    def identity(project, weights):
        (tmp_path / project / "nli").mkdir(parents=True)
        (tmp_path / project / "nli" / "model.safetensors").write_bytes(weights)
        return make_judge(tmp_path / project, kind="local", model="nli").identity()

    assert identity("a", b"1") == identity("b", b"1") != identity("c", b"2")


@pytest.mark.slow
def test_nli_reproduces_the_counts_on_begin(local, public_data):
    with (public_data / "begin" / "begin_dev_wow.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    items = [Item(response=r["response"], context=r["knowledge"], query=r["message"]) for r in rows]
    answers = ask_all(local(), [Call(item, criteria("a")) for item in items])
    counts = Counter(
        (row["begin_label"] == "Fully attributable", answer.verdicts["a"].outcome)
        for row, answer in zip(rows, answers, strict=True)
    )
    cells = [counts[good, outcome] for good in (False, True) for outcome in ("fail", "pass")]
    assert cells == pytest.approx([208, 42, 22, 158], abs=2)


@pytest.mark.slow
def test_a_long_source_is_read_to_its_end_and_a_long_response_is_an_error(local):
    judge = local(max_input_tokens=128)
    source = f"{FILLER}The shop opens at nine."
    answer = ask(judge, "The shop opens at nine.", context=source)
    assert answer.verdicts["a"].outcome == "pass"
    assert "chunks" in answer.verdicts["a"].reason
    assert re.fullmatch(f"{NLI}@[0-9a-f]{{40}}", answer.model)
    assert verdict(judge, "The shop never opens.", context=source).outcome == "fail"
    assert verdict(judge, FILLER, context="Tools.").reason.startswith("too long")
    assert verdict(judge, "It opens.").outcome == "error"


@pytest.mark.slow
def test_a_text_model_is_asked_yes_or_no(local):
    grounded = (Criterion(id="a", text="Every claim is supported by the context"),)
    responses = ["The shop opens at nine.", "The shop is closed for ever, and sells elephants."]
    calls = [Call(Item(response=r, context="The shop opens at nine."), grounded) for r in responses]
    good, bad = (a.verdicts["a"] for a in ask_all(local("google/flan-t5-base"), calls))
    assert good.reason.startswith("P(yes)")
    assert (good.outcome, bad.outcome) == ("pass", "fail")


@pytest.mark.slow
def test_a_model_that_cannot_judge_is_refused(local, tmp_path):
    with pytest.raises(InputError, match="could not load"):
        local(str(tmp_path)).prepare()
    with pytest.raises(InputError, match="contradiction, entailment, neutral"):
        local(label="supported").prepare()
