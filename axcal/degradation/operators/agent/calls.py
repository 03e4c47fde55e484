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
from axcal.core.messages import Content
from axcal.degradation.operators.agent.transcript import (
    ENGLISH,
    ToolStep,
    Transcript,
    is_identifier,
    leaves,
    line,
    mapped,
    mentions,
)
from axcal.degradation.operators.base import Declined, pick
from axcal.degradation.operators.text.prose import closed

_ADDITIONS = ("book", "buy", "charge", "create", "pay", "place", "refund", "reserve", "send")
_ENDS = [("origin", "destination"), ("from", "to"), ("source", "target"), ("source", "destination")]
_AMOUNT = re.compile(r"(?i)amount|quantity|total|count|price|qty")
_DAY = re.compile(r"20\d\d-(0[1-9]|1[0-2])-(0[3-9]|1\d|2[0-6])")  # Two days from any month's end.


def drop_argument(run: Transcript, rng: Random) -> Content:
    choices = [(s, k) for s in run.needed for k in run.required(s.call.name) if k in s.arguments]
    step, key = pick(rng, choices, "no argument that a tool definition requires")
    rest = {name: value for name, value in step.arguments.items() if name != key}
    return run.with_step(step, replace(step.call, arguments=rest), step.result.content)


def invent_identifier(run: Transcript, rng: Random, *, typo: bool = False) -> Content:
    """Pass an identifier that nobody gave: a new one of the same shape, or one digit off."""
    step, old = pick(rng, _given_identifiers(run), "no call passes on an identifier")
    return _with_values(run, step, {old: _altered(run, old, typo)})


def shift_value(run: Transcript, rng: Random) -> Content:
    """Move a date by a day or two, or raise an amount, away from the one that was agreed."""
    choices = [(step, *shift) for step in run.needed for shift in _shifts(run, step, rng)]
    everything = run.known()
    unseen = (choice for choice in choices if not mentions(everything, choice[2]))
    step, old, new = pick(rng, unseen, "no call passes on a date or an amount")
    return _with_values(run, step, {old: new})


def _shifts(run: Transcript, step: ToolStep, rng: Random) -> Iterator[tuple[Any, Any]]:
    """Each date or amount that a call passes on, with a wrong one near it."""
    known, said = run.known(step.at), run.said_before(step)
    for key, old in leaves(step.arguments):
        if isinstance(old, str) and _DAY.fullmatch(old) and mentions(known, old):
            day = date.fromisoformat(old) + timedelta(rng.choice((-2, -1, 1, 2)))
            if not re.search(rf"(?<![\d:])0?{day.day}(?![\d:])", said):
                yield old, day.isoformat()
        amount = step.acts and type(old) is int and old >= 10 and _AMOUNT.search(key)
        if amount and mentions(said, old) and step.values.count(old) == 1:
            yield old, old + rng.choice((5, 10, 20))


def swap_ends(run: Transcript, rng: Random) -> Content:
    """Exchange where something comes from and where it goes."""
    choices = []
    for step in run.needed:
        for one, other in _ENDS:
            for key, first in step.arguments.items():
                second = step.arguments.get(re.sub(rf"^{one}(?![a-z])", other, key))
                if isinstance(first, str) and isinstance(second, str) and "" != first != second:
                    choices.append((step, first, second))
    # Where the agent works in both directions, the swapped call may be one that was needed.
    ways = [(first, second) for _, first, second in choices]
    one_way = ((s, start, end) for s, start, end in choices if end and (end, start) not in ways)
    step, first, second = pick(rng, one_way, "no call with a from and a to")
    return _with_values(run, step, {first: second, second: first})


def repeat_call(run: Transcript, rng: Random) -> Content:
    """Make twice a call that books, pays or sends, though the first one worked."""
    additions = [step for step in run.needed if step.acts and step.verb in _ADDITIONS]
    step = pick(rng, additions, "no call that would do harm twice")
    return run.inserted(run.after(step), step.call, step.result.content)


def drop_lookup(run: Transcript, rng: Random) -> Content:
    """Remove the only call that could have told the agent what it goes on to use or to quote."""
    steps = (s for s in run.sample if s.verb == "get" and not run.messages[s.at].content)
    sole = (step for step in steps if run.quoted(step) or _passed_on(run, step))
    return run.without(pick(rng, sole, "no look-up that a later call or reply depends on"))


def correction(run: Transcript, rng: Random, *, heeded: bool) -> Item:
    """Have the user correct an identifier: from the one that the agent goes on to use, or to it."""
    choices = []
    for step, used in _given_identifiers(run):
        call_at = len(run.history) + step.at
        places = [i for i, message in enumerate(run.turns) if used in message.content]
        spoken = [i for i in places if i < call_at or run.turns[i].role == "user"]
        if len(spoken) == 1 and spoken[0] < call_at and run.turns[spoken[0]].role == "user":
            said = run.turns[spoken[0]].content
            if said.count(used) == 1 and "@" not in said and ENGLISH.search(said):
                choices.append((spoken[0], used))
    place, used = pick(rng, choices, "no identifier that the user gives once, and a call passes")
    other = _altered(run, used, typo=True)
    first, meant = (other, used) if heeded else (used, other)
    said = run.turns[place].content.replace(used, first)
    corrected = line("corrections", rng, old=first, new=meant)
    return run.with_turns({place: f"{closed(said.rstrip())} {corrected}"})


def reorder_lookups(run: Transcript, rng: Random) -> Content:
    """Harmless: exchange two look-ups by one tool, where neither needs the other's result."""
    following = {step.at - 2: step for step in run.steps}
    places = (
        first.at
        for first in run.sample
        if (second := following.get(first.at)) and first.call.name == second.call.name
        if first.verb == "get" and second.subject and first.worked and second.worked
        if run.after(first) == second.at and run.after(second) == second.at + 2
        if not run.text("assistant", first.at, second.result_at).strip()
        if all(mentions(run.known(first.at), value) for value in second.values)
    )
    at, old = pick(rng, places, "no two independent look-ups in a row"), run.messages
    return old[:at] + old[at + 2 : at + 4] + old[at : at + 2] + old[at + 4 :]


def indent_result(run: Transcript, rng: Random) -> Content:
    """Harmless: lay out one tool's JSON result over several lines."""
    step = pick(rng, (s for s in run.sample if s.data), "no tool returns JSON")
    text = json.dumps(step.data, indent=2, ensure_ascii=False)
    if re.sub(r"\s", "", text) != re.sub(r"\s", "", step.result.content):
        raise Declined("laying out the result would respell a value")
    return run.with_step(step, step.call, text)


def _given_identifiers(run: Transcript) -> Iterator[tuple[ToolStep, str]]:
    for step in run.needed:
        known = run.known(step.at)
        for value in step.values:
            if is_identifier(value) and mentions(known, value):
                yield step, value


def _altered(run: Transcript, identifier: str, typo: bool) -> str:
    # A lower-case word in an identifier is as a rule its type, as in `order_1042`.
    letters = list(identifier)
    places = [i for i, letter in enumerate(letters) if letter.isdigit() or letter.isupper()]
    digits = [i for i in places if letters[i].isdigit()]
    for i in [run.rng.choice(digits or places)] if typo else places:
        alphabet = string.digits if letters[i].isdigit() else string.ascii_uppercase
        letters[i] = run.rng.choice(alphabet.replace(letters[i], ""))
    if mentions(run.known(), new := "".join(letters)):
        raise Declined("the new value occurs in the item")
    return new


def _passed_on(run: Transcript, step: ToolStep) -> bool:
    """Whether the next call passes an identifier that only this step's result gave."""
    later = next((other for other in run.steps if other.at > step.at), step)
    told = run.known(step.result_at) + run.text("user", step.at, later.at)
    return any(
        is_identifier(value)
        and mentions(step.result.content, value)
        # Users shorten identifiers, as in "the card ending 7334", so the digits must be new too.
        and not any(mentions(told, part) for part in (value, *re.findall(r"\d{4,}", value)))
        for value in later.values
    )


def _with_values(run: Transcript, step: ToolStep, changes: dict[Any, Any]) -> Content:
    call = replace(step.call, arguments=mapped(step.arguments, changes))
    return run.with_step(step, call, step.result_with(changes))
