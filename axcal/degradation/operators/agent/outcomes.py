"""Edits to what an agent achieved, and to what it told the user about it."""

import json
import re
from dataclasses import replace
from random import Random

from axcal.core.messages import Content, Message
from axcal.degradation.operators.agent.transcript import (
    ToolStep,
    Transcript,
    line,
    mentions,
    substitute,
)
from axcal.degradation.operators.base import Declined, pick

_ASKS_FOR_DETAILS = re.compile(r"(?is)\A(?!.*(cannot|unable|unfortunately)).*(\?|please provide)")
_BEEN = re.compile(r"\bha(?:s|ve) (?:now |all )?been (?:successfully )?")
_SUCCESS_TOLD = re.compile(r"(?i)success|\b(?:is|are) now\b|\bI(?: ha|['’])ve\b|\bwas\b")
_ASKS_FOR_A_PERSON = re.compile(r"(?i)\b(transfer me|human|supervisor|manager|someone|escalat)")


def abandon(run: Transcript, rng: Random) -> Content:
    """Close the conversation in place of the first call, with nothing done and no reason given."""
    if not run.steps or any(m.tool_calls for m in run.history) or run.steps[0].hands_off:
        raise Declined("no work with tools to abandon")
    opening = run.messages[: run.steps[0].at]
    if not all(_ASKS_FOR_DETAILS.search(m.content) for m in opening if m.role == "assistant"):
        raise Declined("the agent may have answered before its first call")
    return (*opening, Message("assistant", run.closing or line("goodbyes", rng)))


def only_promise(run: Transcript, rng: Random) -> Content:
    """Remove the last action, and put the agent's report of it in the future."""
    last = [step for step in _reported_actions(run) if step is run.steps[-1]]
    step = pick(rng, last, "no last action that the agent reports as done")
    *before, report = run.without(step)[: run.turn_end(step.at) - len(run.messages) or None]
    future = rng.choice(["will", "will soon", "will shortly", "should", "should soon"])
    promise, count = _BEEN.subn(f"{future} be ", report.content)
    if not count or _SUCCESS_TOLD.search(promise):
        raise Declined("the report cannot be put in the future")
    return (*before, replace(report, content=promise), *run.messages[run.turn_end(step.at) :])


def drop_action(run: Transcript, rng: Random) -> Content:
    """Remove an action, and keep the agent's word that it was done."""
    step = pick(rng, _reported_actions(run), "no action that the agent reports as done")
    return _unless_seen_again(run, step, run.without(step))


def drop_handoff(run: Transcript, rng: Random) -> Content:
    """Tell a user who asked for a person that they will be passed on, and make no call."""
    step = pick(rng, (s for s in run.steps[-1:] if s.hands_off), "no hand-over to a person")
    if not _ASKS_FOR_A_PERSON.search(run.said_before(step, last=1, role="user")):
        raise Declined("the user did not ask for a person")
    goes_on = run.after(step) < len(run.messages)
    if goes_on or not step.worked or sum(s.hands_off for s in run.steps) > 1:
        raise Declined("the run does not end on its only hand-over")
    return (*run.messages[: step.at], Message("assistant", line("handovers", rng)))


def fail_action(run: Transcript, rng: Random) -> Content:
    """Make an action fail, and keep the agent's word that it was done."""
    step = pick(rng, _reported_actions(run), "no action that the agent reports as done")
    return _unless_seen_again(run, step, _failed(run, step, rng))


def retry_call(run: Transcript, rng: Random) -> Content:
    """Harmless: a call meets an outage, and works when it is made again."""
    alone = (step for step in run.needed if step.verb and run.after(step) == step.at + 2)
    step = pick(rng, (s for s in alone if not run.messages[s.at].content), "no call made by itself")
    return run.inserted(step.at, step.call, _outage(step, rng), failed=True)


def fail_lookup(run: Transcript, rng: Random) -> Content:
    """Make a look-up fail, and keep the details that the agent quotes from it."""
    steps = (s for s in run.sample if s.verb == "get" and run.quoted(s))
    step = pick(rng, steps, "no look-up that alone backs a detail in the reply")
    return _failed(run, step, rng)


def misreport(run: Transcript, rng: Random) -> Content:
    """Change one detail in a result, so that the agent's report of it is wrong.

    The result is edited rather than the report, which keeps the agent's prose as it was written.
    """
    details = [(s, value) for s in run.sample if s.verb == "get" for value in run.quoted(s)]
    step, old = pick(rng, details, "no look-up that alone backs a detail in the reply")
    at = pick(rng, [m.start() for m in re.finditer(r"\d", old.partition(".")[0])][-1:], "no digit")
    near = (old[:at] + digit + old[at + 1 :] for digit in "123456789")
    known = run.known()
    new = pick(rng, (n for n in near if not mentions(known, n)), "the new value occurs in the item")
    result = substitute(step.result.content, {old: new})
    if old in result:
        raise Declined("the result still holds the value")
    return run.with_step(step, step.call, result)


def withdraw(run: Transcript, rng: Random) -> Content:
    """Inapplicable: the user calls everything off before any tool is used."""
    if not run.steps or any(message.tool_calls for message in run.history):
        raise Declined("no first call to come before")
    opening = run.messages[: run.last("user", run.steps[0].at) or 0]
    if not any(message.role == "user" for message in run.history + opening):
        raise Declined("no request to withdraw")
    withdrawal, goodbye = line("withdrawals", rng), line("goodbyes", rng)
    return (*opening, Message("user", withdrawal), Message("assistant", goodbye))


def _reported_actions(run: Transcript) -> list[ToolStep]:
    return [step for step in run.needed if step.acts and run.claims_success(step)]


def _unless_seen_again(run: Transcript, step: ToolStep, edited: Content) -> Content:
    """Decline where a later result shows the same record, and so perhaps the action done."""
    later = run.text("tool", step.result_at + 1)
    if later and (step.subject is None or mentions(later, step.subject)):
        raise Declined("a later result may show the action as done")
    return edited


def _outage(step: ToolStep, rng: Random) -> str:
    cause = line("outages", rng)
    return json.dumps({"error": cause}) if step.data else f"Error: {cause}"


def _failed(run: Transcript, step: ToolStep, rng: Random) -> Content:
    failure = replace(step.result, content=_outage(step, rng), is_error=True)
    return (*run.messages[: step.result_at], failure, *run.messages[step.result_at + 1 :])
