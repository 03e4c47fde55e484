"""A table of items through a grader: a row for each verdict, and totals for each criterion."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count, islice
from pathlib import Path

import numpy as np

from axcal.certificates.findings import SpotCheckFinding
from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.core.messages import as_text
from axcal.core.notes import Note
from axcal.core.rubric import Criterion, criterion_of
from axcal.core.text import listing, shorten
from axcal.core.verdicts import Verdict
from axcal.formats.layouts import names_field
from axcal.formats.tables.cells import cell_text, name_key, short_cells
from axcal.formats.tables.reading import read_table
from axcal.grading.draw import Draw, Indices
from axcal.grading.evidence import Evidence
from axcal.grading.gate import Demand, against_mark, decide_gate
from axcal.grading.grader import MOST_HELD, Grader
from axcal.grading.keeping import GradedCriterion, keep_run
from axcal.grading.likeness import Fit, Likeness, too_many_skips
from axcal.grading.release import Release
from axcal.grading.results import Correction, CriterionGrades, GateResult, Slice, VerdictRow
from axcal.grading.scores import converted, one_class
from axcal.grading.spool import Spool
from axcal.grading.totals import Totals
from axcal.judges.masking import masked
from axcal.running.runner import Runner
from axcal.stats.rate import Rate

BLANK = "(blank)"
MOST_VALUES = 1000

_STAMPS = ("judge", "status", "rubric", "pair")
_FIELDS = ("group", "id", "query", "context", "reference", "origin")


class TableGrader:
    """`check` the items, `run` them, and read the totals. A large table's `rows` wait on disk.

    `release` is still empty. `by` are the columns to slice by, and `headers` those that the user
    gave to fields.
    """

    def __init__(
        self, grader: Grader, release: Release, by: Sequence[str], headers: Mapping[str, str]
    ):
        self.grader, self.release, self._headers = grader, release, headers
        self._by_class: dict[tuple[str, str], Evidence] = {}
        self._groups = array("q")
        self._stand_ins: dict[int, dict[str, Verdict]] = {}
        self._slices: dict[str, dict[str, array[int]]] = {column: {} for column in by}
        self._held: list[Item] | None = []
        self.rows = Spool[VerdictRow](in_memory=0)

    @property
    def count(self) -> int:
        return len(self.release)

    @property
    def groups(self) -> int:
        return len(np.unique(self.draw.group))

    @cached_property
    def draw(self) -> Draw:
        return Draw.of_items(self.release.texts, np.array(self._groups, np.intp))

    @cached_property
    def _totals(self) -> dict[str, Totals]:
        return {criterion.id: Totals(criterion) for criterion in self.grader.criteria}

    def check(self, items: Iterable[Item]) -> list[Note]:
        """Read everything once, so that a bad last line is found before a call is paid for.

        Returns warnings about the items and their labels.
        """
        likeness, columns, groups = Likeness(self.grader), {"group"}, dict[str, int]()
        fit = Fit(self.grader)
        for item in items:
            self.grader.refuse_reused_id(item)
            fit.add(item)
            columns.update(item.metadata, item.extra)
            self._add_to_slices(item)
            if stand_ins := self.grader.sealed.stand_ins(item):
                self._stand_ins[self.count] = stand_ins
            self._groups.append(groups.setdefault(item.group, len(groups)))
            self.release.add(item)
            likeness.add(item)
            if self._held is not None and self.count <= MOST_HELD:
                self._held.append(item)
            else:
                self._held = None
        self.grader.admit(self.draw.release)
        notes = [*fit.settle(), *likeness.warnings(), *self.release.check()]
        for column, slices in self._slices.items():
            if slices.keys() == {BLANK}:
                raise InputError(
                    f"--by: no item has a value in {unknown('column', column, columns)}"
                )
            alone = sum(len(own) == 1 and own[0] in self._stand_ins for own in slices.values())
            if 2 * alone > len(self._stand_ins) > 1:
                raise InputError(
                    f"--by {column}: that would show the judge's verdict on each sealed item; "
                    "slice by a coarser column"
                )
            notes += _look_alike_notes(column, slices)
        return notes

    async def run(self, read_again: Callable[[], Iterable[Item]], runner: Runner) -> None:
        grader, items = self.grader, self._held or read_again()
        self.rows, self._held = Spool(in_memory=MOST_HELD if self._held else 0), None
        stamps = {
            id: {"judge": grader.judges[id], "status": certificate.criteria[id].status}
            | {"rubric": grader.project.rubric.hash[:12], "pair": certificate.pair_hash[:12]}
            for id, certificate in grader.certificates.items()
        }
        numbers = count()
        async for item, verdicts in grader.grade(items, self.count, runner):
            stand_ins = self._stand_ins.get(next(numbers), {})
            for totals in self._totals.values():
                totals.add(item, verdicts)
            slices = {column: value_in(column, item, self._headers) for column in self._slices}
            cells = short_cells(item.metadata)
            for question, given in verdicts.items():
                id, sealed = criterion_of(question), question in stand_ins
                verdict = stand_ins.get(question, given)
                poor = item.blind() if _is_poor(verdict, self._totals[id].criterion) else None
                row = VerdictRow(
                    item.id, item.group, question, verdict, stamps[id], poor, slices, cells, sealed
                )
                self.rows.add(row)

    def evidence(self, id: str) -> Evidence:
        totals, false_fails = self._totals[id], self.grader.false_fails(id)
        return self.release.evidence(totals.criterion, self.draw, totals.scores, false_fails)

    def criteria(self, demands: Mapping[str, Demand]) -> dict[str, CriterionGrades]:
        found = {}
        for id in self.grader.judges:
            evidence = self.evidence(id)
            grades = self._grades(id, evidence, np.arange(self.count))
            gate = self._gate(id, demands[id], grades, evidence) if id in demands else None
            found[id] = replace(grades, correction=Correction.of(evidence), gate=gate)
        return found

    def keep(
        self, criteria: Mapping[str, CriterionGrades], name: str | None = None
    ) -> list[SpotCheckFinding]:
        """Record the run, and return what its drawn labels do to the certificates."""
        self.release.named.keep()
        graded = (
            GradedCriterion(
                release=self.release,
                totals=self._totals[id],
                evidence=self.evidence(id),
                grades=own,
            )
            for id, own in criteria.items()
        )
        return keep_run(self.grader, graded, name)

    def slices(self) -> dict[str, dict[str, Slice]]:
        evidence = {id: self.evidence(id) for id in self.grader.judges if self._slices}

        def slice_of(items: Indices) -> Slice:
            criteria = {id: self._grades(id, found, items) for id, found in evidence.items()}
            return Slice(n=len(items), criteria=criteria)

        return {
            column: {value: slice_of(np.array(slices[value], np.intp)) for value in sorted(slices)}
            for column, slices in self._slices.items()
        }

    def _grades(self, id: str, evidence: Evidence, items: Indices) -> CriterionGrades:
        certificate, policy = self.grader.certificates[id], self.grader.policy(id)
        totals, confidence = self._totals[id], policy.confidence
        erred = [item for item in items.tolist() if item in totals.errors]
        errors = [error for item in erred for error in totals.errors[item]]
        shown = [e for item in erred if item not in self._stand_ins for e in totals.errors[item]]
        counts, criterion, group = totals.counts(items), totals.criterion, self.draw.group
        none = Rate.undefined("it neither passes nor fails", confidence=confidence, sides=2)

        def corrected(found: Evidence) -> Rate:
            unknown = Rate.undefined(
                found.why_no_sample, confidence=confidence, n=len(items), sides=2
            )
            return found.corrected(confidence, items) or unknown

        grades = CriterionGrades(
            judge=self.grader.judges[id],
            status=certificate.criteria[id].status,
            certificate=certificate.digest,
            counts=counts,
            first_error=next((masked(cause) for _, cause in shown if cause), None),
            error_ids=[name for name, _ in shown],
            too_many_errors=len(errors) > policy.max_error_rate * sum(counts.values()),
            pass_rate=none,
            corrected_pass_rate=none,
        )
        if criterion.kind == "pass_fail":
            rate = totals.share("pass", items, group, confidence)
            return replace(grades, pass_rate=rate, corrected_pass_rate=corrected(evidence))
        if criterion.kind == "classes":
            labels = criterion.scale.labels
            return replace(
                grades,
                shares={x: totals.share(x, items, group, confidence) for x in labels},
                corrected_shares={x: corrected(self._of_class(id, x)) for x in labels},
            )
        score = converted(totals.mean(items, group, confidence), evidence.as_shown)
        return replace(grades, score=score, corrected_score=corrected(evidence))

    def _of_class(self, id: str, label: str) -> Evidence:
        """No class is the one that passes, so no labels can flatter the release."""
        if (id, label) not in self._by_class:
            totals = self._totals[id]
            criterion, scores = one_class(totals.criterion, label), totals.scores_of(label)
            self._by_class[id, label] = self.release.evidence(criterion, self.draw, scores, 1.0)
        return self._by_class[id, label]

    def _gate(
        self, id: str, demand: Demand, grades: CriterionGrades, evidence: Evidence
    ) -> GateResult:
        grader, policy = self.grader, self.grader.policy(id)
        exact = grader.exact(id) and not evidence.contradicted
        doubt: str = Note("gate_errors") if grades.too_many_errors else ""
        doubt = doubt or too_many_skips(grader, id, evidence) or ""
        rate = grades.score or grades.pass_rate
        own = against_mark(demand, rate, "exact" if exact else "judge", doubt)
        return decide_gate(demand, evidence, own, policy.confidence, doubt)

    def _add_to_slices(self, item: Item) -> None:
        for column, slices in self._slices.items():
            slices.setdefault(value_in(column, item, self._headers), array("q")).append(self.count)
            if len(slices) > MOST_VALUES:
                raise InputError(
                    f"--by {column}: over {MOST_VALUES:,} different values; slice by a coarser "
                    "column, or write each verdict with -o"
                )


def _is_poor(verdict: Verdict, criterion: Criterion) -> bool:
    """A failure, an error, a contradiction, or a point in the worse half of a scale."""
    if criterion.kind == "classes":
        return verdict.status == "error"
    return (worth := criterion.scale.worth(verdict.outcome)) is not None and worth < 0.5


def check_verdict_file(path: Path) -> None:
    """Refuse to write over columns that someone added to the verdicts, or over another table."""
    if not path.is_file() or not path.stat().st_size:
        return
    try:
        table = read_table(path)
        sliced = [f"by, {cell_text(row.get('by'))}" for _, row in islice(table, 1)]
    except InputError:
        raise InputError(f"{path}: this file exists and may hold labels; name another") from None
    written = {*VerdictRow("", "", "", Verdict("pass"), {}).to_dict(), *_STAMPS}
    written.update(name for names in sliced for name in names.split(", "))
    if added := [column for column in table.columns if column not in written]:
        raise InputError(
            f"{path}: this file has columns that may hold labels ({listing(added)}); name another"
        )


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
        spellings[name_key(value).rstrip(".")].append(repr(shorten(masked(value), 40)))
    alike = [" and ".join(same) for same in spellings.values() if len(same) > 1]
    return [Note("slices_look_alike", column=column, values=alike)] if alike else []
