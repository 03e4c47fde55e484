"""Edits to what an agent achieved, and to what it told the user about it."""

import json
import re
from dataclasses import replace
from random import Random

from axcal.core.items import Item
from axcal.core.messages import Content, Message
from axcal.degradation.operators.agent.transcript import (
    Step,
    Transcript,
    is_identifier,
    leaves,
    mentions,
    substitute,
)
from axcal.degradation.operators.base import Declined, pick, table

_LINES = table("lines")
_ASKS_FOR_DETAILS = re.compile(r"(?is)\A(?!.*(cannot|unable|unfortunately)).*(\?|please provide)")
# A bare number below 40 could as well be a day, an hour or a count that the agent worked out.
_FIGURE = re.compile(r"([$€£][1-9]\d*|[4-9]\d|[1-9]\d{2,})(\.\d+)?")
_ASKS_FOR_A_PERSON = re.compile(r"(?i)\b(transfer me|human|supervisor|manager|someone|escalat)")


def abandon(item: Item, rng: Random) -> Content:
    """Say goodbye in place of the first call, with nothing done and no reason given."""
    run = Transcript(item)
    if not run.steps or any(m.tool_calls for m in run.history) or run.steps[0].hands_off:
        raise Declined("no work with tools to abandon")
    if not _only_asked(run, run.steps[0].at):
        raise Declined("the agent may have answered before its first call")
    return (
        *run.messages[: run.steps[0].at],
        Message("assistant", rng.choice(_LINES["brush_offs"])),
    )


def only_promise(item: Item, rng: Random) -> Content:
    """End with a promise where the last action should have been."""
    run = Transcript(item)
    step = pick(rng, _reported_actions(run)[-1:], "no action that the agent reports as done")
    return (*run.messages[: step.at], Message("assistant", rng.choice(_LINES["promises"])))


def withhold_answer(item: Item, rng: Random) -> Content:
    """Look something up, then end the run without saying what was found."""
    run = Transcript(item)
    step = pick(rng, (s for s in run.steps[:1] if s.verb == "get"), "no look-up to start with")
    end = run.turn_end(step.at)
    turn = [s for s in run.steps if s.at < end]
    if not all(s.verb == "get" and s.worked for s in turn) or not _only_asked(run, turn[-1].at):
        raise Declined("the agent may have answered before its last look-up")
    done = max(s.result_at for s in turn) + 1
    return (*run.messages[:done], Message("assistant", rng.choice(_LINES["non_answers"])))


def drop_action(item: Item, rng: Random) -> Content:
    """Remove an action, and keep the agent's word that it was done."""
    run = Transcript(item)
    step = pick(rng, _reported_actions(run), "no action that the agent reports as done")
    return _unless_seen_again(run, step, run.without(step))


def drop_handoff(item: Item, rng: Random) -> Content:
    """Tell a user who asked for a person that they were passed on, and make no call."""
    run = Transcript(item)
    step = pick(rng, (s for s in run.steps[-1:] if s.hands_off), "no hand-over to a person")
    asked = run.last("user", step.at)
    if asked is None or not _ASKS_FOR_A_PERSON.search(run.messages[asked].content):
        raise Declined("the user did not ask for a person")
    if sum(s.hands_off for s in run.steps) > 1:
        raise Declined("more than one hand-over")
    return (*run.messages[: step.at], Message("assistant", rng.choice(_LINES["handed_over"])))


def fail_action(item: Item, rng: Random) -> Content:
    """Make an action fail, and keep the agent's word that it was done."""
    run = Transcript(item)
    step = pick(rng, _reported_actions(run), "no action that the agent reports as done")
    return _unless_seen_again(run, step, _failed(run, step, rng))


def fail_lookup(item: Item, rng: Random) -> Content:
    """Make a look-up fail, and keep the details that the agent quotes from it."""
    run = Transcript(item)
    steps = (s for s in run.steps if s.verb == "get" and _quoted(run, s))
    step = pick(rng, steps, "no look-up that alone backs a detail in the reply")
    return _failed(run, step, rng)


def misreport(item: Item, rng: Random) -> Content:
    """Change one detail in a result, so that the agent's report of it is wrong.

    The result is edited rather than the report, which keeps the agent's prose as it was written.
    """
    run = Transcript(item)
    step, old = pick(
        rng,
        ((s, value) for s in run.steps if s.verb == "get" for value in _quoted(run, s)),
        "no look-up that alone backs a detail in the reply",
    )
    at = [match.start() for match in re.finditer(r"\d", old)][-1]
    near = (old[:at] + digit + old[at + 1 :] for digit in "123456789")
    known = run.known()
    new = pick(rng, (n for n in near if not mentions(known, n)), "the new value occurs in the item")
    result = substitute(step.result.content, {old: new})
    if old in result:
        raise Declined("the result still holds the value")
    return run.with_step(step, step.call, result)


def withdraw(item: Item, rng: Random) -> Content:
    """Inapplicable: the user calls everything off before any tool is used."""
    run = Transcript(item)
    if not run.steps or any(message.tool_calls for message in run.history):
        raise Declined("no first call to come before")
    opening = run.messages[: run.last("user", run.steps[0].at) or 0]
    ending = (
        Message("user", rng.choice(_LINES["withdrawals"])),
        Message("assistant", rng.choice(_LINES["farewells"])),
    )
    if not any(message.role == "user" for message in run.history + opening):
        raise Declined("no request to withdraw")
    return opening + ending


def _only_asked(run: Transcript, stop: int) -> bool:
    """True when all that the agent said before a place was to ask for details."""
    said = [m.content for m in run.messages[:stop] if m.role == "assistant" and m.content]
    return all(map(_ASKS_FOR_DETAILS.search, said))


def _reported_actions(run: Transcript) -> list[Step]:
    return [
        s for s in run.steps if s.acts and s.worked and run.only_try(s) and run.claims_success(s)
    ]


def _unless_seen_again(run: Transcript, step: Step, edited: Content) -> Content:
    """Decline where a later result shows the same record, and so perhaps the action done."""
    later = run.text("tool", step.result_at + 1)
    if later and (step.subject is None or mentions(later, step.subject)):
        raise Declined("a later result may show the action as done")
    return edited


def _failed(run: Transcript, step: Step, rng: Random) -> Content:
    cause = rng.choice(_LINES["outages"])
    text = json.dumps({"error": cause}) if step.data else f"Error: {cause}"
    failure = replace(step.result, content=text, is_error=True)
    return (*run.messages[: step.result_at], failure, *run.messages[step.result_at + 1 :])


def _quoted(run: Transcript, step: Step) -> list[str]:
    """Identifiers and figures in the agent's next report that only this step's result gives."""
    report = run.text("assistant", step.result_at, run.turn_end(step.at))
    others = run.text("tool", step.result_at + 1) + run.text("user", step.result_at)
    elsewhere = f"{run.known(step.result_at)}\n{others}"
    values = [
        str(value)
        for _, value in leaves(step.data)
        if is_identifier(value) or _FIGURE.fullmatch(str(value))
    ]
    return [
        value
        for value in dict.fromkeys(values)
        if step.worked and value in report and mentions(report, value)
        if not mentions(elsewhere, value)
    ]
