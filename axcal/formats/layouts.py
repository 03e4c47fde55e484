"""Which column of a table holds which part of an item."""

import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from axcal.core.errors import InputError, unknown
from axcal.core.text import listing, shorten
from axcal.formats.tables.cells import name_key
from axcal.formats.tables.headers import ITEM_COLUMNS
from axcal.formats.tables.reading import Table

_ALIASES = {name_key(n) for f in ("query", "context", "reference") for n in ITEM_COLUMNS[f]}
PAIR_COLUMNS = {
    f"response_{side}": tuple(
        f"{noun}_{mark}"
        for noun in ("response", "answer", "output", "completion")
        for mark in (side, number)
    )
    for side, number in (("a", 1), ("b", 2))
}
_SYSTEM = ("system", "system_prompt", "system_instruction")


@dataclass(frozen=True)
class Layout:
    """The header of each field and of each criterion's labels. The `others` are metadata.

    `extra` has the header of each extra field that has a column, and `system` that of the column
    which may hold a conversation's system prompt.
    """

    fields: dict[str, str]
    labels: dict[str, str]
    others: list[str]
    extra: dict[str, str]
    system: str | None


def find_layout(
    table: Table,
    columns: Mapping[str, str] | None = None,
    criteria: Sequence[str] = (),
    extra_fields: Sequence[str] = (),
    kinds: Collection[str] = (),
) -> Layout:
    """Settle the layout: first `columns`, then each field's own name, then its other names.

    In `columns`, an empty header says that no column holds the field. A header that the table
    lacks is an error, unless the table has the field under its own name, as axcal's files do.
    `kinds` are those of the rubric's criteria, where that is known.
    """
    columns = dict(columns or {})
    system = None if "system" in criteria else columns.pop("system", None)
    of_kinds = _columns_of_kinds(table, columns, kinds)
    chosen = _given_columns(table, columns, criteria) | of_kinds
    extra = {name: column for name in extra_fields if (column := table.find(name))}
    found = _with_known_names(table, chosen, criteria, extra.values())
    _settle_response(table, found)
    fields, labels = {}, {}
    for name, header in found.items():
        if header in extra.values():
            role = f"the {name}" if name in ITEM_COLUMNS else f"the labels of {name!r}"
            raise InputError(
                f"extra_fields: {header!r} holds {role} in {table.name}; remove it from the list"
            )
        if name in ITEM_COLUMNS or name in of_kinds:
            fields[name] = header
        else:
            labels[name] = header
    others = [h for h in table.columns if h not in (*found.values(), *extra.values())]
    if system is None:
        prompts = table.named(*_SYSTEM, *(() if "messages" in found else ("instructions",)))
        system = next((header for header in prompts if header in others), None)
    return Layout(fields, labels, others, extra, table.find(system) if system else None)


def sheet_for(table: Table, columns: Mapping[str, str] | None) -> Table:
    """The sheet of a workbook that has the fields which `columns` names."""
    return table.holding(
        header
        for name, header in (columns or {}).items()
        if header and name in ITEM_COLUMNS and (name, header) != ("group", "id")
        if not table.named(name)
    )


def _columns_of_kinds(
    table: Table, columns: dict[str, str], kinds: Collection[str]
) -> dict[str, str]:
    """The headers of a pair and of a checklist, which are taken out of `columns`.

    Under a rubric that asks for neither, columns of these names are metadata like any other.
    """
    wanted: dict[str, Sequence[str]] = {"checklist": ()} if "checklist" in kinds else {}
    no_response = "response" not in columns and not table.named(
        "response", "messages", *ITEM_COLUMNS["response"], *ITEM_COLUMNS["messages"]
    )
    if "pairwise" in kinds or (no_response and not kinds):
        wanted |= PAIR_COLUMNS
    found = {}
    for name, aliases in wanted.items():
        given = columns.pop(name, None)
        if header := (given and table.find(given)) or find_column(table, name, aliases, set()):
            found[name] = header
    if len(lacking := PAIR_COLUMNS.keys() - found) == 1:
        [name] = lacking
        raise InputError(
            f"{table.name}: a pair needs both responses, and no column holds {name}; "
            f"name one so, or set {column_setting(name, 'HEADER')}"
        )
    return found


def _given_columns(
    table: Table, columns: Mapping[str, str], criteria: Sequence[str]
) -> dict[str, str | None]:
    """The header that `columns` gives each field or criterion; None where it says there is none."""
    chosen: dict[str, str | None] = {}
    for name, header in columns.items():
        if name == "label" and len(criteria) == 1:
            name = criteria[0]
        if name not in ITEM_COLUMNS and name not in criteria:
            if not criteria:
                continue  # It may be a criterion, and this reader was asked for no labels.
            known = [*ITEM_COLUMNS, "system", *criteria]
            raise InputError(f"columns: {unknown('field', name, known)}")
        if not header or table.find(header):
            chosen[name] = table.column(header) if header else None
        elif name in ITEM_COLUMNS and (name, header) != ("group", "id") and not table.find(name):
            problem = table.lacks(header)
            raise InputError(f"{table.name}: `columns` looks for {name} in an {problem}")
    return chosen


def _with_known_names(
    table: Table, given: Mapping[str, str | None], criteria: Sequence[str], extra: Iterable[str]
) -> dict[str, str]:
    """The given headers, and for each other criterion and field a free one of a familiar name."""
    chosen = dict(given)
    taken = {header for name, header in given.items() if name not in ("id", "group")}
    # A column such as `document` is the context unless it is asked for as an extra field.
    taken |= {header for header in extra if name_key(header) in _ALIASES}
    lone = ("label", "human_label") if len(criteria) == 1 else ()
    labels = {c: (f"labels.{c}", f"label_{c}", f"{c}_label", *lone) for c in criteria}
    wanted = {c: names for c, names in labels.items() if c not in ITEM_COLUMNS} | ITEM_COLUMNS
    for name, aliases in wanted.items():
        if name not in chosen:
            chosen[name] = find_column(table, name, aliases, taken, needed=name != "metadata")
            taken.add(chosen[name])
    return {name: header for name, header in chosen.items() if header}


def _settle_response(table: Table, found: dict[str, str]) -> None:
    """Leave exactly one of `response` and `messages`. A table of pairs needs neither."""
    if "response" in found or "response_a" in found:
        found.pop("messages", None)
    elif "messages" not in found and table.named("contents"):  # A Gemini request.
        found["messages"] = table.column("contents")
    elif "messages" not in found:
        raise InputError(
            f"{table.name}: no column for the response among "
            f"{listing((repr(shorten(c, 30)) for c in table.columns), 12) or 'its columns'}; "
            f"name one `response`, or set {column_setting('response', 'HEADER')}. "
            "For traces or another tool's export, use `axcal import`"
        )


def column_setting(field: str, header: str) -> str:
    """Both ways to give a field its header, for an error to advise."""
    value = header or '""'
    return f"`columns: {{{field}: {value}}}` (or --column {shlex.quote(f'{field}={header}')})"


def find_column(
    table: Table,
    name: str,
    others: Sequence[str],
    taken: set[str | None] | None = None,
    *,
    needed: bool = True,
) -> str | None:
    """The free column of this name, or else the only one that has one of the `others`.

    Of several that could be a column on which no result depends, the first is taken. `taken` is
    for tables of items, whose columns the config can choose.
    """
    for names in ([name], others):
        matches = [c for c in table.named(*names) if c not in (taken or ())]
        if len(matches) > 1 and needed:
            table.refuse_twin(matches[0])
            choice = "" if taken is None else f", or choose with {column_setting(name, matches[0])}"
            raise InputError(
                f"{table.name}: {' and '.join(map(repr, matches))} could each be the {name}; "
                f"rename one{choice}"
            )
        if matches:
            return matches[0]
    return None


def names_field(header: str, field: str) -> bool:
    """Whether a header is one of the names of an item's field."""
    return name_key(header) in map(name_key, (field, *ITEM_COLUMNS[field]))
