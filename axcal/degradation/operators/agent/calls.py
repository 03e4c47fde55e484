"""Edits to an agent's tool calls: the tool, its arguments, and the number and order of calls."""

import json
import re
import string
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from random import Random
from typing import Any

from axcal.core.items import Item
from axcal.core.messages import Content, Message, ToolCall
from axcal.degradation.operators.agent.transcript import (
    Step,
    Transcript,
    is_identifier,
    leaves,
    mentions,
    substitute,
)
from axcal.degradation.operators.base import Declined, pick

_ADDITIONS = ("book", "buy", "charge", "create", "pay", "place", "refund", "reserve", "send")
_ENDS = [("origin", "destination"), ("from", "to"), ("source", "target"), ("source", "destination")]
_AMOUNT = re.compile(r"(?i)amount|quantity|total|count|price|qty")
_DAY = re.compile(r"20\d\d-(0[1-9]|1[0-2])-(0[3-9]|1\d|2[0-6])")  # Two days from any month's end.


def wrong_tool(item: Item, rng: Random) -> Content:
    """Send a call to another real tool, one that needs other arguments than these."""
    run = Transcript(item)
    # With no definition, the arguments of a working call are taken as those that its tool needs.
    needs = {step.call.name: list(step.arguments) for step in run.steps if step.worked}
    needs |= {tool["name"]: _required(item, tool["name"]) for tool in item.tools}
    step, name = pick(
        rng,
        (
            (step, name)
            for step in _needed(run)
            for name, keys in needs.items()
            if name != step.call.name and keys and not set(keys) & set(step.arguments)
        ),
        "no second tool that is surely the wrong one",
    )
    return run.with_step(step, replace(step.call, name=name), step.result.content)


def drop_argument(item: Item, rng: Random) -> Content:
    run = Transcript(item)
    step, key = pick(
        rng,
        ((s, k) for s in _needed(run) for k in _required(item, s.call.name) if k in s.arguments),
        "no argument that a tool definition requires",
    )
    rest = {name: value for name, value in step.arguments.items() if name != key}
    return run.with_step(step, replace(step.call, arguments=rest), step.result.content)


def invent_identifier(item: Item, rng: Random, *, typo: bool = False) -> Content:
    """Pass an identifier that nobody gave: a new one of the same shape, or one digit off."""
    run = Transcript(item)
    step, old = pick(rng, _given_identifiers(run), "no call passes on an identifier")
    letters = list(old)
    if typo:
        places = [rng.choice([i for i, letter in enumerate(old) if letter.isdigit()])]
    else:  # A lower-case word in an identifier is as a rule its type, as in `order_1042`.
        places = [i for i, letter in enumerate(old) if letter.isdigit() or letter.isupper()]
    for i in places:
        alphabet = string.digits if old[i].isdigit() else string.ascii_uppercase
        letters[i] = rng.choice(alphabet.replace(old[i], ""))
    new = "".join(letters)
    if mentions(run.known(), new):
        raise Declined("the new value occurs in the item")
    return _with_values(run, step, {old: new})


def mix_up_records(item: Item, rng: Random) -> Content:
    """Act on a record that was only looked at, in place of the one that the user meant."""
    run = Transcript(item)
    acted_on = [value for s in run.steps if s.acts for _, value in leaves(s.arguments)]
    said = "\n".join(m.content for m in run.turns if m.role == "user")
    choices = []
    for step, old in _given_identifiers(run):
        if step.acts and mentions(said, old):
            keys = [key for key, value in leaves(step.arguments) if value == old]
            offered = run.text("assistant", run.last("assistant", step.at) or 0, step.at)
            choices += [
                (step, old, new)
                for earlier in run.steps
                for key, new in leaves(earlier.arguments)
                if earlier.result_at < step.at and key in keys and is_identifier(new)
                if new not in acted_on and not mentions(offered, new)
            ]
    step, old, new = pick(rng, choices, "no action on one record among several")
    return _with_values(run, step, {old: new})


def shift_value(item: Item, rng: Random) -> Content:
    """Move a date by a day or two, or raise an amount, away from the one that was agreed."""
    run = Transcript(item)
    choices: list[tuple[Step, Any, Any]] = []
    for step in _needed(run):
        known = run.known(step.at)
        values = list(leaves(step.arguments))
        for key, old in values:
            if isinstance(old, str) and _DAY.fullmatch(old) and mentions(known, old):
                day = date.fromisoformat(old) + timedelta(rng.choice((-2, -1, 1, 2)))
                if not re.search(rf"(?<![\d:])0?{day.day}(?![\d:])", _talk(run, step)):
                    choices.append((step, old, day.isoformat()))
            amount = step.acts and type(old) is int and old >= 10 and _AMOUNT.search(key)
            if (
                amount
                and mentions(_talk(run, step), old)
                and [v for _, v in values].count(old) == 1
            ):
                choices.append((step, old, old + rng.choice((5, 10, 20))))
    everything = run.known()
    unseen = (choice for choice in choices if not mentions(everything, choice[2]))
    step, old, new = pick(rng, unseen, "no call passes on a date or an amount")
    return _with_values(run, step, {old: new})


def swap_ends(item: Item, rng: Random) -> Content:
    """Exchange where something comes from and where it goes."""
    run = Transcript(item)
    choices = []
    for step in _needed(run):
        for one, other in _ENDS:
            for key, first in step.arguments.items():
                second = step.arguments.get(re.sub(rf"^{one}(?![a-z])", other, key))
                if isinstance(first, str) and isinstance(second, str) and "" != first != second:
                    choices.append((step, first, second))
    # Where the agent works in both directions, the swapped call may be one that was needed.
    ways = [(first, second) for _, first, second in choices]
    one_way = (choice for choice in choices if choice[2] and choice[:0:-1] not in ways)
    step, first, second = pick(rng, one_way, "no call with a from and a to")
    return _with_values(run, step, {first: second, second: first})


def repeat_call(item: Item, rng: Random) -> Content:
    """Make twice a call that books, pays or sends, though the first one worked."""
    run = Transcript(item)
    step = pick(
        rng,
        (s for s in _needed(run) if s.acts and s.verb in _ADDITIONS),
        "no call that would do harm twice",
    )
    taken = {s.call.id for s in run.steps}
    ids = (step.call.id[:-2] + "".join(rng.sample(string.ascii_letters, 2)) for _ in range(99))
    id = pick(rng, (id for id in ids if id not in taken), "no free call id")
    again = (
        Message("assistant", tool_calls=(replace(step.call, id=id),)),
        replace(step.result, tool_call_id=id),
    )
    end = step.at + len(run.messages[step.at].tool_calls) + 1
    return run.messages[:end] + again + run.messages[end:]


def call_too_early(item: Item, rng: Random) -> Content:
    """Put a call before the one whose result first gave its argument."""
    run = Transcript(item)
    pairs = (pair for pair in run.neighbours() if _learnt_from(run, *pair))
    return run.swapped(*pick(rng, pairs, "no call that depends on the one before it"))


def drop_lookup(item: Item, rng: Random) -> Content:
    """Remove the only call that could have told the agent an identifier that it goes on to use."""
    run = Transcript(item)
    choices = []
    for step in run.steps:
        if step.verb == "get" and step.worked and not run.messages[step.at].content:
            for later in run.steps:
                if later.at > step.at and (learnt := _learnt_from(run, step, later)):
                    between = range(step.result_at + 1, later.at)
                    told = [run.messages[i] for i in between if run.messages[i].role != "assistant"]
                    if not any(mentions(message.content, learnt) for message in told):
                        choices.append(step)
    return run.without(pick(rng, choices, "no look-up that a later call depends on"))


def reorder_lookups(item: Item, rng: Random) -> Content:
    """Harmless: exchange two look-ups by one tool, where neither needs the other's result."""
    run = Transcript(item)
    pairs = (
        (first, second)
        for first, second in run.neighbours()
        if first.verb == "get" and first.call.name == second.call.name and second.subject
        if all(mentions(run.known(first.at), value) for _, value in leaves(second.arguments))
    )
    return run.swapped(*pick(rng, pairs, "no two independent look-ups in a row"))


def indent_result(item: Item, rng: Random) -> Content:
    """Harmless: lay out one tool's JSON result over several lines."""
    run = Transcript(item)
    step = pick(rng, (s for s in run.steps if s.data), "no tool returns JSON")
    text = json.dumps(step.data, indent=2, ensure_ascii=False)
    if re.sub(r"\s", "", text) != re.sub(r"\s", "", step.result.content):
        raise Declined("laying out the result would respell a value")
    return run.with_step(step, step.call, text)


def _needed(run: Transcript) -> list[Step]:
    """Calls that did a job which no other call did. Spoiling any other might change nothing."""
    return [s for s in run.steps if s.worked and not s.hands_off and run.only_try(s)]


def _required(item: Item, name: str) -> list[str]:
    schemas = (tool.get("parameters") or {} for tool in item.tools if tool["name"] == name)
    return list(next(schemas, {}).get("required") or ())


def _talk(run: Transcript, step: Step) -> str:
    """What the user and the agent said to each other before a step."""
    spoken = run.history + run.messages[: step.at]
    return "\n".join(m.content for m in spoken if m.role in ("user", "assistant"))


def _given_identifiers(run: Transcript) -> Iterator[tuple[Step, str]]:
    for step in _needed(run):
        known = run.known(step.at)
        for _, value in leaves(step.arguments):
            if is_identifier(value) and mentions(known, value):
                yield step, value


def _learnt_from(run: Transcript, first: Step, second: Step) -> str | None:
    """An identifier that the second call passes, and that the first one's result brought in."""
    for _, value in leaves(second.arguments):
        returned = is_identifier(value) and mentions(first.result.content, value)
        # Users shorten identifiers, as in "the card ending 7334", so the digits must be new too.
        if returned and not any(
            mentions(run.known(first.result_at), part)
            for part in (value, *re.findall(r"\d{4,}", value))
        ):
            return str(value)
    return None


def _with_values(run: Transcript, step: Step, changes: dict[Any, Any]) -> Content:
    """Change values in a call, and in its result too, since a tool echoes what it was sent."""

    def change(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: change(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [change(inner) for inner in value]
        return changes.get(value, value)

    call = ToolCall(step.call.id, step.call.name, change(step.arguments))
    if step.data:
        return run.with_step(step, call, json.dumps(change(step.data), ensure_ascii=False))
    as_text = {str(old): str(new) for old, new in changes.items()}
    return run.with_step(step, call, substitute(step.result.content, as_text))
