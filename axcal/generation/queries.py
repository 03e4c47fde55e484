"""Query sets: reading one from any table, and showing its queries to a judge."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path

from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.messages import as_messages, as_text
from axcal.core.text import listing
from axcal.formats.items import stream_items
from axcal.formats.layouts import names_field
from axcal.formats.tables.reading import Table, write_table
from axcal.generation.agent import Agent

MOST_QUERIES = 20_000
"""Every query is compared with every other."""

_BLANK = "(no response)"


def read_queries(table: Table, columns: Mapping[str, str]) -> list[Item]:
    """An item for each row. Responses are not needed, so a table may lack them."""
    chosen = {k: v for k, v in columns.items() if k not in ("response", "labels")} | {"labels": ""}
    if "messages" not in chosen and not any(names_field(c, "messages") for c in table.columns):
        if "query" not in chosen and not any(names_field(c, "query") for c in table.columns):
            raise InputError(
                f"{table.name}: no column for the query among {listing(table.columns, 12)}; "
                "name one `query`, or give --column query=HEADER"
            )
        rows = table.cells
        table = replace(
            table,
            columns=[_BLANK, *table.columns],
            records=lambda: ((number, ["", *cells]) for number, cells in rows()),
        )
        chosen["response"] = _BLANK
    items = list(islice(stream_items(table, columns=chosen), MOST_QUERIES + 1))
    if len(items) > MOST_QUERIES:
        raise InputError(f"{table.name}: over the limit of {MOST_QUERIES:,} queries; sample it")
    for (place, _), item in zip(table, items, strict=True):
        if not user_text(item):
            raise InputError(f"{place}: no query; expected one in a `query` or `question` column")
    return items


def copy_rows(table: Table, items: list[Item], path: Path, *, without: Collection[str]) -> None:
    """Write the table that the items were read from, less the rows with some of their ids."""
    rows = (row for (_, row), item in zip(table, items, strict=True) if item.id not in without)
    write_table(path, ({k: v for k, v in row.items() if v is not None} for row in rows))


def user_text(item: Item) -> str:
    """All that the user said in the query."""
    turns = as_messages(item.query, "user")
    return "\n".join(turn.content for turn in turns if turn.role == "user").strip()


def for_judges(item: Item, agent: Agent) -> Item:
    """The query in the place of a response, as `builtin:query_quality` expects."""
    turns = tuple(turn for turn in as_messages(item.query, "user") if turn.role != "system")
    return Item(
        id=item.id,
        group=item.group,
        query=agent.description,
        context=item.context,
        response=turns[0].content if len(turns) == 1 else as_text(turns),
    )
