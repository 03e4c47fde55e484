"""One table of recorded verdicts and human labels, wide or long, as arrays over its items."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from axcal.agreement.labels import gap_words, plain
from axcal.core.errors import InputError
from axcal.core.text import listing, plural
from axcal.formats.tables.reading import Table, TableSource, read_columns, read_table
from axcal.stats.raters import Ratings

MOST_SLICES = 200
MOST_RATERS = 2000

Codes = NDArray[Any]


@dataclass(frozen=True, kw_only=True)
class Recorded:
    """Labels and verdicts are indexes into `words`, whose first is the blank.

    `conflicts` holds an item, and the rater or judge whose rows for it differ. `rows` has
    each item's first row in `table`, and `unused` names the columns that were not read.
    """

    ids: pd.Index
    words: list[str]
    judges: dict[str, Codes]
    raters: list[str]
    ratings: Ratings
    group_rule: str
    slices: dict[str, tuple[list[str], Codes]]
    conflicts: list[tuple[int, str]]
    notes: list[str]
    table: Table
    rows: Codes
    unused: list[str]


def read_recorded(
    source: TableSource,
    *,
    judges: Sequence[str],
    humans: Sequence[str],
    group: str | None,
    id: str | None,
    rater: str | None,
    by: Sequence[str],
    named: Sequence[str] = (),
) -> Recorded:
    """A table with an id and a rater column is long: the rows of one id are one item.

    In any other table each row is an item, and rows that repeat an id are one group.
    `named` holds words that are labels even if they look like gaps.
    """
    table = read_table(source)
    judges, humans, by = ([*map(table.column, names)] for names in (judges, humans, by))
    if len({*judges, *humans}) < len(judges) + len(humans):
        raise InputError(f"{table.name}: the judge and each rater need a column of their own")
    if rater and len(humans) > 1:
        raise InputError("with --rater, give --human once: the column that holds the labels")
    group = group and table.column(group)
    id = table.column(id or "id") if id or rater else table.find("id")
    if rater:
        rater = table.column(rater)
    elif id and len(humans) == 1 and table.find("rater") not in (*judges, *humans):
        rater = table.find("rater")
    criterion = rater and table.find("criterion")
    frame = read_columns(
        table, [*filter(None, (*judges, *humans, *by, group, id, rater, criterion))]
    )
    if frame.empty:
        raise InputError(f"{table.name} has no rows")

    def coded(name: str, *, full: bool = False) -> tuple[Codes, pd.Index]:
        codes, values = frame[name].cat.codes.to_numpy(np.intp), frame[name].cat.categories
        if full and codes.min() < 0:
            place = f"{table.name} row {codes.argmin() + 1}"
            raise InputError(f"{place}: {name!r} is blank; give it a value on every row")
        return codes, values

    people_say, judge_says = (
        {plain(value) for name in names for value in coded(name)[1]} for names in (humans, judges)
    )
    vocabulary, gaps = {"": 0}, gap_words(people_say, judge_says, named)
    gaps_in: Counter[str] = Counter()

    def worded(name: str) -> Codes:
        codes, values = coded(name)
        words = ["" if word in gaps else word for word in map(plain, values)]
        for code in (code for code, word in enumerate(words) if not word):
            gaps_in[str(values[code])] += int((codes == code).sum())
        known = [vocabulary.setdefault(word, len(vocabulary)) for word in words]
        return np.array([*known, 0], np.int32)[codes]

    rows = np.arange(len(frame))
    source_of, names = (
        coded(id, full=bool(rater)) if id else (rows, pd.RangeIndex(1, len(rows) + 1))
    )
    if source_of.min() < 0:
        blank = np.flatnonzero(source_of < 0)
        source_of[blank] = len(names) + np.arange(len(blank))
        names = names.append(pd.Index([f"row {row + 1}" for row in blank]))
    item, notes = source_of if rater else rows, list(table.notes)
    if criterion and len((asked := coded(criterion, full=True))[1]) > 1:
        item = pd.factorize(item * len(asked[1]) + asked[0])[0]
        notes.append(f"{len(asked[1]):,} criteria are pooled; --by criterion shows each.")
    first = np.unique(item, return_index=True)[1]
    ids = names[source_of[first]]

    def of_item(name: str, codes: Codes) -> Codes:
        values, differs = _one_each(item, codes + 1)
        if differs.any():
            raise InputError(
                f"{table.name}: {name!r} differs among the rows of item "
                f"{ids[int(differs.argmax())]!r}; it must describe the item, not the rating"
            )
        return values - 1

    if group:
        groups, group_rule = of_item(group, coded(group, full=True)[0]), group
    else:
        groups, group_rule = source_of[first], id if id and len(names) < len(ids) else ""
        if group_rule and not rater:
            repeated = int(np.bincount(source_of).argmax())
            notes.append(
                f"Rows that share an id are one group, as {names[repeated]!r} on rows "
                f"{listing(np.flatnonzero(source_of == repeated) + 1)}. If each is one person's "
                "rating of the same item, give --rater."
            )
        if table.named("group"):
            notes.append("The column 'group' is not used; give --group if it names shared sources.")

    conflicts: list[tuple[int, str]] = []
    verdicts = {}
    for name in judges:
        verdicts[name], differs = _one_each(item, worded(name))
        conflicts += [(index, name) for index in np.flatnonzero(differs).tolist()]

    if rater:
        who, people = coded(rater, full=True)
        raters = [str(name) for name in people]
        if len(raters) > MOST_RATERS:
            raise InputError(
                f"{table.name}: {rater!r} names {len(raters):,} raters, and the limit is "
                f"{MOST_RATERS:,}; check that --rater is the right column"
            )
        pair, pairs = pd.factorize(item * len(raters) + who)
        label, differs = _one_each(pair, worded(humans[0]))
        rated, who = np.divmod(pairs, len(raters))
        conflicts += [(int(rated[at]), raters[who[at]]) for at in np.flatnonzero(differs)]
        given = label > 0
        ratings = Ratings(item=rated[given], rater=who[given], label=label[given], group=groups)
        notes.append(f"{plural(len(rows), 'row')} of ratings make {plural(len(ids), 'item')}.")
    else:
        raters = list(humans)
        labels = np.column_stack([worded(name) for name in humans])
        ratings = Ratings.from_table(np.where(labels > 0, labels, -1), groups)
    if not len(ratings.item):
        raise InputError(f"{table.name}: no row has a human label in {', '.join(humans)}")

    if gaps_in:
        shown = listing(f"{word!r} ({count:,})" for word, count in gaps_in.items())
        notes.append(f"Read as blank: {plural(gaps_in.total(), 'cell')} with {shown}.")

    slices = {}
    for name in by:
        codes, values = coded(name)
        if len(values) > MOST_SLICES:
            raise InputError(
                f"{table.name}: --by {name} has {len(values):,} values, and the limit is "
                f"{MOST_SLICES}; put them into bands first"
            )
        slices[name] = (["(blank)", *map(str, values)], of_item(name, codes) + 1)
    return Recorded(
        ids=ids,
        words=list(vocabulary),
        judges=verdicts,
        raters=raters,
        ratings=ratings,
        group_rule=group_rule,
        slices=slices,
        conflicts=conflicts,
        notes=notes,
        table=table,
        rows=first,
        unused=[name for name in table.columns if name not in frame.columns],
    )


def _one_each(key: Codes, codes: Codes) -> tuple[Codes, NDArray[np.bool_]]:
    """For each key, the one code other than 0 on its rows, or 0; and whether its rows differ."""
    value, differs = np.zeros(key.max() + 1, codes.dtype), np.zeros(key.max() + 1, bool)
    value[key[codes > 0]] = codes[codes > 0]
    differs[key[(codes > 0) & (codes != value[key])]] = True
    return np.where(differs, 0, value), differs
