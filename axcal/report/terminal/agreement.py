"""The account of `axcal agree`."""

from collections.abc import Callable

from axcal.agreement.results import Agreement, Ordinal, RaterAgreement, SliceMeasures
from axcal.core.text import listing, plural, shorten
from axcal.report.view import Block, Heading, Table, Text, bounded_rate, number
from axcal.stats.alt_test import AltTest
from axcal.stats.rate import Rate

MEANINGS = {
    "tpr": ("TPR", "defective items caught"),
    "tnr": ("TNR", "good items accepted"),
    "precision": ("Precision", "flagged items that are defective"),
    "prevalence": ("Prevalence", "items that the people failed"),
    "accuracy": ("Accuracy", "items with the people's label"),
    "balanced_accuracy": ("Balanced accuracy", "the same, each label weighing equally"),
    "kappa": ("Kappa", "agreement beyond chance"),
}
_PAIRWISE = {
    "accuracy_swapped": ("Accuracy, swapped", "with the answers in the other order"),
    "accuracy_both": ("Accuracy, both", "right in both orders"),
    "order_consistency": ("Order consistency", "the same verdict in both orders"),
    "position_bias": ("Position bias", "first-shown chosen less second-shown; 0 is none"),
}
_RANKED_BY = {
    "kappa": "Kappa",
    "weighted_kappa": "Weighted kappa",
    "rank_correlation": "Rank correlation",
}
_SCALE_TELLS = {
    True: "The scale tells more than pass/fail",
    False: "The scale tells no more than pass/fail",
    None: "It is unclear whether the scale tells more than pass/fail",
}
_WIDEST_MATRIX = 7
_MOST_ROWS = 20


def agreement_blocks(found: Agreement) -> list[Block]:
    blocks = ranking_blocks(found) + measure_blocks(found) + _slices(found.slices)
    if found.disagreeing:
        blocks.append(Heading(f"They disagree on {plural(found.disagreeing, 'item')}"))
        shown = [
            [shorten(cell, 40) for cell in row[:3]] for row in found.disagreements.head(3).values
        ]
        blocks.append(Table(["id", "people", "judge"], shown))
        if found.disagreeing > len(shown):
            blocks.append(Text("-o FILE writes them all.", "quiet"))
    blocks += [Text(note, "quiet") for note in found.notes]
    return blocks + [Text(warning, "warn") for warning in found.warnings]


def measure_blocks(found: Agreement) -> list[Block]:
    groups = f" in {plural(found.groups, 'group')} by {found.grouped_by}"
    blocks: list[Block] = [
        Heading(
            f"{found.judge} against people: {plural(found.n, 'item')}"
            + (groups if found.grouped_by else ", taken as independent")
        ),
        _measures(found),
        Text(
            f"Each bound holds alone at {found.accuracy.confidence * 100:g}% confidence. "
            f"Counted as wrong in every rate: {plural(found.errors, 'error')} and "
            f"{plural(found.strays, 'stray label')}"
            + ("; in kappa, a class of their own." if found.errors + found.strays else "."),
            "quiet",
        ),
        *_matrix(found),
    ]
    if found.ordinal:
        blocks += _ordinal(found.ordinal)
    if found.humans:
        blocks += _people(found.humans, found.alt_test)
    return blocks


def ranking_blocks(found: Agreement) -> list[Block]:
    if not found.ranking or not found.ranked_by:
        return []
    measure = _RANKED_BY[found.ranked_by]
    names = ["tpr", "tnr"] if all(judge.confusion for judge in found.ranking) else ["accuracy"]
    names = [] if found.ranked_by == "rank_correlation" else names
    rows = [
        [
            f"{judge.rank}. {shorten(judge.judge, 24)}",
            bounded_rate(judge.score),
            *(number(getattr(judge, name).value) for name in names),
            f"{judge.errors + judge.strays:,}",
            "worse" if judge.worse else "could be as good" if judge.behind else "",
        ]
        for judge in found.ranking
    ]
    columns = ["judge", measure, *(MEANINGS[n][0] for n in names), "unusable", "than the first"]
    return [
        Heading(f"{len(rows)} judges, by {measure.lower()}"),
        Table(columns, rows),
        Text("The best of several tends to do a little worse on new items.", "quiet"),
    ]


def shown_measures(found: Agreement) -> list[str]:
    """Those of `MEANINGS` that apply."""
    if not found.matrix.labels and found.ordinal:
        return []
    return list(MEANINGS)[0 if found.fail else 4 :]


def _measures(found: Agreement) -> Table:
    rows = [_row(*MEANINGS[name], getattr(found, name)) for name in shown_measures(found)]
    if not found.fail and not found.ordinal and not found.pairwise:
        rows.append(["TPR, TNR", number(None), found.tpr.reason or ""])
    if counts := found.confusion:
        for row, hits, n in ((rows[0], counts.tp, found.tpr.n), (rows[1], counts.tn, found.tnr.n)):
            row[2] += f": {hits:,} of {n:,}" if n else ""
    if found.ordinal and found.ordinal.own_scale:
        order = found.ordinal.rank_correlation
        rows.append(_row("Rank correlation", "1 if both put the items in one order", order))
    elif found.ordinal:
        weighted = found.ordinal.weighted_kappa
        rows.append(_row("Weighted kappa", "the same, a near miss counting less", weighted))
    if curve := found.roc:
        meaning = curve.reason or "a defective item scores worse than a good one"
        rows.append(["ROC area", number(curve.auc), meaning])
    if pairwise := found.pairwise:
        rows += [_row(*words, getattr(pairwise, name)) for name, words in _PAIRWISE.items()]
        rows[-4][2] += f"; {pairwise.errors_swapped:,} unusable"
    return Table(["measure", "value (bounds)", "meaning"], rows)


def _matrix(found: Agreement) -> list[Block]:
    labels = [shorten(label, 16) for label in found.matrix.labels]
    counts = found.matrix.counts
    if not 0 < len(labels) <= _WIDEST_MATRIX:
        return []
    columns = [*labels, "other"] if any(row[-1] for row in counts) else labels
    rows = [
        [label, *(f"{count:,}" for count in row[: len(columns)])]
        for label, row in zip(labels, counts, strict=True)
    ]
    return [Text(""), Table(["people ↓ judge →", *columns], rows)]


def _ordinal(scores: Ordinal) -> list[Block]:
    beyond = scores.beyond_pass_fail
    grounds = beyond.reason or (
        f"among items with the same verdict, the scores correlate at {bounded_rate(beyond)}"
    )
    unscored = f" Counted as the far end of the scale: {scores.unscored:,} with no score."
    return [
        Heading("Scores"),
        Text(
            ("" if scores.own_scale else f"RMSE {number(scores.rmse)}, ")
            + f"Pearson {number(scores.pearson)}, "
            f"Spearman {number(scores.spearman)}, Kendall {number(scores.kendall)}."
            + (unscored if scores.unscored else "")
        ),
        Text(f"{_SCALE_TELLS[scores.tells_more]}: {grounds}."),
    ]


def _people(people: RaterAgreement, test: AltTest | None) -> list[Block]:
    pairs = (f"{'–'.join(pair.raters)} {number(pair.kappa)}" for pair in people.pairwise)
    alpha = people.alpha.reason or (
        f"Krippendorff's alpha {bounded_rate(people.alpha)}, Fleiss' kappa "
        f"{number(people.fleiss_kappa)}. Kappa by pair: {listing(pairs, 3)}"
    )
    return [
        Heading(f"The {len(people.raters):,} raters"),
        Text(f"Among themselves: {alpha}."),
        *([Text(f"Alternative-annotator test: {_outcome(test)}.")] if test else []),
        Text(f"Consensus is {people.consensus}.", "quiet"),
    ]


def _outcome(test: AltTest) -> str:
    outcome = test.reason or (
        f"{'passed' if test.passed else 'not passed'}; the judge beats "
        f"{sum(rater.beaten for rater in test.raters)} of {len(test.raters)} raters at "
        f"epsilon {test.epsilon:g}, and wins or ties {test.advantage:.0%} of items"
    )
    if test.raters and test.untested:
        outcome += f". Too few shared items to test: {listing(test.untested)}"
    return outcome


def slice_table(
    slices: list[SliceMeasures],
    name: Callable[[SliceMeasures], str | Text],
    most: int | None = None,
) -> Table:
    """The least accurate first."""
    names = ("tpr", "tnr", "kappa") if slices[0].confusion else ("accuracy", "kappa")
    rows = [
        [
            name(part),
            f"{part.n:,}",
            f"{part.errors:,}",
            *(bounded_rate(getattr(part, n)) for n in names),
        ]
        for part in sorted(slices, key=lambda part: part.accuracy.value or 0)[:most]
    ]
    return Table(["slice", "items", "errors", *(MEANINGS[n][0] for n in names)], rows)


def _slices(slices: list[SliceMeasures]) -> list[Block]:
    if not slices:
        return []
    table = slice_table(slices, lambda part: shorten(f"{part.by} = {part.value}", 30), _MOST_ROWS)
    rest = len(slices) - len(table.rows)
    return [
        Heading("Slices, least accurate first"),
        table,
        *([Text(f"{rest:,} more are in --json and --report.", "quiet")] if rest else []),
    ]


def _row(name: str, meaning: str, rate: Rate) -> list[str]:
    return [name, bounded_rate(rate), rate.reason or meaning]
