"""The filterable list at the foot of a report: which entries it holds, and their word diffs."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import TypeAlias, TypeVar

from axcal.core.turns import in_turn

T = TypeVar("T")
Diff: TypeAlias = list[tuple[str, str]]
"""Runs of text, each `same`, `del` or `ins`."""

MOST_ENTRIES = 1000

_TOKEN = re.compile(r"\w{1,40}|\s+|.", re.DOTALL)
_CONTEXT = 140
_LONGEST_RUN = 600
_MOST_RUNS = 60
_MOST_COMPARISONS = 100_000


@dataclass(frozen=True, kw_only=True)
class Entry:
    """`facets` are what the filters choose by. `grounds` are always shown, `texts` on demand."""

    id: str
    label: str = ""
    said: str = ""
    facets: dict[str, str]
    diffs: dict[str, Diff] = field(default_factory=dict)
    grounds: dict[str, str] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Listing:
    """`total` counts those left out too, and `rest` says where they can be had."""

    title: str
    about: str
    entries: Sequence[Entry]
    total: int
    rest: str


def fair_share(things: Iterable[T], kind: Callable[[T], Hashable]) -> tuple[list[T], int]:
    """Up to MOST_ENTRIES, taken from each kind in turn so that a rare one is not crowded out.

    Also gives the number there were.
    """
    kinds: dict[Hashable, list[T]] = defaultdict(list)
    total = 0
    for thing in things:
        total += 1
        if len(same := kinds[kind(thing)]) < MOST_ENTRIES:
            same.append(thing)
    return in_turn(kinds.values())[:MOST_ENTRIES], total


def clip(text: str, most: int = 1200) -> str:
    """Cut the middle out of a long text, and say how much went."""
    if len(text) <= most + 40:
        return text
    half = most // 2
    return f"{text[:half]} [… {len(text) - 2 * half:,} characters left out …] {text[-half:]}"


def word_diff(before: str, after: str) -> Diff:
    """What changed, with some text around it. A long or thorough rewrite is one del and one ins."""
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    lead, trail = "".join(old[:head]), "".join(old[len(old) - tail :])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    runs = [("del", "".join(old)), ("ins", "".join(new))]
    if len(old) * len(new) <= _MOST_COMPARISONS and len(fine := _runs(old, new)) <= _MOST_RUNS:
        runs = fine
    if len(lead) > _CONTEXT:
        lead = "… " + lead[-_CONTEXT:].split(" ", 1)[-1]
    if len(trail) > _CONTEXT:
        trail = trail[:_CONTEXT].rsplit(" ", 1)[0] + " …"
    runs = [("same", lead), *runs, ("same", trail)]
    return [(kind, clip(text, _LONGEST_RUN)) for kind, text in runs if text]


def _shared(old: list[str], new: list[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _runs(old: list[str], new: list[str]) -> Diff:
    runs: Diff = []
    i = j = 0
    for a, b, size in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks():
        same = "".join(old[a : a + size])
        # A space or a short word that two sentences share by chance would shred the change.
        if len(same.strip()) > 3 or not size:
            runs += [("del", "".join(old[i:a])), ("ins", "".join(new[j:b])), ("same", same)]
            i, j = a + size, b + size
    return runs
