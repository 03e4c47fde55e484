"""What the words in a table of recorded verdicts mean: the classes, and which of them fail."""

import math
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
from numpy.typing import NDArray

from axcal.core.errors import InputError
from axcal.core.scales import PASS_FAIL, Scale
from axcal.core.text import listing, shorten
from axcal.core.verdicts import TRUTHS
from axcal.formats.truths import as_number, is_gap, label_word
from axcal.measuring.observations import Codes, Flags, code_of, error_code

MOST_CLASSES = 101
USUAL_PAIRS = (("1", "2"), ("a", "b"), ("model_a", "model_b"))
_MOST_STRAYS = 0.2
_TWO_WAY = {"pass", "fail", "true", "false", "yes", "no"}


@dataclass(frozen=True, kw_only=True)
class JudgeColumn:
    """A judge's column, read against a scale, with one entry an item.

    Attributes:
        code: As in `Observations`, where anything but a label or a skip is an error. A score
            between two points of the scale is the nearer one.
        score: NaN where the cell holds no number.
        error: A blank, or the word itself.
        stray: A label that no person used.
        own_scale: Its scores are not on the people's scale, so only their order can be compared.
    """

    code: Codes
    score: NDArray[np.float64]
    error: Flags
    stray: Flags
    own_scale: bool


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
    people: set[str],
    judges: Mapping[str, Counter[str]],
    named: NamedLabels,
    *,
    ordinal: bool,
    ask: bool,
) -> Scale:
    """Work out the scale from the people's labels and how often each judge gave its own.

    With `ask`, two classes other than pass and fail need `fail`: polarity is never guessed.
    """
    if len(people) > MOST_CLASSES:
        raise InputError(
            f"the people used {len(people):,} different labels, and the limit is {MOST_CLASSES}; "
            "check that --human names a column of labels, or round the scores"
        )
    fail = named.fail
    judge = set().union(*judges.values())
    _refuse_odd_labels(people - set(named.passing), fail, ordinal)
    for name, given in judges.items():
        _refuse_two_vocabularies(people, name, given, ordinal)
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
    if fail and ask and (judges or named.passing or not _all_numbers(people)):
        _refuse_unsettled(people - {"skip", *fail}, judge, named.passing)
    labels = tuple(sorted((people - {"skip"}) | set(fail)))
    return Scale(labels=labels, failing=tuple(fail), pairwise=labels in USUAL_PAIRS)


def read_verdicts(
    column: Codes, words: Sequence[str], scale: Scale, threshold: float | None = None
) -> JudgeColumn:
    """`column` indexes `words`, whose first is the blank.

    A score on the failing side of `threshold` fails, and the codes are then those of `two_sided`.
    """
    score, unusable = np.array([as_number(word) for word in words]), error_code(scale)
    code = np.array([code_of(word, scale) for word in words])
    if scale.ordered:
        points = np.array(scale.labels, float)
        # Halfway between a failing point and a passing one, it fails.
        distance = np.abs(score[:, None] - points) - 1e-12 * np.isin(scale.labels, scale.failing)
        within = (score >= points[0]) & (score <= points[-1])
        code = np.where(within, distance.argmin(axis=1), unusable)
    error = np.isin(words, ("", "error")) & (code == unusable)
    stray = (code == unusable) & ~error
    own_scale = scale.ordered and _on_another_scale(score[column], np.array(scale.labels, float))
    if own_scale or threshold is not None:
        error, stray = np.isnan(score), np.zeros_like(stray)
    if threshold is not None:
        code = _cut(score, scale, threshold)
    return JudgeColumn(
        code=code[column],
        score=score[column],
        error=error[column],
        stray=stray[column],
        own_scale=own_scale,
    )


def two_sided(scale: Scale) -> Scale:
    """The scale itself if it has one label on each side, and else pass and fail."""
    return scale if len(scale.failing) == 1 >= len(scale.passing) else PASS_FAIL


def direction(scale: Scale) -> int:
    """1 where low scores fail, and -1 where the high ones do."""
    return -1 if scale.ordered and scale.labels[0] not in scale.failing else 1


def _cut(score: NDArray[np.float64], scale: Scale, threshold: float) -> Codes:
    if not scale.failing:
        raise InputError(
            f"--threshold needs to know which of the people's labels {_shown(scale.labels)} fail; "
            "name each with --fail"
        )
    sides = two_sided(scale)
    failed, unusable = code_of(sides.failing[0], sides), error_code(sides)
    passed = code_of(sides.passing[0], sides) if sides.passing else unusable
    fails = direction(scale) * (score - threshold) < 0
    return np.select([np.isnan(score), fails], [unusable, failed], passed)


def _on_another_scale(scores: NDArray[np.float64], points: NDArray[np.float64]) -> bool:
    """Whether many scores lie outside the people's range, or all keep to a corner of it.

    A judge may well give a point at either end that these people happened not to use.
    """
    if not len(scores := scores[np.isfinite(scores)]):
        return False
    lowest, highest = min(points[0], 1), points[-1] + (points[-1] > 1)
    if np.mean((scores < lowest) | (scores > highest)) > _MOST_STRAYS:
        return True
    is_share = scores.min() >= 0 and scores.max() <= 1 < points[-1]
    return bool(len(np.unique(scores)) > 2 and (is_share or 0 < 4 * scores.max() <= points[-1]))


def _all_numbers(words: Iterable[str]) -> bool:
    return not any(math.isnan(as_number(word)) for word in words)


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
            "number the labels in their order, or drop --scale, and give --threshold for scores"
        )
    # A misspelt label would otherwise count as a class.
    slips = [word for word in people - set(TRUTHS) if get_close_matches(word, TRUTHS, cutoff=0.75)]
    if {"pass", "fail"} <= people and slips:
        raise InputError(
            f"beside pass and fail, the people's labels hold {_shown(slips)}; "
            "correct those cells, or leave them blank where nobody gave a label"
        )


def _refuse_unsettled(others: set[str], judge: set[str], passing: Sequence[str]) -> None:
    """Of several labels that do not fail, one that the judge never gives may be no verdict."""
    if odd := others - {"pass", *(passing or (judge if len(others) > 1 else others))}:
        word = shlex.quote(shorten(min(odd), 40))
        raise InputError(
            f"the people also used {_shown(odd)}: is such an item good, defective or not labelled? "
            f"Name each label with --pass, --fail or --ignore, as in --ignore {word}"
        )


def _refuse_two_vocabularies(
    people: set[str], name: str, given: Counter[str], ordinal: bool
) -> None:
    """A few odd verdicts are only wrong. A judge that words the classes differently is refused."""
    judge = {word for word in given if word in people or word != "error"}
    strays = judge - people - {"skip"} - (set(TRUTHS) if people <= set(TRUTHS) else set())
    numbers = {word for word in judge if _all_numbers([word])}
    is_graded = len(people) > 2 and _all_numbers(people)
    if ordinal:
        strays -= numbers
    elif people <= judge and not (is_graded and strays <= numbers):
        return
    shifted = _is_shifted(numbers, people, ordinal)
    frequent = sum(map(given.__getitem__, strays)) > _MOST_STRAYS * sum(
        map(given.__getitem__, judge)
    )
    if len(people | judge) <= 2 or not (shifted or frequent):
        return
    advice = "recode one side so that both use the same labels"
    if numbers and not ordinal and not shifted:
        advice += f", or give {'--scale ordinal' if is_graded else '--threshold'} for scores"
    who = "the judge" if name == "judge" else f"the judge {name!r}"
    raise InputError(f"{who} uses {_shown(judge)} and the people use {_shown(people)}; {advice}")


def _is_shifted(judge: set[str], people: set[str], ordinal: bool) -> bool:
    """On a scale, a judge may well keep to higher scores; only 0 against 1 shows a new origin."""
    ours, theirs = (np.sort([as_number(word) for word in side]) for side in (judge, people))
    if not (len(ours) == len(theirs) > 1 and np.ptp(ours - theirs) == 0):
        return False
    return {ours[0], theirs[0]} == {0, 1} if ordinal else bool(ours[0] != theirs[0])


def _shown(labels: Any) -> str:
    return "{" + listing((shorten(label, 24) for label in sorted(labels)), 10) + "}"
