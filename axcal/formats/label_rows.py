"""The rows of one table of labels: one label a row, or one column a criterion or a rater."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from axcal.core.errors import InputError, unknown
from axcal.core.labels import Label
from axcal.core.notes import Note
from axcal.core.scales import mirrored
from axcal.core.text import listing
from axcal.core.verdicts import Truth
from axcal.formats import limits
from axcal.formats.layouts import find_column
from axcal.formats.tables.cells import Row, cell_text, name_key
from axcal.formats.tables.headers import LABEL_COLUMNS, MACHINE, known_names
from axcal.formats.tables.reading import Table
from axcal.formats.truths import TruthReader, graded, label_word, read_origin

FORMAT = 2
"""Of the rows that axcal writes. 2 added `labelled_at`, `item_hash`, `verdict_seen`, `undoes`."""

_ADDED = ("labelled_at", "item_hash", "verdict_seen", "undoes", "draw")
_DRAW = re.compile("[0-9a-f]{12}-[0-9a-f]{16}")
_MODEL = re.compile(
    r"(?i)\S+/(?:claude|gemini)|(?:\S+/)?(?:(?:chat)?gpt|llm\b|(?:llama|mistral|qwen|deepseek)(?![a-z])"
    r"|(?:claude|gemini)[\W_]*(?:\d|opus|sonnet|haiku|instant|code|pro\b|flash|ultra|ai\b|judge)"
    r"|(?:(?-i:AI)|auto|bot|judge|model|machine)$|(?:(?-i:AI)|llm|model|auto)[ _-]"
    r"|ai[ _-](?:judge|model|rater|label|review|annot|assist|agent|bot|\d))"
)
_ALSO_A_MODEL = ("ai", "claude", "gemini")


class _LabelColumn(NamedTuple):
    """A column of labels, with the criterion and the rater that its header stands for, if any."""

    header: str
    criterion: str
    rater: str = ""


class LabelReader:
    """Reads one table. A rater or a column with the name of one of the `judges` is no person."""

    def __init__(
        self, table: Table, criteria: Sequence[str], truths: TruthReader, judges: Sequence[str]
    ) -> None:
        if not table.columns:
            raise InputError(f"{table.name}: no labels; expected id, criterion, rater and label")
        self.table, self.criteria, self.truths = table, criteria, truths
        self.judges, self.notes = set(map(name_key, judges)), list(table.notes)
        self.headers = {
            name: find_column(table, name, aliases, needed=name != "note")
            for name, aliases in LABEL_COLUMNS.items()
        }
        self.headers["id"] = self.headers["id"] or table.column("id")
        self.headers |= {name: table.find(name) for name in _ADDED}
        if "checklist" in truths.kinds:
            self.headers["entry"] = find_column(table, "entry", ("entry_id",))
        self.is_from_grade = any(graded(row, judges) for _, row in islice(table, 1))
        self.columns = self._beside_verdicts() if self.is_from_grade else self._label_columns()
        self._maybe_models: set[str] = set()

    def read(self, default_rater: str) -> Iterator[tuple[str, Label]]:
        """Each label with its place. `notes` is complete after the last."""
        known = {name_key(criterion): criterion for criterion in self.criteria}
        unused: dict[str, str] = {}
        any_used = False
        for place, row in self.table:
            cells = {name: cell_text(row[h]) if h else "" for name, h in self.headers.items()}
            limits.check_format(place, cells["format"], FORMAT)
            for column in self.columns:
                if not cell_text(row[column.header]):
                    continue
                name = column.criterion or cells["criterion"]
                if not cells["id"] or not name:
                    missing = "criterion" if cells["id"] else "id"
                    raise InputError(f"{place}: a label with no {missing}")
                if not (question := self._question(known, name, cells.get("entry", ""))):
                    unused.setdefault(name, place)
                    continue
                for id, truth in self.truths.read_all(row[column.header], question, place).items():
                    any_used, rater = True, column.rater or cells["rater"] or default_rater
                    yield place, self._label(place, cells, id, truth, rater)
        self._finish(unused, any_used)

    def _question(self, known: Mapping[str, str], name: str, entry: str) -> str | None:
        """A checklist's entry is named in a column of its own, or as `CRITERION/ENTRY`."""
        named, _, own_entry = name.partition("/")
        criterion = self.truths.criteria.get(known.get(name_key(named), ""))
        if criterion and criterion.checklist and (entry := own_entry or entry):
            return f"{criterion.id}/{entry}"
        return known.get(name_key(name))

    def _label(self, place: str, cells: Row, criterion: str, truth: Truth, rater: str) -> Label:
        if not cells["origin"] and (_MODEL.match(rater) or name_key(rater) in self.judges):
            raise InputError(
                f"{place}: the rater {rater!r} sounds like a model; add an `origin` column "
                "that says human or model"
            )
        if not cells["origin"] and rater.casefold() in _ALSO_A_MODEL:
            self._maybe_models.add(rater)
        if cells["item_hash"].startswith("response_b:"):  # A sheet showed this pair swapped.
            truth, cells = mirrored(truth), cells | {"item_hash": other_order(cells["item_hash"])}
        is_ours = cells["format"] == "2"
        verdict_seen = is_ours and is_set(cells["verdict_seen"])
        return Label(
            id=cells["id"],
            criterion=criterion,
            label=truth,
            scale=self.truths.scale(criterion),
            rater=rater,
            origin=read_origin(cells["origin"], place),
            note=cells["note"],
            wording=cells["wording"],
            tuning_only=self.is_from_grade or verdict_seen or is_set(cells["tuning_only"]),
            at=_time(cells["labelled_at"]),
            item_hash=cells["item_hash"] if ":" in cells["item_hash"] else "",
            verdict_seen=verdict_seen,
            undoes=_time(cells["undoes"]) if is_ours else None,
            draw=cells["draw"] if _DRAW.fullmatch(cells["draw"]) else "",
        )

    def _finish(self, unused: dict[str, str], any_used: bool) -> None:
        """`unused` has the first place of each criterion that is not in the rubric."""
        for name, place in unused.items():
            if not any_used or get_close_matches(name.lower(), self.criteria, cutoff=0.85):
                raise InputError(f"{place}: {unknown('criterion', name, self.criteria)}")
        file = self.table.name
        if raters := [*map(repr, sorted(self._maybe_models))]:
            self.notes.append(Note("rater_may_be_model", file=file, raters=raters))
        self.notes += self.truths.notes(file)
        if not any_used:
            self.notes.append(Note("no_labels_in_file", file=file))
        if unused:
            self.notes.append(Note("labels_not_in_rubric", file=file, names=[*map(repr, unused)]))

    def _beside_verdicts(self) -> list[_LabelColumn]:
        """In a file that `grade` wrote, only a column that was added beside `verdict` is read."""
        if self.table.find("verdict"):
            with suppress(InputError):
                columns = self._label_columns()
                self.notes.append(Note("labels_beside_verdicts", file=self.table.name))
                return columns
        raise InputError(
            f"{self.table.name}: `axcal grade` wrote this file, and a judge's verdicts are no "
            "evidence about a judge; have people label the items with `axcal label`"
        )

    def _label_columns(self) -> list[_LabelColumn]:
        table, has_criterion = self.table, self.headers["criterion"]
        only = self.criteria[0] if len(self.criteria) == 1 and not has_criterion else ""
        if self.headers["label"] and (only or has_criterion):
            return [_LabelColumn(self.headers["label"], only)]
        named = [_LabelColumn(header, c) for c in self.criteria if (header := table.find(c))]
        if not named and not only and not has_criterion:
            raise InputError(
                f"{table.name}: add a `criterion` column, or name a column of labels for each "
                f"criterion ({listing(self.criteria)}); found {listing(table.columns, 12)}"
            )
        raters = self._rater_columns([column.header for column in named])
        if not named and not raters:
            raise InputError(
                f"{table.name}: no column of people's labels among {listing(table.columns, 12)}; "
                "name it `label`, and fill it with pass, fail or skip"
            )
        return named or [_LabelColumn(header, only, header) for header in raters]

    def _rater_columns(self, named: list[str]) -> list[str]:
        """The other columns that hold labels, unless some are `named` for criteria."""
        table, taken = self.table, {*self.headers.values(), *named}
        free = [c for c in table.columns if c not in taken and not re.fullmatch(r"#|column \d+", c)]
        labelled = {c for _, row in table for c in free if self.truths.is_label(row[c])}
        raters, left_out = [], []
        for header in filter(labelled.__contains__, free):
            is_field = name_key(header) != "human" and known_names([header])
            # Only people's labels count as human, so a column that sounds like a judge's is left.
            if named or is_field or MACHINE.search(header) or name_key(header) in self.judges:
                left_out.append(repr(header))
            else:
                table.refuse_twin(header)
                raters.append(header)
        if left_out:
            self.notes.append(Note("columns_not_peoples", file=table.name, headers=left_out))
        if raters:
            self.notes.append(Note("raters_by_column", file=table.name, raters=raters))
        return raters


def is_set(flag: object) -> bool:
    """Whether a cell such as `tuning_only` says yes."""
    return label_word(flag) not in ("", "0")


def other_order(item_hash: str) -> str:
    """A pair's hash with its two responses named the other way round, which fits the same item."""
    parts = item_hash.split()
    return " ".join([*reversed(parts[:2]), *parts[2:]])


def label_row(label: Label) -> Row:
    """A label as one line of a labels file."""
    row = asdict(label)
    del row["scale"]
    for name, time in (("labelled_at", row.pop("at")), ("undoes", label.undoes)):
        row[name] = time and time.isoformat(timespec="milliseconds")
    return {k: v for k, v in row.items() if v or k not in _ADDED} | {"format": FORMAT}


def _time(text: str) -> datetime | None:
    """None unless the text is an ISO 8601 time. One with no zone is in UTC."""
    try:
        at = datetime.fromisoformat(text)
    except ValueError:
        return None
    return at.replace(tzinfo=at.tzinfo or UTC)
