"""The page in which people label: as a file for a colleague, or `live` from `review`."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from axcal.core.digest import digest
from axcal.core.labels import UNDATED, item_hash
from axcal.core.messages import as_text
from axcal.core.text import shorten
from axcal.formats.label_rows import FORMAT
from axcal.labelling.tasks import Batch
from axcal.report.html.markdown import markdown_of
from axcal.report.html.rendering import render_page

_DATA = re.compile(r'id="data">(.*?)</script>', re.DOTALL)


def labelling_page(batch: Batch, *, live: bool = False, replaces: Path | None = None) -> str:
    """It holds no label, verdict or metadata but those of a dispute.

    `replaces` is the file that it will be written over, whose progress it takes up.
    """
    ids, items = batch.ids, {task.item.id: task.item for task in batch.tasks}
    places = {id: place for place, id in enumerate(items)}
    hashes = {id: item_hash(item) for id, item in items.items()}
    criteria = {t.criterion.id: t.criterion.wording() | {"wording": t.wording} for t in batch.tasks}
    tasks = []
    for task in batch.tasks:
        id, criterion = task.item.id, task.criterion.id
        about = [ids[id], criterion, task.wording, hashes[id], task.tuning_only, task.verdict_seen]
        if batch.pick == "second-look":  # Each look starts blank.
            about.append(str(max(label.at or UNDATED for label in task.given)))
        tasks.append(
            {"item": places[id], "criterion": criterion, "key": digest(about)[:20]}
            | {name: True for name in ("tuning_only", "verdict_seen") if getattr(task, name)}
            | ({"dispute": list(map(asdict, task.dispute))} if task.dispute else {})
        )
    data = {
        "format": FORMAT,
        "live": live,
        "in_order": batch.pick == "second-look",
        "key": digest(tasks)[:16],
        "criteria": criteria,
        "items": [
            {
                "id": ids[id],
                "hash": hashes[id],
                "preview": shorten((item.text or as_text(item.response))[:400]),
                "content": item.content(),
                "markdown": markdown_of(item),
            }
            for id, item in items.items()
        ],
        "tasks": tasks,
        "format1": {} if live else _format1(batch, replaces),
    }
    return render_page("label", live=live, title=batch.title, data=data)


def _format1(batch: Batch, replaces: Path | None) -> dict[str, list[int | None]]:
    """For pages of format 1, which kept progress by position: where their tasks are now.

    Those pages are the one that this batch would have made, and the one being replaced.
    """
    if batch.pick in ("second-look", "disagreements"):
        return {}
    ids, items = batch.ids, {task.item.id: task.item for task in batch.tasks}
    numbers = {id: place for place, id in enumerate(items)}
    same = {
        "tuning_only": batch.pick == "judged",
        "criteria": {
            t.criterion.id: t.criterion.wording() | {"wording": t.wording} for t in batch.tasks
        },
        "items": [item.content() | {"id": ids[id]} for id, item in items.items()],
        "tasks": [[numbers[task.item.id], task.criterion.id] for task in batch.tasks],
    }
    pages = {digest(same)[:16]: (topics := _topics(same))}
    places = {topic: place for place, topic in enumerate(topics)}
    if replaces and replaces.is_file():
        with suppress(ValueError, LookupError, TypeError):
            old = json.loads(_DATA.findall(replaces.read_text(encoding="utf-8"))[0])
            if "format" not in old:
                pages[old["key"]] = _topics(old)
    return {key: list(map(places.get, theirs)) for key, theirs in pages.items()}


def _topics(page: Mapping[str, Any]) -> list[str]:
    """What each task of a page of format 1 showed."""
    items = [digest(item) for item in page["items"]]
    return [
        digest([items[n], id, page["criteria"][id], page["tuning_only"]]) for n, id in page["tasks"]
    ]
