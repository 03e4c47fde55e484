"""Labels kept apart from their items: one a row, or one column a criterion or a rater."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from axcal.core.errors import InputError, unknown
from axcal.core.labels import Label
from axcal.core.text import listing, plural
from axcal.formats import limits
from axcal.formats.layouts import find_column
from axcal.formats.tables.cells import cell_text, name_key
from axcal.formats.tables.headers import LABEL_COLUMNS, MACHINE, known_names
from axcal.formats.tables.reading import Table, TableSource, read_table
from axcal.formats.truths import TruthReader, label_word, read_origin

_MODEL = re.compile(
    r"(?i)(?:\S+/)?(?:(?:chat)?gpt|llm\b|(?:claude|gemini|llama|mistral|qwen|deepseek)(?![a-z])"
    r"|(?:ai|auto|bot|judge|model|machine)$|(?:ai|llm|model|auto)[ _-])"
)


class Labels(list[Label]):
    """Labels, and `notes` that the user should see about those that were set aside."""

    def __init__(self, labels: Iterable[Label] = (), notes: Iterable[str] = ()) -> None:
        super().__init__(labels)
        self.notes = list(notes)


def read_labels(
    source: TableSource | Table | Sequence[str | Path],
    criteria: Sequence[str],
    *,
    fail: object = None,
    judges: Sequence[str] = (),
) -> Labels:
    """Read a table of labels, or several files, with at most one label a rater, item and criterion.

    Blank cells are gaps. A rater who gave one item two different labels has neither counted.
    Labels for other criteria are set aside, unless the name looks like a slip or none is left.
    Among several files, one with no rater column counts as one rater, named for the file.
    A rater with the name of one of the `judges` is never taken for a person unasked.
    """
    sources: list[Any] = [source]
    if isinstance(source, list | tuple) and all(isinstance(s, str | os.PathLike) for s in source):
        sources = list(dict.fromkeys(source))
    notes: list[str] = []
    machines = set(map(name_key, judges))
    votes: dict[tuple[str, ...], list[tuple[str, Label]]] = {}
    for table in map(read_table, sources):
        notes += table.notes
        rater = Path(table.name).stem if len(sources) > 1 else ""
        for place, label in _read(table, criteria, TruthReader(fail), rater, machines, notes):
            key = (label.id, label.criterion, label.rater.casefold(), label.origin)
            votes.setdefault(key, []).append((place, label))
    labels, conflicts = [], []
    for given in votes.values():
        last = given[-1][1]
        if all(label.label == last.label for _, label in given):
            labels.append(last)
        else:
            both = " and ".join(f"{label.label} ({place})" for place, label in given[:3])
            who = f"rater {last.rater!r}" if last.rater else "one unnamed rater"
            conflicts.append(f"{who} gave {last.id!r} {both} for {last.criterion!r}")
    if conflicts:
        notes.append(f"Conflicting labels, not counted: {listing(conflicts, 3)}.")
    return Labels(labels, notes)


def _read(
    table: Table,
    criteria: Sequence[str],
    truths: TruthReader,
    rater: str,
    machines: set[str],
    notes: list[str],
) -> Iterator[tuple[str, Label]]:
    if not table.columns:
        raise InputError(f"{table.name}: no labels; expected id, criterion, rater and label")
    headers = {name: find_column(table, name, rest, set()) for name, rest in LABEL_COLUMNS.items()}
    headers["id"] = headers["id"] or table.column("id")
    slots = _label_columns(table, headers, criteria, truths, machines, notes)
    known = {name_key(criterion): criterion for criterion in criteria}
    unused: dict[str, str] = {}
    used = False
    for place, row in table:
        cells = {name: cell_text(row[header]) if header else "" for name, header in headers.items()}
        limits.check_format(place, cells["format"])
        for header, criterion, column_rater in slots:
            if not cell_text(row[header]):
                continue
            name = criterion or cells["criterion"]
            if not cells["id"] or not name:
                raise InputError(f"{place}: a label with no {'criterion' if cells['id'] else 'id'}")
            if name_key(name) not in known:
                unused.setdefault(name, place)
            elif truth := truths.read(row[header], known[name_key(name)], place):
                used = True
                who = column_rater or cells["rater"] or rater
                if not cells["origin"] and (_MODEL.match(who) or name_key(who) in machines):
                    raise InputError(
                        f"{place}: the rater {who!r} sounds like a model; add an `origin` column "
                        "that says human or model"
                    )
                yield (
                    place,
                    Label(
                        id=cells["id"],
                        criterion=known[name_key(name)],
                        label=truth,
                        rater=who,
                        origin=read_origin(cells["origin"], place),
                        note=cells["note"],
                        wording=cells["wording"],
                        tuning_only=label_word(cells["tuning_only"]) not in ("", "0"),
                    ),
                )
    for name, place in unused.items():
        if not used or get_close_matches(name.lower(), criteria, cutoff=0.85):
            raise InputError(f"{place}: {unknown('criterion', name, criteria)}")
    if not used:
        notes.append(f"{table.name}: no row has a label.")
    if unused:
        names = listing(map(repr, unused))
        notes.append(f"{table.name}: labels for {names} are not used: not in the rubric.")


def _label_columns(
    table: Table,
    headers: dict[str, str | None],
    criteria: Sequence[str],
    truths: TruthReader,
    machines: set[str],
    notes: list[str],
) -> list[tuple[str, str, str]]:
    """Each column of labels, with the criterion and the rater that its header stands for."""
    only = criteria[0] if len(criteria) == 1 and not headers["criterion"] else ""
    if headers["label"] and (only or headers["criterion"]):
        return [(headers["label"], only, "")]
    named = [(header, c, "") for c in criteria if (header := table.find(c))]
    if not named and not only and not headers["criterion"]:
        raise InputError(
            f"{table.name}: add a `criterion` column, or name a column of labels for each "
            f"criterion ({listing(criteria)}); found {listing(table.columns, 12)}"
        )
    taken = {*headers.values(), *(header for header, _, _ in named)}
    free = [c for c in table.columns if c not in taken and not re.fullmatch(r"#|column \d+", c)]
    found = {c for _, row in table for c in free if truths.is_label(row[c])}
    rest = [c for c in free if c in found and (name_key(c) == "human" or not known_names([c]))]
    # Only people's labels may count as human, so a column that sounds like a judge's is left out.
    raters = (
        [] if named else [c for c in rest if not MACHINE.search(c) and name_key(c) not in machines]
    )
    if left := [repr(c) for c in free if c in found and c not in raters]:
        notes.append(f"{table.name}: not read as people's labels: {listing(left)}.")
    if raters:
        notes.append(f"{table.name}: {plural(len(raters), 'rater')}, by column: {listing(raters)}.")
    elif not named:
        raise InputError(
            f"{table.name}: no column of people's labels among {listing(table.columns, 12)}; "
            "name it `label`, and fill it with pass, fail or skip"
        )
    return named or [(header, only, header) for header in raters]
