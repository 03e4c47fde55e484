"""What the words in a table of recorded verdicts mean: the classes, and which of them fail."""

import math
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
from numpy.typing import NDArray

from axcal.core.errors import InputError
from axcal.core.scales import Scale
from axcal.core.text import listing, shorten
from axcal.core.verdicts import TRUTHS
from axcal.formats.truths import as_number, is_gap, label_word
from axcal.measuring.observations import Codes, Flags, code_of, error_code, skip_code

MOST_CLASSES = 101
USUAL_PAIRS = (("1", "2"), ("a", "b"), ("model_a", "model_b"))
_MOST_STRAYS = 0.2
_TWO_WAY = {"pass", "fail", "true", "false", "yes", "no"}


@dataclass(frozen=True, kw_only=True)
class JudgeColumn:
    """A judge's column, read against a scale, with one entry an item.

    Attributes:
        code: As in `Observations`, where anything but a label or a skip is an error.
        nearest: The same, with a score between two points of the scale moved to the nearer.
        score: NaN where the cell holds no number.
        error: A blank, or the word itself.
        stray: A label that no person used.
    """

    code: Codes
    nearest: Codes
    score: NDArray[np.float64]
    error: Flags
    stray: Flags


@dataclass(frozen=True, kw_only=True)
class NamedLabels:
    """The labels that the user gave a meaning, spelled out."""

    fail: Sequence[str] = ()
    passing: Sequence[str] = ()
    ignore: Sequence[str] = ()
    pair: Sequence[str] = ()

    def __post_init__(self) -> None:
        sides = [set(map(label_word, side)) for side in (self.fail, self.passing, self.ignore)]
        if sum(map(len, sides)) > len(set().union(*sides)):
            raise InputError("give each label to only one of --fail, --pass and --ignore")
        if self.passing and not self.fail:
            raise InputError("--pass needs --fail")

    def respelled(self, same: Mapping[str, str]) -> "NamedLabels":
        return NamedLabels(
            **{k: [*dict.fromkeys(same.get(w, w) for w in v)] for k, v in vars(self).items()}
        )


def same_words(people: set[str], others: set[str]) -> dict[str, str]:
    """One of the people's spellings for each way of writing yes, and for each of no.

    Among more numbers than 0 and 1, those two are points of a scale, and stay apart from words.
    """
    if any(not math.isnan(as_number(word)) for word in people - {"0", "1"}):
        return {}
    chosen = {label_word(w): w for side in (others, people) for w in sorted(side, key=_fullest)}
    return {word: chosen[label_word(word)] for word in people | others}


def _fullest(word: str) -> tuple[int, str]:
    return len(word), word


def gap_words(people: set[str], judge: set[str], named: Sequence[str]) -> set[str]:
    """The words that stand for a blank. One that the user `named` is a label.

    So are `none` and `-` where both sides use them beside words such as `major` or `+`.
    """
    gaps = {word for word in people | judge if is_gap(word)}
    if any(
        word not in _TWO_WAY and math.isnan(as_number(word)) for word in people - gaps - {"skip"}
    ):
        gaps -= {"none", "-"} & people & judge
    return gaps - set(named)


def read_scale(
    people: set[str], judge: dict[str, int], named: NamedLabels, *, ordinal: bool, ask: bool
) -> Scale:
    """Work out the scale from the people's labels and how often the judge gave each of its own.

    With `ask`, two classes other than pass and fail need `fail`: polarity is never guessed.
    """
    if len(people) > MOST_CLASSES:
        raise InputError(
            f"the people used {len(people):,} different labels, and the limit is {MOST_CLASSES}; "
            "check that --human names a column of labels, or round the scores"
        )
    fail = named.fail
    judge = {word: count for word, count in judge.items() if word in people or word != "error"}
    _refuse_odd_labels(people - set(named.passing), fail, ordinal)
    _refuse_two_vocabularies(people, judge, ordinal)
    if ordinal:
        return _ordered_scale(people, fail)
    if people <= set(TRUTHS):
        people, fail = people | {"pass", "fail"}, fail or ["fail"]
    if len(people) > 1 and (absent := [word for word in fail if word not in {*people, *judge}]):
        raise InputError(f"--fail {absent[0]!r} is not a label here; found {_shown(people)}")
    if ask and not fail and len(people - {"skip"}) <= 2:
        raise InputError(
            f"the labels are {_shown(people)}: which one means fail (a defective response)? "
            "Say so with --fail VALUE"
        )
    if fail and ask:
        _refuse_unsettled(people - {"skip", *fail}, judge, named.passing)
    labels = tuple(sorted((people - {"skip"}) | set(fail)))
    return Scale(labels=labels, failing=tuple(fail), pairwise=labels in USUAL_PAIRS)


def read_verdicts(
    column: Codes, words: Sequence[str], scale: Scale, threshold: float | None = None
) -> JudgeColumn:
    """`column` indexes `words`, whose first is the blank. A score below `threshold` fails."""
    score, unusable = np.array([as_number(word) for word in words]), error_code(scale)
    code = np.array([code_of(word, scale) for word in words])
    if scale.ordered:
        code[code == skip_code(scale)] = unusable
    error = np.isin(words, ("", "error")) & (code == unusable)
    stray = (code == unusable) & ~error
    if threshold is not None:
        code, error, stray = _cut(score, scale, threshold), np.isnan(score), np.zeros_like(stray)
    nearest = code
    if scale.ordered:
        points = np.array(scale.labels, float)
        within = (score >= points[0]) & (score <= points[-1])
        # Halfway between a failing point and a passing one, it fails.
        distance = np.abs(score[:, None] - points) - 1e-12 * np.isin(scale.labels, scale.failing)
        nearest, stray = np.where(within, distance.argmin(axis=1), unusable), stray & ~within
    return JudgeColumn(
        code=code[column],
        nearest=nearest[column],
        score=score[column],
        error=error[column],
        stray=stray[column],
    )


def _cut(score: NDArray[np.float64], scale: Scale, threshold: float) -> Codes:
    if scale.ordered or len(scale.failing) != 1 or len(scale.passing) > 1:
        raise InputError(
            "--threshold compares scores with pass/fail labels, but the people used "
            f"{_shown(scale.labels)}; for scores on both sides use --scale ordinal alone"
        )
    failed, unusable = code_of(scale.failing[0], scale), error_code(scale)
    passed = code_of(scale.passing[0], scale) if scale.passing else unusable
    return np.select([np.isnan(score), score < threshold], [unusable, failed], passed)


def _ordered_scale(people: set[str], fail: Sequence[str]) -> Scale:
    labels = sorted(people | set(fail), key=float)
    if fail and set(fail) not in (set(labels[: len(fail)]), set(labels[-len(fail) :])):
        raise InputError(
            f"the failing scores must lie together at one end of {_shown(labels)}; "
            "name each of them, as in --fail 1 --fail 2"
        )
    return Scale(labels=tuple(labels), ordered=True, failing=tuple(fail))


def _refuse_odd_labels(people: set[str], fail: Sequence[str], ordinal: bool) -> None:
    if ordinal and (words := [word for word in {*people, *fail} if math.isnan(as_number(word))]):
        raise InputError(
            f"an ordinal scale needs numbers, but found {_shown(words)}; "
            "number the labels in their order, or use --scale nominal"
        )
    # A misspelt label would otherwise count as a class.
    slips = [word for word in people - set(TRUTHS) if get_close_matches(word, TRUTHS, cutoff=0.75)]
    if {"pass", "fail"} <= people and slips:
        raise InputError(
            f"beside pass and fail, the people's labels hold {_shown(slips)}; "
            "correct those cells, or leave them blank where nobody gave a label"
        )


def _refuse_unsettled(others: set[str], judge: dict[str, int], passing: Sequence[str]) -> None:
    """Of several labels that do not fail, one that the judge never gives may be no verdict."""
    if odd := others - {"pass", *(passing or (judge if len(others) > 1 else others))}:
        word = shlex.quote(shorten(min(odd), 40))
        raise InputError(
            f"the people also used {_shown(odd)}: is such an item good, defective or not labelled? "
            f"Name each label with --pass, --fail or --ignore, as in --ignore {word}"
        )


def _refuse_two_vocabularies(people: set[str], judge: dict[str, int], ordinal: bool) -> None:
    """A few odd verdicts are only wrong. A judge that words the classes differently is refused."""
    known = people | {"skip"} | (set(TRUTHS) if people <= set(TRUTHS) else set())
    strays = set(judge) - known
    if ordinal:
        lowest, highest = min(map(float, people)), max(map(float, people))
        strays = {word for word in strays if not lowest <= as_number(word) <= highest}
    if not strays or people <= set(judge) or len(people | set(judge)) <= 2:
        return
    ours, theirs = (np.sort([as_number(word) for word in side]) for side in (judge, people))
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


def _shown(labels: Any) -> str:
    return "{" + listing((shorten(label, 24) for label in sorted(labels)), 10) + "}"
