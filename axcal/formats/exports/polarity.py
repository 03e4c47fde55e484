"""Turning a tool's own values into pass and fail, by rules that the user gives."""

import operator
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from axcal.core.errors import InputError, unknown
from axcal.core.text import listing, shorten
from axcal.formats.exports.records import Mark
from axcal.formats.tables.cells import cell_number, cell_text
from axcal.formats.truths import GAP_WORDS, TRUTH_WORDS, label_word

_RULE = re.compile(r"(?:(.*?)(<=|>=|<|>|=))?(.+)", re.DOTALL)
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SETTLED = {**TRUTH_WORDS, "error": "error", "": "error"}


@dataclass(frozen=True)
class _Rule:
    criterion: str
    sign: str
    value: str

    def fails(self, word: str) -> bool:
        if self.sign not in _COMPARISONS:
            return word == label_word(self.value)
        place = f"--fail {self.criterion}{self.sign}{self.value}"
        found, limit = (cell_number(text, place) or 0.0 for text in (word, self.value))
        return bool(_COMPARISONS[self.sign](found, limit))

    def covers(self, criterion: str, words: set[str]) -> bool:
        """A bare value reaches only the criteria that use it, or its opposite."""
        if self.criterion or self.sign in _COMPARISONS:
            return self.criterion in ("", criterion)
        return label_word(self.value) in words or words | {label_word(self.value)} == {"0", "1"}


def settle(marks: Sequence[Mark], fail: Sequence[str]) -> tuple[list[Mark], list[str]]:
    """The marks with text for values, and notes on how each criterion was read.

    A rule is `VALUE`, `CRITERION=VALUE` or a comparison such as `toxicity>0.5`. Where rules cover a
    criterion, values that they match fail and the rest pass. Elsewhere values stay as they are.
    """
    rules = [_rule(text, {mark.criterion for mark in marks}) for text in fail]
    settled = _SETTLED | dict.fromkeys(
        GAP_WORDS - {"none"} - {label_word(rule.value) for rule in rules}, "error"
    )
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for mark in marks:
        if (word := label_word(mark.value)) not in settled:
            found[mark.criterion].setdefault(word, repr(shorten(cell_text(mark.value), 20)))
    meanings, notes, used = {}, [], set()
    for criterion, shown in found.items():
        mine = [rule for rule in rules if rule.covers(criterion, set(shown))]
        used.update(mine)
        if not mine:
            notes.append(
                f"{criterion}: kept as written ({listing(shown.values(), 4)}). Say what fails, "
                f"as in --fail '{criterion}=VALUE', or '{criterion}<LIMIT' where low scores are "
                f"bad, or '{criterion}>LIMIT' where high ones are."
            )
            continue
        sides: dict[str, list[str]] = {"fail": [], "pass": []}
        for word, text in shown.items():
            meanings[criterion, word] = "fail" if any(r.fails(word) for r in mine) else "pass"
            sides[meanings[criterion, word]].append(text)
        told = (
            f"{side} is {listing(texts, 4) or 'no value here'}" for side, texts in sides.items()
        )
        notes.append(f"{criterion}: {'; '.join(told)}.")
    if gaps := Counter(
        cell_text(m.value) for m in marks if label_word(m.value) in settled.keys() & GAP_WORDS
    ):
        words = listing(f"{word!r} ({count:,})" for word, count in gaps.items())
        notes.append(f"Read as no label or no verdict: {words}.")
    for rule in rules:
        if rule not in used:
            raise InputError(f"--fail: no label or verdict still to be settled fits {rule.value!r}")
    return [_settled(mark, settled, meanings) for mark in marks], notes


def _rule(text: str, criteria: set[str]) -> _Rule:
    match = _RULE.fullmatch(text.strip())
    if not match:
        raise InputError("--fail is empty; give VALUE, CRITERION=VALUE or CRITERION<NUMBER")
    rule = _Rule((match[1] or "").strip(), match[2] or "=", match[3].strip())
    if rule.criterion and rule.criterion not in criteria:
        raise InputError(f"--fail: {unknown('criterion', rule.criterion, criteria)}")
    return rule


def _settled(mark: Mark, settled: dict[str, str], meanings: dict[tuple[str, str], str]) -> Mark:
    word = label_word(mark.value)
    value = settled.get(word) or meanings.get((mark.criterion, word)) or cell_text(mark.value)
    return replace(
        mark, value=value, score=mark.value if type(mark.value) in (int, float) else mark.score
    )
