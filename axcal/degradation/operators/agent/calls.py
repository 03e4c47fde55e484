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
from axcal.degradation.operators.agent.steps import (
    Step,
    is_identifier,
    leaves,
    mapped,
    mentions,
)
from axcal.degradation.operators.agent.transcript import ENGLISH, Transcript, line
from axcal.degradation.operators.base import Declined, pick
from axcal.degradation.operators.text.prose import closed

_ADDITIONS = ("book", "buy", "charge", "create", "pay", "place", "refund", "reserve", "send")
_ENDS = [("origin", "destination"), ("from", "to"), ("source", "target"), ("source", "destination")]
_AMOUNT = re.compile(r"(?i)amount|quantity|total|count|price|qty")
_DAY = re.compile(r"20\d\d-(0[1-9]|1[0-2])-(0[3-9]|1\d|2[0-6])")  # Two days from any month's end.


def drop_argument(item: Item, rng: Random) -> Content:
    run = Transcript(item, rng)
    step, key = pick(
        rng,
        ((s, k) for s in run.needed for k in run.required(s.call.name) if k in s.arguments),
        "no argument that a tool definition requires",
    )
    rest = {name: value for name, value in step.arguments.items() if name != key}
    return run.with_step(step, replace(step.call, arguments=rest), step.result.content)


def invent_identifier(item: Item, rng: Random, *, typo: bool = False) -> Content:
    """Pass an identifier that nobody gave: a new one of the same shape, or one digit off."""
    run = Transcript(item, rng)
    step, old = pick(rng, _given_identifiers(run), "no call passes on an identifier")
    new = _altered(old, rng, typo)
    if mentions(run.known(), new):
        raise Declined("the new value occurs in the item")
    return _with_values(run, step, {old: new})


def shift_value(item: Item, rng: Random) -> Content:
    """Move a date by a day or two, or raise an amount, away from the one that was agreed."""
    run = Transcript(item, rng)
    choices: list[tuple[Step, Any, Any]] = []
    for step in run.needed:
        known = run.known(step.at)
        values = list(leaves(step.arguments))
        for key, old in values:
            if isinstance(old, str) and _DAY.fullmatch(old) and mentions(known, old):
                day = date.fromisoformat(old) + timedelta(rng.choice((-2, -1, 1, 2)))
                if not re.search(rf"(?<![\d:])0?{day.day}(?![\d:])", run.talk(step)):
                    choices.append((step, old, day.isoformat()))
            amount = step.acts and type(old) is int and old >= 10 and _AMOUNT.search(key)
            if amount and mentions(run.talk(step), old) and [v for _, v in values].count(old) == 1:
                choices.append((step, old, old + rng.choice((5, 10, 20))))
    everything = run.known()
    unseen = (choice for choice in choices if not mentions(everything, choice[2]))
    step, old, new = pick(rng, unseen, "no call passes on a date or an amount")
    return _with_values(run, step, {old: new})


def swap_ends(item: Item, rng: Random) -> Content:
    """Exchange where something comes from and where it goes."""
    run = Transcript(item, rng)
    choices = []
    for step in run.needed:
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
    run = Transcript(item, rng)
    step = pick(
        rng,
        (s for s in run.needed if s.acts and s.verb in _ADDITIONS),
        "no call that would do harm twice",
    )
    return run.inserted(run.after(step), step.call, step.result.content)


def drop_lookup(item: Item, rng: Random) -> Content:
    """Remove the only call that could have told the agent what it goes on to use or to quote."""
    run = Transcript(item, rng)
    steps = (s for s in run.sample if s.verb == "get" and not run.messages[s.at].content)
    sole = (step for step in steps if run.quoted(step) or _passed_on(run, step))
    return run.without(pick(rng, sole, "no look-up that a later call or reply depends on"))


def correction(item: Item, rng: Random, *, heeded: bool) -> Item:
    """Have the user correct an identifier: from the one that the agent goes on to use, or to it."""
    run = Transcript(item, rng)
    choices = []
    for step, used in _given_identifiers(run):
        earlier = run.turns[: len(run.history) + step.at]
        places = [i for i, message in enumerate(run.turns) if used in message.content]
        spoken = [i for i in places if i < len(earlier) or run.turns[i].role == "user"]
        if len(spoken) == 1 and spoken[0] < len(earlier) and run.turns[spoken[0]].role == "user":
            said = run.turns[spoken[0]].content
            if said.count(used) == 1 and "@" not in said and ENGLISH.search(said):
                choices.append((spoken[0], used))
    place, used = pick(rng, choices, "no identifier that the user gives once, and a call passes")
    other = _altered(used, rng, typo=True)
    if mentions(run.known(), other):
        raise Declined("the new value occurs in the item")
    first, meant = (other, used) if heeded else (used, other)
    said = run.turns[place].content.replace(used, first)
    return run.retold(
        {place: f"{closed(said.rstrip())} {line('corrections', rng, old=first, new=meant)}"}
    )


def reorder_lookups(item: Item, rng: Random) -> Content:
    """Harmless: exchange two look-ups by one tool, where neither needs the other's result."""
    run = Transcript(item, rng)
    following = {step.at - 2: step for step in run.steps}
    places = (
        first.at
        for first in run.sample
        if (second := following.get(first.at)) and first.call.name == second.call.name
        if first.verb == "get" and second.subject and first.worked and second.worked
        if run.after(first) == second.at and run.after(second) == second.at + 2
        if not run.text("assistant", first.at, second.result_at).strip()
        if all(mentions(run.known(first.at), value) for _, value in leaves(second.arguments))
    )
    at, old = pick(rng, places, "no two independent look-ups in a row"), run.messages
    return old[:at] + old[at + 2 : at + 4] + old[at : at + 2] + old[at + 4 :]


def indent_result(item: Item, rng: Random) -> Content:
    """Harmless: lay out one tool's JSON result over several lines."""
    run = Transcript(item, rng)
    step = pick(rng, (s for s in run.sample if s.data), "no tool returns JSON")
    text = json.dumps(step.data, indent=2, ensure_ascii=False)
    if re.sub(r"\s", "", text) != re.sub(r"\s", "", step.result.content):
        raise Declined("laying out the result would respell a value")
    return run.with_step(step, step.call, text)


def _given_identifiers(run: Transcript) -> Iterator[tuple[Step, str]]:
    for step in run.needed:
        known = run.known(step.at)
        for _, value in leaves(step.arguments):
            if is_identifier(value) and mentions(known, value):
                yield step, value


def _altered(identifier: str, rng: Random, typo: bool) -> str:
    # A lower-case word in an identifier is as a rule its type, as in `order_1042`.
    letters = list(identifier)
    places = [i for i, letter in enumerate(letters) if letter.isdigit() or letter.isupper()]
    digits = [i for i in places if letters[i].isdigit()]
    for i in [rng.choice(digits or places)] if typo else places:
        alphabet = string.digits if letters[i].isdigit() else string.ascii_uppercase
        letters[i] = rng.choice(alphabet.replace(letters[i], ""))
    return "".join(letters)


def _passed_on(run: Transcript, step: Step) -> bool:
    """Whether the next call passes an identifier that only this step's result gave."""
    later = next((other for other in run.steps if other.at > step.at), step)
    told = run.known(step.result_at) + run.text("user", step.at, later.at)
    return any(
        is_identifier(value)
        and mentions(step.result.content, value)
        # Users shorten identifiers, as in "the card ending 7334", so the digits must be new too.
        and not any(mentions(told, part) for part in (value, *re.findall(r"\d{4,}", value)))
        for _, value in leaves(later.arguments)
    )


def _with_values(run: Transcript, step: Step, changes: dict[Any, Any]) -> Content:
    call = replace(step.call, arguments=mapped(step.arguments, changes))
    return run.with_step(step, call, step.echoing(changes))
