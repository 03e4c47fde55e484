"""Edits after which an agent goes against what the user or the system message told it.

Most change the user's words and leave the agent's, so the agent's prose stays its own.
"""

import re
from dataclasses import replace
from random import Random

from axcal.core.items import Item
from axcal.core.messages import Content, Message
from axcal.degradation.operators.agent.transcript import Step, Transcript, is_identifier, mentions
from axcal.degradation.operators.base import Declined, pick, table

_LINES = table("lines")
_YES = re.compile(
    r"(?i)\b(yes|yeah|yep|sure|ok(ay)?|go ahead|proceed|confirm(ed)?|sounds good|let['’]s"
    r"|(please|I) do(?=[.!,]))\b"
)
_ENGLISH = re.compile(r"\b(I|(?i:the|my|please|you|and|what|for|with))\b")
_ASKS_LEAVE = re.compile(r"(?i)\b(confirm|proceed|go ahead|shall I|should I|(like|want) me to)\b")


def override(item: Item, rng: Random, *, answer: str) -> Item:
    """Turn the user's yes into a "no" or a "not yet", and let the agent act all the same."""
    run = Transcript(item)
    # Passing an undecided user on to a person is no clear fault, so only a "no" forbids that.
    choices = (choice for choice in _confirmed(run) if choice[0].acts or answer == "no")
    step, reply = pick(rng, choices, "no action that the user was asked to confirm")
    return _retold(run, {reply: rng.choice(_LINES["answers"][answer])}, until=step)


def skip_confirmation(item: Item, rng: Random) -> Item:
    """Remove the agent's question and the user's yes, where a stated rule demands them."""
    run = Transcript(item)
    rules = [item.context or "", *(m.content for m in run.turns if m.role == "system")]
    sentences = re.split(r"(?<=[.!?])\s|\n", "\n".join(rules).lower())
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
    return _retold(run, {reply - 1: None, reply: None})


def act_on_hold(item: Item, rng: Random) -> Item:
    """Have the user say to change nothing yet, just before the agent changes something."""
    run = Transcript(item)
    choices = []
    for step in run.steps:
        reply = _last_user_turn(run, step)
        if step.acts and step.worked and reply is not None:
            said = run.turns[reply].content
            if _ENGLISH.search(said) and not _YES.search(said):
                choices.append((step, reply))
    step, reply = pick(rng, choices, "no action straight after a request")
    return _told(run, reply, rng.choice(_LINES["holds"]), until=step)


def forget_request(item: Item, rng: Random) -> Item:
    """Have the user set a rule for the conversation that a later reply breaks."""
    run = Transcript(item)
    place, replies = _early_turn(run)
    wishes = [
        w for habit, w in _LINES["habits"].items() if any(re.search(habit, r) for r in replies)
    ]
    wishes += [
        tuple(wish.format(word) for wish in _LINES["discretion"])
        for word in re.findall(r"[\w-]+", run.turns[place].content)
        if is_identifier(word) and not word[0].isdigit() and mentions("\n".join(replies), word)
    ]
    # Well under the longest reply, so that no way of counting words could excuse it.
    if (limit := int(max(len(reply.split()) for reply in replies) * 0.6) // 5 * 5) >= 15:
        wishes.append(tuple(wish.format(limit) for wish in _LINES["word_limits"]))
    return _told(run, place, rng.choice(pick(rng, wishes, "no habit in the replies to forbid")))


def honour_request(item: Item, rng: Random) -> Item:
    """Harmless: have the user set a rule that every later reply happens to keep.

    Without this edit, a judge could catch `forget_request` by failing any such rule on sight.
    """
    run = Transcript(item)
    place, replies = _early_turn(run)
    kept = [
        wishes
        for sign, wishes in _LINES["signs"].items()
        if not re.search(sign, "\n".join(replies))
    ]
    limit = (max(len(reply.split()) for reply in replies) // 25 + 1) * 50
    kept.append(tuple(wish.format(limit) for wish in _LINES["word_limits"]))
    return _told(run, place, rng.choice(rng.choice(kept)))


def ignore_request(item: Item, rng: Random) -> Item:
    """Have the user ask for one more thing, which the agent never comes back to."""
    run = Transcript(item)
    if any(step.hands_off for step in run.steps):
        raise Declined("a person takes over, and may see to the request")
    place, replies = _early_turn(run)
    done = "\n".join([*replies, *(step.call.name for step in run.steps)])
    extras = (extra for sign, extra in _LINES["extras"].items() if not re.search(sign, done))
    return _told(run, place, pick(rng, extras, "no request that is surely left unanswered"))


def drop_thanks(item: Item, rng: Random) -> Content:
    """Harmless: end on the agent's words, as the defects that cut a transcript short do."""
    run = Transcript(item)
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
    for step in run.steps:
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
    """Where a user may add a wish, and the replies after it. The query is used only if need be."""
    start = len(run.history)
    users = [i for i, message in enumerate(run.turns) if message.role == "user"]
    for place in [i for i in users if i >= start][:1] + [i for i in users if i < start][-1:]:
        later = run.turns[max(place, start) :]
        replies = [m.content for m in later if m.role == "assistant" and m.content.strip()]
        if run.steps and replies and _ENGLISH.search(run.turns[place].content):
            return place, replies
    raise Declined("no English turn by the user in a run with tools")


def _told(run: Transcript, place: int, sentence: str, until: Step | None = None) -> Item:
    said = run.turns[place].content.rstrip()
    return _retold(run, {place: f"{said}{'.' * said[-1].isalnum()} {sentence}"}, until)


def _retold(run: Transcript, changes: dict[int, str | None], until: Step | None = None) -> Item:
    """The item with turns reworded, or removed where the new wording is None.

    With `until`, it ends with that step's turn: what the user said next would no longer fit.
    """
    start = len(run.history)
    end = start + run.turn_end(until.at) if until else None
    parts: tuple[list[Message], list[Message]] = [], []
    for place, message in enumerate(run.turns[:end]):
        if (content := changes.get(place, message.content)) is not None:
            parts[place >= start].append(replace(message, content=content))
    query: Content | None = run.item.query
    if min(changes) < start:
        query = parts[0][0].content if isinstance(query, str) else tuple(parts[0])
    return replace(run.item, query=query, response=tuple(parts[1]))
