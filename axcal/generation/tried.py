"""A file of items that a model wrote, and beside it the record of each try.

The record is what lets a clone with no verdict store, or a file from which a person has deleted
rows, go without a call: only what was never tried is missing.
"""

import json
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Literal

from axcal.core.digest import digest
from axcal.core.items import Item
from axcal.core.settings import Settings
from axcal.formats import limits
from axcal.formats.documents import read_document
from axcal.formats.files import write_text
from axcal.formats.items import read_items, write_items
from axcal.models.base import Service

_KEPT = "kept"


class TriedFile(Settings):
    format: Literal[1] = 1
    models: str
    tried: dict[str, str]


class WrittenFile:
    """`items` are the file's. `tried` has, by key, None for a try that was kept, or why it was not.

    What failed is forgotten once the settings of the `models` change, and what was kept once the
    file is deleted.
    """

    def __init__(self, path: Path, models: Iterable[Service | None]) -> None:
        self.path, self.record = path, path.with_suffix(".tried.json")
        self._models = digest([model.identity() for model in models if model])[:12]
        self.items: list[Item] = []
        if path.exists() and path.stat().st_size:
            self.items = read_items(path, check_groups=False).items
        self.tried: dict[str, str | None] = {}
        if self.record.exists():
            document = read_document(self.record)
            if isinstance(document.data, dict):
                limits.check_format(document.where("format"), document.data.get("format"))
            stored = document.parse(TriedFile)
            for key, outcome in stored.tried.items():
                if path.exists() if outcome == _KEPT else stored.models == self._models:
                    self.tried[key] = None if outcome == _KEPT else outcome
        self._saved = dict(self.tried)

    def save(self, items: Sequence[Item], wanted: Collection[str]) -> list[Path]:
        """Keep these items, and the record of the `wanted` tries. Gives the files that changed."""
        changed = []
        if list(items) != self.items or not self.path.exists():
            write_items(self.path, items) if items else write_text(self.path, "")
            self.items = list(items)
            changed.append(self.path)
        self.tried = {key: self.tried[key] for key in sorted(self.tried) if key in wanted}
        if self.tried != self._saved:
            outcomes = {key: reason or _KEPT for key, reason in self.tried.items()}
            data = TriedFile(models=self._models, tried=outcomes).model_dump()
            write_text(self.record, json.dumps(data, indent=1, ensure_ascii=False) + "\n")
            self._saved = dict(self.tried)
            changed.append(self.record)
        return changed
