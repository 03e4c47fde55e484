"""A model's find-and-replace edits, applied to an item and screened by rule."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

from axcal.core.items import Item
from axcal.core.messages import Message, ToolCall, as_messages, as_text
from axcal.degradation.operators.base import changed_part, in_form_of
from axcal.degradation.operators.code.sources import Source
from axcal.models.asking import Unusable

MOST_EDITS = 3

_GIVEAWAY = re.compile(
    r"(?i)\b(intentional(ly)?|deliberate(ly)?|on purpose|criterion|grader|rubric)\b"
    r"|[\[(#]\s*(edit|modif|chang|incorrect|wrong|bug|defect)"
)


def added_words(before: str, after: str) -> str:
    """What an edit says that the text did not.

    >>> added_words("It ships today.", "Sorry. It ships today. You get your money back.")
    'Sorry. You get your money back.'
    """
    old, new = before.split(), after.split()
    steps = SequenceMatcher(None, old, new).get_opcodes()
    return " ".join(word for tag, _, _, i, j in steps if tag != "equal" for word in new[i:j])


def apply_edits(source: Item, edits: Any, *, small: bool) -> Item:
    """Apply `[{"find", "replace"}]` to the assistant's words, its calls' arguments and its files.

    What users and tools said is out of reach. With `small`, an edit may touch 300 characters or a
    third of the response, whichever is more. Raises `Unusable` for anything else.
    """
    if not isinstance(edits, list) or not all(_is_edit(edit) for edit in edits):
        raise Unusable("the writer's reply is not the JSON that was asked for")
    if len(edits) > MOST_EDITS:
        raise Unusable("the edit is too large")
    item, touched = source, 0
    for edit in edits:
        edited = _replace_once(item, edit["find"], edit["replace"])
        touched += max(map(len, changed_part(item, edited)))
        item = edited

    before, after = _everything(source), _everything(item)
    if before.split() == after.split():
        raise Unusable("the edit changes nothing")
    if small and touched > max(300, (len(source.text) + sum(map(len, source.files.values()))) / 3):
        raise Unusable("the edit is too large")
    if len(_GIVEAWAY.findall(after)) > len(_GIVEAWAY.findall(before)):
        raise Unusable("the edit gives itself away")
    for path, text in item.files.items():
        if Source(path, source.files[path]).root and not Source(path, text).root:
            raise Unusable("the edited file would not parse")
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

    messages = [_in_message(m, change) for m in as_messages(item.response, "assistant")]
    files = {path: change(text) for path, text in item.files.items()}
    if found != 1:
        raise Unusable("the text to replace does not occur exactly once")
    return replace(item, response=in_form_of(item.response, messages), files=files)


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
        raise Unusable("the edited call would not be well formed")
    return replace(call, arguments=arguments)


def _everything(item: Item) -> str:
    return "\n".join([as_text(item.response), *item.files.values()])
