"""A table of items through a grader: a row for each verdict, and totals for each criterion."""

import pickle
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from tempfile import TemporaryFile

from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.core.labels import Label, by_item, edited_note, truth_of
from axcal.core.messages import as_text
from axcal.core.notes import Note
from axcal.core.text import listing, shorten
from axcal.formats.layouts import names_field
from axcal.formats.tables.cells import cell_text, name_key
from axcal.grading.grader import Grader
from axcal.grading.likeness import Likeness
from axcal.grading.results import CriterionGrades, Slice, VerdictRow
from axcal.grading.totals import Totals, against_pass_mark
from axcal.judges.outcomes import shown_text
from axcal.running.runner import Runner

BLANK = "(blank)"
MOST_VALUES = 1000

_FIELDS = ("group", "id", "query", "context", "reference", "origin")
_SAMPLE_OF_A_SLICE = 30


class _Part:
    """The whole table, or one slice of it."""

    def __init__(self, grader: Grader, likeness: Likeness):
        self.grader, self.likeness = grader, likeness
        self.totals = {id: Totals() for id in grader.judges}

    def grades(self, id: str, unlike: str = "") -> CriterionGrades:
        return self.totals[id].grades(self.grader, id, unlike or self.likeness.unlike(id))


class TableGrader:
    """`check` the items, `run` them, and then read the totals. The rows wait on disk.

    `labels` are people's, on a random sample of the items. `by` are the columns to slice by, and
    `headers` those that the user gave to fields.
    """

    def __init__(
        self, grader: Grader, labels: Iterable[Label], by: Sequence[str], headers: Mapping[str, str]
    ):
        self.grader = grader
        self.groups: dict[str, int] = {}
        self._labels, self._headers = by_item(labels), headers
        self._whole = _Part(grader, Likeness(grader))
        self._slices: dict[str, dict[str, _Part]] = {
            column: defaultdict(lambda: _Part(grader, Likeness(grader, _SAMPLE_OF_A_SLICE)))
            for column in by
        }
        self._spool, self._written = TemporaryFile(), 0  # noqa: SIM115
        weakref.finalize(self, self._spool.close)

    @property
    def count(self) -> int:
        return self._whole.likeness.count

    def check(self, items: Iterable[Item]) -> list[Note]:
        """Read everything once, so that a bad last line is found before a call is paid for.

        Returns warnings about the items and their labels.
        """
        unmatched, edited, columns, counted = set(self._labels), [], {"group"}, False
        for item in items:
            unmatched.discard(item.id)
            columns.update(item.metadata, item.extra)
            if given := self._labels.get(item.id):
                edited += [item.id for label in given if not label.fits(item)]
                counted = counted or truth_of(item, given).origin == "human"
            for part in self._parts(item):
                part.likeness.add(item)
        if unmatched:
            raise InputError(f"labels: no item has the id {listing(sorted(unmatched))}")
        notes = [*self._whole.likeness.warnings(), *edited_note(edited)]
        for column, slices in self._slices.items():
            if slices.keys() == {BLANK}:
                raise InputError(
                    f"--by: no item has a value in {unknown('column', column, columns)}"
                )
            notes += _look_alike_notes(column, slices)
        if self._labels and not counted:
            notes.append(Note("no_label_counts"))
        return notes

    async def run(self, items: Iterable[Item], runner: Runner) -> None:
        grader = self.grader
        stamps = {
            id: {"judge": grader.judges[id], "status": certificate.criteria[id].status}
            | {"rubric": grader.project.rubric.hash[:12], "pair": certificate.pair_hash[:12]}
            for id, certificate in grader.certificates.items()
        }
        async for item, verdicts in grader.grade(items, self.count, runner):
            group, parts = self.groups.setdefault(item.group, len(self.groups)), self._parts(item)
            truths = truth_of(item, self._labels.get(item.id, ()))
            human = truths.labels if truths.origin == "human" else {}
            for id, verdict in verdicts.items():
                for part in parts:
                    part.totals[id].add(item.id, group, verdict, human.get(id))
                texts = shown_text(item) if verdict.outcome in ("fail", "error") else {}
                row = VerdictRow(item.id, item.group, id, verdict, stamps[id], texts)
                pickle.dump(row, self._spool)
                self._written += 1

    def criteria(self, pass_mark: float | None) -> dict[str, CriterionGrades]:
        found = {id: self._whole.grades(id) for id in self.grader.judges}
        if pass_mark is not None:
            for id, grades in found.items():
                exact = self.grader.exact(id) and not self._whole.totals[id].contradicted
                gate = against_pass_mark(grades, pass_mark, exact=exact, doubt=self._doubt(id))
                found[id] = replace(grades, gate=gate)
        return found

    def _doubt(self, id: str) -> str:
        """Why the skips could hide defects; "" when they are in order."""
        totals = self._whole.totals[id]
        if totals.skipped_defects:
            return f"The judge skipped {totals.skipped_defects:,} items that people failed."
        criterion = next(c for c in self.grader.project.rubric.criteria if c.id == id)
        most = self.grader.policy(id).max_error_rate * totals.counts.total()
        if not (criterion.skipped or self.grader.exact(id)) and totals.counts["skip"] > most:
            return "The judge skipped items, but the criterion has no `skipped` condition."
        return ""

    def slices(self) -> dict[str, dict[str, Slice]]:
        """A slice may be too small to show that it is unlike, so the whole's finding holds too."""
        unlike = {id: self._whole.likeness.unlike(id) for id in self.grader.judges}
        return {
            column: {
                value: Slice(
                    n=part.likeness.count,
                    criteria={id: part.grades(id, why) for id, why in unlike.items()},
                )
                for value, part in sorted(slices.items())
            }
            for column, slices in self._slices.items()
        }

    def rows(self) -> Iterator[VerdictRow]:
        self._spool.seek(0)
        return (pickle.load(self._spool) for _ in range(self._written))

    def _parts(self, item: Item) -> list[_Part]:
        parts = [self._whole]
        for column, slices in self._slices.items():
            parts.append(slices[value_in(column, item, self._headers)])
            if len(slices) > MOST_VALUES:
                raise InputError(
                    f"--by {column}: over {MOST_VALUES:,} different values; slice by a coarser "
                    "column, or write each verdict with -o"
                )
        return parts


def value_in(column: str, item: Item, headers: Mapping[str, str]) -> str:
    """`headers` are those that the user gave to fields. Case and spacing of the name are free."""
    key = name_key(column)
    for name, value in (*item.metadata.items(), *item.extra.items()):
        if name_key(name) == key:
            return cell_text(value) or BLANK
    for field in _FIELDS:
        if names_field(column, field) or name_key(headers.get(field, "")) == key:
            return as_text(getattr(item, field)).strip() or BLANK
    return BLANK


def _look_alike_notes(column: str, values: Iterable[str]) -> list[Note]:
    """Names values that differ only in case, spacing or a closing period. They stay apart."""
    spellings = defaultdict(list)
    for value in values:
        spellings[name_key(value).rstrip(".")].append(repr(shorten(value, 40)))
    alike = [" and ".join(same) for same in spellings.values() if len(same) > 1]
    return [Note("slices_look_alike", column=column, values=alike)] if alike else []
