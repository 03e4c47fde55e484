"""What an LLM judge sees of an item, found by filling in its prompt with and without each part."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from axcal.core.items import Item
from axcal.core.rubric import Criterion
from axcal.judges.base import Call
from axcal.judges.llm.judge import LLMJudge

_TRIAL = (Criterion(id="trial", text=""),)
_TEXTS = ("query", "context", "reference")
_ABSENT: dict[str, Any] = {**dict.fromkeys(_TEXTS), "tools": (), "files": {}}
_HEADING = 80
"""A paragraph up to this long, next to an item's text, is taken to head it or to close it."""


def seen_part(judge: LLMJudge, item: Item) -> Item:
    """The item without the fields that never reach the judge."""
    item, whole = item.blind(), _messages(judge, item)
    for name, absent in _ABSENT.items():
        if (
            getattr(item, name)
            and _messages(judge, less := replace(item, **{name: absent})) == whole
        ):
            item = less
    for name in list(item.extra):
        less = replace(item, extra={key: text for key, text in item.extra.items() if key != name})
        item = less if _messages(judge, less) == whole else item
    return item


def as_shown(judge: LLMJudge, item: Item) -> str:
    """The item as the judge's messages have it, without the instructions before and after it."""
    pairs = zip(_messages(judge, item), _messages(judge, _placeholders(item)), strict=True)
    return "\n\n".join(part for filled, bare in pairs for part in _differing(filled, bare))


def instructions(judge: LLMJudge, criteria: Sequence[Criterion], item: Item) -> str:
    """The judge's messages, with the name of each of the item's fields in place of its text."""
    asked = tuple(c for c in criteria if c.scale.pairwise == item.is_pair) or _TRIAL
    return "\n\n".join(filter(None, _messages(judge, _placeholders(item), asked)))


def _messages(
    judge: LLMJudge, item: Item, criteria: tuple[Criterion, ...] = _TRIAL
) -> tuple[str, str]:
    prompt = judge.prompt_for(Call(item, criteria))
    return prompt.system, prompt.user


def _placeholders(item: Item) -> Item:
    texts = {name: f"[the {name}]" if getattr(item, name) else None for name in _TEXTS}
    return Item(
        **{name: f"[the {name}]" for name in item.responses},  # type: ignore[arg-type]
        tools=({"name": "[the tools]"},) if item.tools else (),
        files={"[a path]": "[the file]"} if item.files else {},
        extra={name: f"[the {name}]" for name in item.extra},
        **texts,  # type: ignore[arg-type]
    )


def _differing(filled: str, bare: str) -> Iterator[str]:
    if filled == bare:
        return
    own, others = filled.split("\n\n"), bare.split("\n\n")
    start = _in_common(own, others)
    end = len(own) - _in_common(own[start:][::-1], others[start:][::-1])
    start -= start > 0 and len(own[start - 1]) <= _HEADING
    end += end < len(own) and len(own[end]) <= _HEADING
    yield "\n\n".join(own[start:end]).strip()


def _in_common(one: Sequence[str], other: Sequence[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))
