"""A batch for raters: as a page, a spreadsheet or Label Studio tasks."""

import json
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from axcal import migrate
from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.labels import UNDATED, item_hash
from axcal.core.messages import as_text
from axcal.core.rubric import Criterion
from axcal.core.text import shorten
from axcal.formats.files import write_text
from axcal.formats.label_rows import label_row
from axcal.formats.outputs import check_output
from axcal.formats.tables.reading import write_table
from axcal.labelling.answers import blank_label, choices
from axcal.labelling.pool import Batch, Task
from axcal.report.html.markdown import markdown_of
from axcal.report.html.rendering import render_page

_FORMS = (".html", ".htm", ".xlsx", ".csv", ".tsv", ".json")
_FROM_THE_RATER = ("label", "note", "rater")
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


def check_batch_file(path: Path, *inputs: object) -> None:
    """Refuse a file of no known form, or one whose loss could lose labels."""
    if (form := path.suffix.lower()) not in _FORMS:
        raise InputError(f"{path.name}: end the name with one of {', '.join(_FORMS)}")
    for file in [path, path.with_suffix(".xml")] if form == ".json" else [path]:
        check_output(file, *inputs, table=False)
    if path.exists() and (not is_page(path) or migrate.keeps_labels(path.read_bytes())):
        raise InputError(f"{path}: this file exists and may hold labels; name another")


def is_page(path: Path) -> bool:
    return path.suffix.lower() in (".html", ".htm")


def write_batch(path: Path, batch: Batch) -> None:
    """A page, a sheet, or Label Studio's tasks with their layout in an `.xml` beside them."""
    if is_page(path):
        write_text(path, labelling_page(batch, folder=path.parent))
    else:
        _write_sheet(path, batch)


def labelling_page(batch: Batch, *, live: bool = False, folder: Path = Path()) -> str:
    """It holds no label, verdict or metadata but those of a dispute. `review` serves it `live`.

    Pages for one rubric in one `folder` are one job: each downloads the labels given in the others.
    """
    ids, items = batch.ids, {task.item.id: task.item for task in batch.tasks}
    places = {id: place for place, id in enumerate(items)}
    job = [str(folder.resolve()), batch.title.rpartition(" ")[0]]
    asked = {c: n for n, c in enumerate(dict.fromkeys(task.criterion for task in batch.tasks))}
    tasks = [
        {"item": places[task.item.id], "question": asked[task.criterion]}
        | _task_data(batch, task, ids[task.item.id])
        for task in batch.tasks
    ]
    data = {
        "title": batch.title,
        "live": live,
        "in_order": batch.pick == "second-look",
        "key": digest([task["key"] for task in tasks])[:16],
        "questions": [_question_data(criterion, job) for criterion in asked],
        "items": [
            {
                "id": ids[id],
                "preview": shorten((item.text or as_text(item.response))[:400]),
                "content": item.content(),
                "markdown": markdown_of(item),
            }
            for id, item in items.items()
        ],
        "tasks": tasks,
    }
    return render_page("label", live=live, data=data)


def _question_data(criterion: Criterion, job: list[str]) -> dict[str, object]:
    offered = choices(criterion)
    return {
        "title": criterion.id,
        "text": criterion.wording()["text"],
        "choices": list(map(asdict, offered)),
        "series": digest([*job, criterion.id, [choice.label for choice in offered]])[:12],
    }


def _task_data(batch: Batch, task: Task, id: str) -> dict[str, object]:
    """`row` is the start of each line that is downloaded, and `key` finds it in the browser."""
    blank = blank_label(task, id)
    about: list[object] = [id, blank.criterion, blank.wording, blank.item_hash]
    about += [task.tuning_only, task.verdict_seen]
    if batch.pick == "second-look":  # Each look starts blank.
        about.append(str(max(label.at or UNDATED for label in task.given)))
    return {
        "key": digest(about)[:20],
        "row": {k: v for k, v in label_row(blank).items() if k not in _FROM_THE_RATER},
        **({"dispute": list(map(asdict, task.dispute))} if task.dispute else {}),
    }


def _write_sheet(path: Path, batch: Batch) -> None:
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
    asked = ({k: v for k, v in row.items() if k not in _FROM_THE_RATER} for row in rows)
    write_table(path, ({"data": row} for row in asked))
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
        **dict.fromkeys(_FROM_THE_RATER, ""),
        "wording": task.wording,
        "tuning_only": "yes" if task.tuning_only else "no",
        "item_hash": item_hash(item),
        "labelled_at": now,
    }
