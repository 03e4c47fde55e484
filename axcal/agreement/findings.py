"""Everything that one table of recorded verdicts shows about a judge."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from axcal.agreement.labels import Scale, read_scale, read_verdicts
from axcal.agreement.measures import Comparison, Rows
from axcal.agreement.people import MOST_LISTED, TIE, UNLABELLED, among_people, consensus_of
from axcal.agreement.results import Agreement, Conflict, Disagreement, Slice
from axcal.agreement.table import Recorded
from axcal.core.errors import InputError
from axcal.core.text import listing, plural, shorten
from axcal.formats.tables.cells import cell_number
from axcal.formats.tables.reading import read_columns
from axcal.stats.alt_test import AltTest, alt_test
from axcal.stats.raters import Ratings

_SMALL = 50_000
"""Up to this many items, reading their text costs little, so a later report can show it."""


def measure_agreement(
    recorded: Recorded,
    *,
    fail: Sequence[str],
    ordinal: bool,
    threshold: float | None,
    pair: Sequence[str],
    epsilon: float,
    confidence: float,
    min_kappa: float,
    details: bool,
) -> Agreement:
    words, ratings = recorded.words, recorded.ratings
    (name, column), *others = recorded.judges.items()
    for word in words if ordinal or threshold is not None else ():
        if re.fullmatch(r"-?\d+,\d+", word):
            cell_number(word, recorded.table.name)  # Raises: plain() respelled all clear cases.
    scale = read_scale(
        {words[word] for word in np.unique(ratings.label)},
        _tally(np.concatenate(list(recorded.judges.values())), words) if threshold is None else {},
        fail=fail,
        ordinal=ordinal,
        ask=not others,
    )
    judge = read_verdicts(column, words, scale, threshold)
    if threshold is not None and judge.error.all():
        raise InputError(f"--threshold needs scores, but {name!r} holds no number")
    ratings = replace(ratings, label=read_verdicts(ratings.label, words, scale).code)
    truth = consensus_of(ratings, ordinal=ordinal)
    rows = np.flatnonzero(truth >= 0)
    comparison = Comparison(
        scale=scale, truth=truth, judge=judge, group=ratings.group, confidence=confidence
    )

    humans = contest = None
    doubts = []
    if len(raters := recorded.raters) > 1:
        humans = among_people(
            ratings, raters, ordinal=ordinal, confidence=confidence, min_kappa=min_kappa
        )
        verdicts = judge.score if ordinal else judge.code
        contest = alt_test(ratings, raters, verdicts, values=scale.values, epsilon=epsilon)
        doubts = _weak_alt_test(contest, ratings, raters, scale)
    swapped = read_verdicts(others[0][1], words, scale) if others else None
    wrong = rows[judge.code[rows] != truth[rows]]
    disagreements = pd.DataFrame(
        {
            "id": recorded.ids[wrong].astype(str),
            "human": np.array(scale.classes, object)[truth[wrong]],
            "judge": np.array(["error", *words[1:]], object)[column[wrong]],
        }
    )
    ties = recorded.ids[truth == TIE]
    strays = _tally(column[rows][judge.stray[rows]], words)
    scored = scale.values is not None and len(rows)
    found = Agreement(
        **vars(comparison.measures(rows)),
        judge=name,
        fail=scale.fail,
        groups=len(np.unique(ratings.group[rows])),
        grouped_by=recorded.group_rule or None,
        matrix=comparison.matrix(rows),
        ordinal=comparison.ordinal(rows) if scored else None,
        roc=comparison.roc(rows) if scale.fail and (ordinal or threshold is not None) else None,
        pairwise=comparison.pairwise(rows, swapped, pair) if swapped else None,
        humans=humans,
        alt_test=contest,
        slices=[
            Slice(by=by, value=values[code], **vars(comparison.measures(rows[codes[rows] == code])))
            for by, (values, codes) in recorded.slices.items()
            for code in np.unique(codes[rows])
        ],
        unlabelled=int((truth == UNLABELLED).sum()),
        tied=len(ties),
        ties=ties[:MOST_LISTED].astype(str).tolist(),
        conflicts=[
            Conflict(str(recorded.ids[item]), who) for item, who in recorded.conflicts[:MOST_LISTED]
        ],
        stray_labels=dict(Counter(strays).most_common(MOST_LISTED)),
        disagreeing=len(wrong),
        disagreements=disagreements,
        details=_details(recorded, wrong, disagreements) if details or len(truth) <= _SMALL else [],
        notes=recorded.notes,
        warnings=[],
    )
    return replace(found, warnings=_warnings(found, recorded, strays) + doubts)


def _details(recorded: Recorded, items: Rows, disagreements: pd.DataFrame) -> list[Disagreement]:
    ratings = recorded.ratings
    given: dict[int, dict[str, str]] = {item: {} for item in items.tolist()}
    for at in np.flatnonzero(np.isin(ratings.item, items)):
        rater = recorded.raters[ratings.rater[at]]
        given[ratings.item[at]][rater] = recorded.words[ratings.label[at]]
    return [
        Disagreement(id=id, human=human, judge=judge, texts=text, ratings=labels)
        for (id, human, judge), text, labels in zip(
            disagreements.values, _texts(recorded, items), given.values(), strict=True
        )
    ]


def _texts(recorded: Recorded, items: Rows) -> list[dict[str, str]]:
    if recorded.unused and len(items):
        # No measure rests on these columns, so one that cannot be read is no reason to stop.
        with suppress(InputError):
            rows = read_columns(recorded.table, recorded.unused).iloc[recorded.rows[items]]
            return [
                {k: v for k, v in zip(recorded.unused, row, strict=True) if isinstance(v, str)}
                for row in rows.values
            ]
    return [{} for _ in items]


def _weak_alt_test(
    test: AltTest, ratings: Ratings, raters: Sequence[str], scale: Scale
) -> list[str]:
    """With one common label and noisy raters, a judge that never reads the item passes too."""
    commonest = int(np.bincount(ratings.label).argmax())
    always = np.full(
        len(ratings.group), commonest if scale.values is None else scale.values[commonest]
    )
    if (
        test.passed
        and alt_test(ratings, raters, always, values=scale.values, epsilon=test.epsilon).passed
    ):
        return [
            "The alternative-annotator test shows nothing here: a judge that always says "
            f"{shorten(scale.classes[commonest], 24)!r} passes it too. Go by TPR, TNR and kappa, "
            "or certify the judge as good as the raters with `policy: {rater_margin: 0.1}`."
        ]
    return []


def _tally(column: Rows, words: Sequence[str]) -> dict[str, int]:
    counts = np.bincount(column).tolist()
    return {word: count for word, count in zip(words, counts, strict=False) if word and count}


def _warnings(found: Agreement, recorded: Recorded, strays: dict[str, int]) -> list[str]:
    warnings = []
    if not found.n:
        warnings.append("Inconclusive: the people tied on every item. Add a rater to break ties.")
    elif found.fail and None in (found.tpr.value, found.tnr.value):
        warnings.append("Inconclusive: this needs both good and defective items. Label more.")
    if _looks_inverted(found):
        warnings.append(
            "The judge looks inverted: it does worse than chance. Check that its labels or scores "
            "point the same way as the people's."
        )
    if found.pairwise and (found.pairwise.order_consistency.high or 1) < 0.5:
        warnings.append(
            "Most verdicts change with the order. Check that the swapped column names the winner "
            "by its place in the original order."
        )
    if strays:
        named = (f"{shorten(word, 24)!r} ({count:,})" for word, count in strays.items())
        warnings.append(f"Labels that no person used, counted as wrong: {listing(named)}.")
    if recorded.conflicts:
        named = (f"{who} on {recorded.ids[item]}" for item, who in recorded.conflicts)
        warnings.append(
            f"Conflicting rows: {listing(named)}. A rater's are left out, and a judge's count as "
            "an error; keep the row that is meant."
        )
    if found.tied:
        named = (shorten(str(id), 40) for id in found.ties[:5])
        warnings.append(
            f"The people tied on {plural(found.tied, 'item')}, left out of the judge's rates: "
            f"{', '.join(named)}{', …' * (found.tied > 5)}"
        )
    if found.unlabelled:
        warnings.append(f"No human label, so left out: {plural(found.unlabelled, 'item')}.")
    if found.humans and found.humans.warning:
        warnings.append(found.humans.warning)
    return warnings


def _looks_inverted(found: Agreement) -> bool:
    """A kappa just below 0 is common with rare defects, so the misses must also be most items."""
    if found.ordinal:
        # Errors stand in as the farthest score, so many of them look like an inversion too.
        opposed = (found.ordinal.weighted_kappa.high or 0) < 0
        return bool(opposed and 5 * found.errors < found.n)
    usable = found.n - found.errors - found.strays
    right = found.n - found.disagreeing
    return bool((found.kappa.value or 0) < 0 and 2 * right < usable)
