"""What a rater is given: a page, a spreadsheet or Label Studio tasks. All three are blind."""

import json
from collections.abc import Sequence
from pathlib import Path

from axcal.core.digest import digest
from axcal.core.items import Item
from axcal.core.messages import as_text
from axcal.core.rubric import Criterion
from axcal.formats.files import write_text
from axcal.formats.tables.reading import write_table
from axcal.report.html.rendering import render_page

Tasks = Sequence[tuple[Item, Criterion]]

_SHOWN = ("context", "query", "reference", "tools", "response", "files")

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


def write_tasks(path: Path, title: str, tasks: Tasks, *, tuning_only: bool) -> None:
    """Write the form that the suffix names."""
    # A variant's id tells how it was edited, and a plain id among variants that it was not.
    masked = any(item.edit for item, _ in tasks)
    ids = {item.id: item.handle() if masked else item.id for item, _ in tasks}
    if path.suffix.lower() in (".html", ".htm"):
        write_text(path, _page(title, tasks, ids, tuning_only))
        return
    rows = [_row(item, criterion, ids[item.id], tuning_only) for item, criterion in tasks]
    names = [name for name in _SHOWN if name == "response" or any(row[name] for row in rows)]
    rows = [{k: v for k, v in row.items() if k in names or k not in _SHOWN} for row in rows]
    if path.suffix.lower() != ".json":
        write_table(path, rows)
        return
    blanks = ("label", "note", "rater")
    write_table(path, ({"data": {k: v for k, v in r.items() if k not in blanks}} for r in rows))
    fields = (f'  <Header value="{n.title()}"/><Text name="{n}" value="${n}"/>' for n in names)
    write_text(path.with_suffix(".xml"), _LABEL_STUDIO.replace("{fields}", "\n".join(fields)))


def _row(item: Item, criterion: Criterion, id: str, tuning_only: bool) -> dict[str, str]:
    text, *conditions = criterion.wording().values()
    told = zip(("Pass", "Fail", "Skip"), conditions, strict=True)
    return {
        "id": id,
        "criterion": criterion.id,
        "question": "\n".join([text, *(f"{word}: {when}" for word, when in told if when)]),
        "context": item.context or "",
        "query": as_text(item.query),
        "reference": item.reference or "",
        "tools": json.dumps(item.tools, ensure_ascii=False) if item.tools else "",
        "response": as_text(item.response),
        "files": "\n\n".join(f"--- {name}\n{code}" for name, code in item.files.items()),
        **dict.fromkeys(("label", "note", "rater"), ""),
        "wording": digest(criterion.wording()),
        "tuning_only": "yes" if tuning_only else "no",
    }


def _page(title: str, tasks: Tasks, ids: dict[str, str], tuning_only: bool) -> str:
    items = {item.id: item for item, _ in tasks}
    places = {id: place for place, id in enumerate(items)}
    data = {
        "tuning_only": tuning_only,
        "criteria": {c.id: c.wording() | {"wording": digest(c.wording())} for _, c in tasks},
        "items": [item.content() | {"id": ids[id]} for id, item in items.items()],
        "tasks": [[places[item.id], criterion.id] for item, criterion in tasks],
    }
    return render_page("label", title=title, data=data | {"key": digest(data)[:16]})
