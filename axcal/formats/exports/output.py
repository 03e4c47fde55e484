"""The tables that `axcal import` writes: items, queries, people's labels and judges' verdicts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.notes import Note
from axcal.core.scales import PASS_FAIL
from axcal.formats.exports.gather import Gathered
from axcal.formats.exports.polarity import settle
from axcal.formats.exports.records import Rating
from axcal.formats.items import find_group
from axcal.formats.label_rows import is_set
from axcal.formats.rubrics import slug
from axcal.formats.tables.cells import Row
from axcal.formats.tables.reading import SUFFIXES, write_table


@dataclass(frozen=True, repr=False)
class Imported:
    """The tables of an import, and what was not imported."""

    tool: str
    items: list[Item]
    queries: list[Row]
    labels: list[Row]
    verdicts: list[Row]
    left_out: dict[Note, int]
    named: dict[Note, list[str]]
    notes: list[Note]


def tabulate(found: Gathered, fail: Sequence[str]) -> Imported:
    """`fail` has the rules by which a tool's own values become pass and fail."""
    settled, notes = settle([rating for _, rating in found.ratings], fail)
    ratings = dict.fromkeys(zip((name for name, _ in found.ratings), settled, strict=True))
    labels = [_label_row(name, r) for name, r in ratings if r.origin and r.value != "error"]
    if untouched := sum(row["origin"] == "model" for row in labels):
        notes.append(Note("predictions_unchanged", count=untouched))
    votes = defaultdict(list)
    for row in labels:
        only_tunes = is_set(row.get("tuning_only")) or is_set(row.get("verdict_seen"))
        if row["origin"] == "human" and not only_tunes:
            votes[row["id"], row["criterion"]].append(row["label"])
    verdicts = [
        _verdict_row(found.items[name], rating, votes[name, rating.criterion])
        for name, rating in ratings
        if not rating.origin
    ]
    return Imported(
        tool=", ".join(dict.fromkeys(found.tools)) or "table",
        items=list(found.items.values()),
        queries=[item_row(query, omit="response") for query in found.queries],
        labels=labels,
        verdicts=verdicts,
        left_out=dict(found.left_out),
        named=found.named,
        notes=[*sorted(found.notes), *notes],
    )


def write_import(
    imported: Imported, output: Path, sources: Sequence[Path], *, overwrite: bool
) -> dict[str, Path]:
    """Write each table that has rows, or else none. `output` is a folder, or the first file."""
    items = [item_row(item) for item in imported.items]
    tables = {"items": items, "queries": imported.queries, "labels": imported.labels}
    judges = {slug(row["judge"]) for row in imported.verdicts}
    for row in imported.verdicts:
        name = f"verdicts-{slug(row['judge'])}".rstrip("-") if len(judges) > 1 else "verdicts"
        tables.setdefault(name, []).append(row)
    files: dict[str, Path] = {}
    for name in filter(tables.get, tables):
        file = f"{name}.jsonl" if name in ("items", "queries") else f"{name}.csv"
        path = output / file
        if output.suffix.lower() in SUFFIXES:
            path = output.with_name(f"{output.stem}.{file}") if files else output
        if path.exists() and any(map(path.samefile, sources)):
            raise InputError(f"{path} is the export itself; write somewhere else with -o")
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists; write somewhere else with -o, or add --overwrite")
        files[name] = path
    for name, path in files.items():
        write_table(path, tables[name])
    return files


def item_row(item: Item, omit: str = "") -> Row:
    """A group that the export does not give is left for the reader of the file to infer."""
    return {
        k: v for k, v in item.to_dict().items() if k != omit and (v or k not in ("id", "group"))
    }


def _label_row(id: str, rating: Rating) -> Row:
    row = {"id": id, "criterion": rating.criterion, "rater": rating.by, "label": rating.value}
    return row | {"origin": rating.origin, "note": rating.reason} | dict(rating.carried)


def _verdict_row(item: Item, rating: Rating, votes: list[str]) -> Row:
    return {
        "id": item.id,
        "group": find_group(item)[1],
        "criterion": rating.criterion,
        "judge": rating.by,
        "verdict": rating.value,
        "score": rating.score,
        "reason": rating.reason,
        "human": PASS_FAIL.consensus(votes),
    }
