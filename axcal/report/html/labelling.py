"""A batch for raters: as a page, a spreadsheet or Label Studio tasks."""

import json
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path

from axcal import migrate
from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.labels import UNDATED, item_hash
from axcal.core.messages import as_text
from axcal.core.rubric import Criterion
from axcal.core.scales import PASS_FAIL
from axcal.core.text import shorten
from axcal.formats.files import write_text
from axcal.formats.label_rows import label_row, other_order
from axcal.formats.outputs import check_output
from axcal.formats.tables.reading import write_table
from axcal.labelling.answers import as_asked, as_shown, blank_label, choices, is_swapped
from axcal.labelling.pool import Batch, Task
from axcal.report.html.markdown import markdown_of
from axcal.report.html.page import fields_of_item
from axcal.report.html.rendering import render_page

_FORMS = (".html", ".htm", ".xlsx", ".csv", ".tsv", ".json")
_FROM_THE_RATER = ("label", "note", "rater")
_RESPONSES = ("response", "response_a", "response_b")
_SHOWN = ("context", "query", "reference", "extra", "tools", *_RESPONSES, "files")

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
    Each release's spot check is a job of its own.
    """
    ids, items = batch.ids, {task.item.id: as_shown(task) for task in batch.tasks}
    places = {id: place for place, id in enumerate(items)}
    job = [str(folder.resolve()), batch.title.rpartition(" ")[0]]
    job += {task.draw.partition("-")[0] for task in batch.tasks if task.draw}
    questions: dict[tuple[Criterion, bool], int] = {}
    tasks = [
        {
            "item": places[task.item.id],
            "question": questions.setdefault((as_asked(task), is_swapped(task)), len(questions)),
            **_task_data(batch, task, ids[task.item.id]),
        }
        for task in batch.tasks
    ]
    data = {
        "title": batch.title,
        "live": live,
        "in_order": batch.pick == "second-look",
        "key": digest([task["key"] for task in tasks])[:16],
        "questions": [_question_data(*question, job) for question in questions],
        "items": [_item_data(item, ids[id]) for id, item in items.items()],
        "tasks": tasks,
    }
    return render_page("label", live=live, data=data)


def _item_data(item: Item, id: str) -> dict[str, object]:
    """A checklist's entries are the questions, and their points are not for raters to weigh."""
    opening = item.text or as_text(item.response or item.query or item.response_a)
    return {
        "id": id,
        "preview": shorten(opening[:400]),
        "content": fields_of_item(replace(item, checklist=())),
        "markdown": markdown_of(item),
    }


def _question_data(question: Criterion, swapped: bool, job: list[str]) -> dict[str, object]:
    criterion = question.part_of or question
    return {
        "title": criterion.text if question.part_of else criterion.id,
        "text": question.wording()["text"],
        "choices": list(map(asdict, choices(question, swapped=swapped))),
        "series": digest([*job, criterion.id, criterion.scale.labels])[:12],
    }


def _task_data(batch: Batch, task: Task, id: str) -> dict[str, object]:
    """`row` is the start of each line that is downloaded, and `key` finds it in the browser."""
    blank = blank_label(task, id)
    about: list[object] = [id, blank.criterion, blank.wording, blank.item_hash]
    about += [task.tuning_only, task.verdict_seen, *filter(None, [task.draw])]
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
    if any(task.item.shown_images for task in batch.tasks):
        raise InputError(f"{path.name}: a sheet cannot show images; end the name with .html")
    ids, now = batch.ids, datetime.now(UTC).isoformat(timespec="seconds")
    rows = [_row(task, ids[task.item.id], now) for task in batch.tasks]
    names = [name for name in _SHOWN if any(name in row for row in rows)]
    rows = [
        {"id": "", "criterion": "", "question": "", **dict.fromkeys(names, "")} | r for r in rows
    ]
    if path.suffix.lower() != ".json":
        write_table(path, rows)
        return
    if any(task.criterion.scale != PASS_FAIL for task in batch.tasks):
        raise InputError(
            f"{path.name}: Label Studio tasks are pass/fail only; end the name with .html or .xlsx"
        )
    asked = ({k: v for k, v in row.items() if k not in _FROM_THE_RATER} for row in rows)
    write_table(path, ({"data": row} for row in asked))
    fields = (f'  <Header value="{n.title()}"/><Text name="{n}" value="${n}"/>' for n in names)
    write_text(path.with_suffix(".xml"), _LABEL_STUDIO.replace("{fields}", "\n".join(fields)))


def _row(task: Task, id: str, now: str) -> dict[str, str]:
    """A pair's `item_hash` is in the order shown, by which its label is turned back when read."""
    item, criterion = as_shown(task), as_asked(task)
    told = [f"{choice.word}: {choice.when}" for choice in choices(criterion) if choice.when]
    told.insert(0, f"Answer with one of: {', '.join(criterion.scale.labels)}, skip")
    setting = {
        "context": item.context,
        "query": as_text(item.query),
        "reference": item.reference,
        "extra": "\n".join(f"{name}: {value}" for name, value in item.extra.items()),
        "tools": json.dumps(item.tools, ensure_ascii=False) if item.tools else "",
        "files": "\n\n".join(f"--- {name}\n{code}" for name, code in item.files.items()),
    }
    hashes = item_hash(task.item)
    return {
        "id": id,
        "criterion": criterion.id,
        "question": "\n".join([criterion.wording()["text"], *told]),
        **{name: text for name, text in setting.items() if text},
        **{name: as_text(response) for name, response in item.responses.items()},
        **dict.fromkeys(_FROM_THE_RATER, ""),
        "wording": task.wording,
        "tuning_only": "yes" if task.tuning_only else "no",
        "item_hash": other_order(hashes) if is_swapped(task) else hashes,
        "labelled_at": now,
    } | ({"draw": task.draw} if task.draw else {})
