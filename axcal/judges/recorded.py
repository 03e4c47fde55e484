"""Verdicts that some other tool gave, looked up by item id."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from pydantic import Field, ValidationInfo, field_validator

from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.core.rubric import Criterion, criterion_of
from axcal.core.scales import PASS_FAIL, mirrored
from axcal.core.settings import folder_of
from axcal.core.text import listing
from axcal.core.verdicts import Verdict
from axcal.formats.tables.cells import cell_number, cell_text, from_json, name_key
from axcal.formats.tables.reading import Table, read_table
from axcal.formats.truths import TRUTH_WORDS, label_word, of_a_judge_alone
from axcal.judges.base import Answer, Call, Json
from axcal.judges.outcomes import ScaledJudge

_FIELDS = ("id", "criterion", "repeat", "reason", "verdict", "entry", "order")
_UNNAMED = ""
"""The criterion of a table that has one column of verdicts, and does not say what they are for."""
_SWAPPED = "ba"
"""The `order` of a pair that was shown with `response_b` first."""


class _Cell(NamedTuple):
    said: str
    reason: str


class RecordedJudge(ScaledJudge):
    """Verdicts that were given earlier, matched by id."""

    table: Any = Field(description="A row for each verdict, or a column for each criterion.")
    version: str | None = Field(
        None,
        coerce_numbers_to_str=True,
        description="Yours to change whenever the other tool's prompt or model changes.",
    )
    columns: dict[str, str] = Field(
        default_factory=dict,
        description="The headers of id, criterion, verdict, reason, repeat, entry, order or a "
        "criterion's id.",
    )
    fail_label: str | None = Field(None, description="The value that means fail.")
    pass_label: str | None = Field(None, description="The value that means pass.")

    per_criterion: ClassVar[bool] = True
    free: ClassVar[bool] = True
    sees_ids: ClassVar[bool] = True
    calls_at_once: ClassVar[int] = 256

    _name: str = ""

    @field_validator("table")
    @classmethod
    def _beside_the_file(cls, table: Any, info: ValidationInfo) -> Any:
        is_path = isinstance(table, str | os.PathLike)
        return folder_of(info) / Path(table).expanduser() if is_path else table

    def take_name(self, name: str) -> None:
        self._name = name

    def identity(self) -> Json:
        """The table is no part of it: a certificate binds the rows that it rests on."""
        return {"name": self._name, "version": self.version} | self._reading()

    def request_identity(self) -> Json:
        return {"table": self._digest} | self._reading()

    def _reading(self) -> Json:
        return {
            "kind": self.kind,
            "fail_label": self.fail_label,
            "pass_label": self.pass_label,
            "scale": self.scale and list(self.scale),
        }

    def caveats(self) -> list[Note]:
        return [Note("runs_elsewhere")]

    def recorded_rows(self) -> Mapping[str, object]:
        return self._by_id

    def covers(self, criteria: Sequence[Criterion]) -> tuple[Criterion, ...]:
        covered = super().covers(criteria)
        for criterion in covered:
            if self._all_for(_UNNAMED) and len(covered) > 1:
                raise InputError(
                    f"{self._table.name} does not say which criterion its verdicts are for; "
                    "add a `criterion` column, or give the judge `criteria: [ID]`"
                )
            if not (parts := self._all_for(criterion.id) or self._all_for(_UNNAMED)):
                raise InputError(
                    f"{self._table.name} has no verdicts for {criterion.id!r}, only for "
                    f"{listing(self._cells) or 'nothing'}; set the judge's `criteria` or `columns`"
                )
            rows = (row for cells in parts for row in cells.values())
            said = {label_word(cell.said) for row in rows for cell in row.values()}
            if (
                criterion.scale == PASS_FAIL
                and not (self.scale or self.fail_label)
                and said >= {"0", "1"}
                and not said & {*TRUTH_WORDS}
            ):
                raise InputError(
                    f"{self._table.name}: the verdicts for {criterion.id!r} could mean pass or "
                    "fail; set the judge's `fail_label`, or its `scale` if they are scores"
                )
        return covered

    def can_answer(self, call: Call) -> bool:
        """A real item that is missing from the table is asked all the same, and is an error."""
        if call.item.edit is None and call.repeat == 0:
            return not call.swapped or all(self._for(c.id, _SWAPPED) for c in call.criteria)
        questions = (q for criterion in call.criteria for q in criterion.questions(call.item))
        return all(self._cell(call, question) for question in questions)

    def request(self, call: Call) -> Any:
        asked = [
            c.id if c.scale == PASS_FAIL else [c.to_dict(), call.swapped] for c in call.criteria
        ]
        return [call.item.id, asked]

    async def answer(self, calls: Sequence[Call]) -> list[Answer]:
        return [
            Answer(verdicts={c.id: self._verdict(call, c) for c in call.criteria}) for call in calls
        ]

    def _verdict(self, call: Call, criterion: Criterion) -> Verdict:
        cell = self._cell(call, criterion)
        if not (cell and cell.said):
            return Verdict("error", reason=f"no verdict was recorded for the id {call.item.id!r}")
        if label_word(cell.said) == "error":
            return Verdict("error", reason=cell.reason or "recorded as an error")
        if criterion.scale != PASS_FAIL:
            verdict = self.answering(criterion.scale).verdict_for(cell.said, cell.reason)
            # The table names the item's own `a` or `b`, whichever was shown first.
            flip = call.swapped and verdict.value
            return replace(verdict, value=mirrored(verdict.outcome)) if flip else verdict
        if self.scale:
            with suppress(InputError):
                return self.verdict_for(cell_number(cell.said, ""), cell.reason)
        return self.verdict_for(self._meanings.get(label_word(cell.said), cell.said), cell.reason)

    def _cell(self, call: Call, criterion: Criterion) -> _Cell | None:
        name, _, entry = criterion.id.partition("/")
        item = call.item.whole or call.item

        def found(part: str) -> _Cell | None:
            return self._for(name, part).get(item.id, {}).get(call.repeat)

        if (cell := found(_SWAPPED if call.swapped else entry)) or not entry:
            return cell
        # One cell may hold the verdicts on all of an item's entries.
        if (whole := found("")) and isinstance(entries := from_json(whole.said, dict), dict):
            return _Cell(cell_text(entries.get(entry)), whole.reason)
        return whole if len(item.checklist) == 1 else None

    def _for(self, criterion: str, part: str = "") -> dict[str, dict[int, _Cell]]:
        """`part` is the entry of a checklist, or the order of a pair."""
        cells = self._cells
        return cells.get(_key(criterion, part)) or cells.get(_key(_UNNAMED, part), {})

    def _all_for(self, criterion: str) -> list[dict[str, dict[int, _Cell]]]:
        name = name_key(criterion)
        return [cells for key, cells in self._cells.items() if criterion_of(key) == name]

    @cached_property
    def _meanings(self) -> dict[str, str]:
        failing = label_word(self.fail_label)
        passing = label_word(self.pass_label) or {"0": "1", "1": "0"}.get(failing, "")
        return {**TRUTH_WORDS, passing: "pass", failing: "fail"}

    @cached_property
    def _table(self) -> Table:
        return of_a_judge_alone(read_table(self.table))

    @cached_property
    def _digest(self) -> str:
        return digest(self._cells)

    @cached_property
    def _by_id(self) -> dict[str, dict[str, list[str]]]:
        """Each item's verdicts by criterion. Their reasons may be reworded, and are left out."""
        found: dict[str, dict[str, list[str]]] = {}
        for criterion, rows in self._cells.items():
            for id, repeats in rows.items():
                found.setdefault(id, {})[criterion] = [cell.said for cell in repeats.values()]
        return found

    @cached_property
    def _cells(self) -> dict[str, dict[str, dict[int, _Cell]]]:
        """By criterion, id and repeat. An item's repeats count from 0, whatever their names."""
        found: dict[str, dict[str, dict[str, _Cell]]] = {}
        for place, criterion, id, repeat, cell in self._rows():
            repeats = found.setdefault(criterion, {}).setdefault(id, {})
            if label_word(repeats.setdefault(repeat, cell).said) != label_word(cell.said):
                raise InputError(
                    f"{place}: a second, different verdict for the id {id!r}; "
                    "remove one, or tell them apart in a `repeat` column"
                )
        return {
            criterion: {
                id: dict(enumerate(repeats[r] for r in sorted(repeats, key=lambda r: (len(r), r))))
                for id, repeats in rows.items()
            }
            for criterion, rows in found.items()
        }

    def _rows(self) -> Iterator[tuple[str, str, str, str, _Cell]]:
        table = self._table
        id, criterion, repeat, reason = map(self._header, ("id", "criterion", "repeat", "reason"))
        id = id or table.column("id")
        entry, order = self._entry_column(id), self._order_column()
        columns = self._verdict_columns(criterion, taken=(id, repeat, reason, entry, order))
        for place, row in table:
            key, count, why, named = (
                cell_text(row.get(h or "")) for h in (id, repeat, reason, criterion)
            )
            if not key or (criterion and not named):
                raise InputError(f"{place}: a row with no {'criterion' if key else 'id'}")
            part = cell_text(row.get(entry or ""))
            if order and cell_text(row[order]).lower() == _SWAPPED:
                part = _SWAPPED
            for name, header in columns.items():
                yield (
                    place,
                    _key(named or name, part),
                    key,
                    count,
                    _Cell(cell_text(row[header]), why),
                )

    def _entry_column(self, id: str) -> str | None:
        """A column that is merely called `entry` counts only if it tells an item's rows apart."""
        if not (header := self._header("entry")) or "entry" in self.columns:
            return header
        rows = {(cell_text(row[id]), cell_text(row[header])) for _, row in self._table}
        return header if len(rows) > len(dict(rows)) else None

    def _order_column(self) -> str | None:
        header = self._header("order")
        for place, row in self._table if header else ():
            if (order := cell_text(row[header or ""]).lower()) not in ("", "ab", _SWAPPED):
                if "order" in self.columns:
                    raise InputError(f"{place}: the order {order[:40]!r}; expected ab or ba")
                return None
        return header

    def _verdict_columns(self, criterion: str | None, taken: Sequence[object]) -> dict[str, str]:
        """The headers that hold verdicts, by the criterion that each is for."""
        table, verdict = self._table, self._header("verdict")
        if self.scale and "verdict" not in self.columns:
            verdict = table.find("score") or verdict
        mapped = {name: table.column(h) for name, h in self.columns.items() if name not in _FIELDS}
        if criterion or (verdict and not mapped):
            return {_UNNAMED: verdict or table.column("verdict")}
        others = (header for header in table.columns if header not in (*taken, *mapped.values()))
        return {header: header for header in others} | mapped

    def _header(self, field: str) -> str | None:
        table = self._table
        return table.column(self.columns[field]) if field in self.columns else table.find(field)


def _key(question: str, part: str) -> str:
    criterion, _, entry = question.partition("/")
    return name_key(criterion) + (f"/{part or entry}" if part or entry else "")
