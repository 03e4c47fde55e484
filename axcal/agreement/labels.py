"""What the words in a table of recorded verdicts mean: the classes, and which of them fail."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
from numpy.typing import NDArray

from axcal.core.errors import InputError
from axcal.core.text import listing, shorten
from axcal.core.verdicts import TRUTHS
from axcal.formats.tables.cells import decimal_point
from axcal.formats.truths import is_gap

MOST_CLASSES = 101
_MOST_STRAYS = 0.2
_TWO_WAY = {"pass", "fail", "true", "false", "yes", "no"}
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff"))


@dataclass(frozen=True, kw_only=True)
class Scale:
    """The labels in use. Only an ordinal scale has `values`; `fail` is empty when none is known."""

    classes: list[str]
    fail: list[str]
    values: NDArray[np.float64] | None

    @property
    def passing(self) -> list[str]:
        return [label for label in self.classes if label not in (*self.fail, "skip")]


@dataclass(frozen=True, kw_only=True)
class Verdicts:
    """A judge's column, read against a scale, with one entry an item.

    `code` indexes the scale's classes, and is one past them for anything else. An `error` is a
    blank or the word itself; a `stray` is a label that no person used. `score` is NaN where the
    cell holds no number.
    """

    word: NDArray[Any]
    code: NDArray[Any]
    score: NDArray[np.float64]
    failed: NDArray[np.bool_]
    passed: NDArray[np.bool_]
    error: NDArray[np.bool_]
    stray: NDArray[np.bool_]


def plain(label: object) -> str:
    """One spelling for a label, so that ` Fail ` is `fail`, and `1.0` and `1,0` are `1`."""
    text = unicodedata.normalize("NFKC", str(label)).translate(_INVISIBLE)
    word = decimal_point(text.strip().casefold())
    value = _number(word)
    return word if math.isnan(value) else f"{value + 0:.15g}"


def gap_words(people: set[str], judge: set[str], named: Sequence[str]) -> set[str]:
    """The words that stand for a blank. One that the user `named` is a label.

    So are `none` and `-` where both sides use them beside words such as `major` or `+`.
    """
    gaps = {word for word in people | judge if is_gap(word)}
    if any(word not in _TWO_WAY and math.isnan(_number(word)) for word in people - gaps - {"skip"}):
        gaps -= {"none", "-"} & people & judge
    return gaps - set(named)


def read_scale(
    people: set[str], judge: dict[str, int], *, fail: Sequence[str], ordinal: bool, ask: bool
) -> Scale:
    """Work out the scale from the people's labels and how often the judge gave each of its own.

    With `ask`, two classes other than pass and fail need `fail`: polarity is never guessed.
    """
    if len(people) > MOST_CLASSES:
        raise InputError(
            f"the people used {len(people):,} different labels, and the limit is {MOST_CLASSES}; "
            "check that --human names a column of labels, or round the scores"
        )
    judge = {word: count for word, count in judge.items() if word in people or word != "error"}
    if ordinal and (words := [word for word in {*people, *fail} if math.isnan(_number(word))]):
        raise InputError(
            f"an ordinal scale needs numbers, but found {_shown(words)}; "
            "number the labels in their order, or use --scale nominal"
        )
    if {"pass", "fail"} <= people and (slips := [w for w in people - set(TRUTHS) if _is_slip(w)]):
        raise InputError(
            f"beside pass and fail, the people's labels hold {_shown(slips)}; "
            "correct those cells, or leave them blank where nobody gave a label"
        )
    _refuse_two_vocabularies(people, judge, ordinal)

    used = people | set(judge)
    if people <= set(TRUTHS):
        people, fail = people | {"pass", "fail"}, fail or ["fail"]
    absent = [word for word in fail if word not in used | people]
    if absent and len(people) > 1 and not ordinal:
        raise InputError(f"--fail {absent[0]!r} is not a label here; found {_shown(people)}")
    if ask and not fail and not ordinal and len(people - {"skip"}) <= 2:
        raise InputError(
            f"the labels are {_shown(people)}: which one means fail (a defective response)? "
            "Say so with --fail VALUE"
        )
    if not ordinal:
        classes = sorted(people | set(fail) | (used & {"skip"}))
        return Scale(classes=classes, fail=list(fail), values=None)

    classes = sorted(people | set(fail), key=float)
    if fail and set(fail) not in (set(classes[: len(fail)]), set(classes[-len(fail) :])):
        raise InputError(
            f"the failing scores must lie together at one end of {_shown(classes)}; "
            "name each of them, as in --fail 1 --fail 2"
        )
    return Scale(classes=classes, fail=list(fail), values=np.array(classes, float))


def read_verdicts(
    word: NDArray[Any], words: Sequence[str], scale: Scale, threshold: float | None = None
) -> Verdicts:
    """`word` indexes `words`, whose first is the blank. A score below `threshold` fails."""
    score = np.array([_number(text) for text in words])
    codes = {label: code for code, label in enumerate(scale.classes)}
    other = len(codes)
    if threshold is None:
        code = np.array([codes.get(text, other) for text in words])
        error = np.array([text in ("", "error") for text in words]) & (code == other)
    else:
        if scale.values is not None or len(scale.fail) != 1 or len(scale.passing) > 1:
            raise InputError(
                "--threshold compares scores with pass/fail labels, but the people used "
                f"{_shown(scale.classes)}; for scores on both sides use --scale ordinal alone"
            )
        error = np.isnan(score)
        accepted = codes[scale.passing[0]] if scale.passing else other
        code = np.select([error, score < threshold], [other, codes[scale.fail[0]]], accepted)

    stray = (code == other) & ~error & (threshold is None)
    failed = np.isin(code, [codes[label] for label in scale.fail])
    passed = np.isin(code, [codes[label] for label in scale.passing])
    if scale.values is not None:
        # A score between two points of the scale takes the side of the nearer one.
        within = (score >= scale.values[0]) & (score <= scale.values[-1])
        fails = np.interp(score, scale.values, np.isin(scale.classes, scale.fail)) >= 0.5
        stray, failed, passed = stray & ~within, within & fails, within & ~fails
    return Verdicts(
        word=word,
        code=code[word],
        score=score[word],
        failed=failed[word],
        passed=passed[word],
        error=error[word],
        stray=stray[word],
    )


def _refuse_two_vocabularies(people: set[str], judge: dict[str, int], ordinal: bool) -> None:
    """A few odd verdicts are only wrong. A judge that words the classes differently is refused."""
    known = people | {"skip"} | (set(TRUTHS) if people <= set(TRUTHS) else set())
    strays = set(judge) - known
    if ordinal:
        lowest, highest = min(map(float, people)), max(map(float, people))
        strays = {word for word in strays if not lowest <= _number(word) <= highest}
    if not strays or people <= set(judge) or len(people | set(judge)) <= 2:
        return
    ours, theirs = (np.sort([_number(word) for word in side]) for side in (judge, people))
    ours = ours[np.isfinite(ours)]
    shifted = len(ours) == len(theirs) > 1 and np.ptp(ours - theirs) == 0
    frequent = sum(judge[word] for word in strays) > _MOST_STRAYS * sum(judge.values())
    # On a scale, a judge may well keep to higher scores than the people did; 0 shows a new origin.
    if ordinal and len(ours) and ours[0] > 0 < theirs[0] and ours[-1] <= theirs[-1] + 1:
        return
    if shifted or frequent:
        raise InputError(
            f"the judge uses {_shown(judge)} and the people use {_shown(people)}; recode one side "
            "so that both use the same labels, or give --threshold if the judge gives scores"
        )


def _is_slip(word: str) -> bool:
    """A misspelt label, which would otherwise count as a class."""
    return bool(get_close_matches(word, TRUTHS, cutoff=0.75))


def _number(word: str) -> float:
    try:
        value = float(word)
    except ValueError:
        return math.nan
    return value if abs(value) < 1e15 and "_" not in word else math.nan


def _shown(labels: Any) -> str:
    return "{" + listing((shorten(label, 24) for label in sorted(labels)), 10) + "}"
