"""Applying a model's find-and-replace edits to an item, and refusing any that cannot be trusted."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from axcal.core.items import Item
from axcal.core.messages import Message, ToolCall, as_text
from axcal.degradation.operators.base import Declined, changed_part
from axcal.degradation.operators.code.sources import Source

MOST_EDITS = 3

_GIVEAWAY = re.compile(
    r"(?i)\b(intentional(ly)?|deliberate(ly)?|on purpose|criterion|grader|rubric)\b"
    r"|[\[(#]\s*(edit|modif|chang|incorrect|wrong|bug|defect)"
)


def apply_edits(source: Item, edits: Any, *, small: bool) -> Item:
    """Apply `[{"find", "replace"}]` to the assistant's words, its calls' arguments and its files.

    What users and tools said is out of reach. With `small`, an edit may touch 300 characters or a
    third of the response, whichever is more. Raises `Declined` for anything else.
    """
    if not isinstance(edits, list) or not all(_is_edit(edit) for edit in edits):
        raise Declined("the writer's reply is not the JSON that was asked for")
    if len(edits) > MOST_EDITS:
        raise Declined("the edit is too large")
    item, touched = source, 0
    for edit in edits:
        edited = _replace_once(item, edit["find"], edit["replace"])
        touched += max(map(len, changed_part(item, edited)))
        item = edited

    before, after = _everything(source), _everything(item)
    if before.split() == after.split():
        raise Declined("the edit changes nothing")
    if small and touched > max(300, (len(source.text) + sum(map(len, source.files.values()))) / 3):
        raise Declined("the edit is too large")
    if len(_GIVEAWAY.findall(after)) > len(_GIVEAWAY.findall(before)):
        raise Declined("the edit gives itself away")
    for path, text in item.files.items():
        if Source(path, source.files[path]).root and not Source(path, text).root:
            raise Declined("the edited file would not parse")
    return item


def _is_edit(edit: Any) -> bool:
    if not isinstance(edit, dict) or not edit.get("find"):
        return False
    texts = edit["find"], edit.get("replace")
    # JSON can spell half a surrogate pair, which no file can hold.
    return all(isinstance(text, str) and not re.search("[\ud800-\udfff]", text) for text in texts)


def _replace_once(item: Item, old: str, new: str) -> Item:
    found = 0

    def change(text: str) -> str:
        nonlocal found
        found += text.count(old)
        return text.replace(old, new)

    if isinstance(item.response, str):
        edited = replace(item, response=change(item.response))
    else:
        edited = replace(item, response=tuple(_in_message(m, change) for m in item.response))
    edited = replace(edited, files={path: change(text) for path, text in item.files.items()})
    if found != 1:
        raise Declined("the text to replace does not occur exactly once")
    return edited


def _in_message(message: Message, change: Callable[[str], str]) -> Message:
    if message.role != "assistant":
        return message
    calls = []
    for call in message.tool_calls:
        text = change(call.arguments_text)
        calls.append(call if text == call.arguments_text else _with_arguments(call, text))
    return replace(message, content=change(message.content), tool_calls=tuple(calls))


def _with_arguments(call: ToolCall, text: str) -> ToolCall:
    try:
        arguments = json.loads(text)
    except ValueError:
        arguments = None
    if not isinstance(arguments, dict):
        raise Declined("the edited call would not be well formed")
    return replace(call, arguments=arguments)


def _everything(item: Item) -> str:
    return "\n".join([as_text(item.response), *item.files.values()])
