"""Inspect AI logs, as JSON or as an `.eval` archive."""

import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from axcal.core.errors import InputError
from axcal.core.messages import as_json
from axcal.formats import limits
from axcal.formats.exports.records import Export, Mark, Record, present
from axcal.formats.tables.cells import Row, cell_text
from axcal.formats.tables.json import parse_json
from axcal.formats.transcripts.conversations import simplify
from axcal.formats.transcripts.reading import read_content

_GRADES = {"C": "pass", "I": "fail", "N": "fail", "P": "partial"}


def read_sample(sample: Row) -> Record:
    """Each epoch of a sample is an item, and they share a group. Scores are verdicts."""
    messages = _resolved(sample["messages"], sample.get("attachments") or {})
    generated = (m["role"] == "assistant" and m.get("source") != "input" for m in messages)
    start = next((index for index, found in enumerate(generated) if found), None)
    if start is None:
        return Record(row=None, left_out=["samples in which the model gave no reply"])
    name, epoch = cell_text(sample["id"]), sample.get("epoch", 1)
    events = sample.get("events") or []
    tools = next((e["tools"] for e in events if e["event"] == "model" and e.get("tools")), None)
    unread: Counter[str] = Counter()
    row = {
        "group": name,
        "query": as_json(simplify(read_content(messages[:start], unread))) if start else None,
        "reference": sample.get("target"),
        "tools": _resolved(tools, sample.get("attachments") or {}),
        "metadata": present({**(sample.get("metadata") or {}), "epoch": epoch}),
    }
    return Record(
        id=name if epoch == 1 else f"{name}-epoch-{epoch}",
        row=present(row) | {"response": as_json(simplify(read_content(messages[start:], unread)))},
        unread=unread,
        marks=[
            m for name, score in (sample.get("scores") or {}).items() for m in _marks(name, score)
        ],
    )


def _archived_samples(path: Path) -> Iterator[Any]:
    if sys.version_info >= (3, 14):  # Inspect compresses with Zstandard.
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile

    damaged = (zipfile.BadZipFile, zlib.error, ZstdError, OSError, UnicodeError, RuntimeError)
    try:
        with zipfile.ZipFile(path) as archive:
            if not any(name.startswith("samples/") for name in archive.namelist()):
                raise InputError(f"{path.name}: this Inspect log holds no samples")
            # A sample that was run again is appended under the same name; the last one stands.
            for member in {m.filename: m for m in archive.infolist()}.values():
                if member.filename.startswith("samples/") and member.filename.endswith(".json"):
                    name = f"{path.name}: {member.filename}"
                    limits.check_bytes(name, member.file_size, limits.WHOLE_BYTES)
                    yield parse_json(archive.read(member).decode(), name)
    except damaged as error:
        raise InputError(f"{path.name}: cannot be read as an Inspect log ({error})") from None


def _marks(name: str, score: Row) -> Iterator[Mark]:
    # Where a score was edited afterwards, the scorer's own is the first in its history.
    score = (score.get("history") or [score])[0]
    value = score.get("value")
    parts = (
        {f"{name}.{k}": v for k, v in value.items()} if isinstance(value, dict) else {name: value}
    )
    for criterion, part in parts.items():
        grade = "error" if part is None else _GRADES.get(str(part), part)
        yield Mark(criterion=criterion, value=grade, reason=score.get("explanation") or "")


def _resolved(value: Any, attachments: dict[str, str]) -> Any:
    """Inspect stores long text once, and refers to it as `attachment://HASH`."""
    if isinstance(value, dict):
        return {key: _resolved(part, attachments) for key, part in value.items()}
    if isinstance(value, list):
        return [_resolved(part, attachments) for part in value]
    if isinstance(value, str) and value.startswith("attachment://"):
        return attachments.get(value.removeprefix("attachment://"), value)
    return value


EXPORT = Export(
    name="inspect",
    keys=[{"epoch", "messages", "target"}],
    stream=lambda path: _archived_samples(path) if path.suffix.lower() == ".eval" else None,
    read_entry=read_sample,
)
