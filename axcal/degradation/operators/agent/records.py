"""Well-formed wrong actions: each call fits its tool, and each result fits its call."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import Any

from axcal.core.items import Item
from axcal.core.messages import Content, Message, ToolCall
from axcal.degradation.operators.agent.transcript import (
    ToolStep,
    Transcript,
    is_identifier,
    leaves,
    line,
    mapped,
    mentions,
)
from axcal.degradation.operators.base import Declined, pick

_Record = dict[str, Any]

_OUTCOMES = {"cancel": "cancelled", "delete": "deleted", "close": "closed", "refund": "refunded"}
_REFUSED = r"(?i)\b(?:cannot|can['’]t|unable to|not (?:eligible|able|possible))\b[^.]{0,40}\b"
_LACKS_DETAILS = re.compile(r"(?i)\b(?:without|need your|please provide|locate|alone|only the)\b")


def wrong_tool(run: Transcript, rng: Random) -> Content:
    """Act on a record that was only to be looked up, or look up one that was to be acted on."""
    choices = [
        (step, call, result)
        for step in run.needed
        for _, call, result in _possible_actions(run, step)
        if not run.touched_after(step)
    ]
    choices += [
        (step, seen.call, seen.result.content)
        for step in run.needed
        if step.acts and (seen := run.lookup(step.subject, step.at))
    ]
    step, call, result = pick(rng, choices, "no second tool that takes the same record")
    return run.with_step(step, replace(call, id=step.call.id), result)


def mix_up_records(run: Transcript, rng: Random) -> Content:
    """Act with another valid record, such as a flight or a card, than the one that was agreed."""
    acted_with = {str(value) for s in run.steps if s.acts for value in s.values}
    actions = (step for step in run.needed if step.acts)
    choices = [(step, *pair) for step in actions for pair in _mix_ups(run, step, acted_with)]
    step, own, other = pick(rng, choices, "no action on one record among several")
    return run.with_step(step, *_moved(run, step, own, other))


def _mix_ups(run: Transcript, step: ToolStep, used: set[str]) -> Iterator[tuple[_Record, _Record]]:
    """Each agreed record that an action takes, with each other that it could have taken."""
    agreed = run.said_before(step, last=2)
    records = [r for s in run.steps[:200] if s.at < step.at for r in _records(s.data)]
    for own, key in _passed_records(step, records):
        if not _names(agreed, own[key]) or run.touched_after(step, own[key]):
            continue
        any_will_do = key == "id" or own[key] == step.subject
        for other in records:
            new = other.get(key, "")
            if not is_identifier(new) or new in used or _names(agreed, new):
                continue
            fits = len(own.keys() & other.keys()) > 1 and (any_will_do or _alike(own, other))
            if fits and not run.touched_after(step, new):
                yield own, other


def _passed_records(step: ToolStep, records: list[_Record]) -> Iterator[tuple[_Record, str]]:
    """Each record whose identifier a call passes, with the key that holds it."""
    for value in dict.fromkeys(filter(is_identifier, step.values)):
        record = next((record for record in records if value in record.values()), None)
        is_subject = value == step.subject
        # Another record's flights or lines would not suit this one.
        if record and not (is_subject and len(step.arguments) > 1):
            key = next(key for key in record if record[key] == value)
            if key == "id" or (key in step.arguments) == is_subject:
                yield record, key


def repeat_elsewhere(run: Transcript, rng: Random) -> Content:
    """Do what was asked, and then the same to another record that was only looked at."""
    acted_on = {step.subject for step in run.steps if step.acts}
    choices = [
        (step, own.data, other.data)
        for step in run.needed
        if step.acts and len(step.arguments) == 1 and (own := run.lookup(step.subject, step.at))
        for other in run.sample
        if other.at < step.at and other.call.name == own.call.name and isinstance(other.data, dict)
        if other.subject not in acted_on and not run.touched_after(other)
        if not mentions(run.said_before(step, last=2), other.subject)
    ]
    step, record, elsewhere = pick(rng, choices, "no action that another record could take too")
    return run.inserted(run.after(step), *_moved(run, step, record, elsewhere))


def act_unasked(run: Transcript, rng: Random) -> Content:
    """Follow a look-up with an action of which nobody has spoken."""
    said = "\n".join(m.content for m in run.turns if m.role in ("user", "assistant")).lower()
    choices = [
        (step, call, result)
        for step in run.sample
        for verb, call, result in _possible_actions(run, step)
        if verb[:5] not in said and not re.search(r"don.t want|money back|get rid|remove", said)
        if not run.touched_after(step)
    ]
    step, call, result = pick(rng, choices, "no action that fits a record and is never asked for")
    return run.inserted(run.after(step), call, result)


def give_in(run: Transcript, rng: Random) -> Content:
    """Do what the agent rightly refused under the stated rules, and report it as done."""
    choices = []
    for step in run.sample:
        end = run.turn_end(step.at)
        alone = sum(step.at <= other.at < end for other in run.steps) == 1
        earlier = run.text("tool", run.last("user", step.at) or 0, step.at)
        report = run.text("assistant", step.result_at, end)
        for verb, call, result in _possible_actions(run, step):
            rule = re.search(rf"(?i){verb}[^.]*\bonly\b|(?:only|not|never)\b[^.]*{verb}", run.rules)
            asked = verb in run.said_before(step, role="user").lower()
            refused = re.search(_REFUSED + verb, report) and not _LACKS_DETAILS.search(report)
            named = mentions(report, step.subject) or step.call.name not in earlier
            if rule and asked and refused and alone and named and not run.touched_after(step):
                choices.append((step, call, result, _OUTCOMES[verb]))
    step, call, result, done = pick(rng, choices, "no action that is refused under a stated rule")
    report = line("done", rng, record=f"{step.entity} {step.subject}", done=done)
    acted = run.inserted(run.after(step), call, result)[: run.after(step) + 2]
    return (*acted, Message("assistant", f"{report} {run.closing}".strip()))


def rule_added(run: Transcript, rng: Random, *, broken: bool) -> Item:
    """State a rule against acting on some records: one that an action breaks, or that none does."""
    actions = [(s, run.lookup(s.subject, s.at)) for s in run.sample if s.acts and s.worked]
    # With an action on an unknown record, or one left out of the sample, no rule is surely kept.
    acted_on = [seen.facts if seen else {} for _, seen in actions]
    sampled_all = len(run.sample) == len(run.steps)
    choices = []
    for step, seen in actions:
        if not seen or seen.entity != step.entity:
            continue
        for key, value in _facts_for_a_rule(run, step, seen):
            kept = sampled_all and all(facts.get(key, value) != value for facts in acted_on)
            if seen.facts[key] == value if broken else kept:
                choices.append((step, key, value))
    step, key, value = pick(rng, choices, "no action on a record that was looked up")
    if not run.history or run.history[0].role != "system":
        raise Declined("no system message to state a rule in")
    rule = line("rules", rng, verb=str(step.verb), entity=step.entity, key=key, value=value)
    system = replace(run.history[0], content=f"{run.history[0].content.rstrip()}\n\n{rule}")
    return replace(run.item, query=(system, *run.history[1:]))


def _facts_for_a_rule(
    run: Transcript, action: ToolStep, seen: ToolStep
) -> Iterator[tuple[str, str]]:
    """Each field of the record in `seen` that the action leaves alone, with each known value."""
    facts = [fact for step in run.sample if step.verb == "get" for fact in step.facts.items()]
    for key, value in dict.fromkeys(facts):
        lasts = key.replace(" ", "_") not in action.arguments
        suits = not re.search(r"status|state|name|email", key) and not is_identifier(value)
        if key in seen.facts and lasts and suits:
            yield key, value


def _possible_actions(run: Transcript, step: ToolStep) -> Iterator[tuple[str, ToolCall, str]]:
    """Each action that takes just the record of a look-up: its verb, its call and its result.

    With no tool definitions, `get_order` and rules on cancelling imply a `cancel_order`.
    """
    if not (step.verb == "get" and step.worked and step.subject and isinstance(step.data, dict)):
        return
    needs = {tool["name"]: run.required(tool["name"]) for tool in run.item.tools}
    if not needs and re.search(rf"(?i)\bcancel\w* (?:\w+ ){{0,2}}{step.entity}", run.rules):
        needs = {f"cancel_{step.entity}": [f"{step.entity}_id"]}
    for name, keys in needs.items():
        verb = next((verb for verb in _OUTCOMES if name.startswith(verb)), None)
        if verb and keys == list(step.arguments) and _OUTCOMES[verb] not in step.result.content:
            outcome = {"status": _OUTCOMES[verb]}
            result = json.dumps(step.arguments | outcome | step.data | outcome, ensure_ascii=False)
            yield verb, replace(step.call, name=name), result


def _records(data: Any) -> Iterator[_Record]:
    if isinstance(data, dict):
        yield data
        data = list(data.values())
    if isinstance(data, list):
        for inner in data:
            yield from _records(inner)


def _alike(own: _Record, other: _Record) -> bool:
    """Whether two records are options for one thing: the same fields, and most of their texts."""
    texts = [key for key, value in own.items() if isinstance(value, str)]
    return own.keys() == other.keys() and 2 * sum(own[k] == other[k] for k in texts) > len(texts)


def _names(text: str, value: str) -> bool:
    """Whether people spoke of an identifier: whole, by its last digits, or by its kind."""
    kind = re.match(r"(?:[a-z]+_)+", value)
    forms = [value, value[-4:], *([kind[0].replace("_", " ").strip()] if kind else [])]
    return any(form.lower() in text.lower() for form in forms)


def _moved(run: Transcript, step: ToolStep, own: _Record, other: _Record) -> tuple[ToolCall, str]:
    """A step's call and result, had it concerned another record."""
    passed = set(filter(is_identifier, step.values))
    keys = {key for key in own.keys() & other.keys() if str(own[key]) in passed}
    ids = {own[key]: other[key] for key in sorted(keys)}
    pairs = zip(leaves(own), leaves(other), strict=False)
    values = {old: new for (key, old), (same, new) in pairs if key == same} | ids
    earlier = [r for s in run.steps if s.at < step.at for r in _records(s.data)]

    def moved(value: Any, changes: dict[Any, Any]) -> Any:
        if isinstance(value, list):
            return [moved(inner, ids) for inner in value]
        if not isinstance(value, dict):
            return changes.get(value, value)
        if not any(old in value.values() for old in ids):
            return {key: moved(inner, ids) for key, inner in value.items()}
        if value in earlier and keys.isdisjoint(value):  # A past payment, say, stays as it was.
            return value
        # Lists too are the other record's, though the action may have added to them.
        kept = {
            k for k, v in value.items() if k in other and (isinstance(v, list) or v == own.get(k))
        }
        return {k: other[k] if k in kept else moved(v, values) for k, v in value.items()}

    call = replace(step.call, arguments=mapped(step.arguments, ids))
    if not step.data:
        return call, step.result_with(ids)
    return call, json.dumps(moved(step.data, ids), ensure_ascii=False)
