"""What a user's own table holds, so that a project can be laid out around it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from axcal.core.errors import InputError
from axcal.formats.items import read_items
from axcal.formats.layouts import find_layout
from axcal.formats.rubrics import slug
from axcal.formats.tables.cells import cell_text, name_key
from axcal.formats.tables.headers import ITEM_COLUMNS, MACHINE
from axcal.formats.tables.reading import Table
from axcal.formats.truths import TRUTH_WORDS, TruthReader, is_gap, label_word

_LABEL = re.compile(r"(human|gold)?(label)?|.+label")
_RATER = re.compile(r"(rater|annotator|labell?er|reviewer|human)(\d+|[a-z])")
_JUDGEMENTS = ("good", "bad", "correct", "incorrect", "wrong", "partial", "ok", "acceptable")
UNNAMED = "acceptable"


@dataclass(frozen=True)
class Outline:
    """`columns` is the config's, and `roles` says in words what each header was taken for."""

    criteria: list[str]
    columns: dict[str, str]
    raters: list[str]
    roles: dict[str, str]
    notes: list[str]


def outline(
    table: Table, columns: Mapping[str, str], fail: Sequence[str], apart: Sequence[str]
) -> Outline:
    """Find the fields and the columns of labels. In `columns`, any other name is a criterion.

    `apart` are the criteria of labels that are kept in another file.
    """
    named = [name for name in columns if name not in (*ITEM_COLUMNS, "system")]
    layout = find_layout(table, columns, named)
    rows = [row for _, row in table]
    labels = dict(layout.labels)
    raters, notes = [], []
    roles = {header: name for name, header in layout.fields.items()}
    for header in layout.others:
        words = Counter(
            label_word(row[header])
            for row in rows
            if cell_text(row[header]) and not is_gap(row[header])
        )
        if not _holds_labels(table.twins.get(header, header), words, fail):
            is_likely = len(words) <= 5 and words.keys() & {*_JUDGEMENTS, *map(label_word, fail)}
            if words and (is_likely or words.keys() <= {"0", "1"} or "label" in name_key(header)):
                notes.append(f"If {header!r} holds labels, give --fail for each value that fails.")
        elif MACHINE.search(header):
            roles[header] = "metadata (a judge's verdicts?)"
            notes.append(f"{header!r} is not taken for people's labels; see `axcal agree`.")
        elif _RATER.fullmatch(name_key(header)):
            raters.append(header)
            roles[header] = "one rater's labels"
        else:
            table.refuse_twin(header)
            labels[_criterion_for(header, labels)] = header
    inner = []
    if "labels" in layout.fields:
        items = read_items(table, columns=columns, check_groups=False, fail=fail).items
        inner = [name for item in items for name in item.labels]
    criteria = list(dict.fromkeys([*apart, *labels, *inner])) or [UNNAMED]
    if raters and (apart or labels or inner):
        roles |= dict.fromkeys(raters, "metadata")
        raters = []
    elif raters and "id" not in layout.fields:
        raise InputError(f"{table.name}: add an `id` column, which joins raters' labels to items")
    roles |= {header: f"labels for {name}" for name, header in labels.items()}
    chosen = {k: h for k, h in (layout.fields | labels).items() if name_key(k) != name_key(h)}
    return Outline(
        criteria=criteria,
        columns=chosen | dict(columns),
        raters=raters,
        roles={header: roles.get(header, "metadata") for header in table.columns},
        notes=notes,
    )


def criteria_in(labels: Table) -> list[str]:
    """The criteria that a file of labels names in its `criterion` column."""
    if not (header := labels.find("criterion")):
        return []
    return list(dict.fromkeys(filter(None, (cell_text(row[header]) for _, row in labels))))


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
