"""The tables that a config names, and the digests by which a certificate binds them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from pydantic import Field

from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.labels import Label, unmasked
from axcal.core.settings import Settings
from axcal.core.text import listing
from axcal.formats.items import ItemSet
from axcal.formats.labels import Labels
from axcal.formats.tables.cells import cell_text, name_key
from axcal.project.loading import Project

Tables: TypeAlias = Mapping[str, ItemSet | Labels]


class TableDigest(Settings):
    """All in a table that can bear on a decision. Order cannot, nor metadata but for slices."""

    digest: str
    rows: int
    file: str | list[str] | None
    evidence: str | None = Field(default=None, description="The digest of its labelled rows.")

    def matches(self, now: "TableDigest") -> bool:
        """Rows with no label may come and go."""
        return self.digest == now.digest or (self.evidence or self.digest) == now.evidence


def read_source(project: Project, key: str) -> ItemSet | Labels:
    source = project.sources[key]
    if key == "labels":
        return project.reader.labels(source)
    config = project.config
    unwritten = isinstance(source, Path) and not (source.is_file() and source.stat().st_size)
    if key == "good" and config.agent and unwritten:
        raise InputError(f"{source}: no items yet; `{project.command('certify')}` writes them")
    if key == "variants" and config.modes and unwritten:
        return ItemSet(items=[], group_rule="given", notes=[])
    if key == "variants":
        found = project.reader.variants(source)
        if plain := [item.id for item in found.items if not item.edit]:
            raise InputError(
                f"{project.document.where(key)}: {listing(plain)} in `variants` have no `edit`; "
                "the file should be one that `axcal degrade` wrote"
            )
        return found
    return project.reader.items(source, check_groups=key != "examples")


def digests_of(project: Project, tables: Tables) -> dict[str, TableDigest]:
    digests, labels = {}, tables.get("labels")
    sliced = {name_key(column) for column in project.config.policy.sliced_columns}
    for key, table in tables.items():
        evidence = None
        if isinstance(table, ItemSet):
            # A stored variant's metadata says who wrote and vetted it.
            items = [i if key == "variants" else _with_only(sliced, i) for i in table.items]
            rows = [digest(item.to_dict()) for item in items]
            if key in ("labelled", "tuning") and (labels or "labels" not in project.sources):
                named = _named(labels if isinstance(labels, list) else [], items)
                kept = (r for r, i in zip(rows, items, strict=True) if i.labels or i.id in named)
                evidence = digest(sorted(kept))
        else:
            rows = [digest(label.bound()) for label in table]
        file = getattr(project.config, key)
        digests[key] = TableDigest(
            digest=digest(sorted(rows)),
            rows=len(rows),
            file=None if isinstance(file, float) else file,
            evidence=evidence,
        )
    return digests


def _with_only(columns: set[str], item: Item) -> Item:
    cells = ((name_key(name), cell) for name, cell in item.metadata.items() if columns)
    return replace(item, metadata={key: cell_text(cell) for key, cell in cells if key in columns})


def _named(labels: list[Label], items: Iterable[Item]) -> set[str]:
    return {label.id for label in unmasked(labels, items)}
