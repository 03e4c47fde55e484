"""What a judge's mistakes have in common. It lists items, so give it open ones only."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from axcal.certification.judge_run import JudgedItem
from axcal.core.labels import Label
from axcal.core.messages import as_text
from axcal.core.notes import Note
from axcal.core.rubric import Rubric
from axcal.core.scales import Scale
from axcal.core.text import folded
from axcal.measuring.columns import banded, cells_of, column_names, repeats_verdicts
from axcal.stats.subsets import FEWEST_MISTAKES, Flags, WorseSubset, worse_subsets

RISK = 0.05
"""The chance of any pattern for one judge, where its mistakes fall at random."""

_WEIGHTS = {"metadata": 3}
"""Each kind of pattern gets one part of the risk, and the kind that a team can act on best more."""

_MOST = 5
_MOST_OF_A_KIND = 2
_MOST_WORDS = 3000
_CHARACTERS = 5000
_NEW_MISTAKES, _SHARPER = 1 / 3, 0.15
"""A further pattern must have this share of new mistakes, or an error rate this much higher."""

# Chinese, Japanese and Thai put no spaces between words, so two characters count as one.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"(?=([{_UNSPACED}]{{2}}))|([^\W\d_{_UNSPACED}]+(?:'[a-z]+)?)")

Mistake: TypeAlias = Literal["missed", "false_alarm", "wrong"]
PatternKind: TypeAlias = Literal["metadata", "label", "length", "word", "tool", "note", "reason"]


@dataclass(frozen=True, kw_only=True)
class MistakePattern:
    """A kind of open item that a judge gets wrong more often than chance explains.

    Attributes:
        name: It in a few words.
        mistake: `missed` compares defective responses, `false_alarm` good ones, and `wrong` all.
        kind: What the items share. `subject` is the column or the part of the item, if any.
        count: The mistakes among its `n` items; `items` has their ids.
        p_value: It allows for the search among patterns of its kind.
        description: What a model made of its mistakes, if one was asked.
    """

    name: Note
    criterion: str
    mistake: Mistake
    kind: PatternKind
    subject: str | None
    value: str
    count: int
    n: int
    error_rate: float
    rest_n: int
    rest_error_rate: float
    p_value: float
    items: list[str]
    description: str | None = None

    @property
    def note(self) -> Note:
        return Note("pattern", pattern=self)


@dataclass(frozen=True, slots=True)
class _Trait:
    """Something that items can share: the `value` of a column, or of a part of the item."""

    kind: PatternKind
    subject: str
    value: str

    @property
    def note(self) -> Note:
        return {
            "metadata": Note("trait_metadata", subject=self.subject, value=self.value),
            "label": Note("trait_label", value=self.value),
            "length": Note("trait_length", subject=self.subject, value=self.value),
            "word": Note("trait_word", subject=self.subject, value=self.value),
            "tool": Note("trait_tool", value=self.value),
            "note": Note("trait_note", value=self.value),
            "reason": Note("trait_reason", value=self.value),
        }[self.kind]


Traits: TypeAlias = dict[_Trait, list[int]]


def find_patterns(
    rows: Iterable[JudgedItem], groups: Sequence[int], rubric: Rubric, labels: Sequence[Label] = ()
) -> list[MistakePattern]:
    """The few kinds of real response that the judge clearly gets wrong more often than the rest.

    Args:
        rows: One judge's verdicts. Planted variants among them are left out.
        groups: The group of each item of their suite.
        rubric: It has their criteria.
        labels: They have the raters' notes.
    """
    by_criterion = defaultdict(list)
    for row in rows:
        if not row.item.edit and row.case.role != "example":
            by_criterion[row.criterion].append(row)
    notes = defaultdict(list)
    # A note that was written for a disagreement would single out the mistakes by being there.
    for label in (label for label in labels if label.note and not label.tuning_only):
        notes[label.id, label.criterion].append(label)
    found: list[MistakePattern] = []
    for id, own in by_criterion.items():
        written = [
            " ".join(x.note for x in notes[row.item.id, id] if x.fits(row.item)) for row in own
        ]
        found += _search(own, groups, rubric[id].scale, written, RISK / len(by_criterion))
    return _distinct(found)


def _search(
    rows: Sequence[JudgedItem], groups: Sequence[int], scale: Scale, notes: list[str], risk: float
) -> Iterator[MistakePattern]:
    said = np.array([row.verdicts[0].outcome for row in rows])
    truth = np.array([row.case.truth for row in rows])
    wrong = np.array([not row.is_right(row.verdicts[0]) for row in rows])
    group = np.array([groups[row.case.item] for row in rows])
    if wrong.sum() < FEWEST_MISTAKES:
        return
    # Most judges miss defects more often than good responses, so each is compared with its like.
    sides: dict[Mistake, Flags] = {"wrong": truth != "skip"}
    if scale.is_binary:
        sides = {"missed": truth == scale.failing[0], "false_alarm": truth == scale.passing[0]}
    kinds = {kind: own for kind, own in _traits(rows, scale, notes).items() if own}
    weights = sum(_WEIGHTS.get(kind, 1) for kind in kinds)
    for mistake, among in sides.items():
        if not (wrong & among).any():
            continue
        [(usual, _)] = Counter(said[wrong & among]).most_common(1)
        for kind, traits in kinds.items():
            for subset in worse_subsets(
                traits,
                wrong,
                group,
                among,
                risk / len(sides) * _WEIGHTS.get(kind, 1) / weights,
                most=_MOST_OF_A_KIND,
                # A reason's words follow the verdict, so they must tell more than the verdict does.
                also_among=said == usual if kind == "reason" else None,
            ):
                yield _pattern(rows, wrong, mistake, subset)


def _traits(
    rows: Sequence[JudgedItem], scale: Scale, notes: list[str]
) -> dict[PatternKind, Traits]:
    items = [row.item for row in rows]
    parts = {
        "response": [item.text or item.response_text for item in items],
        "query": [as_text(item.query) for item in items],
        "context": [item.context or "" for item in items],
    }
    words = {name: list(map(_words, texts)) for name, texts in parts.items()}
    # What a reason quotes from the item is the item's.
    own_words = [
        _words(row.verdicts[0].reason).difference(*quoted)
        for row, *quoted in zip(rows, *words.values(), strict=True)
    ]
    return {
        "metadata": _of_metadata(rows),
        "label": _shared("label", {} if scale.is_binary else {"": [[r.case.truth] for r in rows]}),
        "length": dict(trait for part in parts.items() for trait in _lengths(*part)),
        "word": _shared("word", {name: words[name] for name in ("response", "query")}),
        "tool": _shared("tool", {"": [{call.name for call in i.tool_calls} for i in items]}),
        "note": _shared("note", {"": list(map(_words, notes))}),
        "reason": _shared("reason", {"": own_words}),
    }


def _of_metadata(rows: Sequence[JudgedItem]) -> Traits:
    items, verdicts = [row.item for row in rows], [row.verdicts[0].outcome for row in rows]
    columns = {name: cells_of(items, name) for name in column_names(items)}
    values = {
        name: [[value] for value in banded(cells)]
        for name, cells in columns.items()
        if not repeats_verdicts(cells, verdicts)
    }
    return _shared("metadata", values)


def _words(text: str) -> set[str]:
    found = _WORD.findall(folded(text[:_CHARACTERS]).replace("’", "'"))
    return {pair or word for pair, word in found}


def _shared(kind: PatternKind, subjects: Mapping[str, Sequence[Iterable[str]]]) -> Traits:
    """The commonest values that some items have and others lack.

    Words often come together, and the longest of them says most, so it comes first.
    """
    having = defaultdict(list)
    for subject, each_item in subjects.items():
        for index, values in enumerate(each_item):
            for value in values:
                having[subject, value].append(index)
    keys = [
        key for key, own in having.items() if FEWEST_MISTAKES <= len(own) < len(subjects[key[0]])
    ]
    keys = sorted(keys, key=lambda key: (-len(having[key]), key))[:_MOST_WORDS]
    return {_Trait(kind, *key): having[key] for key in sorted(keys, key=lambda key: -len(key[1]))}


def _lengths(part: str, texts: Sequence[str]) -> Iterator[tuple[_Trait, list[int]]]:
    """The shortest and the longest tenth, quarter and half."""
    lengths = np.array(list(map(len, texts)))
    for cut in np.unique(np.quantile(lengths, [0.1, 0.25, 0.5, 0.75, 0.9], method="lower")):
        if cut < lengths.max():
            for value, inside in (f"≤ {cut:,}", lengths <= cut), (f"> {cut:,}", lengths > cut):
                yield _Trait("length", part, value), np.flatnonzero(inside).tolist()


def _pattern(
    rows: Sequence[JudgedItem], wrong: Flags, mistake: Mistake, found: WorseSubset[_Trait]
) -> MistakePattern:
    trait, mistakes = found.key, np.flatnonzero(found.inside & wrong).tolist()
    return MistakePattern(
        name=_name(mistake, trait.note),
        criterion=rows[0].criterion,
        mistake=mistake,
        kind=trait.kind,
        subject=trait.subject or None,
        value=trait.value,
        count=len(mistakes),
        n=int(found.inside.sum()),
        error_rate=float(wrong[found.inside].mean()),
        rest_n=int(found.rest.sum()),
        rest_error_rate=float(wrong[found.rest].mean()),
        p_value=found.p_value,
        items=[rows[index].item.id for index in mistakes],
    )


def _name(mistake: Mistake, trait: Note) -> Note:
    return {
        "missed": Note("pattern_missed", trait=trait),
        "false_alarm": Note("pattern_false_alarm", trait=trait),
        "wrong": Note("pattern_wrong", trait=trait),
    }[mistake]


def _distinct(patterns: Iterable[MistakePattern]) -> list[MistakePattern]:
    """Metadata names something that the team knows, and length is seldom the cause itself."""
    kept: list[MistakePattern] = []
    for pattern in sorted(
        patterns, key=lambda p: (p.kind != "metadata", p.kind == "length", p.p_value)
    ):
        own = set(pattern.items)
        alike = [p for p in kept if p.criterion == pattern.criterion and own & set(p.items)]
        new = own.difference(*(other.items for other in alike))
        sharper = all(pattern.error_rate >= other.error_rate + _SHARPER for other in alike)
        if sharper or len(new) >= _NEW_MISTAKES * len(own):
            kept.append(pattern)
    return kept[:_MOST]
