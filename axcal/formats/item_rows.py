"""One row of a table, as an item."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import Any, get_args

from axcal.core.errors import InputError
from axcal.core.items import SEVERITIES, Edit, EditKind, Item
from axcal.core.messages import Content, as_messages, as_text
from axcal.core.verdicts import Truth
from axcal.formats import limits
from axcal.formats.layouts import Layout
from axcal.formats.tables.cells import Row, cell_text, name_key, plain, verbatim
from axcal.formats.tables.json import parse_json
from axcal.formats.transcripts.conversations import Messages, split_last_turn, split_whole
from axcal.formats.transcripts.reading import read_content, read_tools
from axcal.formats.truths import STAMPED, TruthReader, graded, read_origin

_NAME = re.compile(r"[\w./:-]*", re.ASCII)
_TRANSCRIPT = re.compile(r"""\[\{'role'|[\[{].*"(?:additional_kwargs|lc|contents)":""", re.DOTALL)


@dataclass(frozen=True, kw_only=True)
class RowReader:
    """Reads the rows of one table, and keeps count of what the user should be told.

    With None for `extra_fields`, a row keeps the `extra` that axcal wrote in it. `whole` makes all
    of a conversation the response, rather than its last turn.
    """

    layout: Layout
    flat: bool
    criteria: Sequence[str] = ()
    truths: TruthReader = field(default_factory=TruthReader)
    extra_fields: Sequence[str] | None = None
    system_named: bool = False
    whole: bool = True
    unread: Counter[str] = field(default_factory=Counter)
    notes: set[str] = field(default_factory=set)
    unanswered: list[str] = field(default_factory=list)
    extra_met: set[str] = field(default_factory=set)

    def read(self, place: str, row: Row) -> tuple[Item, Item]:
        """The item, with the id and group that the row gives, which may be empty.

        The second is the item as its last turn alone, with no extra field or system column. Ids
        and groups are derived from that, so that no way of reading a row changes them.
        """
        cells = {name: row[header] for name, header in self.layout.fields.items()}
        metadata = {h: row[h] for h in self.layout.others if row[h] is not None and row[h] != ""}
        limits.check_format(place, metadata.get("format"))
        labels = self._labels(place, row, cells.get("labels"))
        try:
            query, response, messages = self._exchange(cells)
            edit = _edit(_mapping(cells.get("edit"), "edit"))
            files = _mapping(cells.get("files"), "files")
            tools = read_tools(_decoded(cells.get("tools")))
            more = self._setting(cells, row, query, messages, metadata)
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
        if (inner := _decoded(cells.get("metadata"))) is not None:
            metadata = (inner if isinstance(inner, dict) else {"metadata": inner}) | metadata
        if extra := self._extra(row, metadata):
            more["extra"] = extra
        given = cells.get("origin")
        known = ("", "human", "model", "planted", "program")
        if not labels and cell_text(given).lower() not in known:
            metadata["origin"], given = given, None
        origin = read_origin(given, place)
        if labels and origin == "human" and graded(metadata):
            origin = "model"
            self.notes.add(STAMPED)
        basis = Item(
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
        if self.whole and messages:
            asked, more["response"] = split_whole(messages)
            # With nothing before its first reply, a conversation's query is the row's own.
            query = more["query"] = asked or (
                self._content(cells["query"]) if cells.get("query") else None
            )
        if messages and not any(message.role == "assistant" for message in messages):
            self.unanswered.append(place)
        if prompt := more.pop("system", None):
            more["query"] = (*prompt, *as_messages(query, "user"))
        return (replace(basis, **more) if more else basis), basis

    def _exchange(self, cells: Row) -> tuple[Content | None, Content, Messages]:
        query = None if cells.get("query") in (None, "", []) else self._content(cells["query"])
        if "messages" in cells:
            messages = self._transcript(_decoded(cells["messages"], literal=True))
            if isinstance(messages, str):
                raise InputError("expected a list of messages, each with a `role` and `content`")
            asked, response = split_last_turn(messages)
            return asked or query, response, messages
        if cells["response"] is None:
            raise InputError('no response; write "" for an empty one, or remove the row')
        return query, self._content(cells["response"]), ()

    def _content(self, cell: object) -> Content:
        if not (self.flat and isinstance(cell, str)):
            return self._transcript(cell)
        if (cell.startswith("[") and '"role"' in cell) or _TRANSCRIPT.match(cell):
            messages = self._transcript(_decoded(cell, literal=True))
            return cell if isinstance(messages, str) else messages
        return cell

    def _transcript(self, value: object) -> Content:
        return read_content(value, self.unread)

    def _setting(
        self, cells: Row, row: Row, query: Content | None, messages: Messages, metadata: Row
    ) -> Row:
        """The tools inside a whole request, and a system prompt that stands beside its messages."""
        more: Row = {}
        request = _decoded(cells.get("messages"))
        if isinstance(request, dict) and request.get("tools") and not cells.get("tools"):
            more["tools"] = read_tools(request["tools"])
        header, said = self.layout.system, messages or query
        if not header or not (prompt := _decoded(row[header])):
            return more
        if not self.system_named:
            # Often such a column names the system under test, which a judge must not see.
            is_name = not isinstance(prompt, list | dict) and _NAME.fullmatch(str(prompt))
            if is_name or not isinstance(said, tuple) or any(m.role == "system" for m in said):
                return more
            self.notes.add(
                f"{header!r} is read as the system prompt, which judges see. If it is not one, "
                'set `columns: {system: ""}`.'
            )
        metadata.pop(header, None)
        body = prompt.get("parts", prompt) if isinstance(prompt, dict) else prompt
        return more | {"system": self._transcript([{"role": "system", "content": body}])}

    def _extra(self, row: Row, metadata: Row) -> dict[str, str]:
        """Each extra field, from its own column, or else from a row's `extra` or `metadata`."""
        written = _decoded(metadata.get("extra"))
        if not isinstance(written, dict):
            written = {}
        if self.extra_fields is None:
            is_ours = all(isinstance(text, str) for text in written.values())
            cells = written if is_ours else {}
        else:
            loose = {name_key(key): cell for key, cell in (metadata | written).items()}
            cells = {n: loose[name_key(n)] for n in self.extra_fields if name_key(n) in loose}
            cells |= {name: row[header] for name, header in self.layout.extra.items()}
        self.extra_met.update(cells)
        if written and written.keys() <= cells.keys():
            del metadata["extra"]
        texts = {
            name: as_text(self._content(cell)) for name, cell in cells.items() if cell is not None
        }
        return {name: text for name, text in texts.items() if text.strip()}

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


def _decoded(cell: object, *, literal: bool = False) -> Any:
    """A cell that should hold a list or an object, which a spreadsheet has as JSON text.

    With `literal`, it may be as Python prints it, which is how pandas writes a list to CSV.
    """
    if not isinstance(cell, str):
        return cell
    try:
        return parse_json(cell, "cell") if cell.lstrip()[:1] in ("[", "{") else cell.strip() or None
    except InputError:
        faults = (ValueError, TypeError, SyntaxError, MemoryError, RecursionError)
        with suppress(*faults), warnings.catch_warnings(action="ignore"):
            return plain(ast.literal_eval(cell.strip())) if literal else cell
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
    values: Row = {part.name: data.get(part.name) for part in fields(Edit)}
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
