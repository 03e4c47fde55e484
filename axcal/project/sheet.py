"""A team's own table, and which of its columns hold which criterion's labels."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from axcal.core.errors import InputError
from axcal.core.rubric import Criterion, criterion_of
from axcal.core.scales import PAIR, Scale
from axcal.core.text import several
from axcal.formats.layouts import PAIR_COLUMNS, find_layout
from axcal.formats.rubrics import slug
from axcal.formats.tables.cells import cell_text, from_json, name_key
from axcal.formats.tables.headers import ITEM_COLUMNS, MACHINE
from axcal.formats.tables.reading import Table, read_table
from axcal.formats.truths import TRUTH_WORDS, is_gap, label_on, label_word, spelling
from axcal.project import header_words
from axcal.project.header_words import ANSWERS, failing_answer, polarity

FIELDS = (*ITEM_COLUMNS, *PAIR_COLUMNS, "checklist", "system")
UNNAMED = "acceptable"
_LABEL = re.compile(r"(human|gold)?(label)?|.+label|human(score|rating|grade)")
_RATER = re.compile(r"(rater|annotator|labell?er|reviewer|human)(\d+|[a-z])")
_MOST_CLASSES, _HIGHEST_POINT = 20, 10


@dataclass(frozen=True, kw_only=True)
class SheetOptions:
    """What the user said of a table; `axcal.init` describes each."""

    source: Path
    columns: Mapping[str, str] = field(default_factory=dict)
    fail: Sequence[str] = ()
    passing: Sequence[str] = ()
    skip: Sequence[str] = ()
    scales: Mapping[str, Sequence[str]] = field(default_factory=dict)
    classes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    labels: Path | None = None

    @classmethod
    def of(
        cls,
        source: str | PathLike[str],
        columns: Mapping[str, str] | None,
        fail: object,
        passing: object,
        skip: object,
        scales: Mapping[str, object] | None,
        classes: Mapping[str, object] | None,
        labels: str | PathLike[str] | None,
    ) -> "SheetOptions":
        """From arguments that may be one value or many, and labels that may be joined by commas."""
        return cls(
            source=Path(source),
            columns=columns or {},
            fail=[*map(str, several(fail))],
            passing=[*map(str, several(passing))],
            skip=[*map(str, several(skip))],
            scales={name: _parted(given) for name, given in (scales or {}).items()},
            classes={name: _parted(given) for name, given in (classes or {}).items()},
            labels=Path(labels) if labels else None,
        )

    def table(self) -> Table:
        """Of a workbook, the sheet that has the named columns."""
        named = (header for header in self.columns.values() if header not in ("", "id"))
        return read_table(self.source).holding(named)

    def arguments(self) -> list[str]:
        """As they are typed after `axcal init DIR`."""
        values = {
            "--from": [str(self.source)],
            "--labels": [str(self.labels)] if self.labels else [],
            "--column": [f"{name}={' '.join(h.split())}" for name, h in self.columns.items()],
            "--scale": [f"{name}={','.join(labels)}" for name, labels in self.scales.items()],
            "--classes": [f"{name}={','.join(labels)}" for name, labels in self.classes.items()],
            "--fail": self.fail,
            "--pass": self.passing,
            "--skip": self.skip,
        }
        return [word for flag, given in values.items() for value in given for word in (flag, value)]


class Sheet:
    """Sorts the headers into `fields`, criteria's `labels`, `raters`, `judges` and `others`.

    Only what cannot well be anything else is taken for labels. `cells` has each column's filled
    cells.
    """

    def __init__(self, table: Table, options: SheetOptions) -> None:
        self.table, self.options, self.cells = table, options, filled_cells(table)
        named = {name: name for name in (*options.scales, *options.classes) if table.find(name)}
        named |= {name: header for name, header in options.columns.items() if name not in FIELDS}
        self.labels = {name: table.column(header) for name, header in named.items() if header}
        self._any_named = bool(self.labels)
        self.kinds = self._kinds()
        columns = {**options.columns, **self.labels}
        layout = find_layout(table, columns, [*named], (), self.kinds)
        self.fields = layout.fields
        self.raters: list[str] = []
        self.judges: list[str] = []
        self.others: list[str] = []
        declined = {name for name, header in named.items() if not header}
        for header in layout.others:
            if criterion_for(header) not in declined:
                self._sort(header)
        for header in [] if self.labels or self.raters else list(self.others):
            if polarity(header) is not None and _points(self.words(header)):
                self.others.remove(header)
                self.labels[criterion_for(header, self.labels)] = header

    def words(self, header: str) -> Counter[str]:
        """The labels that a column's cells would be."""
        return _words(self.cells[header])

    def criteria(self) -> list[Criterion]:
        """Those of the labels, or else one for the kind of item. Most have no text yet."""
        cells = _cells_by_criterion(self.options.labels)
        for name, header in self.labels.items():
            cells[name] += self.cells[header]
        for cell in self.cells.get(self.fields.get("labels", ""), []):
            given = from_json(cell, dict)
            for name, label in given.items() if isinstance(given, dict) else [(UNNAMED, cell)]:
                cells[criterion_of(name)].append({} if "/" in name else label)
        if cells.keys() - {""}:
            self.raters.clear()
        else:
            rated = [cell for header in self.raters for cell in self.cells[header]]
            stated = [*self.options.scales, *self.options.classes]
            usual = {"pairwise": "better", "checklist": "done"}
            name = next(iter([*stated, *map(usual.__getitem__, self.kinds), UNNAMED]))
            cells[name] = rated
        if len(cells.keys() - {""}) == 1:
            cells[max(cells)] += cells.get("", [])
        for name in (*self.options.scales, *self.options.classes):
            cells.setdefault(name, [])
        return [self._criterion(name, given) for name, given in cells.items() if name]

    def _kinds(self) -> list[str]:
        """Those that the items themselves call for."""
        table, columns = self.table, self.options.columns
        lists = self.cells.get(table.find(columns.get("checklist", "checklist")) or "", [])
        if any(cell_text(cell).startswith("[") for cell in lists):
            return ["checklist"]
        single = ("response", "messages", *ITEM_COLUMNS["response"], *ITEM_COLUMNS["messages"])
        is_single = columns.get("response") or table.named(*single)
        is_pair = not is_single and table.named(*PAIR_COLUMNS["response_a"])
        return ["pairwise"] if is_pair or columns.get("response_a") else []

    def _sort(self, header: str) -> None:
        if not self._holds_labels(header):
            self.others.append(header)
        elif MACHINE.search(header):
            self.judges.append(header)
        elif _RATER.fullmatch(name_key(header)):
            self.raters.append(header)
        else:
            self.table.refuse_twin(header)
            words, unnamed = self.words(header), "better"
            if "pairwise" not in self.kinds:
                unnamed = (
                    UNNAMED if is_verdict(words) else "quality" if _points(words) else "category"
                )
            self.labels[criterion_for(header, self.labels, unnamed)] = header

    def _holds_labels(self, header: str) -> bool:
        """By name or by most values. A stray value is then named when the labels are read."""
        words, cells = self.words(header), self.cells[header]
        key = name_key(self.table.twins.get(header, header))
        if not words:
            return False
        if "pairwise" in self.kinds:
            return 2 * sum(bool(label_on(PAIR, cell)) for cell in cells) > len(cells)
        if "checklist" in self.kinds and all(map(_is_entries, cells)):
            return True
        if MACHINE.search(header) and not words.keys() & TRUTH_WORDS.keys():
            return False
        failing = words.keys() & set(map(label_word, self.options.fail))
        if _RATER.fullmatch(key) and all(word.isdecimal() for word in words.keys() - {"skip"}):
            return len(words) <= _MOST_CLASSES
        if _LABEL.fullmatch(key) or _RATER.fullmatch(key):
            return bool(failing) or _are_labels(words)
        own = set(map(label_word, [*self.options.passing, *self.options.skip]))
        # --fail does not reach a column that was passed over, or whose header says the opposite.
        is_opposite = failing_answer(header) not in (None, *failing)
        if failing and not self._any_named and not (is_opposite and failing & {"0", "1"}):
            return len(words.keys() - TRUTH_WORDS.keys() - failing - own) <= 1
        return _mostly_truths(words)

    def _criterion(self, name: str, cells: Sequence[object]) -> Criterion:
        options, words = self.options, _words(cells)
        if name in options.scales or name in options.classes:
            labels = options.scales.get(name) or options.classes.get(name, ())
            scale = Scale(labels=tuple(labels), ordered=name in options.scales)
            return Criterion(id=name, text="", scale=scale)
        if "pairwise" in self.kinds:
            return Criterion(id=name, text="", scale=PAIR)
        if "checklist" in self.kinds and all(map(_is_entries, cells)):
            return Criterion(id=name, text="", checklist=True)
        if words.keys() & set(map(label_word, options.fail)) or is_verdict(words):
            return Criterion(id=name, text=self._asked(name, words))
        if points := _points(words):
            labels = tuple(map(str, points[:: -1 if polarity(name) == -1 else 1]))
            return Criterion(id=name, text="", scale=Scale(labels=labels, ordered=True))
        if len(words) > _MOST_CLASSES:
            raise InputError(
                f"{self.table.name}: the labels of {name!r} have {len(words):,} different values; "
                "if --column was to name a field, check its spelling"
            )
        spelled = {spelling(cell): cell_text(cell) for cell in cells if label_word(cell) in words}
        labels = tuple(text for word, text in sorted(spelled.items()) if word != "skip")
        return Criterion(id=name, text="", scale=Scale(labels=labels))

    def _asked(self, name: str, words: Counter[str]) -> str:
        """The header with its passing answer, where the name alone could say the opposite."""
        header, told = self.labels.get(name, ""), map(label_word, self.options.fail)
        failing = {ANSWERS[word] for word in told if word in words and word in ANSWERS}
        if not header or name == UNNAMED or failing in (set(), {failing_answer(header)}):
            return ""
        if "1" in failing:
            return f"The answer to '{header}' is no"
        return f"The answer to '{header}' is yes" if header.endswith("?") else ""


def filled_cells(table: Table) -> dict[str, list[object]]:
    rows = [row for _, row in table]
    return {h: [row[h] for row in rows if cell_text(row[h])] for h in table.columns}


def criterion_for(header: str, taken: Iterable[str] = (), unnamed: str = UNNAMED) -> str:
    name = re.sub(r"^(labels?|human|gold|is)(_|$)|(^|_)label$", "", slug(header)) or unnamed
    while name in taken or name in FIELDS:
        name += "_2"
    return name


def is_verdict(words: Counter[str]) -> bool:
    """Whether labels are about passing and failing, in whichever words, and no scale or classes."""
    rest = words.keys() - {"skip"}
    judging = rest & (header_words.GOOD | header_words.BAD | header_words.UNSURE)
    judging |= rest & {"0", "1"} if judging else set()
    return len(rest) <= 2 or _mostly_truths(words) or 2 * len(judging) > len(rest)


def _parted(labels: object) -> list[str]:
    return [*map(cell_text, labels.split(",") if isinstance(labels, str) else several(labels))]


def _words(cells: Iterable[object]) -> Counter[str]:
    return Counter(label_word(cell) for cell in cells if cell_text(cell) and not is_gap(cell))


def _mostly_truths(words: Counter[str]) -> bool:
    return 2 * sum(words[word] for word in TRUTH_WORDS) > words.total()


def _are_labels(words: Counter[str]) -> bool:
    """For a column that is named as labels. A team's own words for pass and fail need --fail."""
    if is_verdict(words):
        return len(words) <= 5 and bool(words.keys() & {*TRUTH_WORDS, "0", "1"})
    return len(words) <= _MOST_CLASSES and words.total() > len(words)


def _points(words: Counter[str]) -> range | None:
    """The whole scale that these ratings are likely to be from."""
    rated = words.keys() - {"skip"}
    if len(rated) < 3 or not all(re.fullmatch(r"-?\d\d?", word) for word in rated):
        return None
    lowest, highest = min(map(int, rated)), max(map(int, rated))
    return range(min(lowest, 1), highest + 1) if highest <= _HIGHEST_POINT else None


def _is_entries(cell: object) -> bool:
    """Whether a cell has a label for each entry of a checklist."""
    entries = from_json(cell.replace("'", '"') if isinstance(cell, str) else cell, dict)
    known = (*TRUTH_WORDS, "0", "1", "")
    return isinstance(entries, dict) and all(label_word(x) in known for x in entries.values())


def _cells_by_criterion(labels_file: Path | None) -> defaultdict[str, list[object]]:
    """The labels in a file of them. Those that name no criterion are under ""."""
    cells = defaultdict[str, list[object]](list)
    if not labels_file:
        return cells
    table = read_table(labels_file)
    criterion, label, entry = map(table.find, ("criterion", "label", "entry"))
    for _, row in table:
        name = cell_text(row.get(criterion or ""))
        is_entry = "/" in name or cell_text(row.get(entry or ""))
        cells[criterion_of(name)].append({} if is_entry else row.get(label or ""))
    return cells
