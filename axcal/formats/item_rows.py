"""One row of a table, as an item."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any, get_args

from axcal.core.errors import InputError
from axcal.core.items import SEVERITIES, Edit, EditKind, Item, Origin
from axcal.core.messages import Content, as_messages, as_text
from axcal.core.notes import Note
from axcal.core.rubric import criterion_of
from axcal.core.verdicts import Truth
from axcal.formats import limits
from axcal.formats.checklists import read_checklist
from axcal.formats.layouts import PAIR_COLUMNS, column_setting, find_layout
from axcal.formats.tables.cells import Row, cell_text, name_key, plain, verbatim
from axcal.formats.tables.json import parse_json
from axcal.formats.tables.table import Table
from axcal.formats.transcripts.conversations import Messages, split_last_turn, split_whole
from axcal.formats.transcripts.images import ImageReader, looks_like_an_image
from axcal.formats.transcripts.reading import read_content, read_tools
from axcal.formats.truths import TruthReader, graded, read_origin

_NAME = re.compile(r"[\w./:-]*", re.ASCII)
_QUOTED = re.compile(r"""(?<![^\s\[])(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")""")
_TRANSCRIPT = re.compile(r"""\[\{'role'|[\[{].*"(?:additional_kwargs|lc|contents)":""", re.DOTALL)


class RowReader:
    """Reads the rows of one table, and keeps count of what the user should be told.

    Args:
        table: Its rows are not read here.
        columns: The header of a field or of a criterion's labels.
        criteria: The rubric's ids.
        fail: Which labels fail, as for a `TruthReader`.
        extra_fields: The columns that judges also see. With None, a row keeps the `extra` that
            axcal wrote in it.
        turns: With `last`, a conversation's response is its last turn, rather than all of it.
    """

    def __init__(
        self,
        table: Table,
        columns: Mapping[str, str] | None = None,
        criteria: Sequence[str] = (),
        fail: object = None,
        extra_fields: Sequence[str] | None = None,
        turns: str = "all",
    ) -> None:
        self.table, self.columns, self.criteria = table, columns or {}, criteria
        self.truths = TruthReader(fail)
        self.layout = find_layout(table, columns, criteria, extra_fields or (), self.truths.kinds)
        self.extra_fields, self.turns = extra_fields, turns
        self.extra_met = set(self.layout.extra)
        self.images = ImageReader(table.folder if self.columns.get("images", True) else None)
        self.unread: Counter[str] = Counter()
        self.notes: set[Note] = set()
        self.unanswered: list[str] = []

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
            self.images.begin(self._image_cell(cells, metadata))
            basis, messages = self._last_turn(cells)
            edit = _edit(_mapping(cells.get("edit"), "edit"))
            tools = basis.tools if cells.get("tools") else _tools_in(cells.get("messages"))
            prompt = self._system_prompt(row, messages or basis.query, metadata)
            basis = self.images.attach(basis)
        except InputError as error:
            lost = self.table.name == "DataFrame" and cells.get("response", "") is None
            hint = " (pandas reads NA as missing unless keep_default_na=False)" if lost else ""
            raise InputError(f"{place}: {error}{hint}") from None
        filled = (basis.response, basis.query, labels, cells.get("context"), cells.get("group"))
        if self.table.flat and not any((*filled, basis.is_pair, basis.images)):
            raise InputError(
                f"{place}: no response or query; remove the row if it is a total or a note"
            )
        if (inner := _decoded(cells.get("metadata"))) is not None:
            metadata = (inner if isinstance(inner, dict) else {"metadata": inner}) | metadata
        extra = self._extra(place, row, metadata)
        origin = self._origin(place, cells.get("origin"), metadata, has_labels=bool(labels))
        query, response = self._judged(place, basis, messages, cells.get("query"))
        item = replace(
            basis,
            query=(*prompt, *as_messages(query, "user")) if prompt else query,
            response=response,
            tools=tools,
            extra=extra,
            labels=labels,
            origin="planted" if edit and origin == "human" else origin,
            metadata=metadata,
            edit=edit,
        )
        for question in labels:
            self.truths.check_asked(question, item, place)
        return self.images.attach(item), basis

    def _image_cell(self, cells: Row, metadata: Row) -> object:
        """A column named `image` may hold anything, such as a container's name."""
        if cells.get("images") or "images" in self.columns:
            return _decoded(cells.get("images"), literal=True)
        header = next((name for name in metadata if name.lower() == "image"), "")
        return metadata.pop(header) if looks_like_an_image(metadata.get(header)) else None

    def _last_turn(self, cells: Row) -> tuple[Item, Messages]:
        """The row's own fields, and all its messages if it is a conversation."""
        query = None if cells.get("query") in (None, "", []) else self._content(cells["query"])
        messages: Content = ()
        response: Content = ""
        pair = self._pair(cells)
        if "messages" in cells:
            messages = self._read(_decoded(cells["messages"], literal=True))
            if isinstance(messages, str):
                raise InputError("expected a list of messages, each with a `role` and `content`")
            asked, response = split_last_turn(messages)
            query = asked or query
        elif not pair:
            if cells["response"] is None:
                raise InputError('no response; write "" for an empty one, or remove the row')
            response = self._content(cells["response"])
        files = _mapping(cells.get("files"), "files")
        is_text = self.table.flat or self.table.name == "DataFrame"
        passages = _printed_list(cells.get("context")) if is_text else None
        item = Item(
            response_a=pair.get("response_a"),
            response_b=pair.get("response_b"),
            checklist=read_checklist(_decoded(cells.get("checklist"), literal=True)),
            id=cell_text(cells.get("id")),
            group=cell_text(cells.get("group")),
            query=query,
            response=response,
            context=_passages(
                self.images.in_list(cells.get("context") if passages is None else passages)
            ),
            context_cell=None if passages is None else cells["context"],
            reference=_passages(self.images.in_list(cells.get("reference"))),
            tools=read_tools(_decoded(cells.get("tools"))),
            files={path: verbatim(text) for path, text in files.items() if text is not None},
        )
        return item, as_messages(messages, "user")

    def _pair(self, cells: Row) -> dict[str, Content]:
        """Both responses of a pair, or none. In a spreadsheet, a blank cell is no response."""
        missing = (None, "") if self.table.flat else (None,)
        pair = {n: self._content(cells[n]) for n in PAIR_COLUMNS if cells.get(n) not in missing}
        has_response = cells.get("response") not in (None, "")
        if pair and has_response:
            raise InputError("a row holds a `response`, or else a pair, and not both")
        lacking = [name for name in PAIR_COLUMNS if name in cells and name not in pair]
        if lacking and (pair or "response" not in cells):
            raise InputError(f"the pair has no {lacking[0]}; fill it in, or remove the row")
        return pair

    def _judged(
        self, place: str, last_turn: Item, messages: Messages, query: object
    ) -> tuple[Content | None, Content]:
        """The query and the response that judges see."""
        if messages and not any(message.role == "assistant" for message in messages):
            self.unanswered.append(place)
        if not messages or self.turns == "last":
            return last_turn.query, last_turn.response
        asked, response = split_whole(messages)
        # With nothing before its first reply, a conversation's query is the row's own.
        return asked or (self._content(query) if query else None), response

    def _origin(self, place: str, cell: object, metadata: Row, *, has_labels: bool) -> Origin:
        """Who gave the labels. Without any, a value that names nobody is only metadata."""
        if not has_labels and cell_text(cell).lower() not in ("", *get_args(Origin)):
            metadata["origin"], cell = cell, None
        origin = read_origin(cell, place)
        if has_labels and origin == "human" and graded(metadata):
            self.notes.add(Note("rows_from_grade", file=self.table.name))
            return "model"
        return origin

    def _content(self, cell: object) -> Content:
        if not (self.table.flat and isinstance(cell, str)):
            return self._read(cell)
        if (
            cell.startswith("[") and ('"role"' in cell or '"image_url"' in cell)
        ) or _TRANSCRIPT.match(cell):
            messages = self._read(_decoded(cell, literal=True))
            return cell if isinstance(messages, str) else messages
        return cell

    def _system_prompt(self, row: Row, said: Content | None, metadata: Row) -> Messages:
        """One that stands in a column beside the messages. It is taken out of the `metadata`."""
        header = self.layout.system
        if not header or not (prompt := _decoded(row[header])):
            return ()
        if "system" not in self.columns:
            # Often such a column names the system under test, which a judge must not see.
            is_name = not isinstance(prompt, list | dict) and _NAME.fullmatch(str(prompt))
            if is_name or not isinstance(said, tuple) or any(m.role == "system" for m in said):
                return ()
            self.notes.add(Note("system_column", file=self.table.name, header=header))
        metadata.pop(header, None)
        body = prompt.get("parts", prompt) if isinstance(prompt, dict) else prompt
        return as_messages(self._read([{"role": "system", "content": body}]), "system")

    def _read(self, value: object) -> Content:
        return self.images.named_in(read_content(value, self.unread), self.unread)

    def _extra(self, place: str, row: Row, metadata: Row) -> dict[str, str]:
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
        try:
            texts = {n: as_text(self._content(c)) for n, c in cells.items() if c is not None}
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        return {name: text for name, text in texts.items() if text.strip()}

    def _labels(self, place: str, row: Mapping[str, Any], cell: object) -> dict[str, Truth]:
        given = _decoded(cell)
        if given is not None and (not isinstance(given, dict) or self._names_entries(given)):
            if len(self.criteria) != 1:
                raise InputError(f'{place}: expected `labels` like {{"criterion id": "pass"}}')
            given = {self.criteria[0]: given}
        pairs = [(self._criterion(name), value) for name, value in (given or {}).items()]
        pairs += [(name, row[header]) for name, header in self.layout.labels.items()]
        labels: dict[str, Truth] = {}
        for name, value in pairs:
            for id, truth in self.truths.read_all(value, name, place).items():
                if labels.setdefault(id, truth) != truth:
                    raise InputError(f"{place}: {id!r} is labelled {labels[id]} and {truth}")
        return labels

    def _names_entries(self, labels: Row) -> bool:
        """Under a rubric that is one checklist, labels need not name the criterion."""
        named = {self._criterion(criterion_of(name)) for name in labels}
        only = self.truths.kinds == {"checklist"} and len(self.criteria) == 1
        return only and named.isdisjoint(self.criteria)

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


def _tools_in(cell: object) -> tuple[Row, ...]:
    """The tools of a whole request."""
    request = _decoded(cell)
    return read_tools(request.get("tools")) if isinstance(request, dict) else ()


def _mapping(cell: object, name: str) -> Row:
    value = _decoded(cell) or {}
    if not isinstance(value, dict):
        raise InputError(
            f"expected `{name}` as a JSON object; if the column means something else, "
            f"set {column_setting(name, '')}"
        )
    return value


def _printed_list(cell: object) -> list[Any] | None:
    """The passages in text that is one list of them, as JSON, Python or NumPy prints it."""
    if not isinstance(cell, str) or (text := cell.strip())[:1] + text[-1:] != "[]":
        return None
    if _QUOTED.sub("", text[1:-1]).isspace():  # NumPy leaves out the commas.
        text = _QUOTED.sub(r"\g<0>,", text)
    found = _decoded(text, literal=True)
    is_list = isinstance(found, list) and all(isinstance(part, str | dict) for part in found)
    return found if is_list else None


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
