"""Turning a tool's own values into pass and fail, by rules that the user gives."""

import operator
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from axcal.core.errors import InputError, unknown
from axcal.core.notes import Note
from axcal.core.text import shorten
from axcal.formats.exports.records import Rating
from axcal.formats.tables.cells import cell_number, cell_text
from axcal.formats.truths import GAP_WORDS, TRUTH_WORDS, label_word

_RULE = re.compile(r"(?:(.*?)(<=|>=|<|>|=))?(.+)", re.DOTALL)
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_KNOWN = {**TRUTH_WORDS, "error": "error", "": "error"}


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


def settle(ratings: Sequence[Rating], fail: Sequence[str]) -> tuple[list[Rating], list[Note]]:
    """The ratings with text for values, and notes on how each criterion was read.

    A rule is `VALUE`, `CRITERION=VALUE` or a comparison such as `toxicity>0.5`. Where rules cover a
    criterion, values that they match fail and the rest pass. Elsewhere values stay as they are.
    """
    rules = [_rule(text, {rating.criterion for rating in ratings}) for text in fail]
    gap_words = GAP_WORDS - {"none", *(label_word(rule.value) for rule in rules)}
    known = _KNOWN | dict.fromkeys(gap_words, "error")
    unknown_words: dict[str, dict[str, str]] = defaultdict(dict)
    gaps: Counter[str] = Counter()
    for rating in ratings:
        word, text = label_word(rating.value), cell_text(rating.value)
        if word in gap_words:
            gaps[text] += 1
        elif word not in known:
            unknown_words[rating.criterion].setdefault(word, repr(shorten(text, 20)))
    meanings, notes = _meanings(unknown_words, rules)
    if gaps:
        notes.append(Note("gaps_imported", words=[f"{w!r} ({n:,})" for w, n in gaps.items()]))
    settled = []
    for rating in ratings:
        word, value = label_word(rating.value), rating.value
        meaning = known.get(word) or meanings.get((rating.criterion, word)) or cell_text(value)
        score = value if type(value) in (int, float) else rating.score
        settled.append(replace(rating, value=meaning, score=score))
    return settled, notes


def _meanings(
    words: dict[str, dict[str, str]], rules: list[_Rule]
) -> tuple[dict[tuple[str, str], str], list[Note]]:
    """Pass or fail for each criterion's `words`, which come with how to show them."""
    meanings, notes, used = {}, [], set()
    for criterion, shown in words.items():
        covering = [rule for rule in rules if rule.covers(criterion, set(shown))]
        used.update(covering)
        if not covering:
            notes.append(Note("values_kept", criterion=criterion, values=[*shown.values()]))
            continue
        sides: dict[str, list[str]] = {"fail": [], "pass": []}
        for word, text in shown.items():
            meanings[criterion, word] = "fail" if any(r.fails(word) for r in covering) else "pass"
            sides[meanings[criterion, word]].append(text)
        failing, passing = (texts or ["no value here"] for texts in sides.values())
        notes.append(Note("values_settled", criterion=criterion, failing=failing, passing=passing))
    for rule in rules:
        if rule not in used:
            raise InputError(f"--fail: no label or verdict still to be settled fits {rule.value!r}")
    return meanings, notes


def _rule(text: str, criteria: set[str]) -> _Rule:
    match = _RULE.fullmatch(text.strip())
    if not match:
        raise InputError("--fail is empty; give VALUE, CRITERION=VALUE or CRITERION<NUMBER")
    rule = _Rule((match[1] or "").strip(), match[2] or "=", match[3].strip())
    if rule.criterion and rule.criterion not in criteria:
        raise InputError(f"--fail: {unknown('criterion', rule.criterion, criteria)}")
    return rule
