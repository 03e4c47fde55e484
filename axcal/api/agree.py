"""`axcal agree`."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Literal

from axcal.agreement.findings import AgreeOptions, measure_agreement
from axcal.agreement.labels import NamedLabels
from axcal.agreement.table import Columns, read_recorded
from axcal.core.errors import InputError, unknown
from axcal.core.text import several
from axcal.formats.outputs import check_output
from axcal.formats.tables.reading import TableSource, read_table, write_table
from axcal.formats.truths import spelling
from axcal.project.loading import files_of
from axcal.report.html.page import check_report, write_page
from axcal.report.results.agree import AgreeResult


def agree(
    table: TableSource,
    *,
    judge: str | Sequence[str],
    human: str | Sequence[str],
    group: str | None = None,
    fail: str | float | Sequence[str | float] | None = None,
    passing: str | float | Sequence[str | float] | None = None,
    ignore: str | float | Sequence[str | float] | None = None,
    scale: Literal["nominal", "ordinal"] = "nominal",
    epsilon: float = 0.2,
    by: str | Sequence[str] = (),
    id: str | None = None,
    rater: str | None = None,
    threshold: float | None = None,
    swapped: str | Sequence[str] | None = None,
    pair: Sequence[str | float] | None = None,
    confidence: float = 0.95,
    min_kappa: float = 0.6,
    output: str | PathLike[str] | None = None,
    report: str | PathLike[str] | None = None,
) -> AgreeResult:
    """Measure a judge's recorded verdicts against one or more people's labels.

    Positive means defective. A blank or unusable verdict counts as wrong; an item without a human
    label, or on which the people tie, is left out and reported.

    Args:
        table: A file or a DataFrame, with a row for each item or for each rating.
        judge: The column of the judge's verdicts. Several are ranked, and the rest of the result is
            about the first.
        human: The column of each rater's labels.
        group: The column of the source that items share.
        fail: The labels that mean defective, unless they are pass and fail.
        passing: The labels that mean good, where the people used several.
        ignore: Labels to read as blank, such as `unclear`.
        scale: On an `ordinal` one, a near miss counts less.
        epsilon: The judge's handicap in the alternative-annotator test.
        by: Columns to slice by.
        id: The column that names the items; by default `id`, or else the row's number.
        rater: With a row for each rating, the column of who gave it; by default `rater`.
        threshold: The judge gives scores, and one below this fails.
        swapped: For pairs, the column of verdicts given in the reversed order. They name the
            winner by its place in the original one. Give one for each judge.
        pair: The labels of the two answers, unless they are 1 and 2, or A and B.
        confidence: Of each one-sided bound.
        min_kappa: People who agree less than this bring a warning.
        output: A file for the items on which the judge and the people differ.
        report: A file for an HTML report.

    >>> rows = [{"llm": "fail", "me": "fail"}, {"llm": "pass", "me": "fail"}]
    >>> agree(rows, judge="llm", human="me").tpr.value
    0.5
    """
    if scale not in ("nominal", "ordinal"):
        raise InputError(unknown("scale", scale, ("nominal", "ordinal")))
    judges, others = several(judge), several(swapped or None)
    if not all([judges, several(human), *judges, *several(human)]):
        raise InputError("name the judge's column, and at least one column of human labels")
    if others and len(others) != len(judges):
        raise InputError("give --swapped once for each --judge, in the same order")
    if pair and (not swapped or len(pair) != 2):
        raise InputError("--pair takes two labels, and needs --swapped")
    given = {"fail": fail, "passing": passing, "ignore": ignore, "pair": pair}
    named = NamedLabels(**{k: [*map(spelling, several(words))] for k, words in given.items()})
    options = AgreeOptions(
        ordinal=scale == "ordinal",
        threshold=threshold,
        swapped=bool(swapped),
        epsilon=epsilon,
        confidence=confidence,
        min_kappa=min_kappa,
    )
    if output:
        check_output(Path(output), table, *files_of())
    if report:
        check_report(Path(report))
    columns = Columns(
        judges=[*judges, *others],
        humans=several(human),
        group=group,
        id=id,
        rater=rater,
        by=several(by),
        scores=options.scores,
    )
    recorded = read_recorded(table, columns, named)
    found = measure_agreement(recorded, options, details=bool(report))
    if output:
        write_table(Path(output), (row for _, row in read_table(found.disagreements)))
    result = AgreeResult(**vars(found), report=str(report) if report else None)
    if report:
        write_page(result._page(), Path(report))
    return result
