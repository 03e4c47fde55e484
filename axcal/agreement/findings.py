"""Everything that one table of recorded verdicts shows about a judge."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from axcal.agreement.details import details_of, slices_of
from axcal.agreement.labels import JudgeColumn, read_scale, read_verdicts
from axcal.agreement.measures import JudgeAgainstPeople, among_people
from axcal.agreement.ranking import rank_judges
from axcal.agreement.results import MOST_LISTED, Agreement, Conflict, SliceMeasures
from axcal.agreement.table import Recorded
from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.core.scales import Scale
from axcal.core.text import shorten
from axcal.formats.tables.cells import cell_number
from axcal.measuring.observations import Codes, Rows, code_of
from axcal.measuring.raters import TIE, UNLABELLED, consensus_of
from axcal.stats.alt_test import alt_test
from axcal.stats.raters import Ratings

_SMALL = 50_000
"""Up to this many items, reading their text costs little, so a later report can show it."""


@dataclass(frozen=True, kw_only=True)
class AgreeOptions:
    """How to read and measure the table; `axcal.agree` describes each."""

    ordinal: bool
    threshold: float | None
    swapped: bool
    epsilon: float
    confidence: float
    min_kappa: float

    def __post_init__(self) -> None:
        if not 0.5 < self.confidence < 1:
            raise InputError(f"confidence is {self.confidence}; it must lie between 0.5 and 1")
        for name, share in (("epsilon", self.epsilon), ("min_kappa", self.min_kappa)):
            if not 0 <= share <= 1:
                raise InputError(f"{name} is {share}; it must be from 0 to 1")
        if self.threshold is not None and (self.swapped or not math.isfinite(self.threshold)):
            raise InputError("--threshold must be a finite number, and does not go with --swapped")

    @property
    def scores(self) -> bool:
        return self.ordinal or self.threshold is not None


def measure_agreement(recorded: Recorded, options: AgreeOptions, *, details: bool) -> Agreement:
    """With `details`, the text of each disagreement is read however large the table is."""
    words, scale = recorded.words, _scale_of(recorded, options)
    codes = np.array([code_of(word, scale) for word in words])
    ratings = replace(recorded.ratings, label=codes[recorded.ratings.label])
    truth = consensus_of(ratings, scale)
    rows, ties = np.flatnonzero(truth >= 0), recorded.ids[truth == TIE]
    orders = _orders(recorded, options)
    judges = {
        name: JudgeAgainstPeople(
            scale=scale,
            truth=truth,
            judge=_read_judge(recorded, name, scale, options.threshold),
            group=ratings.group,
            confidence=options.confidence,
            cut=options.threshold is not None,
        )
        for name in orders
    }
    ranked_by, ranking = rank_judges(judges, rows) if len(judges) > 1 else (None, None)
    name = ranking[0].judge if ranking else next(iter(judges))
    against, judge, (column, *other_order) = judges[name], judges[name].judge, orders[name]
    swapped = read_verdicts(other_order[0], words, scale) if other_order else None
    wrong = against.wrong(rows)
    disagreements = pd.DataFrame(
        {
            "id": recorded.ids[wrong].astype(str),
            "human": np.array([*scale.labels, "skip"], object)[truth[wrong]],
            "judge": np.array(["error", *words[1:]], object)[column[wrong]],
        }
    )
    for by, values in slices_of(recorded, wrong).items():
        disagreements[f"by {by}" if by in disagreements else by] = values
    verdicts = np.array([*scale.labels, "skip", "error"], object)[judge.code[wrong]].tolist()
    strays = _tally(column[rows][judge.stray[rows]], words)
    found = Agreement(
        **vars(against.measures(rows)),
        judge=name,
        ranked_by=ranked_by,
        ranking=ranking,
        fail=list(scale.failing),
        groups=len(np.unique(ratings.group[rows])),
        grouped_by=recorded.group_rule,
        matrix=against.matrix(rows),
        ordinal=against.ordinal(rows) if scale.ordered and len(rows) else None,
        roc=against.roc(rows) if scale.failing and options.scores else None,
        pairwise=against.both_orders(rows, swapped, recorded.named.pair) if swapped else None,
        humans=None,
        alt_test=None,
        slices=_slices(recorded, against, rows),
        unlabelled=int((truth == UNLABELLED).sum()),
        tied=len(ties),
        ties=ties[:MOST_LISTED].astype(str).tolist(),
        conflicts=[
            Conflict(str(recorded.ids[item]), who) for item, who in recorded.conflicts[:MOST_LISTED]
        ],
        stray_labels=dict(strays.most_common(MOST_LISTED)),
        disagreeing=len(wrong),
        disagreements=disagreements,
        details=details_of(recorded, wrong, disagreements, verdicts)
        if details or len(truth) <= _SMALL
        else [],
        notes=recorded.notes,
        warnings=[],
    )
    found.warnings.extend(_assumed(against, recorded))
    if against.only_ranks:
        found.notes.append(Note("only_ranks", judge=name))
    found.warnings.extend(_warnings(found, recorded, strays, ties))
    if len(recorded.raters) > 1:
        return _with_raters(found, ratings, recorded.raters, against, options)
    return found


def _orders(recorded: Recorded, options: AgreeOptions) -> dict[str, list[Codes]]:
    """Each judge's verdicts, and after them those in the swapped order if there are any."""
    names, columns = list(recorded.judges), list(recorded.judges.values())
    count = len(names) // 2 if options.swapped else len(names)
    return {name: columns[at::count] for at, name in enumerate(names[:count])}


def _read_judge(
    recorded: Recorded, name: str, scale: Scale, threshold: float | None
) -> JudgeColumn:
    judge = read_verdicts(recorded.judges[name], recorded.words, scale, threshold)
    if threshold is not None and judge.error.all():
        raise InputError(f"--threshold needs scores, but {name!r} holds no number")
    return judge


def _scale_of(recorded: Recorded, options: AgreeOptions) -> Scale:
    words = recorded.words
    for word in words if options.scores else ():
        if re.fullmatch(r"-?\d+,\d+", word):
            cell_number(word, recorded.table.name)  # Raises: all clear cases were respelled.
    given = {
        name: _tally(np.concatenate(orders), words)
        for name, orders in _orders(recorded, options).items()
    }
    return read_scale(
        {words[word] for word in np.unique(recorded.ratings.label)},
        given if options.threshold is None else {},
        recorded.named,
        ordinal=options.ordinal,
        ask=not options.swapped,
    )


def _slices(recorded: Recorded, against: JudgeAgainstPeople, rows: Rows) -> list[SliceMeasures]:
    slices = []
    for by, (values, codes) in recorded.slices.items():
        for code in np.unique(codes[rows]):
            measures = against.measures(rows[codes[rows] == code])
            slices.append(SliceMeasures(by=by, value=values[code], **vars(measures)))
    return slices


def _with_raters(
    found: Agreement,
    ratings: Ratings,
    raters: Sequence[str],
    against: JudgeAgainstPeople,
    options: AgreeOptions,
) -> Agreement:
    """Adds the raters' agreement with each other, and the alternative-annotator test."""
    scale, warnings = against.scale, list(found.warnings)
    humans = among_people(
        ratings, raters, scale, confidence=options.confidence, min_kappa=options.min_kappa
    )
    if humans.warning:
        warnings.append(humans.warning)
    if against.only_ranks:
        return replace(found, humans=humans, warnings=warnings)
    scale = against.metrics.observations.scale
    ratings = replace(ratings, label=against.as_compared(ratings.label))
    points = np.array(scale.labels, float) if scale.ordered and not against.cut else None
    test = partial(alt_test, ratings, raters, values=points, epsilon=options.epsilon)
    result = test(against.judge.code if points is None else against.judge.score)
    # With one common label and noisy raters, a judge that never reads the item passes too.
    commonest = int(np.bincount(ratings.label).argmax())
    always = np.full(len(ratings.group), commonest if points is None else points[commonest])
    if result.passed and test(always).passed:
        warnings.append(Note("alt_test_shows_nothing", label=(*scale.labels, "skip")[commonest]))
    return replace(found, humans=humans, alt_test=result, warnings=warnings)


def _tally(column: Rows, words: Sequence[str]) -> Counter[str]:
    counts = np.bincount(column).tolist()
    return +Counter(dict(zip(words[1:], counts[1:], strict=False)))


def _assumed(against: JudgeAgainstPeople, recorded: Recorded) -> Iterator[Note]:
    scale = against.scale
    if scale.failing and len(scale.passing) > 1 and not (scale.ordered or recorded.named.passing):
        yield Note("taken_as_passing", labels=[*map(repr, scale.passing)])


def _warnings(
    found: Agreement, recorded: Recorded, strays: dict[str, int], ties: pd.Index
) -> Iterator[Note]:
    if not found.n:
        yield Note("all_tied")
    elif found.confusion and None in (found.tpr.value, found.tnr.value):
        yield Note("one_class")
    if _looks_inverted(found):
        yield Note("inverted")
    if found.pairwise and (found.pairwise.order_consistency.high or 1) < 0.5:
        yield Note("order_decides")
    if strays:
        named = [f"{shorten(word, 24)!r} ({count:,})" for word, count in strays.items()]
        yield Note("stray_labels", labels=named)
    if recorded.conflicts:
        rows = [f"{who} on {recorded.ids[item]}" for item, who in recorded.conflicts]
        yield Note("conflicting_rows", rows=rows)
    if found.tied:
        yield Note("people_tied", ids=[shorten(str(id), 40) for id in ties])
    if found.unlabelled:
        yield Note("unlabelled", count=found.unlabelled)


def _looks_inverted(found: Agreement) -> bool:
    """A kappa just below 0 is common with rare defects, so the misses must also be most items."""
    if found.ordinal:
        # Errors stand in as the farthest score, so many of them look like an inversion too.
        opposed = (found.ordinal.rank_correlation.high or 0) < 0
        return bool(opposed and 5 * found.errors < found.n)
    usable = found.n - found.errors - found.strays
    right = found.n - found.disagreeing
    return bool((found.kappa.value or 0) < 0 and 2 * right < usable)
