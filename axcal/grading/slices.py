"""An item's value in the column that pass rates are sliced by."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from axcal.core.items import Item
from axcal.core.messages import as_text
from axcal.core.text import listing, shorten
from axcal.formats.layouts import names_field
from axcal.formats.tables.cells import cell_text, name_key

BLANK = "(blank)"
MOST_VALUES = 1000

_FIELDS = ("group", "id", "query", "context", "reference", "origin")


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


def look_alike_notes(column: str, values: Iterable[str]) -> list[str]:
    """Names values that differ only in case, spacing or a closing period. They stay apart."""
    spellings = defaultdict(list)
    for value in values:
        spellings[name_key(value).rstrip(".")].append(repr(shorten(value, 40)))
    if not (alike := [" and ".join(same) for same in spellings.values() if len(same) > 1]):
        return []
    return [f"--by {column} keeps {listing(alike, 3)} apart; spell them alike if they are one."]
