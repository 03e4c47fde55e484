"""Items that a judge has learned from or been shown, which are no evidence for it."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from axcal.core.items import Item
from axcal.core.messages import as_text
from axcal.core.notes import Note
from axcal.core.text import folded
from axcal.judges.base import TEXT_SEPARATOR
from axcal.project.data import Data
from axcal.project.groups import join_groups
from axcal.project.loading import Project

_WORD = re.compile(r"\w+")
_ESCAPE = re.compile(r"\\u[0-9a-fA-F]{4}|\\[nrt]")

_DISTINCT = 15
"""A response with fewer characters, such as "Yes.", counts only beside its query or context."""

_STOCK_GROUPS = 3

_OPENING = 200
"""Long examples are often pasted in part, so this much of a response is enough."""


@dataclass(frozen=True, kw_only=True)
class Exposure:
    """`groups` are left out for the judge: those of the items `in_prompt`, and those tuned on.

    `listed` are items whose responses its code holds as values of their own. They may be the keys
    of a table of verdicts, where leaving them out could hide just the misses.
    """

    groups: set[str]
    in_prompt: list[Item]
    tuned_on: list[Item]
    listed: list[Item]

    def notes(self, judge: str, besides: set[str]) -> Iterator[Note]:
        """Of items that it was tuned on, those in the groups `besides` go without saying."""
        if self.in_prompt:
            yield Note("in_the_prompt", judge=judge, ids=[item.id for item in self.in_prompt])
        if count := sum(item.group not in besides for item in self.tuned_on):
            yield Note("tuned_on", judge=judge, count=count)


def exposure_of(project: Project, name: str, data: Data) -> Exposure:
    judge, evidence = project.judges[name], data.certification.items
    # A rubric's conditions are a part of the prompt too, and may quote examples.
    criteria = () if judge.deterministic else project.criteria_of(name)
    own = judge.prompt_text()
    texts = [*own.split(TEXT_SEPARATOR), *(t for c in criteria for t in c.wording().values())]
    parts = {_words(_ESCAPE.sub(lambda m: codecs.decode(m[0], "unicode_escape"), t)) for t in texts}
    held = _held(data.certification.real, parts) if TEXT_SEPARATOR in own else {}
    alone = set(held)
    listed = [item for same in held.values() if not _is_stock(same) for item in same]
    prompt = "".join(sorted(parts - alone))
    every = [*evidence, *data.tuning.items, *data.unlabelled]
    shown = _shown(every, prompt)
    learned = judge.learned_from()
    tuned = [item for item in every if learned & item.hashes()] if learned else []
    if not shown and not tuned:
        return Exposure(groups=set(), in_prompt=[], tuned_on=[], listed=listed)

    roots = join_groups(every)

    def mates(items: Sequence[Item]) -> set[str]:
        found = {roots[item.group] for item in items}
        return {item.group for item in evidence if roots[item.group] in found}

    quoted, taught = mates(shown), mates(tuned)
    quoted -= taught
    real = {item.id: item for item in evidence if not item.edit}.values()
    return Exposure(
        groups=quoted | taught,
        in_prompt=[item for item in real if item.group in quoted],
        tuned_on=[item for item in real if item.group in taught],
        listed=listed,
    )


def _held(items: Sequence[Item], values: set[str]) -> dict[str, list[Item]]:
    """By its words, the items of each response that is one of these values."""
    held = defaultdict(list)
    for item in items:
        if len(item.text) >= _DISTINCT and (words := _words(item.text)) in values:
            held[words].append(item)
    return held


def _is_stock(same: Sequence[Item]) -> bool:
    """A reply that unrelated items share will come again, so a rule for it is a fair one."""
    return len({item.group for item in same}) >= _STOCK_GROUPS


def _shown(items: Sequence[Item], prompt: str) -> list[Item]:
    known = set(prompt.split())

    def stands(text: str) -> bool:
        words = _words(text[: 4 * _OPENING])
        if len(words) > _OPENING:
            words = words[:_OPENING].rpartition(" ")[0] + " " if " " in words[1:_OPENING] else words
        return not words.isspace() and known.issuperset(words.split()) and words in prompt

    def is_shown(item: Item) -> bool:
        said = item.text or max(map(as_text, item.responses.values()), key=len)
        if not stands(said):
            return False
        return len(said) >= _DISTINCT or stands(item.context or "") or stands(as_text(item.query))

    return list(filter(is_shown, items))


def _words(text: str) -> str:
    """Words alone, since quoting an example changes its marks."""
    return f" {' '.join(_WORD.findall(folded(text)))} "
