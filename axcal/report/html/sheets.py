"""A batch as a spreadsheet or as Label Studio tasks, for raters who work in those."""

import json
from datetime import UTC, datetime
from pathlib import Path

from axcal.core.errors import InputError
from axcal.core.labels import item_hash
from axcal.core.messages import as_text
from axcal.formats.files import write_text
from axcal.formats.tables.reading import write_table
from axcal.labelling.tasks import Batch, Task

_SHOWN = ("context", "query", "reference", "extra", "tools", "response", "files")

_LABEL_STUDIO = """\
<View>
  <Style>.lsf-richtext { white-space: pre-wrap; }</Style>
  <Header value="Criterion"/><Text name="question" value="$question"/>
{fields}
  <Choices name="label" toName="response" choice="single" required="true" showInline="true">
    <Choice value="pass" hotkey="p"/>
    <Choice value="fail" hotkey="f"/>
    <Choice value="skip" hotkey="s"/>
  </Choices>
  <TextArea name="note" toName="response" placeholder="Note" maxSubmissions="1"/>
</View>
"""


def write_sheet(path: Path, batch: Batch) -> None:
    """A `.json` name gets Label Studio's tasks, and their layout in an `.xml` beside them."""
    if batch.pick == "disagreements":
        raise InputError(
            f"{path.name}: disagreements are settled in a page; end the name with .html"
        )
    ids, now = batch.ids, datetime.now(UTC).isoformat(timespec="seconds")
    rows = [_row(task, ids[task.item.id], now) for task in batch.tasks]
    names = [name for name in _SHOWN if name == "response" or any(row[name] for row in rows)]
    rows = [{k: v for k, v in row.items() if k in names or k not in _SHOWN} for row in rows]
    if path.suffix.lower() != ".json":
        write_table(path, rows)
        return
    blanks = ("label", "note", "rater")
    write_table(path, ({"data": {k: v for k, v in r.items() if k not in blanks}} for r in rows))
    fields = (f'  <Header value="{n.title()}"/><Text name="{n}" value="${n}"/>' for n in names)
    write_text(path.with_suffix(".xml"), _LABEL_STUDIO.replace("{fields}", "\n".join(fields)))


def _row(task: Task, id: str, now: str) -> dict[str, str]:
    item, (text, *conditions) = task.item, task.criterion.wording().values()
    told = zip(("Pass", "Fail", "Skip"), conditions, strict=True)
    return {
        "id": id,
        "criterion": task.criterion.id,
        "question": "\n".join([text, *(f"{word}: {when}" for word, when in told if when)]),
        "context": item.context or "",
        "query": as_text(item.query),
        "reference": item.reference or "",
        "extra": "\n".join(f"{name}: {value}" for name, value in item.extra.items()),
        "tools": json.dumps(item.tools, ensure_ascii=False) if item.tools else "",
        "response": as_text(item.response),
        "files": "\n\n".join(f"--- {name}\n{code}" for name, code in item.files.items()),
        **dict.fromkeys(("label", "note", "rater"), ""),
        "wording": task.wording,
        "tuning_only": "yes" if task.tuning_only else "no",
        "item_hash": item_hash(item),
        "labelled_at": now,
    }
