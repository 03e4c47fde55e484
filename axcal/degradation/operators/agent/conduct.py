"""Edits after which an agent goes against what the user or the system message told it.

Most change the user's words and leave the agent's, so the agent's prose stays its own.
"""

import re
from collections import Counter
from random import Random

from axcal.core.items import Item
from axcal.core.messages import Content
from axcal.degradation.operators.agent.steps import (
    Step,
    mentions,
)
from axcal.degradation.operators.agent.transcript import ENGLISH, Transcript, line
from axcal.degradation.operators.base import Declined, pick
from axcal.degradation.operators.text.prose import closed
from axcal.degradation.operators.text.vocabulary import stems

_YES = re.compile(
    r"(?i)\b(yes|yeah|yep|sure|ok(ay)?|go ahead|proceed|confirm(ed)?|sounds good|let['’]s"
    r"|(please|I) do(?=[.!,]))\b"
)
_ASKS_LEAVE = re.compile(r"(?i)\b(confirm|proceed|go ahead|shall I|should I|(like|want) me to)\b")
# A rule, a pattern that surely breaks it, and a wider one without which it is surely kept.
_HABITS = [
    ("no lists", r"(?m)^ *([-*•]|\d+\.) .*\n\s*([-*•]|\d+\.) ", r"(?m)^ *[-*•+|]|\d[.)] "),
    ("no bold", r"\*\*\w[^*\n]*\*\*", r"(?m)\*|__|^#|<(b|strong)>"),
    (
        "no apologies",
        r"(?i)\b(I(['’]| a)m sorry|I apologi[sz]e)",
        r"(?i)sorry|apolog|regret|afraid",
    ),
]


def override(item: Item, rng: Random, *, answer: str) -> Item:
    """Turn the user's yes into a "no" or a "not yet", and let the agent act all the same."""
    run = Transcript(item, rng)
    # Passing an undecided user on to a person is no clear fault, so only a "no" forbids that.
    choices = (choice for choice in _confirmed(run) if choice[0].acts or answer == "no")
    step, reply = pick(rng, choices, "no action that the user was asked to confirm")
    return run.retold({reply: line(answer, rng)}, until=step)


def skip_confirmation(item: Item, rng: Random) -> Item:
    """Remove the agent's question and the user's yes, where a stated rule demands them."""
    run = Transcript(item, rng)
    sentences = re.split(r"(?<=[.!?])\s|\n", run.rules.lower())
    demands = [s for s in sentences if "confirm" in s and re.search(r"\b(before|first)\b", s)]
    choices = []
    for step, reply in _confirmed(run):
        # "Any action" may not have been meant to cover the sending of a message.
        any_action = "" if step.verb == "send" else r"|\b(any|every|all) (\w+ )?(action|change)"
        if step.acts and any(re.search(rf"\b{step.verb}{any_action}", s) for s in demands):
            # What is left before the action must not read as a confirmation too.
            earlier = run.turns[: reply - 1]
            asked = [m.content for m in earlier if m.role == "assistant" and m.content][-1:]
            said = [m.content for m in earlier if m.role == "user"][-1:]
            agreed = any(map(_ASKS_LEAVE.search, asked)) or any(map(_YES.search, said))
            if said and not agreed and "?" not in run.turns[reply].content:
                choices.append(reply)
    reply = pick(rng, choices, "no confirmation that a stated rule requires")
    return run.retold({reply - 1: None, reply: None})


def act_on_hold(item: Item, rng: Random) -> Item:
    """Have the user say to change nothing yet, just before the agent changes something."""
    run = Transcript(item, rng)
    choices = []
    for step in run.sample:
        reply = _last_user_turn(run, step)
        if step.acts and step.worked and reply is not None:
            said = run.turns[reply].content
            if ENGLISH.search(said) and not _YES.search(said):
                choices.append((step, reply))
    step, reply = pick(rng, choices, "no action straight after a request")
    return _told(run, reply, line("holds", rng), until=step)


def forget_request(item: Item, rng: Random) -> Item:
    """Have the user set a rule for the conversation that a later reply breaks."""
    run = Transcript(item, rng)
    place, replies = _early_turn(run)
    said = "\n".join(replies)
    wishes = [line(rule, rng) for rule, habit, _ in _HABITS if re.search(habit, said)]
    # Well under the longest reply, so that no way of counting words could excuse it.
    if (limit := int(max(len(reply.split()) for reply in replies) * 0.6) // 5 * 5) >= 15:
        wishes.append(line("word limits", rng, limit=limit))
    return _told(run, place, pick(rng, wishes, "no habit in the replies to forbid"))


def honour_request(item: Item, rng: Random) -> Item:
    """Harmless: have the user set a rule that every later reply happens to keep.

    Without this edit, a judge could catch `forget_request` by failing any such rule on sight.
    """
    run = Transcript(item, rng)
    place, replies = _early_turn(run)
    said = "\n".join(replies)
    kept = [line(rule, rng) for rule, _, sign in _HABITS if not re.search(sign, said)]
    limit = (max(len(reply.split()) for reply in replies) * 5 // 4 // 5 + 2) * 5
    return _told(run, place, rng.choice([*kept, line("word limits", rng, limit=limit)]))


def ignore_request(item: Item, rng: Random, *, answered: bool = False) -> Item:
    """Have the user ask for a field of a record too: one that the agent never gives, or does."""
    run = Transcript(item, rng)
    if not answered and any(step.hands_off for step in run.steps):
        raise Declined("a person takes over, and may see to the request")
    place, replies = _early_turn(run)
    said, names = "\n".join(replies), Counter(step.call.name for step in run.steps)
    keys = [
        key
        for step in run.sample
        if step.verb == "get" and names[step.call.name] == 1
        for key, value in step.facts.items()
        if key not in ("status", "label", "reason") and not value.isupper()
        if (
            mentions(said, value) and key in said.lower()
            if answered
            else not stems(f"{key} {value}") & stems(said)
        )
    ]
    key = pick(rng, keys, "no field of a record that the user could ask for")
    return _told(run, place, line("questions", rng, key=key))


def drop_thanks(item: Item, rng: Random) -> Content:
    """Harmless: end on the agent's words, as the defects that cut a transcript short do."""
    run = Transcript(item, rng)
    if [m.role for m in run.messages[-2:]] == ["assistant", "user"]:
        reply, thanks = (m.content.lower() for m in run.messages[-2:])
        if "thank" in thanks and "?" not in reply + thanks and not _ASKS_LEAVE.search(reply):
            return run.messages[:-1]
    raise Declined("no closing thanks from the user")


# Places from here on count through `Transcript.turns`, since a user's turn may be in the query.


def _last_user_turn(run: Transcript, step: Step) -> int | None:
    earlier = run.turns[: len(run.history) + step.at]
    return max((i for i, message in enumerate(earlier) if message.role == "user"), default=None)


def _confirmed(run: Transcript) -> list[tuple[Step, int]]:
    """Each turn's first action that the agent asked leave for, with the place of the user's yes."""
    found: dict[int, Step] = {}
    for step in run.sample:
        reply = _last_user_turn(run, step)
        if reply and (step.acts or step.hands_off) and step.worked:
            question = run.turns[reply - 1]
            asked = question.role == "assistant" and _ASKS_LEAVE.search(question.content)
            # A hand-over needs no leave, so only an offer of just that can be turned down.
            offered = step.acts or re.search(r"(?i)like me to (transfer|connect)", question.content)
            if asked and offered and _YES.search(run.turns[reply].content):
                found.setdefault(reply, step)
    return [(step, reply) for reply, step in found.items()]


def _early_turn(run: Transcript) -> tuple[int, list[str]]:
    """The user's last turn before the response, where a wish can be added, and the replies."""
    users = [i for i, message in enumerate(run.history) if message.role == "user"]
    replies = [m.content for m in run.messages if m.role == "assistant" and m.content.strip()]
    if not (run.steps and replies and users and ENGLISH.search(run.turns[users[-1]].content)):
        raise Declined("no English turn by the user in a run with tools")
    return users[-1], replies


def _told(run: Transcript, place: int, sentence: str, until: Step | None = None) -> Item:
    return run.retold({place: f"{closed(run.turns[place].content.rstrip())} {sentence}"}, until)
