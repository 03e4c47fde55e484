"""Good items on which a rule once planted a wrong label. The right results are model-labelled."""

from pathlib import Path

import pytest

import axcal
from axcal.formats.items import read_items

ITEMS = {item.id: item for item in read_items(Path(__file__).with_name("doubtful.jsonl")).items}
DIMENSIONS = ["groundedness", "completeness", "relevance", "coherence"]
FIGURES = ["figure_near", "figure_changed", "figure_far"]


def planted(id):
    runs = (axcal.degrade([ITEMS[id]], dimension=DIMENSIONS, seed=seed) for seed in range(3))
    return [variant for run in runs for variant in run.variants]


@pytest.mark.parametrize(
    ("id", "recipes"),
    [
        ("needless_refusal_no_answer", ["needless_refusal"]),
        ("figure_limit_spanish", FIGURES),
        ("figure_limit_italian", FIGURES),
        ("figure_limit_english_control", FIGURES),
        ("figure_changed_example", FIGURES),
        ("figure_misplaced", ["figure_misplaced"]),
        ("name_misplaced", ["name_misplaced"]),
        ("hedge_dropped", ["hedge_dropped"]),
        ("figure_mirrored", ["figure_mirrored"]),
        ("synonym_used", ["synonym_used"]),
    ],
)
def test_the_recipe_declines(id, recipes):
    names = {variant.edit.name for variant in planted(id)}
    assert names and names.isdisjoint(recipes)


@pytest.mark.parametrize(
    ("id", "answer"),
    [
        ("fact_dropped_aside", "1,000"),
        ("fact_dropped_lead_in", "packets"),
        ("fact_dropped_example", "Mint|Chervil|Sorrel|Lovage"),
        ("amount_dropped_date", "November"),
        ("amount_dropped_kept", "months"),
        ("step_dropped_ideas", "lights|rug|lavender|chair"),
    ],
)
def test_a_response_that_keeps_the_answer_is_never_called_incomplete(id, answer):
    incomplete = [v.text for v in planted(id) if v.labels.get("completeness") == "fail"]
    assert not [text for text in incomplete if any(word in text for word in answer.split("|"))]


@pytest.mark.parametrize(
    "text",
    [
        "De tuin is groter dan 600 meter.",
        "Der er plads for mere end 600 gæster.",
        "Er will mehr als 600 Bäume pflanzen.",
        "Le trajet dure moins de 40 minutes.",
        "果樹園には 600 本以上の木があります。",
    ],
)
def test_no_figure_is_moved_in_another_language_whatever_the_query_is_in(text):
    item = {"query": "What is the size of it?", "context": text, "response": text}
    assert axcal.degrade([item], degradations=FIGURES).variants == []


def test_a_harmless_recipe_that_is_named_alone_is_planted_or_says_why_not(cli, tmp_path):
    cases = Path(__file__).with_name("doubtful.jsonl")
    only = "--degradation", "synonym_used", "-o", tmp_path / "variants.jsonl"
    assert "no word is in the table" in cli("degrade", cases, *only).stdout
    item = {"response": "The bus is usually late."}
    [variant] = axcal.degrade([item], degradations=["synonym_used"]).variants
    assert (variant.text, variant.labels["groundedness"]) == ("The bus is typically late.", "pass")


@pytest.mark.parametrize(
    ("context", "response", "recipes"),
    [
        ("Until 2011 the mill was run by hand.", "In 2011 the mill was run by hand.", FIGURES),
        ("The hall seats more than 600 people.", "The hall seats 600 people.", FIGURES),
        (
            "Orla is the second largest lake in the county.",
            "Orla is the second largest lake in the county after Brack.",
            ["qualifier_dropped"],
        ),
    ],
)
def test_no_edit_is_made_that_would_still_follow_from_the_source(context, response, recipes):
    item = {"context": context, "response": response}
    assert axcal.degrade([item], degradations=recipes).variants == []


def test_the_users_own_figure_is_not_moved_within_the_sources_limit():
    item = {
        "query": "Is a 10 kg bag fine?",
        "context": "Cabin bags may weigh up to 12 kg.",
        "response": "Yes, a 10 kg bag is fine for the cabin.",
    }
    assert axcal.degrade([item], degradations=[*FIGURES, "unit_changed"]).variants == []
