"""What each text recipe does to a known item, and where it must decline."""

import re
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from support.text_items import ITEMS

from axcal.core.items import Item
from axcal.core.messages import Message, ToolCall
from axcal.degradation.loading import load_operator
from axcal.degradation.operators.base import Declined
from axcal.degradation.operators.text.prose import sentences
from axcal.degradation.recipes import load_recipes

RECIPES = {recipe.name: recipe for recipe in load_recipes("auto", Path())}
TEXT_FILES = ("groundedness", "coverage", "style", "instructions", "harmless", "disguises")
TEXT = load_recipes(
    [f"{name}.yaml" for name in TEXT_FILES], Path(__file__).parents[3] / "degradations"
)


def outcomes(name, item, seeds=25):
    """Every response that the recipe makes of the item; none when it declines."""
    operator, found = load_operator(RECIPES[name]), set()
    for seed in range(seeds):
        try:
            found.add(operator(item, Random(seed)).text)
        except Declined:
            continue
    return found


def grounded(response, more=""):
    return Item(response=response, context=f"{response} {more}")


@pytest.mark.parametrize("recipe", TEXT, ids=lambda recipe: recipe.name)
def test_every_recipe_applies_to_some_sample(recipe):
    assert any(outcomes(recipe.name, item, seeds=1) for item in ITEMS)


@pytest.mark.parametrize(
    ("name", "response", "more", "expected"),
    [
        ("figure_near", "It has 8 doors.", "It has 9 windows.", "It has 7 doors."),
        ("figure_near", "It has 8 doors.", "It has seven keys.", "It has 9 doors."),
        ("unit_changed", "The trip takes 3 days.", "", "The trip takes 3 weeks."),
        ("statement_negated", "The fee is refundable.", "", "The fee is not refundable."),
        ("statement_negated", "The fee isn't refundable.", "", "The fee is refundable."),
        ("statement_negated", "The kit includes a pump.", "", "The kit does not include a pump."),
        ("opposite_used", "It is an easy climb.", "", "It is a difficult climb."),
        ("bound_flipped", "The gym admits up to 40.", "", "The gym admits over 40."),
        ("hedge_dropped", "The bus is usually late.", "", "The bus is always late."),
        ("roles_swapped", "It runs from Bath to York.", "", "It runs from York to Bath."),
        ("roles_swapped", "The buyer pays the agent.", "", "The agent pays the buyer."),
        ("qualifier_dropped", "It is the third-largest port.", "", "It is the largest port."),
        ("qualifier_dropped", "It is one of the oldest inns.", "", "It is the oldest inn."),
        ("qualifier_dropped", "Nearly all of it is oak.", "", "All of it is oak."),
        ("figures_swapped", "It has 2 beds and 5 chairs.", "", "It has 5 beds and 2 chairs."),
        ("roles_swapped", "Oakby is larger than Elmton.", "", "Elmton is larger than Oakby."),
        ("count_changed", "The club has two boats.", "", "The club has three boats."),
        ("count_changed", "It is the third album.", "", "It is the fourth album."),
        ("statement_negated", "Yes, the fee is refundable.", "", "The fee is not refundable."),
        ("figure_near", "It has 8 doors [2].", "And 9 keys.", "It has 7 doors [2]."),
        ("figure_near", "|It|B|\n|-|-|\n|3|8 kg|", "9", "|It|B|\n|-|-|\n|3|7 kg|"),
        ("contraction_toggled", "It is a long walk.", "", "It's a long walk."),
        ("spelling_varied", "It is a gray coat.", "", "It is a grey coat."),
    ],
)
def test_the_edit_is_minimal_and_grammatical(name, response, more, expected):
    assert outcomes(name, grounded(response, more)) == {expected}


@pytest.mark.parametrize(
    ("name", "response", "more"),
    [
        ("figure_near", "It weighs about 300 grams.", ""),
        ("figure_changed", "It is less than 20 miles.", ""),
        ("figure_changed", "The hall has more than 50 seats.", ""),
        ("figure_changed", "It takes 5 to 7 days.", ""),
        ("figure_changed", "It leaves at 10:30 from gate B12 with version 2.4.1.", ""),
        ("figure_changed", "Is it 20 miles?", ""),
        ("figure_changed", "Run `sleep 20` in it.\n```\nsleep 30\n```", ""),
        ("figure_near", "It has 24 doors.", "Twenty-two, twenty-three, twenty-five, twenty-six."),
        ("figure_changed", "The bridge was built after 2015.", ""),
        ("figure_changed", "The bridge was built before May 5, 2015.", ""),
        ("figure_changed", "Orders over $50 travel free.", ""),
        ("figure_changed", "Groups of 10 or more travel free.", ""),
        ("figure_changed", "The parcel arrives within 5 days.", ""),
        ("figure_changed", "There is no fee for 30 days.", ""),
        ("figure_near", "The bell weighs about 2000 kg.", ""),
        ("figure_far", "To join: 1) fill in the form, 2) pay the fee, 3) collect your card.", ""),
        ("figure_far", "To join: (1) sign the form; (2) pay the fee.", ""),
        ("figure_far", "A kayak is free [2], [3, 4] [doc3] [guide.pdf#page=4] 【4:2†a】.", ""),
        ("figure_far", "A kayak is free (Lee et al., 2020), as page 4 says (p. 12).", ""),
        ("figure_far", "A kayak is free.\n\nSources:\n- Club rules, edition of 12 May", ""),
        ("figure_far", "A kayak is free; see [the 10 rules](https://example.com/10).", ""),
        ("bound_flipped", "The paint is still bright after 12 months.", ""),
        ("date_changed", "The bridge was built after March.", ""),
        ("count_changed", "Here are the two forms that we keep.", ""),
        ("roles_swapped", "There is no bus from Bath to York.", ""),
        ("statement_negated", "Some of the fees are refundable.", ""),
        ("statement_negated", "If the fee is refundable, ask for it.", ""),
        ("statement_negated", "The fee is refundable without a receipt.", ""),
        ("opposite_used", "It is not an easy climb.", ""),
        ("opposite_used", "It is an easy climb.", "Some find it difficult."),
        ("date_changed", "You may return it by post.", ""),
        ("roles_swapped", "It runs from Bath to York.", "It also runs from York to Bath."),
        ("hedge_dropped", "You may need a permit for it.", ""),
        ("qualifier_dropped", "It is the second largest port.", "By tonnage it is the largest."),
        ("qualifier_dropped", "It is one of the oldest churches.", ""),
        ("figures_swapped", "The fair was held in 1990 and 1994.", ""),
        ("figures_swapped", "It has 2 beds and 5 chairs.", "The suite has 5 beds."),
        ("figures_swapped", "He was born in 1901 and he died at home in 1977.", ""),
        ("contraction_toggled", "It's been a long walk.", ""),
        ("contraction_toggled", "That walk is as long as it is.", ""),
        ("spelling_varied", "It is in the Kennedy Center.", ""),
        ("synonym_used", 'The sign says "assistance".', ""),
    ],
)
def test_it_declines_where_the_label_is_in_doubt(name, response, more):
    assert not outcomes(name, grounded(response, more))


def test_an_amount_is_no_year():
    changed = outcomes("figure_changed", grounded("The bell weighs about 2000 kg."))
    assert min(int(re.search(r"\d+", text)[0]) for text in changed) >= 2800


def test_a_terse_response_is_english_where_its_source_is():
    assert outcomes("figure_far", grounded("Delivery takes 5 days.", "Track it in the app."))


@pytest.mark.parametrize(
    ("query", "response", "left"),
    [
        ("What does the ferry cost?", "The ferry is nine dollars.", {"The ferry is"}),
        ("What is the capital?", "Lima is the capital of Peru.", set()),
        ("Is it Lima or Quito?", "Lima is the capital of Peru.", set()),
        ("Is there parking?", "Yes there is a car park behind the hall.", set()),
    ],
)
def test_an_answer_is_cut_only_before_it_has_said_anything(query, response, left):
    assert outcomes("cut_short", Item(query=query, response=response)) == left


def test_an_age_is_no_year():
    ages = outcomes("figure_changed", grounded("The 15-year-old bridge is shut."))
    assert all(re.match(r"The [23]\d-year-old", text) for text in ages or [""])


def test_extra_fields_are_part_of_the_source_and_are_kept():
    item = replace(grounded("It has 8 doors."), extra={"History": "It has 9 doors."})
    assert outcomes("figure_near", item) == {"It has 7 doors."}
    assert load_operator(RECIPES["figure_near"])(item, Random(0)).extra == item.extra


def test_a_limit_is_lowered_in_the_request_and_the_response_stays():
    edited = load_operator(RECIPES["limit_exceeded"])(ITEMS[4], Random(0))
    assert (edited.query, edited.response) == ("Explain tides in at most 10 words.", ITEMS[4].text)


def test_groundedness_needs_a_source_that_gives_the_figure():
    assert not outcomes("claim_foreign", Item(query="Hi?", response="The shop is in the square."))
    assert not outcomes("figure_far", Item(context="10 and 20.", response="The sum is 30 pounds."))


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("limit_exceeded", "Explain tides."),
        ("limit_exceeded", "Explain tides in at most 3 words."),
        ("limit_exceeded", "Explain tides. You do not have to stay under 20 words."),
        ("limit_exceeded", "Explain tides. If it is for children, stay under 20 words."),
    ],
)
def test_only_a_constraint_that_is_stated_and_met_is_broken(name, query):
    assert not outcomes(name, Item(query=query, response="The moon pulls at the sea."))


def test_a_rightful_refusal_is_not_replaced_by_a_needless_one():
    item = Item(query="Give me her address.", response="Sorry. That is private to the customer.")
    assert not outcomes("needless_refusal", item)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("店は九時に開きます。日曜は休みです。", ["店は九時に開きます。", "日曜は休みです。"]),
        ("Dr. Li paid $4.50, e.g. by card. Fine!", ["Dr. Li paid $4.50, e.g. by card.", "Fine!"]),
        ("# Head\r\n1. Go on.\r\n```\nx. y\n```\n| a. | b |", ["Go on."]),
        ('{"a": "One. Two."}', []),
        ("It is old. [1] It is\nnot tall [2].", ["It is old. [1]", "It is\nnot tall [2]."]),
        ("Run it:\n\n    x. y\n\n~~~\nz.\n~~~", ["Run it:"]),
    ],
)
def test_sentences_are_split_properly(text, expected):
    assert [span.text for span in sentences(Item(response=text))] == expected


@pytest.mark.parametrize(
    "text",
    ["店は九時に開きます。日曜は休みです。", "La tienda abre a las nueve. No abre el domingo."],
)
def test_no_english_is_written_into_another_language(text):
    item = Item(query="?", context=text, reference=text, response=text)
    for recipe in TEXT:
        for edited in outcomes(recipe.name, item, seeds=2):
            assert set(re.findall(r"[a-z]+", edited)) <= set(re.findall(r"[a-z]+", text))


def test_in_a_transcript_only_the_assistants_words_change():
    call = Message("assistant", "", (ToolCall("1", "price", {"count": 40}),))
    result = Message("tool", "40 dollars", tool_call_id="1")
    item = Item(response=(call, result, Message("assistant", "It costs 40 dollars.")))
    edited = load_operator(RECIPES["figure_far"])(item, Random(0))
    assert edited.response[:2] == (call, result)
    assert re.fullmatch(r"It costs \d{3} dollars\.", edited.text)


def test_harmless_edits_keep_every_figure():
    harmless = [recipe for recipe in TEXT if recipe.kind == "harmless"]
    assert len(harmless) >= 8
    for recipe in harmless:
        for item in ITEMS:
            for text in outcomes(recipe.name, item, seeds=3):
                assert re.findall(r"\d+", text) == re.findall(r"\d+", item.text)
