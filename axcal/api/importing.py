"""`axcal import`."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NotRequired, TypedDict, cast

from axcal.core.errors import InputError
from axcal.core.items import Item, Origin
from axcal.core.scales import PASS_FAIL
from axcal.core.text import listing, plural
from axcal.core.verdicts import TRUTHS
from axcal.formats.exports.gather import gather
from axcal.formats.exports.polarity import settle
from axcal.formats.exports.records import Mark
from axcal.formats.items import find_group
from axcal.formats.rubrics import slug
from axcal.formats.tables.cells import Row
from axcal.formats.tables.registry import SUFFIXES
from axcal.formats.tables.writing import Rows, write_table
from axcal.formats.truths import label_word
from axcal.report.result import Result
from axcal.report.view import Block, Heading, Table, Text

_MOST_REASONS = 20


class LabelRow(TypedDict):
    id: str
    criterion: str
    rater: str
    label: str
    origin: Origin
    note: str
    wording: NotRequired[str]
    tuning_only: NotRequired[str]
    item_hash: NotRequired[str]
    labelled_at: NotRequired[str]
    verdict_seen: NotRequired[str]
    format: NotRequired[str]


class VerdictRow(TypedDict):
    id: str
    group: str
    criterion: str
    judge: str
    verdict: str
    score: float | None
    reason: str
    human: str | None


def import_items(
    files: str | PathLike[str] | Sequence[str | PathLike[str]],
    *,
    output: str | PathLike[str] | None = None,
    fail: str | Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    criteria: Mapping[str, str] | None = None,
    overwrite: bool = False,
    by_turn: bool = False,
) -> "ImportResult":
    """Read traces, or the export of a labelling or evaluation tool.

    A machine's verdicts are kept apart from people's labels, and never become them.

    Which tool wrote each file is told from its content. `output` is a folder, or the items file,
    beside which the others go; `overwrite` replaces those of an earlier import. `fail` says what
    fails, where the tool does not: `VALUE`, `CRITERION=VALUE`, or as in `toxicity>0.5`. `columns`
    gives the key of an item's field, such as `{"response": "summary"}`, and `criteria` the id for
    each of the tool's own names. `by_turn` makes an item of each turn of a conversation.
    """
    sources = [files] if isinstance(files, str | PathLike) else files
    paths = list(dict.fromkeys(map(Path, sources)))
    found = gather(paths, columns or {}, criteria or {}, by_turn)
    rules = [str(rule) for rule in (fail if isinstance(fail, list | tuple) else [fail])]
    settled, notes = settle([mark for _, mark in found.marks], rules)
    marks = list(dict.fromkeys(zip((name for name, _ in found.marks), settled, strict=True)))
    rated = [
        {"id": name, "criterion": m.criterion, "rater": m.by, "label": m.value}
        | {"origin": m.origin, "note": m.reason}
        | dict(m.carried)
        for name, m in marks
        if m.origin and m.value != "error"
    ]
    labels = cast(list[LabelRow], rated)
    verdicts = _verdicts(marks, labels, found.items)
    if untouched := sum(row["origin"] == "model" for row in labels):
        notes.append(f"Predictions submitted unchanged have origin `model` ({untouched:,}).")
    if not found.items and not found.queries:
        notes.append(f"{listing(path.name for path in paths)}: no rows to import.")
    items = list(found.items.values())
    queries = [{k: v for k, v in _row(q).items() if k != "response"} for q in found.queries]
    tables: dict[str, list[Any]] = {
        "items": [*map(_row, items)],
        "queries": queries,
        "labels": labels,
    }
    judges = {slug(row["judge"]) for row in verdicts}
    for row in verdicts:
        name = f"verdicts-{slug(row['judge'])}".rstrip("-") if len(judges) > 1 else "verdicts"
        tables.setdefault(name, []).append(row)
    return ImportResult(
        tool=", ".join(dict.fromkeys(found.tools)) or "table",
        items=items,
        queries=queries,
        labels=labels,
        verdicts=verdicts,
        files=_write(Path(output), tables, paths, overwrite) if output else {},
        left_out=dict(found.left_out),
        named=found.named,
        notes=[*sorted(found.notes), *notes],
    )


def _row(item: Item) -> Row:
    """A group that the export does not give is left for the reader of the file to infer."""
    return {k: v for k, v in item.to_dict().items() if v or k not in ("id", "group")}


def _verdicts(
    marks: Sequence[tuple[str, Mark]], labels: list[LabelRow], items: Mapping[str, Item]
) -> list[VerdictRow]:
    votes: dict[tuple[str, str], list[Any]] = defaultdict(list)
    for row in labels:
        if row["origin"] == "human" and not _only_tunes(row):
            votes[row["id"], row["criterion"]].append(row["label"])
    return [
        VerdictRow(
            id=name,
            group=find_group(items[name])[1],
            criterion=m.criterion,
            judge=m.by,
            verdict=m.value,
            score=m.score,
            reason=m.reason,
            human=PASS_FAIL.consensus(votes[name, m.criterion]),
        )
        for name, m in marks
        if not m.origin
    ]


def _only_tunes(row: LabelRow) -> bool:
    return any(label_word(row.get(key)) not in ("", "0") for key in ("tuning_only", "verdict_seen"))


def _write(
    output: Path, tables: Mapping[str, Rows], sources: Sequence[Path], overwrite: bool
) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for name in filter(tables.get, tables):
        file = f"{name}.jsonl" if name in ("items", "queries") else f"{name}.csv"
        if output.suffix.lower() in SUFFIXES:
            files[name] = output.with_name(f"{output.stem}.{file}") if files else output
        else:
            files[name] = output / file
    for path in files.values():
        if path.exists() and any(map(path.samefile, sources)):
            raise InputError(f"{path} is the export itself; write somewhere else with -o")
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists; write somewhere else with -o, or add --overwrite")
    for name, path in files.items():
        write_table(path, tables[name])
    return files


def _tally(rows: Rows, criterion: str, key: str) -> str:
    values = Counter(row[key] for row in rows if row["criterion"] == criterion)
    known = [f"{values.pop(v):,} {v}" for v in ("pass", "fail", "skip", "error") if v in values]
    return ", ".join(known + [f"{values.total():,} as written"] * bool(values))


@dataclass(frozen=True, repr=False)
class ImportResult(Result):
    """`labels` and `verdicts` are rows of their files; `to_frame` gives the items.

    `left_out` counts what was not imported, by reason. `named` has, for each fault, the rows or
    traces that have it.
    """

    tool: str
    items: list[Item]
    queries: list[Row]
    labels: list[LabelRow]
    verdicts: list[VerdictRow]
    files: dict[str, Path]
    left_out: dict[str, int]
    named: dict[str, list[str]]
    notes: list[str]

    def to_dict(self) -> Row:
        human = [row for row in self.labels if row["origin"] == "human"]
        return {
            "tool": self.tool,
            "items": len(self.items),
            "queries": len(self.queries),
            "labels": len(human),
            "model_labels": len(self.labels) - len(human),
            "raters": sorted({row["rater"] for row in human} - {""}),
            "verdicts": len(self.verdicts),
            "criteria": sorted({row["criterion"] for row in (*self.labels, *self.verdicts)}),
            "files": {name: str(path) for name, path in self.files.items()},
            "left_out": self.left_out,
            "named": self.named,
            "notes": self.notes,
        }

    def _records(self) -> list[Row]:
        return [_row(item) for item in self.items]

    def _view(self) -> list[Block]:
        found = self.to_dict()
        nouns = {"items": "item", "labels": "human label", "verdicts": "judge verdict"}
        counts = [plural(found[key], noun) for key, noun in nouns.items()]
        counts += [plural(len(self.queries), "query", "queries")] if self.queries else []
        blocks: list[Block] = [Heading(f"Read from {self.tool}: {', '.join(counts)}")]
        if found["criteria"]:
            rows = [
                [name, _tally(self.labels, name, "label"), _tally(self.verdicts, name, "verdict")]
                for name in found["criteria"][:12]
            ]
            blocks.append(Table(["Criterion", "Labels", "Verdicts"], rows))
        for why in list(self.left_out | self.named)[:_MOST_REASONS]:
            count = self.left_out.get(why) or len(self.named[why])
            which = f": {listing(self.named[why])}" if why in self.named else ""
            blocks.append(
                Text(
                    f"{'Left out' if why in self.left_out else 'Check'}: {why} ({count:,}){which}.",
                    "warn",
                )
            )
        if len(self.left_out | self.named) > _MOST_REASONS:
            blocks.append(Text("There are more reasons; --json lists them all.", "warn"))
        blocks += [Text(note, "warn") for note in self.notes[:12]]
        if self.files:
            blocks.append(Text(f"Wrote {listing(self.files.values(), 8)}."))
            blocks.append(Text(f"Next: {self._next_step()}"))
        return blocks

    def _next_step(self) -> str:
        judged = [shlex.quote(str(p)) for name, p in self.files.items() if "verdicts" in name]
        options = "--judge verdict --human human --group group --by criterion"
        if judged and any(row["human"] for row in self.verdicts):
            return f"axcal agree {judged[0]} {options}"
        if judged and "labels" not in self.files:
            return f"fill in the `human` column, then run axcal agree {judged[0]} {options}"
        if any(row["label"] not in TRUTHS for row in self.labels):
            return "import again with --overwrite, and say what fails with --fail."
        if "items" in self.files:
            labels = ["--labels", self.files["labels"]] if "labels" in self.files else []
            return shlex.join(map(str, ["axcal", "init", "--from", self.files["items"], *labels]))
        return "these queries have no responses yet; add your agent's in a `response` column."
