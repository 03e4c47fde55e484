"""Each converted set gives the counts and statistics that are known for its source."""

import json
from collections import Counter
from math import comb

import pytest

import axcal
from axcal.formats.datasets.cards import card_names
from axcal.formats.datasets.converters import ITEM_SETS, VERDICT_SETS
from axcal.formats.items import read_items


def test_every_card_has_a_converter():
    assert card_names() == sorted([*ITEM_SETS, *VERDICT_SETS])


@pytest.mark.parametrize(
    ("name", "passes", "fails", "groups"), [("begin", 180, 250, 333), ("summedits", 352, 781, 39)]
)
def test_human_labels_and_groups_survive_the_file(public_data, name, passes, fails, groups):
    items = read_items(axcal.load_dataset(name, source=public_data).path).items
    labels = Counter((item.labels["grounded"], item.origin) for item in items)
    assert labels == {("pass", "human"): passes, ("fail", "human"): fails}
    assert len({item.group for item in items}) == len({item.context for item in items}) == groups


def test_tau_bench_has_no_labels_and_no_answer_key(public_data):
    items = axcal.load_dataset("tau-bench", source=public_data).items
    assert sum(len(item.tool_calls) for item in items) == 1164
    assert sum(message.is_error for item in items for message in item.response) == 73
    assert not any(item.labels for item in items)
    assert "gt_data_hash" not in json.dumps([item.to_dict() for item in items])
    wins = Counter(item.group for item in items if item.metadata["reward"])
    pass_k = [sum(comb(n, k) for n in wins.values()) / comb(4, k) / 50 for k in (1, 2, 3, 4)]
    assert pass_k == pytest.approx([0.420, 0.273, 0.220, 0.200], abs=5e-4)


def test_llmbar_keeps_both_orders_and_unreadable_verdicts(public_data):
    rows = axcal.load_dataset("llmbar", source=public_data).to_frame()
    assert (rows["GPT-4"] == rows["gold"]).sum() == 95
    assert (rows["GPT-4_swapped"] == rows["gold"]).sum() == 96
    assert (rows["PaLM2"] == "unreadable").sum() == 2


def test_pandalm_puts_people_and_judges_on_one_label_set(public_data):
    rows = axcal.load_dataset("pandalm", source=public_data).to_frame()
    assert set(rows["majority"]) == {"1", "2", "tie"}
    accuracy = [(rows[j] == rows["majority"]).mean() for j in ("pandalm-7b", "gpt-3.5-turbo")]
    assert accuracy == pytest.approx([0.6677, 0.6977], abs=5e-5)
    assert (rows["gpt-3.5-turbo"] == "unreadable").sum() == 25
    assert {type(text) for text in [*rows["response1"], *rows["response2"]]} == {str}


def test_llm_rubric_gives_the_most_probable_score(public_data):
    rows = axcal.load_dataset("llm-rubric", source=public_data).to_frame()
    assert ((rows["Q0_judge"] - rows["Q0_human"]) ** 2).mean() ** 0.5 == pytest.approx(1.201643)
    assert rows["Q1_human"].isna().sum() == 77


def test_begins_test_split_comes_with_its_development_split_to_tune_on(public_data, tmp_path):
    found = axcal.load_dataset("begin-test", source=public_data, project=tmp_path)
    tuning = read_items(tmp_path / "tuning.jsonl").items
    assert tuning == axcal.load_dataset("begin", source=public_data).items
    assert len({item.id for item in found.items + tuning}) == 1_500 + 430
