"""Copilot Studio: test sets, their results, and transcripts of sessions."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from axcal.core.notes import Note
from axcal.formats.exports.records import Export, ExportRecord, ExportRecords, Rating, setting_aside
from axcal.formats.tables.cells import Row, cell_text, name_key
from axcal.formats.tables.json import parse_json
from axcal.formats.tables.table import OnError, Table
from axcal.formats.transcripts.parts import named, text
from axcal.formats.truths import TRUTH_WORDS

# Results come with one numbered block of columns a test method, or with one row a method.
_BLOCK = re.compile(r"(testmethodtype|testmethod|result|testresult|explanation|analysis)(\d*)$")
_PARTS = {"testmethodtype": "testmethod", "testresult": "result", "analysis": "explanation"}
_TESTS = (
    ("question", "expectedResponse"),
    ("question", "conversationNumber"),
    ("testMethodType_1",),
)
_IN_RESULTS = re.compile(r"(?:^|(?<=\s))(Question|Agent response): ?")
_IN_SESSIONS = re.compile(r"(?:^|;)\s*(User|Bot|Agent|Copilot) says: ?")
_ROLES = {"0": "assistant", "bot": "assistant", "1": "user", "user": "user"}


def _read_table(table: Table, criteria: Collection[str], on_error: OnError) -> ExportRecords | None:
    if any(all(map(table.named, headers)) for headers in _TESTS):
        return _read_tests(table, on_error)
    if table.named("ChatTranscript") or (
        table.named("content") and table.named("ConversationStartTime", "ConversationTranscriptId")
    ):
        return _read_sessions(table, on_error)
    return None


def _read_tests(table: Table, on_error: OnError) -> ExportRecords:
    """A test set holds only queries. An expected response is a reference, never the response."""
    names = {"conversationid": "group", "conversationnumber": "group", "question": "query"}
    names |= dict.fromkeys(["actualresponse", "agentresponse"], "response")
    if table.named("conversationNumber") and not table.named("expectedResponse"):
        names["response"] = "reference"
    histories: dict[str, list[Row]] = defaultdict(list)
    for place, cells in table.rows(on_error):
        row = {names.get(name_key(h), h): cells[h] for h in cells if not _BLOCK.match(name_key(h))}
        for header in table.named("conversation"):
            if messages := _split(_IN_RESULTS, cell_text(row[header])):
                gone = (header, "query", "response")
                row = {k: v for k, v in row.items() if k not in gone} | {"messages": messages}
        if (group := cell_text(row.get("group"))) and "query" in row:
            row["query"] = _with_history(histories[group], row)
        yield ExportRecord(place=place, row=row, ratings=list(_verdicts(cells)))


def _verdicts(cells: Row) -> Iterator[Rating]:
    blocks: dict[str, dict[str, str]] = defaultdict(dict)
    for header, cell in cells.items():
        if match := _BLOCK.match(name_key(header)):
            blocks[match[2]][_PARTS.get(match[1], match[1])] = cell_text(cell)
    for block in blocks.values():
        if (method := block.get("testmethod")) and "result" in block:
            value = TRUTH_WORDS.get(block["result"].lower(), "error")
            yield Rating(criterion=method, value=value, reason=block.get("explanation", ""))


def _with_history(history: list[Row], row: Row) -> object:
    """A later question of a conversation, after the turns before it. Adds the row to `history`."""
    turn = [{"role": "user", "content": row["query"]}]
    if said := row.get("response"):
        turn.append({"role": "assistant", "content": said})
    if history[-len(turn) :] != turn:  # With a row for each test method, a turn is repeated.
        history += turn
    earlier = history[: -len(turn)]
    return [*earlier, turn[0]] if earlier else row["query"]


def _read_sessions(table: Table, on_error: OnError) -> ExportRecords:
    """The sessions that Analytics downloads, or Dataverse's ConversationTranscript table."""
    header = table.find("ChatTranscript") or table.column("content")
    ids = table.named("SessionId", "ConversationTranscriptId")
    for place, cells in table.rows(on_error):
        with setting_aside(place, "copilot-studio", on_error):
            said, left_out = cells[header], list[Note]()
            if name_key(header) == "content":
                transcript = said if isinstance(said, dict) else parse_json(said, header)
                messages, left_out = _read_activities(transcript["activities"])
            else:
                messages = _split(_IN_SESSIONS, cell_text(said).removesuffix(";"))
            if {message["role"] for message in messages} != {"user", "assistant"}:
                yield ExportRecord(left_out=[Note("one_sided_sessions")])
                continue
            metadata = {key: cell for key, cell in cells.items() if key != header and cell}
            row = {"messages": messages, "metadata": metadata}
            id = cell_text(cells[ids[0]]) if ids else ""
            yield ExportRecord(id=id, place=place, row=row, left_out=left_out)


def _read_activities(activities: list[Row]) -> tuple[list[Row], list[Note]]:
    messages, left_out = [], []
    for activity in activities:
        if activity.get("type") != "message":
            left_out.append(Note("other_activities", type=activity.get("type")))
            continue
        parts = [text(activity["text"])] if activity.get("text") else []
        parts += [named(file.get("contentType")) for file in activity.get("attachments") or []]
        if parts:
            messages.append({"role": _ROLES[str(activity["from"]["role"])], "content": parts})
    return messages, left_out


def _split(speaker: re.Pattern[str], transcript: str) -> list[Row]:
    before, *parts = speaker.split(transcript)
    return [
        {"role": "user" if who in ("Question", "User") else "assistant", "content": said.strip()}
        for who, said in zip(parts[::2], parts[1::2], strict=True)
        if not before.strip()
    ]


EXPORT = Export(name="copilot-studio", read_table=_read_table)
