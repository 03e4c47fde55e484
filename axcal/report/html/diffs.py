"""What an edit changed, word by word."""

import re
from difflib import SequenceMatcher
from typing import TypeAlias

Diff: TypeAlias = list[tuple[str, str]]
"""Runs of text, each `same`, `del` or `ins`."""

_TOKEN = re.compile(r"\w{1,40}|\s+|.", re.DOTALL)
_CONTEXT = 140
_MOST_RUNS = 60
_MOST_COMPARISONS = 100_000


def word_diff(before: str, after: str, *, whole: bool = False) -> Diff:
    """What changed, with some text around it, or the `whole`.

    A long or thorough rewrite is one del and one ins.
    """
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    lead, trail = "".join(old[:head]), "".join(old[len(old) - tail :])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    runs = [("del", "".join(old)), ("ins", "".join(new))]
    if len(old) * len(new) <= _MOST_COMPARISONS and len(fine := _runs(old, new)) <= _MOST_RUNS:
        runs = fine
    if len(lead) > _CONTEXT and not whole:
        lead = "… " + lead[-_CONTEXT:].split(" ", 1)[-1]
    if len(trail) > _CONTEXT and not whole:
        trail = trail[:_CONTEXT].rsplit(" ", 1)[0] + " …"
    runs = [("same", lead), *runs, ("same", trail)]
    return [(kind, text) for kind, text in runs if text]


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
