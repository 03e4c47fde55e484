"""One table of recorded verdicts and human labels, wide or long, as arrays over its items."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from axcal.agreement.labels import NamedLabels, gap_words, same_words
from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.formats.tables.reading import Table, TableSource, read_columns, read_table
from axcal.formats.truths import of_a_judge_alone, spelling
from axcal.measuring.observations import Codes
from axcal.stats.raters import Ratings

MOST_SLICES = 200
MOST_RATERS = 2000


@dataclass(frozen=True, kw_only=True)
class Columns:
    """The columns that the user named. `judges` has those of the swapped order last.

    With `scores`, the judges' columns hold numbers, whatever the people's do.
    """

    judges: Sequence[str]
    humans: Sequence[str]
    group: str | None = None
    id: str | None = None
    rater: str | None = None
    by: Sequence[str] = ()
    scores: bool = False

    def sheet_in(self, table: Table) -> Table:
        single = filter(None, (self.group, self.id, self.rater))
        return table.holding([*self.judges, *self.humans, *self.by, *single])

    def found_in(self, table: Table) -> "Columns":
        """As the table spells them, and with its `id` and `rater` where none was named."""
        judges, humans = [*map(table.column, self.judges)], [*map(table.column, self.humans)]
        if len({*judges, *humans}) < len(judges) + len(humans):
            raise InputError(f"{table.name}: the judge and each rater need a column of their own")
        if self.rater and len(humans) > 1:
            raise InputError("with --rater, give --human once: the column that holds the labels")
        id = table.column(self.id or "id") if self.id or self.rater else table.find("id")
        rater = self.rater and table.column(self.rater)
        if not rater and id and len(humans) == 1 and table.find("rater") not in (*judges, *humans):
            rater = table.find("rater")
        group, by = self.group and table.column(self.group), [*map(table.column, self.by)]
        return replace(self, judges=judges, humans=humans, group=group, id=id, rater=rater, by=by)


@dataclass(frozen=True, kw_only=True)
class Recorded:
    """Labels and verdicts are indexes into `words`, whose first is the blank.

    `conflicts` holds an item, and the rater or judge whose rows for it differ. `item_of_row`
    says what each row of `table` is about, and `unused` names the columns that were not read.
    """

    ids: pd.Index
    words: list[str]
    named: NamedLabels
    judges: dict[str, Codes]
    raters: list[str]
    ratings: Ratings
    group_rule: str | None
    slices: dict[str, tuple[list[str], Codes]]
    conflicts: list[tuple[int, str]]
    notes: list[Note]
    table: Table
    item_of_row: Codes
    rater_column: str | None
    unused: list[str]


def read_recorded(source: TableSource, columns: Columns, named: NamedLabels) -> Recorded:
    """A table with an id and a rater column is long: the rows of one id are one item.

    In any other table each row is an item, and rows that repeat an id are one group.
    A word that is `named` is a label even if it looks like a gap.
    """
    table = columns.sheet_in(of_a_judge_alone(read_table(source)))
    return _Reader(table, columns.found_in(table), named).read()


class _Reader:
    def __init__(self, table: Table, columns: Columns, named: NamedLabels):
        self.table, self.columns, self.notes = table, columns, list(table.notes)
        self.criterion = columns.rater and table.find("criterion")
        single = (columns.group, columns.id, columns.rater, self.criterion)
        wanted = [*columns.judges, *columns.humans, *columns.by, *filter(None, single)]
        self.frame = read_columns(table, wanted)
        if self.frame.empty:
            raise InputError(f"{table.name} has no rows")
        people, judges = self._spellings(columns.humans), self._spellings(columns.judges)
        labels = [*named.fail, *named.passing, *named.pair]
        self.same = same_words(people - set(named.ignore), {*judges, *labels, *named.ignore})
        self.named = named.respelled(self.same)
        self.gaps = gap_words(people, judges, labels) | set(self.named.ignore)
        self.gaps_seen: Counter[str] = Counter()
        self.words = {"": 0}
        self.conflicts: list[tuple[int, str]] = []
        self.id_of_row, self.names = self._ids()
        self.item_of_row = self._items()
        self.first_rows = np.unique(self.item_of_row, return_index=True)[1]
        self.ids = self.names[self.id_of_row[self.first_rows]]

    def read(self) -> Recorded:
        groups, group_rule = self._groups()
        verdicts = {name: self._verdicts(name) for name in self.columns.judges}
        rater = self.columns.rater
        raters, ratings = self._long_ratings(rater, groups) if rater else self._wide_ratings(groups)
        if not len(ratings.item):
            named = ", ".join(self.columns.humans)
            raise InputError(f"{self.table.name}: no row has a human label in {named}")
        if self.gaps_seen:
            shown = [f"{word!r} ({count:,})" for word, count in self.gaps_seen.items()]
            self.notes.append(Note("read_as_blank", cells=self.gaps_seen.total(), words=shown))
        return Recorded(
            ids=self.ids,
            words=list(self.words),
            named=self.named,
            judges=verdicts,
            raters=raters,
            ratings=ratings,
            group_rule=group_rule,
            slices={name: self._slice(name) for name in self.columns.by},
            conflicts=self.conflicts,
            notes=self.notes,
            table=self.table,
            item_of_row=self.item_of_row,
            rater_column=rater,
            unused=[name for name in self.table.columns if name not in self.frame.columns],
        )

    def _ids(self) -> tuple[Codes, pd.Index]:
        """A row with no id gets one of its own."""
        if not self.columns.id:
            return np.arange(len(self.frame)), pd.RangeIndex(1, len(self.frame) + 1)
        codes, names = self._coded(self.columns.id, full=bool(self.columns.rater))
        if len(blank := np.flatnonzero(codes < 0)):
            codes[blank] = len(names) + np.arange(len(blank))
            names = names.append(pd.Index([f"row {row + 1}" for row in blank]))
        return codes, names

    def _items(self) -> Codes:
        items = self.id_of_row if self.columns.rater else np.arange(len(self.frame))
        if self.criterion:
            codes, criteria = self._coded(self.criterion, full=True)
            if len(criteria) > 1:
                self.notes.append(Note("criteria_pooled", criteria=len(criteria)))
                return pd.factorize(items * len(criteria) + codes)[0]
        return items

    def _groups(self) -> tuple[Codes, str | None]:
        """Each item's group, and the column that gives it."""
        if group := self.columns.group:
            return self._of_item(group, self._coded(group, full=True)[0]), group
        shared_ids = len(self.names) < len(self.ids)
        if shared_ids and not self.columns.rater:
            repeated = int(np.bincount(self.id_of_row).argmax())
            rows = np.flatnonzero(self.id_of_row == repeated) + 1
            self.notes.append(Note("ids_are_groups", id=self.names[repeated], rows=rows))
        if self.table.named("group"):
            self.notes.append(Note("group_column_unused"))
        return self.id_of_row[self.first_rows], self.columns.id if shared_ids else None

    def _verdicts(self, judge: str) -> Codes:
        verdicts, differs = _one_each(self.item_of_row, self._worded(judge))
        self.conflicts += [(item, judge) for item in np.flatnonzero(differs).tolist()]
        return verdicts

    def _wide_ratings(self, groups: Codes) -> tuple[list[str], Ratings]:
        labels = np.column_stack([self._worded(name) for name in self.columns.humans])
        return [*self.columns.humans], Ratings.from_table(np.where(labels > 0, labels, -1), groups)

    def _long_ratings(self, column: str, groups: Codes) -> tuple[list[str], Ratings]:
        rater_of_row, people = self._coded(column, full=True)
        if len(raters := [str(name) for name in people]) > MOST_RATERS:
            raise InputError(
                f"{self.table.name}: {column!r} names {len(raters):,} raters, and the limit is "
                f"{MOST_RATERS:,}; check that --rater is the right column"
            )
        pair_of_row, pairs = pd.factorize(self.item_of_row * len(raters) + rater_of_row)
        label, differs = _one_each(pair_of_row, self._worded(self.columns.humans[0]))
        item, rater = np.divmod(pairs, len(raters))
        self.conflicts += [(int(item[at]), raters[rater[at]]) for at in np.flatnonzero(differs)]
        self.notes.append(Note("ratings_make_items", rows=len(self.frame), items=len(self.ids)))
        given = label > 0
        return raters, Ratings(
            item=item[given], rater=rater[given], label=label[given], group=groups
        )

    def _slice(self, name: str) -> tuple[list[str], Codes]:
        codes, values = self._coded(name)
        if len(values) > MOST_SLICES:
            raise InputError(
                f"{self.table.name}: --by {name} has {len(values):,} values, and the limit is "
                f"{MOST_SLICES}; put them into bands first"
            )
        return ["(blank)", *map(str, values)], self._of_item(name, codes) + 1

    def _coded(self, name: str, *, full: bool = False) -> tuple[Codes, pd.Index]:
        """Each row's index into the column's values; -1 for a blank, which `full` refuses."""
        codes = self.frame[name].cat.codes.to_numpy(np.intp)
        if full and codes.min() < 0:
            place = f"{self.table.name} row {codes.argmin() + 1}"
            raise InputError(f"{place}: {name!r} is blank; give it a value on every row")
        return codes, self.frame[name].cat.categories

    def _spellings(self, names: Sequence[str]) -> set[str]:
        return {spelling(value) for name in names for value in self.frame[name].cat.categories}

    def _worded(self, name: str) -> Codes:
        """Each row's index into `words`."""
        codes, values = self._coded(name)
        indexes = []
        for code, value in enumerate(values):
            word = spelling(value)
            if not (self.columns.scores and name in self.columns.judges):
                word = self.same.get(word, word)
            if word in self.gaps:
                word = ""
                self.gaps_seen[str(value)] += int((codes == code).sum())
            indexes.append(self.words.setdefault(word, len(self.words)))
        return np.array([*indexes, 0], np.int32)[codes]

    def _of_item(self, name: str, codes: Codes) -> Codes:
        values, differs = _one_each(self.item_of_row, codes + 1)
        if differs.any():
            raise InputError(
                f"{self.table.name}: {name!r} differs among the rows of item "
                f"{self.ids[int(differs.argmax())]!r}; it must describe the item, not the rating"
            )
        return values - 1


def _one_each(key: Codes, codes: Codes) -> tuple[Codes, NDArray[np.bool_]]:
    """For each key, the one code other than 0 on its rows, or 0; and whether its rows differ."""
    value, differs = np.zeros(key.max() + 1, codes.dtype), np.zeros(key.max() + 1, bool)
    value[key[codes > 0]] = codes[codes > 0]
    differs[key[(codes > 0) & (codes != value[key])]] = True
    return np.where(differs, 0, value), differs
