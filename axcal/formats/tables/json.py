"""JSON and JSON Lines. What a file holds decides between them, whichever suffix it has."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from axcal.core.errors import InputError
from axcal.formats import limits
from axcal.formats.files import TextFile, refuse_conflict
from axcal.formats.tables.cells import Row, plain
from axcal.formats.tables.headers import known_names
from axcal.formats.tables.table import Table, TableRows, from_objects

_WRAPPERS = ("data", "items", "rows", "records", "examples", "results", "labels")


def read(path: Path) -> Table:
    file = TextFile(path, table=True)
    return from_objects(path.name, lambda: _rows(file))


def write(draft: Path, path: Path, rows: TableRows) -> None:
    as_list = path.suffix.lower() == ".json"
    # `backslashreplace` spells a lone surrogate just as JSON does.
    with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        file.write("[" if as_list else "")
        for index, row in enumerate(rows):
            line = json.dumps(plain(row), ensure_ascii=False)
            for mark in "\x85\u2028\u2029":  # Other programs split lines at these.
                line = line.replace(mark, f"\\u{ord(mark):04x}")
            file.write(f"{',' if index else ''}\n{line}" if as_list else f"{line}\n")
        file.write("\n]\n" if as_list else "")


def _rows(file: TextFile) -> Iterator[tuple[str, Row | InputError]]:
    """Objects, one a line or in a list, each with its place such as `line 3` or `row 3`."""
    if is_json_lines(file):
        for number, row in json_lines(file):
            yield f"line {number}", _as_row(row, f"{file.name} line {number}")
        return
    for number, row in enumerate(_unwrap(parse_json(file.read(), file.name), file.name), 1):
        limits.check_value(f"{file.name} row {number}", row)
        yield f"row {number}", _as_row(row, f"{file.name} row {number}")


def _as_row(value: object, place: str) -> Row | InputError:
    if isinstance(value, dict | InputError):
        return value
    return InputError(f'{place}: expected an object, such as {{"id": "a"}}')


def is_json_lines(file: TextFile) -> bool:
    """Whether the first line is a whole object, and the suffix or a second line agrees."""
    with file.open() as stream:
        lines = iter(lambda: stream.readline(limits.ROW_CHARACTERS), "")
        content = (line.strip() for line in lines if not _is_blank(line))
        first, second = next(content, ""), next(content, "")
    if file.path.suffix.lower() != ".json":
        return first != "{" and not first.startswith("[")
    return not first or (first[0] + first[-1] == "{}" and second.startswith("{"))


def json_lines(file: TextFile) -> Iterator[tuple[int, Any]]:
    """The value on each line, or the error of a line that is not JSON."""
    for number, line in enumerate(file.lines(), 1):
        if _is_blank(line):
            continue
        try:
            # Files that were joined end to end have a byte-order mark at each seam.
            yield number, parse_json(line.strip().lstrip("\ufeff"), file.name, line=number)
        except InputError as error:
            refuse_conflict(file.name, line, number)
            yield number, error


def parse_json(text: str, name: str, *, line: int | None = None) -> Any:
    """Parse JSON. NaN reads as null; a key given twice and deep nesting are refused."""
    place = name if line is None else f"{name} line {line}"
    containers = text.count("[") + text.count("{")
    if len(text) > limits.JSON_VALUES and containers + text.count(",") > limits.JSON_VALUES:
        raise InputError(
            f"{place}: over the limit of {limits.JSON_VALUES:,} values in one piece of JSON; "
            "save it with one object a line, as .jsonl"
        )
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        refuse_conflict(name, text, line or 1)
        raise InputError(
            f"{name} line {line or error.lineno}: not valid JSON "
            f"({error.msg.removesuffix(' at')} at column {error.colno})"
        ) from None
    except RecursionError:
        raise InputError(f"{place}: {limits.TOO_DEEP}") from None
    except ValueError as error:
        raise InputError(f"{place}: {error}") from None
    if containers > limits.DEPTH:
        limits.check_value(place, value, most=len(text))
    return value


def _is_blank(line: str) -> bool:
    return line.isspace() or line.startswith(("#", "//"))


def _object(pairs: list[tuple[str, Any]]) -> Row:
    data = dict(pairs)
    if len(data) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"the key {key!r} is given twice in one object; remove one")
    return data


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_constant=lambda _: None)


def _unwrap(data: Any, name: str) -> list[Any]:
    """The rows of a list, of an object around one list, or of pandas' object of columns."""
    if not isinstance(data, dict):
        return data if isinstance(data, list) else [data]
    if data and all(isinstance(cells, dict) and "0" in cells for cells in data.values()):
        index = next(iter(data.values()))
        return [{column: cells.get(row) for column, cells in data.items()} for row in index]
    wrappers = [key for key, value in data.items() if _holds_objects(value)]
    if known_names(list(data)):  # It may be one row, with lists such as its messages.
        wrappers = [key for key in wrappers if key in _WRAPPERS]
    if len(wrappers) > 1:
        raise InputError(
            f"{name}: {' and '.join(wrappers)} could each be the rows; keep one. "
            "For another tool's export, use `axcal import`"
        )
    if not wrappers or "response" in data:
        return [data]
    limits.check_format(name, data.get("format"))
    return list(data[wrappers[0]])


def _holds_objects(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)
