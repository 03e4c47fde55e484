"""Single cells and headers, as people type them and spreadsheets retype them."""

import json
import math
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from types import UnionType
from typing import Any, TypeAlias

from axcal.core.errors import InputError

Row: TypeAlias = dict[str, Any]
"""A row of a user's table, or an object in their JSON. Nothing is known of its cells."""

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"))
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_CAPITAL = re.compile("(?<=[a-z])([A-Z])")
_FORMULA = re.compile(r"'*[\t\r]|'*\s*[=+\-@]")


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """What is left of a header without letter case, spaces, hyphens and underscores."""
    text = unicodedata.normalize("NFKC", str(name)).translate(_INVISIBLE)
    return re.sub(r"[\s_-]+", "", text).casefold()


def cell_text(value: object) -> str:
    """A cell as a name, id or label: trimmed, empty when missing, and `7` for 7.0."""
    if isinstance(value, str):
        if not value.isascii():
            value = unicodedata.normalize("NFC", value.translate(_INVISIBLE))
        return value.strip()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else verbatim(value)


def decimal_point(text: str) -> str:
    """A number with a decimal comma, respelled. Other text stays, and so does ambiguous `1,234`."""
    number = text.replace("\u2212", "-")
    has_comma = re.fullmatch(r"[-+]?\d*,\d+([eE][-+]?\d+)?", number)
    return number.replace(",", ".") if has_comma and not _THOUSANDS.fullmatch(number) else text


def cell_number(value: object, place: str) -> float | None:
    """A cell as a number, or None when blank. `0,8` is 0.8; `1,234` is refused as ambiguous."""
    text = cell_text(value).replace("\u2212", "-")
    if _THOUSANDS.fullmatch(text):
        raise InputError(f"{place}: the comma in {text!r} could mark decimals or thousands")
    try:
        number = float(text.replace(",", ".")) if text else None
    except ValueError:
        number = math.nan
    if number is not None and not math.isfinite(number):
        raise InputError(f"{place}: expected a number, got {text[:40]!r}")
    return number


def verbatim(value: object) -> str:
    """Text untouched, and anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def plain(value: Any) -> Any:
    """A value from pandas, Arrow or Excel as JSON data. NaN, NA and NaT become None."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [plain(part) for part in value]
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    for method in ("tolist", "to_dict", "model_dump"):
        if hasattr(value, method):
            return plain(getattr(value, method)())
    return str(value)


def first(data: Mapping[str, Any], *keys: str) -> Any:
    """The value of the first of these keys that is set."""
    return next((data[key] for key in keys if data.get(key) is not None), None)


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def present(data: Mapping[str, Any]) -> Row:
    return {key: value for key, value in data.items() if value not in (None, "", [], {})}


def snake_case(data: Row) -> Row:
    """The fields that are set, named as in Python whether JavaScript or Python wrote them."""
    return {_CAPITAL.sub(r"_\1", k).lower(): v for k, v in data.items() if v is not None}


def from_json(value: Any, kinds: type | UnionType) -> Any:
    """The data in JSON text, if it is of these kinds. Any other value comes back as it was."""
    try:
        data = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value
    return data if isinstance(data, kinds) else value


def guard_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run."""
    return "'" + text if _FORMULA.match(text) else text


def unguard_formula(text: str) -> str:
    """Undo `guard_formula`."""
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def short_cells(row: Mapping[str, object]) -> dict[str, str]:
    """The cells that items can be filtered by: single values of up to 200 characters."""
    texts = {n: cell_text(cell) for n, cell in row.items() if not isinstance(cell, dict | list)}
    return {name: text for name, text in texts.items() if 0 < len(text) <= 200}
