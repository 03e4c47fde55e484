"""One row of a table, as an item."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, get_args

from axcal.core.errors import InputError
from axcal.core.items import SEVERITIES, Edit, EditKind, Item
from axcal.core.messages import Content
from axcal.core.verdicts import Truth
from axcal.formats import limits
from axcal.formats.layouts import Layout
from axcal.formats.tables.cells import Row, cell_text, name_key, verbatim
from axcal.formats.tables.json import parse_json
from axcal.formats.transcripts.reading import read_content, read_tools, split_conversation
from axcal.formats.truths import TruthReader, read_origin


@dataclass(frozen=True)
class RowReader:
    layout: Layout
    criteria: Sequence[str]
    truths: TruthReader
    flat: bool

    def read(self, place: str, row: Mapping[str, Any]) -> Item:
        """The item, with the id and group that the row gives, which may be empty."""
        cells = {name: row[header] for name, header in self.layout.fields.items()}
        metadata = {h: row[h] for h in self.layout.others if row[h] is not None and row[h] != ""}
        limits.check_format(place, metadata.get("format"))
        labels = self._labels(place, row, cells.get("labels"))
        try:
            query, response = self._exchange(cells)
            edit = _edit(_mapping(cells.get("edit"), "edit"))
            files = _mapping(cells.get("files"), "files")
            tools = read_tools(_decoded(cells.get("tools")))
        except InputError as error:
            lost = place.startswith("DataFrame") and cells.get("response", "") is None
            hint = " (pandas reads NA as missing unless keep_default_na=False)" if lost else ""
            raise InputError(f"{place}: {error}{hint}") from None
        if self.flat and not any(
            [response, query, labels, cells.get("context"), cells.get("group")]
        ):
            raise InputError(
                f"{place}: no response or query; remove the row if it is a total or a note"
            )
        extra = _decoded(cells.get("metadata"))
        if extra is not None:
            metadata = (extra if isinstance(extra, dict) else {"metadata": extra}) | metadata
        origin = cells.get("origin")
        if not labels and cell_text(origin).lower() not in ("", "human", "model", "planted"):
            metadata["origin"], origin = origin, None
        origin = read_origin(origin, place)
        return Item(
            id=cell_text(cells.get("id")),
            group=cell_text(cells.get("group")),
            query=query,
            response=response,
            context=_passages(cells.get("context")),
            reference=_passages(cells.get("reference")),
            tools=tools,
            files={path: verbatim(text) for path, text in files.items() if text is not None},
            labels=labels,
            origin="planted" if edit and origin == "human" else origin,
            metadata=metadata,
            edit=edit,
        )

    def _exchange(self, cells: Mapping[str, Any]) -> tuple[Content | None, Content]:
        query = None if cells.get("query") in (None, "", []) else self._content(cells["query"])
        if "messages" in cells:
            messages = read_content(_decoded(cells["messages"]))
            if isinstance(messages, str):
                raise InputError("expected a list of messages, each with a `role` and `content`")
            asked, response = split_conversation(messages)
            return asked or query, response
        if cells["response"] is None:
            raise InputError('no response; write "" for an empty one, or remove the row')
        return query, self._content(cells["response"])

    def _content(self, cell: object) -> Content:
        if self.flat and isinstance(cell, str) and cell.startswith("[") and '"role"' in cell:
            messages = read_content(_decoded(cell))
            return cell if isinstance(messages, str) else messages
        return read_content(cell)

    def _labels(self, place: str, row: Mapping[str, Any], cell: object) -> dict[str, Truth]:
        given = _decoded(cell)
        if given is not None and not isinstance(given, dict):
            if len(self.criteria) != 1:
                raise InputError(f'{place}: expected `labels` like {{"criterion id": "pass"}}')
            given = {self.criteria[0]: given}
        pairs = [(self._criterion(name), value) for name, value in (given or {}).items()]
        pairs += [(name, row[header]) for name, header in self.layout.labels.items()]
        labels: dict[str, Truth] = {}
        for name, value in pairs:
            truth = self.truths.read(value, name, place)
            if truth and labels.setdefault(name, truth) != truth:
                raise InputError(f"{place}: {name!r} is labelled {labels[name]} and {truth}")
        return labels

    def _criterion(self, name: str) -> str:
        if name in self.criteria:
            return name
        return next((c for c in self.criteria if name_key(c) == name_key(name)), name)


def _decoded(cell: object) -> Any:
    """A cell that should hold a list or an object, which a spreadsheet has as JSON text."""
    if not isinstance(cell, str):
        return cell
    try:
        return parse_json(cell, "cell") if cell.lstrip()[:1] in ("[", "{") else cell.strip() or None
    except InputError:
        return cell


def _mapping(cell: object, name: str) -> Row:
    value = _decoded(cell) or {}
    if not isinstance(value, dict):
        raise InputError(
            f"expected `{name}` as a JSON object; if the column means something else, "
            f'set `columns: {{{name}: ""}}`'
        )
    return value


def _passages(cell: object) -> str | None:
    """Text, with a list of retrieved passages joined by blank lines."""
    if isinstance(cell, list):
        cell = "\n\n".join(map(verbatim, cell))
    return None if cell is None or not verbatim(cell).strip() else verbatim(cell)


def _edit(data: Row) -> Edit | None:
    if not data:
        return None
    values: Row = {field.name: data.get(field.name) for field in fields(Edit)}
    if values["kind"] not in get_args(EditKind) or values["severity"] not in (*SEVERITIES, None):
        raise InputError(
            f"`edit` needs a kind ({', '.join(get_args(EditKind))}), "
            f"and a severity of {', '.join(SEVERITIES)} or null"
        )
    texts: Row = {
        name: verbatim("" if values[name] is None else values[name])
        for name in ("source", "name", "before", "after")
    }
    return Edit(**values | texts)
