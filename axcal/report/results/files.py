"""The results of the commands that lay out files: `import`, `datasets` and `schema`."""

import json
import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from axcal.core.items import Item
from axcal.core.text import listing, plural
from axcal.core.verdicts import TRUTHS
from axcal.formats.datasets.cards import Card
from axcal.formats.exports.output import Imported, item_row
from axcal.formats.tables.cells import Row
from axcal.report.result import Result
from axcal.report.view import Block, Heading, Table, Text

_MOST_REASONS = 20


@dataclass(frozen=True, repr=False)
class ImportResult(Imported, Result):
    """What was imported, and the `files` that hold it. `to_frame()` gives the `items`.

    `queries`, `labels` and `verdicts` are the rows of their files. `left_out` counts what was not
    imported, by reason. `named` has, for each fault, the rows or traces that have it.
    """

    files: dict[str, Path]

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
        return [item_row(item) for item in self.items]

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
        blocks += [Text(line, "warn") for line in (*self._reasons(), *self.notes[:12])]
        if self.files:
            blocks.append(Text(f"Wrote {listing(self.files.values(), 8)}."))
            blocks.append(Text(f"Next: {self._next_step()}"))
        return blocks

    def _reasons(self) -> Iterator[str]:
        reasons = list(self.left_out | self.named)
        for why in reasons[:_MOST_REASONS]:
            count = self.left_out.get(why) or len(self.named[why])
            which = f": {listing(self.named[why])}" if why in self.named else ""
            yield f"{'Left out' if why in self.left_out else 'Check'}: {why} ({count:,}){which}."
        if len(reasons) > _MOST_REASONS:
            yield "There are more reasons; --json lists them all."

    def _next_step(self) -> str:
        judged = [shlex.quote(str(p)) for name, p in self.files.items() if "verdicts" in name]
        options = "--judge verdict --human human --group group --by criterion"
        words = {row["human"] for row in self.verdicts if row["human"]} - {"skip"}
        if judged and (len(words) > 2 or (words and words <= set(TRUTHS))):
            return f"axcal agree {judged[0]} {options}"
        if judged and words:
            return (
                f"name the label that fails, and run axcal agree {judged[0]} {options} --fail NAME"
            )
        if judged and "labels" not in self.files:
            return f"fill in the `human` column, then run axcal agree {judged[0]} {options}"
        if any(row["label"] not in TRUTHS for row in self.labels):
            return "import again with --overwrite, and say what fails with --fail."
        if "items" in self.files:
            labels = ["--labels", self.files["labels"]] if "labels" in self.files else []
            return shlex.join(map(str, ["axcal", "init", "--from", self.files["items"], *labels]))
        return "these queries have no responses yet; add your agent's in a `response` column."


def _tally(rows: list[Row], criterion: str, key: str) -> str:
    values = Counter(row[key] for row in rows if row["criterion"] == criterion)
    known = [f"{values.pop(v):,} {v}" for v in ("pass", "fail", "skip", "error") if v in values]
    return ", ".join([*known, f"{values.total():,} as written"] if values else known)


@dataclass(frozen=True, repr=False)
class DatasetResult(Result):
    """A converted set: `items` to be judged, or else `rows` of recorded verdicts.

    It iterates over whichever it has, so it can be passed wherever axcal takes a table.
    """

    info: Card
    path: Path
    items: list[Item]
    rows: list[Row]
    _project: Path | None

    def __iter__(self) -> Iterator[Item | Row]:
        return iter(self.items or self.rows)

    def __len__(self) -> int:
        return len(self.items or self.rows)

    def to_dict(self) -> Row:
        found = {"n": len(self), "path": str(self.path), "notes": self.info.notes}
        return self.info.facts() | found

    def _records(self) -> list[Row]:
        return [item.to_dict() for item in self.items] or self.rows

    def _view(self) -> list[Block]:
        card = self.info
        size = plural(len(self), "item" if self.items else "row")
        if self.items:
            size += f" in {plural(len({item.group for item in self.items}), 'group')}"
        blocks: list[Block] = [Heading(f"{card.name}: {size}"), Text(f"Written to {self.path}")]
        blocks += [Text(note) for note in card.notes]
        blocks.append(Text(f"Licence: {card.licence}. Credit: {card.credit}", "quiet"))
        if self._project:
            command = f"axcal certify {shlex.quote(str(self._project))} {card.certify}"
            blocks.append(Text(f"Next: {command.strip()}"))
        elif card.agree:
            blocks.append(Text(f"Next: axcal agree {shlex.quote(str(self.path))} {card.agree}"))
        elif card.config:
            blocks.append(Text("Next: name the file under `labelled:`, or add --project DIR."))
        return blocks


@dataclass(frozen=True, repr=False)
class DatasetListResult(Result):
    """`to_frame()` has a row for each set."""

    datasets: list[Card]

    def to_dict(self) -> Row:
        return {"datasets": self._records()}

    def _records(self) -> list[Row]:
        return [card.facts() | {"cached": card.cached} for card in self.datasets]

    def _view(self) -> list[Block]:
        rows = [[d.name, d.summary, d.licence, "yes" if d.cached else "no"] for d in self.datasets]
        return [
            Table(["Name", "What it is", "Licence", "Cached"], rows),
            Text("Next: axcal datasets fetch NAME -o FILE"),
        ]


@dataclass(frozen=True, repr=False)
class SchemaResult(Result):
    """`to_dict()` is the schema."""

    _schema: Row
    _output: Path | None

    def to_dict(self) -> Row:
        return self._schema

    def _records(self) -> list[Row]:
        return [{"key": key, **about} for key, about in self._schema["properties"].items()]

    def _view(self) -> list[Block]:
        text = f"Wrote {self._output}" if self._output else json.dumps(self._schema, indent=2)
        return [Text(text)]
