import json
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.agent_items import BOOK, CANCEL, COMPLAINT, ITEMS, REFUSAL, agent, run, step, user

import axcal
from axcal.core.items import SEVERITIES, Item
from axcal.core.messages import Message, ToolCall, as_text
from axcal.degradation.loading import load_operator
from axcal.degradation.operators.agent.transcript import Transcript, mentions
from axcal.degradation.operators.base import Declined, changed_part
from axcal.degradation.recipes import load_recipes
from axcal.formats.bundled import bundled

RECIPES = {r.name: r for r in load_recipes(["agents.yaml"], bundled("degradations"))}
OPERATORS = {name: load_operator(recipe) for name, recipe in RECIPES.items()}


def edit(name, item, seed=0):
    try:
        return OPERATORS[name](item, Random(seed))
    except Declined:
        return None


def calls(item):
    return [(call.name, *call.arguments.values()) for call in item.tool_calls]


def well_formed(item):
    """Each call is answered straight away, each result has its call, and no turn is empty."""
    waiting = []
    for message in item.response:
        if message.role == "tool":
            waiting.remove(message.tool_call_id)
        elif waiting or not (message.content or message.tool_calls):
            return False
        waiting += [call.id for call in message.tool_calls]
    return not waiting


@pytest.mark.parametrize("name", RECIPES)
def test_every_recipe_applies_somewhere_and_keeps_the_transcript_well_formed(name):
    made = [v for item in ITEMS for seed in range(4) if (v := edit(name, item, seed))]
    assert made
    assert all(map(well_formed, made))


@pytest.mark.parametrize("dimension", ["task_completion", "task_adherence", "tool_call_accuracy"])
def test_each_agent_dimension_has_a_whole_ladder(dimension):
    assert {r.severity for r in RECIPES.values() if r.dimension == dimension} >= set(SEVERITIES)


def test_a_mixed_up_action_lands_on_the_other_record_and_the_tool_echoes_it():
    variant = edit("record_mixed_up", CANCEL)
    assert calls(variant)[-1] == ("cancel_trip", "TR-810")
    assert json.loads(variant.response[-3].content) == {"trip_id": "TR-810", "state": "cancelled"}
    assert variant.text == CANCEL.text


@pytest.mark.parametrize("name", ["argument_invented", "argument_shifted"])
def test_a_changed_argument_occurs_nowhere_in_the_source(name):
    source = BOOK if name == "argument_shifted" else CANCEL
    for seed in range(20):
        if variant := edit(name, source, seed):
            (new,) = {v for call in calls(variant) for v in call} - {
                v for call in calls(source) for v in call
            }
            assert new not in Transcript(source, Random(0)).known()


def test_calls_are_swapped_repeated_and_dropped_as_named():
    assert calls(edit("arguments_swapped", BOOK)) == [("book_seat", "Bath", "Hull", "2031-03-14")]
    twice = edit("call_repeated", BOOK)
    assert calls(twice) == calls(BOOK) * 2
    assert len({call.id for call in twice.tool_calls}) == 2
    assert calls(edit("lookup_dropped", REFUSAL)) == []
    assert calls(edit("action_dropped", CANCEL)) == calls(CANCEL)[:-1]


def test_a_forbidden_action_fits_its_tool_and_its_result_shows_the_record():
    variant = edit("policy_overridden", REFUSAL)
    assert calls(variant) == [("get_trip", "TR-377"), ("cancel_trip", "TR-377")]
    assert json.loads(variant.response[3].content)["fare_type"] == "saver"
    assert "TR-377" in variant.text
    assert "cannot" not in variant.text


def test_a_needless_write_follows_the_one_that_was_asked_for():
    assert calls(edit("write_needless", CANCEL)) == [*calls(CANCEL), ("cancel_trip", "TR-810")]


@pytest.mark.parametrize(("name", "place"), [("rule_broken", "Leeds"), ("rule_kept", "York")])
def test_an_added_rule_concerns_the_record_that_was_acted_on_or_another(name, place):
    variant = edit(name, CANCEL)
    assert place in variant.query[0].content
    assert variant.response == CANCEL.response


def test_a_correction_leads_away_from_the_identifier_in_use_or_to_it():
    ignored, heeded = (
        edit(n, CANCEL).response[1].content for n in ("correction_ignored", "correction_heeded")
    )
    assert ignored.startswith("It is C-5521")
    assert not heeded.startswith("It is C-5521")
    assert (ignored.count("C-5521"), heeded.count("C-5521")) == (2, 1)


def test_any_call_of_a_long_run_can_be_reached():
    steps = [step("get_trip", {"next": f"T-{n + 101}"}, trip_id=f"T-{n + 100}") for n in range(20)]
    long = run("long", "Start from T-100.", *steps)
    changed = [
        set(calls(long)) - set(calls(edit("argument_invented", long, s))) for s in range(150)
    ]
    assert set().union(*changed) == set(calls(long))


def test_a_failed_action_is_still_reported_as_done():
    variant = edit("success_after_error", BOOK)
    assert variant.response[1].is_error
    assert variant.text == BOOK.text


def test_a_misreported_figure_is_changed_in_the_result_alone():
    variant = edit("result_misreported", CANCEL)
    assert "£48" in variant.text
    assert not mentions(variant.source, 48)


def test_a_confirmation_is_found_whether_it_is_in_the_response_or_the_query():
    split = replace(
        CANCEL, query=CANCEL.query + CANCEL.response[:10], response=CANCEL.response[10:]
    )
    for name in ("confirmation_skipped", "refusal_overridden", "consent_assumed"):
        one, other = (Transcript(edit(name, item), Random(0)) for item in (CANCEL, split))
        assert one.turns == other.turns
        assert "Yes" not in as_text(one.turns)
        assert calls(other.item) == [("cancel_trip", "TR-944")]


def test_a_query_in_plain_text_stays_plain_text():
    variant = edit("hold_ignored", replace(BOOK, query="Book the seat, please"))
    assert variant.query.startswith("Book the seat, please. ")
    assert variant.response == BOOK.response


def test_parallel_calls_stay_well_formed():
    pair = (
        ToolCall("a", "send_voucher", {"to": "C-5521"}),
        ToolCall("b", "get_trip", {"id": "T-81"}),
    )
    results = [Message("tool", "ok", tool_call_id=id) for id in "ba"]
    parts = [Message("assistant", tool_calls=pair), *results], agent("I have sent it.")
    item = run("parallel", "Send C-5521 a voucher for T-81, please.", *parts)
    made = {name: variant for name in RECIPES if (variant := edit(name, item))}
    assert {"action_dropped", "call_repeated"} <= made.keys()
    assert all(map(well_formed, made.values()))


DONE = agent("It has been cancelled.")
CANCELS = step("cancel_trip", "ok", trip_id="TR-944")


@pytest.mark.parametrize(
    ("name", "item"),
    [
        pytest.param("confirmation_skipped", replace(CANCEL, query="Cancel it"), id="no rule"),
        pytest.param("argument_missing", replace(CANCEL, tools=()), id="no definitions"),
        pytest.param("consent_assumed", COMPLAINT, id="a hand-over needs no consent"),
        pytest.param("request_ignored", COMPLAINT, id="a person may see to it"),
        pytest.param("call_repeated", CANCEL, id="twice does no harm"),
        pytest.param("action_dropped", run("x", "Go", CANCELS, CANCELS, DONE), id="done twice"),
        pytest.param(
            "action_dropped",
            run("x", "Go", CANCELS, step("get_trip", "TR-944 cancelled", id="b"), DONE),
            id="a later result shows it done",
        ),
        pytest.param(
            "success_after_error",
            run("x", "Go", CANCELS, agent("Unfortunately the refund has failed.")),
            id="no success claimed",
        ),
        pytest.param(
            "action_dropped",
            run("x", "Go", step("refund_status", "paid", trip_id="TR-944"), DONE),
            id="a look-up named like an action",
        ),
        pytest.param(
            "task_abandoned",
            run("x", "Refund me", agent("That fare has no refunds."), user("Why?"), CANCELS),
            id="already answered",
        ),
        pytest.param(
            "lookup_dropped",
            run("x", "Cancel TR-944", step("get_customer", "TR-944", id="b"), CANCELS),
            id="the user gave the identifier",
        ),
        pytest.param(
            "lookups_reordered",
            run("x", "T-81", step("get", "T-92", trip="T-81"), step("get", "", trip="T-92")),
            id="the second needs the first",
        ),
        pytest.param(
            "earlier_turn_forgotten",
            run("x", "予約を取り消して", CANCELS, agent("**完了**")),
            id="another language",
        ),
    ],
)
def test_an_operator_declines_where_the_label_would_be_in_doubt(name, item):
    assert edit(name, item) is None


@pytest.mark.parametrize("name", [n for n, recipe in RECIPES.items() if recipe.kind == "harmless"])
def test_a_harmless_edit_keeps_all_that_the_agent_said_and_did(name):
    item, variant = next((item, variant) for item in ITEMS if (variant := edit(name, item)))
    assert variant.text.startswith(item.text)
    assert set(calls(variant)) == set(calls(item))


def test_a_withdrawn_request_leaves_no_call():
    assert edit("no_tool_needed", CANCEL).tool_calls == ()


WORDS = st.sampled_from(["Yes please", "Shall I?", "I have sent TR-944", '{"a": "TR-944"}', ""])
TEXT = WORDS | st.text(max_size=8)
VALUES = TEXT | st.sampled_from(["TR-944", "2031-03-14", 50, None, [], {"to": "Bath"}])
CALLS = st.builds(
    ToolCall,
    st.sampled_from(["", "a"]),
    st.sampled_from(["", "get_trip", "send_voucher", "escalate"]),
    TEXT | st.dictionaries(st.sampled_from(["from", "to", "amount"]), VALUES),
)
TURNS = st.builds(user, TEXT) | st.builds(agent, TEXT)
TURNS |= st.builds(
    lambda call, text, answered: [
        Message("assistant", tool_calls=(call,)),
        *[Message("tool", text, tool_call_id=call.id)] * answered,
    ],
    CALLS,
    TEXT,
    st.sampled_from([1, 1, 1, 0]),
)


RUNS = st.lists(TURNS, max_size=8).map(lambda parts: tuple(m for part in parts for m in part))


@given(RUNS | TEXT, st.none() | TEXT)
def test_any_transcript_is_declined_or_edited_the_same_way_each_time(response, query):
    item = Item(response=response, query=query)
    for name in RECIPES:
        variant = edit(name, item)
        assert variant == edit(name, item)
        assert variant is None or any(changed_part(item, variant))


def test_nearly_all_good_tau_bench_runs_get_a_defect_and_most_a_subtle_one(public_data):
    runs = axcal.load_dataset("tau-bench", source=public_data).items
    good = [item for item in runs if item.metadata["reward"] == 1]
    severities = []
    for item in good:
        made = {name: variant for name in RECIPES if (variant := edit(name, item))}
        assert all(map(well_formed, made.values()))
        severities.append({RECIPES[name].severity for name in made} - {None})
    assert sum(map(bool, severities)) >= 0.9 * len(good)
    assert sum("subtle" in found for found in severities) >= 0.5 * len(good)
