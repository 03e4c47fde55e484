"""Which response each id named when a file of labels or verdicts was first joined to it."""

import json
from collections.abc import Iterable
from contextlib import suppress
from os import PathLike
from pathlib import Path

from axcal.core.digest import digest
from axcal.core.items import Item
from axcal.formats.files import write_text
from axcal.project.loading import Project

FORMAT = 1


class NamedResponses:
    """It holds until one of the files is written again, even with the same rows."""

    def __init__(self, project: Project, sources: Iterable[object]):
        files = [Path(x).resolve() for x in sources if isinstance(x, str | PathLike)]
        self._written = [[file.stat().st_mtime_ns, file.stat().st_size] for file in files]
        self._path = project.store.with_name(f"ids-{digest([*map(str, files)])[:16]}.json")
        self._responses: dict[str, str] = {}
        with suppress(OSError, ValueError, TypeError):
            version, written, responses = json.loads(self._path.read_bytes())
            if (version, written) == (FORMAT, self._written):
                self._responses = {**responses}
        self._known = len(self._responses)

    def is_another(self, item: Item) -> bool:
        """Whether the item's id named another response."""
        if not self._written:
            return False
        response = digest(item.texts()[-1])[:12]
        return self._responses.setdefault(item.id, response) != response

    def keep(self) -> None:
        if len(self._responses) > self._known:
            write_text(self._path, json.dumps([FORMAT, self._written, self._responses]))
