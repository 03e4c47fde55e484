"""Tables of items, with every id and group filled in."""

import re
import sqlite3
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Literal, TypedDict, Unpack

from axcal.core.digest import digest
from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.core.messages import IMAGE_NAME, as_text
from axcal.core.notes import Note
from axcal.core.rubric import criterion_of
from axcal.core.text import plural
from axcal.formats.item_rows import RowReader
from axcal.formats.layouts import column_setting, sheet_for
from axcal.formats.tables.cells import cell_text, name_key
from axcal.formats.tables.reading import Table, TableSource, read_table, write_table
from axcal.formats.transcripts.conversations import turns_of
from axcal.formats.transcripts.reading import unread_note

_RULES = {
    "given": "the group column",
    "id": "each id its own group",
    "context": "same context",
    "images": "same images",
    "query": "same query",
    "item": "each item alone",
}
_BY_SOURCE = ("context", "images", "query")
_FEWEST_TO_CHECK = 20
_SOURCE = re.compile(
    "(task|problem|question|query|prompt|test|testcase|case|example|sample|instance|scenario"
    "|conversation|session|thread|dialog|dialogue|ticket|doc|document)(id|idx|index|no|number)"
)
_TRIAL = re.compile(
    "(trial|epoch|repeat|repetition|attempt|rollout|run|seed)(id|idx|index|no|number)?"
)


@dataclass(frozen=True)
class ItemSet:
    """`group_rule` says how groups were found; `notes` are for the user to see."""

    items: list[Item]
    group_rule: str
    notes: list[Note]

    @property
    def grouping(self) -> str:
        return f"{plural(len({item.group for item in self.items}), 'group')} ({self.group_rule})"


class Options(TypedDict, total=False):
    """Those of a `RowReader`. With `turns="each"`, every turn of a conversation is an item."""

    columns: Mapping[str, str] | None
    criteria: Sequence[str]
    fail: object
    extra_fields: Sequence[str] | None
    turns: Literal["all", "last", "each"]


def read_items(
    source: TableSource | Table, *, check_groups: bool = True, **options: Unpack[Options]
) -> ItemSet:
    """Read all the items of a table.

    With `check_groups`, an inferred group that holds over a fifth of 20 or more items is an error,
    since it may be one policy text that independent items share.
    """
    table = sheet_for(read_table(source), options.get("columns"))
    notes: list[Note] = []
    found = list(_read(table, notes, options))
    if check_groups:
        _check_groups(table.name, found)
    items = list(_in_turns((item for item, _ in found), options))
    rules = {rule for _, rule in found}
    if check_groups and not rules & {"given", "id"} and (header := shared_source(items)):
        setting = column_setting("group", header)
        notes.append(Note("column_may_be_group", file=table.name, header=header, setting=setting))
    rule = ", else ".join(words for name, words in _RULES.items() if name in rules)
    return ItemSet(items, rule, [*notes, *_notes(table, items, options.get("criteria", ()))])


def stream_items(
    source: TableSource | Table, *, notes: list[Note] | None = None, **options: Unpack[Options]
) -> Iterator[Item]:
    """The same items as `read_items`, one at a time, in bounded memory and with no group check.

    What the user should know of the table is added to `notes` when the last item has been read.
    """
    table = sheet_for(read_table(source), options.get("columns"))
    found = _read(table, [] if notes is None else notes, options)
    return _in_turns((item for item, _ in found), options)


def write_items(path: str | Path, items: Iterable[Item]) -> None:
    write_table(path, (item.to_dict() for item in items))


def _in_turns(items: Iterator[Item], options: Options) -> Iterator[Item]:
    return chain.from_iterable(map(turns_of, items)) if options.get("turns") == "each" else items


def _read(table: Table, notes: list[Note], options: Options) -> Iterator[tuple[Item, str]]:
    """Each item, with the rule that gave its group."""
    empty = InputError(f"{table.name}: no items; expected at least one row with a response")
    if not table.columns:
        raise empty
    reader = RowReader(table, **options)
    if not table.named("extra", "metadata"):
        _check_extra(reader)
    item = None
    # The ids go to a temporary database, which spills to disk as it grows.
    with closing(sqlite3.connect("", check_same_thread=False)) as ids:
        ids.execute("CREATE TABLE ids (id PRIMARY KEY, place, copies) WITHOUT ROWID")
        for place, row in table:
            item, basis = reader.read(place, row)
            name = item.id or basis.as_written().fingerprint()[:12]
            first, copies = _count(ids, name, place.removeprefix(f"{table.name} "))
            if item.id and copies > 1:
                raise InputError(
                    f"{place}: the id {item.id!r} is also on {first}; give each item its own id, "
                    f"or set {column_setting('id', '')} to derive ids from the content"
                )
            rule, group = ("id", name) if reader.columns.get("group") == "id" else find_group(basis)
            yield replace(item, id=name if copies == 1 else f"{name}-{copies}", group=group), rule
    if item is None:
        raise empty
    _check_extra(reader)
    notes += [*table.notes, *reader.truths.notes(table.name), *sorted(reader.notes)]
    if reader.unread:
        notes.append(unread_note(table.name, reader.unread))
    if places := [place.removeprefix(f"{table.name} ") for place in reader.unanswered]:
        notes.append(Note("conversations_unanswered", file=table.name, places=places))


def _check_extra(reader: RowReader) -> None:
    for name in reader.extra_fields or ():
        if name not in reader.extra_met:
            file, problem = reader.table.name, reader.table.lacks(name)
            raise InputError(f"{file}: `extra_fields` names an {problem} (it may be blank)")


def find_group(item: Item) -> tuple[str, str]:
    """The rule that settles an item's group, and the group."""
    if item.group:
        return "given", item.group
    query = as_text(item.query)
    images = item.attached + "".join(IMAGE_NAME.findall(query)) if item.images else ""
    for rule, text in (("context", item.context or ""), ("images", images), ("query", query)):
        if text.strip():
            return rule, f"{rule}-{digest(unicodedata.normalize('NFC', text.strip()))[:12]}"
    return "item", f"item-{item.fingerprint()[:12]}"


def shared_source(items: Sequence[Item]) -> str | None:
    """A column such as `task_id` that says that items of different groups have one source.

    Beside a column such as `trial`, a plain `task` says so too.
    """
    headers = [*dict.fromkeys(header for item in items for header in item.metadata)]
    has_trials = any(_TRIAL.fullmatch(name_key(header)) for header in headers)
    for header in headers:
        key = name_key(header)
        if _SOURCE.fullmatch(key) or (has_trials and _SOURCE.fullmatch(f"{key}id")):
            groups = defaultdict(set)
            for item in items:
                groups[cell_text(item.metadata.get(header))].add(item.group)
            groups.pop("", None)
            if len(groups) > 1 and any(len(shared) > 1 for shared in groups.values()):
                return header
    return None


def _check_groups(name: str, found: Sequence[tuple[Item, str]]) -> None:
    sizes = Counter((item.group, rule) for item, rule in found if rule in _BY_SOURCE)
    for (_, rule), size in sizes.most_common(1):
        if len(found) >= _FEWEST_TO_CHECK and 5 * size > len(found):
            raise InputError(
                f"{name}: {size:,} of {len(found):,} items have the same {rule}, so they would "
                f"count as one group. If they are independent, set {column_setting('group', 'id')}"
                "; if not, add a `group` column that names the source of each"
            )


def _notes(table: Table, items: Sequence[Item], criteria: Sequence[str]) -> Iterator[Note]:
    if empty := [item.id for item in items if "" in item.responses.values()]:
        yield Note("empty_responses", file=table.name, ids=empty)
    labelled = {criterion_of(name) for item in items for name in item.labels}
    for name in sorted(labelled - set(criteria)) if criteria else ():
        yield Note("item_labels_unused", file=table.name, why=unknown("criterion", name, criteria))
    if len(criteria) > 1 and table.named("label") and not labelled:
        yield Note("label_column_unused", file=table.name)


def _count(ids: sqlite3.Connection, name: str, place: str) -> tuple[str, int]:
    """Where this id first stood, and how many times it has now been met."""
    key = name.encode(errors="surrogatepass")
    if ids.execute("INSERT OR IGNORE INTO ids VALUES (?, ?, 1)", (key, place)).rowcount:
        return place, 1
    ids.execute("UPDATE ids SET copies = copies + 1 WHERE id = ?", (key,))
    return tuple(ids.execute("SELECT place, copies FROM ids WHERE id = ?", (key,)).fetchone())
