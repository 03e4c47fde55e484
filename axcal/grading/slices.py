"""An item's value in the column that pass rates are sliced by."""

from collections.abc import Mapping

from axcal.core.items import Item
from axcal.core.messages import as_text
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
