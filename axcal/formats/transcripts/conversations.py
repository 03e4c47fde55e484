"""A conversation as the query and the response of one item, or as one item a turn."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from axcal.core.items import Item
from axcal.core.messages import Content, Message, as_messages

Messages = tuple[Message, ...]


def split_whole(messages: Messages) -> tuple[Content | None, Content]:
    """The opening, and all from the assistant's first reply on. A greeting is no reply."""
    asked = next((at for at, m in enumerate(messages) if m.role == "user"), 0)
    replies = (
        at
        for at, m in enumerate(messages)
        if m.role == "assistant" and (at >= asked or m.tool_calls)
    )
    start = next(replies, len(messages))
    return simplify(messages[:start]) or None, simplify(messages[start:]) or ""


def split_last_turn(messages: Messages) -> tuple[Content | None, Content]:
    """The query and the response, which starts at the assistant's last turn."""
    roles = [message.role for message in messages]
    if "assistant" not in roles:
        return simplify(messages) or None, ""
    start = len(roles) - roles[::-1].index("assistant")
    while start and roles[start - 1] in ("assistant", "tool"):
        start -= 1
    return simplify(messages[:start]) or None, simplify(messages[start:])


def simplify(content: Content) -> Content:
    """One plain message as its text."""
    if isinstance(content, tuple) and len(content) == 1:
        only = content[0]
        if only.role in ("user", "assistant") and not (only.tool_calls or only.images):
            return only.content
    return content


def count_turns(messages: Messages) -> int:
    """How many items `turns_of` makes of a whole conversation."""
    replies = as_messages(split_whole(messages)[1] or None, "assistant")
    return sum(is_reply for is_reply, _ in groupby(replies, _is_reply))


def _is_reply(message: Message) -> bool:
    return message.role in ("assistant", "tool")


def turns_of(item: Item) -> Iterator[Item]:
    """An item for each of the assistant's turns in the response, all in the item's group.

    Labels describe the whole, so several turns get none. The reference and files go to the last.
    """
    history = as_messages(item.query, "user")
    turns = []
    replies = as_messages(item.response, "assistant")
    for is_reply, run in groupby(replies, _is_reply):
        said = tuple(run)
        if is_reply:
            turns.append(replace(item, query=simplify(history) or None, response=simplify(said)))
        history += said
    for number, turn in enumerate(turns or [item], 1):
        if len(turns) > 1:
            turn = replace(turn, id=f"{item.id}-turn-{number}", labels={})
        if number < len(turns):
            turn = replace(turn, reference=None, files={})
        yield replace(turn, metadata={"conversation": item.id, "turn": number, **item.metadata})
