"""The rows of one table of labels: one label a row, or one column a criterion or a rater."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from difflib import get_close_matches
from itertools import islice

from axcal.core.errors import InputError, unknown
from axcal.core.labels import Label
from axcal.core.text import listing, plural
from axcal.formats import limits
from axcal.formats.layouts import find_column
from axcal.formats.tables.cells import Row, cell_text, name_key
from axcal.formats.tables.headers import LABEL_COLUMNS, MACHINE, known_names
from axcal.formats.tables.reading import Table
from axcal.formats.truths import TruthReader, graded, label_word, read_origin

FORMAT = 2
"""Of the rows that axcal writes. 2 added `labelled_at`, `item_hash`, `verdict_seen`, `undoes`."""

_ADDED = ("labelled_at", "item_hash", "verdict_seen", "undoes")
_MODEL = re.compile(
    r"(?i)\S+/(?:claude|gemini)|(?:\S+/)?(?:(?:chat)?gpt|llm\b|(?:llama|mistral|qwen|deepseek)(?![a-z])"
    r"|(?:claude|gemini)[\W_]*(?:\d|opus|sonnet|haiku|instant|code|pro\b|flash|ultra|ai\b|judge)"
    r"|(?:(?-i:AI)|auto|bot|judge|model|machine)$|(?:(?-i:AI)|llm|model|auto)[ _-]"
    r"|ai[ _-](?:judge|model|rater|label|review|annot|assist|agent|bot|\d))"
)
_ALSO_A_MODEL = ("ai", "claude", "gemini")
_OWN_VERDICTS = (
    "{}: `axcal grade` wrote this file, and a judge's verdicts are no evidence about a judge; "
    "have people label the items with `axcal label`"
)


def read_rows(
    table: Table,
    criteria: Sequence[str],
    truths: TruthReader,
    rater: str,
    machines: set[str],
    notes: list[str],
) -> Iterator[tuple[str, Label]]:
    """Each label with its place."""
    if not table.columns:
        raise InputError(f"{table.name}: no labels; expected id, criterion, rater and label")
    headers = {
        name: find_column(table, name, rest, needed=name != "note")
        for name, rest in LABEL_COLUMNS.items()
    }
    headers["id"] = headers["id"] or table.column("id")
    headers |= {name: table.find(name) for name in _ADDED}
    stamped = any(graded(row, machines) for _, row in islice(table, 1))
    if stamped and not table.find("verdict"):
        raise InputError(_OWN_VERDICTS.format(table.name))
    try:
        slots = _label_columns(table, headers, criteria, truths, machines, notes)
    except InputError as error:
        raise InputError(_OWN_VERDICTS.format(table.name) if stamped else str(error)) from None
    if stamped:
        notes.append(
            f"{table.name}: these labels stand beside a judge's verdicts, so they serve tuning "
            "only. `axcal label` gives raters the items alone."
        )
    unsure: set[str] = set()
    known = {name_key(criterion): criterion for criterion in criteria}
    unused: dict[str, str] = {}
    used = False
    for place, row in table:
        cells = {name: cell_text(row[header]) if header else "" for name, header in headers.items()}
        limits.check_format(place, cells["format"], FORMAT)
        ours = cells["format"] == "2"
        seen = ours and label_word(cells["verdict_seen"]) not in ("", "0")
        chosen = stamped or seen or label_word(cells["tuning_only"]) not in ("", "0")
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
                if not cells["origin"]:
                    _check_rater(who, machines, place)
                    unsure.update([who] if who.casefold() in _ALSO_A_MODEL else [])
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
                        tuning_only=chosen,
                        at=_time(cells["labelled_at"]),
                        item_hash=cells["item_hash"] if ":" in cells["item_hash"] else "",
                        verdict_seen=seen,
                        undoes=_time(cells["undoes"]) if ours else None,
                    ),
                )
    for name, place in unused.items():
        if not used or get_close_matches(name.lower(), criteria, cutoff=0.85):
            raise InputError(f"{place}: {unknown('criterion', name, criteria)}")
    if unsure:
        notes.append(
            f"{table.name}: {listing(map(repr, sorted(unsure)))} is taken for a person. "
            "If it is a model, add an `origin` column that says so."
        )
    notes += truths.notes(table.name)
    if not used:
        notes.append(f"{table.name}: no row has a label.")
    if unused:
        names = listing(map(repr, unused))
        notes.append(f"{table.name}: labels for {names} are not used: not in the rubric.")


def label_row(label: Label) -> Row:
    """A label as one line of a labels file."""
    row = asdict(label)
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


def _check_rater(who: str, machines: set[str], place: str) -> None:
    if _MODEL.match(who) or name_key(who) in machines:
        raise InputError(
            f"{place}: the rater {who!r} sounds like a model; add an `origin` column "
            "that says human or model"
        )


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
    for header in raters:
        table.refuse_twin(header)
    if raters:
        notes.append(f"{table.name}: {plural(len(raters), 'rater')}, by column: {listing(raters)}.")
    elif not named:
        raise InputError(
            f"{table.name}: no column of people's labels among {listing(table.columns, 12)}; "
            "name it `label`, and fill it with pass, fail or skip"
        )
    return named or [(header, only, header) for header in raters]
