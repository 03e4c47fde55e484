"""What a user's own table holds, so that a project can be laid out around it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from statistics import fmean

from axcal.core.errors import InputError
from axcal.core.labels import Label, own_labels
from axcal.core.notes import Note
from axcal.core.rubric import Criterion
from axcal.core.text import plural
from axcal.formats.bundled import bundled
from axcal.formats.items import ItemSet, read_items, shared_source
from axcal.formats.labels import read_labels
from axcal.formats.tables.cells import cell_text, name_key
from axcal.formats.tables.headers import ITEM_COLUMNS
from axcal.formats.truths import LabelWords, label_word
from axcal.project import header_words
from axcal.project.groups import join_groups
from axcal.project.guessing import AS_LONG_AS_A_SOURCE
from axcal.project.header_words import polarity
from axcal.project.sheet import Sheet, SheetOptions


@dataclass(kw_only=True)
class Outline:
    """`columns` is the config's. `roles` says in words what each header was taken for.

    `dimension` is the one to plant defects of, where there are no labels to measure a judge on.
    """

    options: SheetOptions
    table: ItemSet
    criteria: list[Criterion]
    notes: list[Note]
    columns: dict[str, str] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    labels: list[Label] = field(default_factory=list)
    labels_file: Path | None = None
    dimension: str | None = None

    def __post_init__(self) -> None:
        joined = join_groups(self.table.items)
        self._groups = {item.id: joined[item.group] for item in self.table.items}

    @property
    def grouping(self) -> str:
        return f"{plural(len(set(self._groups.values())), 'group')} ({self.table.group_rule})"

    def evidence(self) -> list[tuple[int, float]]:
        """For each pass/fail criterion, how many groups people labelled, and the share failed.

        There is none to go by if a criterion is of another kind.
        """
        if any(criterion.kind != "pass_fail" for criterion in self.criteria):
            return []
        by_criterion = defaultdict(list)
        for label in self.labels:
            if label.origin == "human" and label.label != "skip" and label.id in self._groups:
                by_criterion[label.criterion].append(label)
        return [
            (len({self._groups[x.id] for x in given}), fmean(x.label == "fail" for x in given))
            for given in by_criterion.values()
        ]


def sample_outline() -> Outline:
    source = bundled("datasets") / "starter" / "good.jsonl"
    return Outline(
        options=SheetOptions(source=source),
        table=read_items(source),
        criteria=[Criterion(id="figures", text="")],
        notes=[Note("sample_responses")],
    )


def outline(options: SheetOptions) -> Outline:
    """Find the fields and the labels. In `columns`, any name that is no field is a criterion."""
    table = options.table()
    sheet = Sheet(table, options)
    criteria = sheet.criteria()
    if sheet.raters and "id" not in sheet.fields:
        raise InputError(f"{table.name}: add an `id` column, which joins raters' labels to items")
    _check_answers(sheet, criteria)
    ids, columns = [criterion.id for criterion in criteria], _columns(sheet)
    words = LabelWords(
        fail=[*options.fail],
        passing=[*options.passing],
        skip=[*options.skip],
        criteria=dict(zip(ids, criteria, strict=True)),
    )
    read = read_items(table, columns=columns, criteria=ids, fail=words)
    notes, roles = [*_doubts(sheet), *_assumptions(sheet, criteria)], _roles(sheet, criteria)
    if "group" not in (*columns, *sheet.fields) and (header := _wider_group(read)):
        columns["group"], roles[header] = header, "group"
        read = read_items(table, columns=columns, criteria=ids, fail=words)
        notes.append(Note("column_taken_as_group", header=header))
    found = Outline(
        options=options,
        table=read,
        criteria=criteria,
        notes=[*read.notes, *notes],
        columns=columns,
        roles=roles,
        labels=[label for item in read.items for label in own_labels(item)],
        labels_file=options.labels or (options.source if sheet.raters else None),
    )
    if found.labels_file:
        labels = read_labels(
            table if sheet.raters and not options.labels else found.labels_file, ids, fail=words
        )
        found.labels += labels
        found.notes += [note for note in labels.notes if note not in found.notes]
    if not found.labels and criteria[0].kind == "pass_fail":
        found.dimension = "groundedness" if any(i.context for i in read.items) else "coherence"
        found.notes.append(Note("all_taken_as_good", dimension=found.dimension))
    return found


def _check_answers(sheet: Sheet, criteria: list[Criterion]) -> None:
    """The words that fail hold for every criterion, so yes cannot fail one and pass another."""
    headers = [
        sheet.labels[c.id] for c in criteria if c.kind == "pass_fail" and c.id in sheet.labels
    ]
    answered = {h: own for h in headers if (own := sheet.words(h).keys() & header_words.ANSWERS)}
    failing = set(map(label_word, sheet.options.fail))
    for header, words in answered.items():
        if {header_words.ANSWERS[word] for word in words & failing} == {"0", "1"}:
            raise InputError(
                f"{sheet.table.name}: both yes and no would fail in {header!r}, as --fail holds "
                "for every column; where they differ, write pass and fail in one of them"
            )
    for (one, words), (other, others) in combinations(answered.items(), 2):
        if words & others and {polarity(one), polarity(other)} == {1, -1}:
            raise InputError(
                f"{sheet.table.name}: {one!r} and {other!r} seem to fail on opposite answers, but "
                "--fail holds for every column; write pass and fail in one of them"
            )


def _columns(sheet: Sheet) -> dict[str, str]:
    """Each header that is not its field's or its criterion's own name, and each one turned off."""
    given = {
        name: header
        for name, header in sheet.options.columns.items()
        if name not in sheet.labels
        if header
        or name == "system"
        or (name in ITEM_COLUMNS and sheet.table.named(name, *ITEM_COLUMNS[name]))
    }
    found = sheet.fields | sheet.labels
    return {k: h for k, h in found.items() if name_key(k) != name_key(h)} | given


def _wider_group(read: ItemSet) -> str | None:
    """A column such as `task_id` that joins some groups and splits none."""
    if header := shared_source(read.items):
        pairs = {(item.group, cell_text(item.metadata.get(header))) for item in read.items}
        if len(pairs) == len(dict(pairs)):
            return header
    return None


def _doubts(sheet: Sheet) -> Iterator[Note]:
    judgements = header_words.GOOD | header_words.BAD
    for header in sheet.others:
        words = sheet.words(header).keys()
        is_likely = (len(words) <= 5 and words & judgements) or words == {"0", "1"}
        if "pairwise" in sheet.kinds:
            if not sheet.labels and {"1", "2"} <= words and len(words) <= 3:
                yield Note("pair_labels_unread", header=header)
                break
        elif is_likely or (words and "label" in name_key(header)):
            yield Note("column_may_hold_labels", header=header)
    # Such a column is never guessed to be the context: raters' notes would give the labels away.
    for header in () if "context" in sheet.fields else sheet.others:
        lengths = [len(cell_text(cell)) for cell in sheet.cells[header]] or [0]
        is_aside = header_words.NOT_CONTENT & set(header_words.words_of(header))
        if is_aside and fmean(lengths) >= AS_LONG_AS_A_SOURCE:
            yield Note("column_may_be_context", header=header)


def _assumptions(sheet: Sheet, criteria: list[Criterion]) -> Iterator[Note]:
    yield from (Note("column_is_a_judges", header=header) for header in sheet.judges)
    for criterion in criteria:
        if criterion.kind == "scale" and criterion.id not in sheet.options.scales:
            worst, *_, best = criterion.scale.labels
            yield Note("scale_inferred", criterion=criterion.id, worst=worst, best=best)


def _roles(sheet: Sheet, criteria: list[Criterion]) -> dict[str, str]:
    kinds: Mapping[str, str] = {c.id: f" ({c.kind})" for c in criteria if c.kind != "pass_fail"}
    roles = dict.fromkeys(sheet.table.columns, "metadata")
    roles |= {header: name for name, header in sheet.fields.items()}
    roles |= dict.fromkeys(sheet.judges, "metadata (a judge's verdicts?)")
    roles |= dict.fromkeys(sheet.raters, "one rater's labels")
    return roles | {h: f"labels for {id}{kinds.get(id, '')}" for id, h in sheet.labels.items()}
