"""Telling which tool wrote a file, and handing it to that tool's reader."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from axcal.core.errors import InputError
from axcal.formats.exports import (
    copilot_studio,
    foundry,
    inspect_ai,
    label_studio,
    langfuse,
    promptfoo,
)
from axcal.formats.exports.records import Record
from axcal.formats.files import read_text
from axcal.formats.tables.cells import cell_text
from axcal.formats.tables.json import is_json_lines, json_lines, parse_json
from axcal.formats.tables.reading import read_table

# Each tool, the sets of keys that mark one of its entries, and the reader of an entry.
_TOOLS: dict[str, tuple[list[set[str]], Callable[[Any], Record]]] = {
    "foundry": ([{"datasource_item"}], foundry.read_output_item),
    "inspect": ([{"epoch", "messages", "target"}], inspect_ai.read_sample),
    "promptfoo": ([{"promptIdx", "testIdx"}], promptfoo.read_result),
    "langfuse": (
        [{"trace", "observations"}, {"projectId", "timestamp"}, {"htmlPath"}],
        langfuse.read_trace,
    ),
    "label-studio": (
        [{"data", "annotations"}, {"data", "predictions"}, {"data", "completions"}],
        label_studio.read_task,
    ),
}
# The same for tools that write tables, by their headers.
_TABLES = {
    "label-studio": ([{"annotator", "annotation_id"}], label_studio.read_flat),
    "copilot-studio": (copilot_studio.HEADERS, copilot_studio.read_tests),
}


def read_export(path: Path, criteria: Collection[str] = ()) -> tuple[str, Iterator[Record]]:
    """The tool's name and the file's records. Any other table is read as rows of items.

    `criteria` names columns of labels, for exports that do not mark them.
    """
    entries = _entries(path)
    for first in entries:
        if tool := _tool_of(first):
            return tool, _records(path, tool, chain([first], entries))
        break
    table = read_table(path)
    for tool, (signs, read) in _TABLES.items():
        if any(all(map(table.find, sign)) for sign in signs):
            return tool, read(table, criteria)
    key = table.find("id")
    return "table", (Record(id=cell_text(row[key]) if key else "", row=row) for _, row in table)


def _entries(path: Path) -> Iterator[Any]:
    if path.suffix.lower() == ".eval":
        samples = inspect_ai.archived_samples(path)
        if not (first := next(samples, None)):
            raise InputError(f"{path.name}: this Inspect log holds no samples")
        yield from chain([first], samples)
    elif path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        if is_json_lines(path):
            for _, value in json_lines(path):
                if isinstance(value, InputError):
                    raise value
                yield from _inside(value)
        else:
            yield from _inside(parse_json(read_text(path), path.name))


def _inside(value: Any) -> list[Any]:
    """The entries of a log, a page of an API's answer, a list, or a single entry."""
    while isinstance(value, dict) and not _tool_of(value):
        inner = (value.get(key) for key in ("samples", "results", "data"))
        if (found := next((v for v in inner if isinstance(v, dict | list)), None)) is None:
            break
        value = found
    return value if isinstance(value, list) else [value]


def _tool_of(entry: object) -> str | None:
    keys = entry.keys() if isinstance(entry, dict) else set()
    return next((t for t, (signs, _) in _TOOLS.items() if any(s <= keys for s in signs)), None)


def _records(path: Path, tool: str, entries: Iterable[Any]) -> Iterator[Record]:
    for number, entry in enumerate(entries, 1):
        place = f"{path.name} entry {number}"
        try:
            yield _TOOLS[tool][1](entry)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        except (AttributeError, KeyError, TypeError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise InputError(
                f"{place}: not as {tool} writes it ({cause}); export it again"
            ) from None
