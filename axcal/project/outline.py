"""What a user's own table holds, so that a project can be laid out around it."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from axcal.core.errors import InputError
from axcal.core.labels import Label, own_labels
from axcal.core.notes import Note
from axcal.formats.bundled import bundled
from axcal.formats.items import ItemSet, read_items
from axcal.formats.labels import read_labels
from axcal.formats.layouts import find_layout
from axcal.formats.rubrics import slug
from axcal.formats.tables.cells import cell_text, name_key
from axcal.formats.tables.headers import ITEM_COLUMNS, MACHINE
from axcal.formats.tables.reading import Table, read_table
from axcal.formats.truths import TRUTH_WORDS, TruthReader, is_gap, label_word

_LABEL = re.compile(r"(human|gold)?(label)?|.+label")
_RATER = re.compile(r"(rater|annotator|labell?er|reviewer|human)(\d+|[a-z])")
_JUDGEMENTS = ("good", "bad", "correct", "incorrect", "wrong", "partial", "ok", "acceptable")
_AS_LONG_AS_A_SOURCE = 100
UNNAMED = "acceptable"


@dataclass(kw_only=True)
class Outline:
    """`columns` and `fail` are the config's. `roles` says in words what each header was taken for.

    `dimension` is the one to plant defects of, where there are no labels to measure a judge on.
    """

    source: Path
    table: ItemSet
    criteria: list[str]
    notes: list[Note]
    columns: dict[str, str] = field(default_factory=dict)
    fail: Sequence[str] = ()
    roles: dict[str, str] = field(default_factory=dict)
    labels: list[Label] = field(default_factory=list)
    labels_file: Path | None = None
    dimension: str | None = None

    def evidence(self) -> list[tuple[int, float]]:
        """For each criterion, how many groups people labelled, and the share that they failed."""
        groups = {item.id: item.group for item in self.table.items}
        by_criterion = defaultdict(list)
        for label in self.labels:
            if label.origin == "human" and label.label != "skip" and label.id in groups:
                by_criterion[label.criterion].append(label)
        return [
            (len({groups[x.id] for x in given}), fmean(x.label == "fail" for x in given))
            for given in by_criterion.values()
        ]


def sample_outline() -> Outline:
    source = bundled("datasets") / "starter" / "good.jsonl"
    notes = [Note("sample_responses")]
    return Outline(source=source, table=read_items(source), criteria=["figures"], notes=notes)


def outline(
    source: Path, columns: Mapping[str, str], fail: Sequence[str], labels_file: Path | None
) -> Outline:
    """Find the fields and the labels. In `columns`, any name that is no field is a criterion."""
    table = read_table(source).holding(h for h in columns.values() if h not in ("", "id"))
    headers = _Headers(table, columns, fail)
    criteria = list(dict.fromkeys([*_criteria_in(labels_file), *headers.criteria()]))
    if criteria:
        headers.raters.clear()
    elif headers.raters and "id" not in headers.fields:
        raise InputError(f"{table.name}: add an `id` column, which joins raters' labels to items")
    criteria, columns = criteria or [UNNAMED], headers.renamed() | dict(columns)
    read = read_items(table, columns=columns, criteria=criteria, fail=fail)
    found = Outline(
        source=source,
        table=read,
        criteria=criteria,
        notes=[*read.notes, *headers.notes],
        columns=columns,
        fail=fail,
        roles=headers.roles(),
        labels=[label for item in read.items for label in own_labels(item)],
        labels_file=labels_file or (source if headers.raters else None),
    )
    if found.labels_file:
        labels = read_labels(found.labels_file, criteria, fail=fail)
        found.labels += labels
        found.notes += [note for note in labels.notes if note not in found.notes]
    _advise(found)
    return found


def _advise(found: Outline) -> None:
    has_context = any(item.context for item in found.table.items)
    if not found.labels:
        found.dimension = "groundedness" if has_context else "coherence"
        found.notes.append(Note("all_taken_as_good", dimension=found.dimension))
    for header, value in found.table.items[0].metadata.items():
        if not has_context and isinstance(value, str) and len(value) >= _AS_LONG_AS_A_SOURCE:
            found.notes.append(Note("column_may_be_context", header=header))


class _Headers:
    """A table's headers, sorted into fields, criteria's labels, raters and judges."""

    def __init__(self, table: Table, columns: Mapping[str, str], fail: Sequence[str]) -> None:
        named = [name for name in columns if name not in (*ITEM_COLUMNS, "system")]
        layout = find_layout(table, columns, named)
        self._table, self._columns, self._fail = table, columns, fail
        self.fields, self.labels = layout.fields, dict(layout.labels)
        self.raters: list[str] = []
        self.judges: list[str] = []
        self.notes: list[Note] = []
        rows = [row for _, row in table]
        for header in layout.others:
            filled = (row[header] for row in rows if cell_text(row[header]))
            self._sort(header, Counter(label_word(cell) for cell in filled if not is_gap(cell)))

    def _sort(self, header: str, words: Counter[str]) -> None:
        if not _holds_labels(self._table.twins.get(header, header), words, self._fail):
            judgements = {*_JUDGEMENTS, *map(label_word, self._fail)}
            is_likely = len(words) <= 5 and words.keys() & judgements
            if words and (is_likely or words.keys() <= {"0", "1"} or "label" in name_key(header)):
                self.notes.append(Note("column_may_hold_labels", header=header))
        elif MACHINE.search(header):
            self.judges.append(header)
            self.notes.append(Note("column_is_a_judges", header=header))
        elif _RATER.fullmatch(name_key(header)):
            self.raters.append(header)
        else:
            self._table.refuse_twin(header)
            self.labels[_criterion_for(header, self.labels)] = header

    def criteria(self) -> list[str]:
        """Those that have a column, and those inside a `labels` field."""
        if "labels" not in self.fields:
            return [*self.labels]
        read = read_items(self._table, columns=self._columns, check_groups=False, fail=self._fail)
        return [*self.labels, *(name for item in read.items for name in item.labels)]

    def renamed(self) -> dict[str, str]:
        return {k: h for k, h in (self.fields | self.labels).items() if name_key(k) != name_key(h)}

    def roles(self) -> dict[str, str]:
        roles = dict.fromkeys(self._table.columns, "metadata")
        roles |= {header: name for name, header in self.fields.items()}
        roles |= dict.fromkeys(self.judges, "metadata (a judge's verdicts?)")
        roles |= dict.fromkeys(self.raters, "one rater's labels")
        return roles | {header: f"labels for {name}" for name, header in self.labels.items()}


def _criteria_in(labels_file: Path | None) -> list[str]:
    table = read_table(labels_file) if labels_file else None
    if not table or not (header := table.find("criterion")):
        return []
    return [name for _, row in table if (name := cell_text(row[header]))]


def _holds_labels(header: str, words: Counter[str], fail: Sequence[str]) -> bool:
    """By name or by most values. A stray value is then named when the labels are read."""
    if not words or (MACHINE.search(header) and not words.keys() & TRUTH_WORDS.keys()):
        return False
    if _LABEL.fullmatch(name_key(header)) or _RATER.fullmatch(name_key(header)):
        return len(words) <= 5 and any(map(TruthReader(fail).is_label, words))
    if failing := words.keys() & set(map(label_word, fail)):
        return len(words.keys() - TRUTH_WORDS.keys() - failing) <= 1
    return 2 * sum(words[word] for word in TRUTH_WORDS) > words.total()


def _criterion_for(header: str, taken: Mapping[str, str]) -> str:
    name = re.sub(r"^(labels?|human|gold)(_|$)|(^|_)label$", "", slug(header)) or UNNAMED
    while name in taken or name in ITEM_COLUMNS:
        name += "_2"
    return name
