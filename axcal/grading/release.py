"""A release's items as a gate knows them: by their text, with people's labels."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.labels import Label, by_item, edited_note, truth_of
from axcal.core.notes import Note
from axcal.core.rubric import Criterion, criterion_of
from axcal.core.text import folded, listing
from axcal.core.verdicts import Truth
from axcal.formats.labels import Labels
from axcal.formats.tables.cells import cell_text
from axcal.formats.tables.reading import TableSource, read_table
from axcal.grading.draw import NO_TEXT, Draw
from axcal.grading.evidence import Evidence
from axcal.grading.named import NamedResponses
from axcal.grading.scores import Labelled, Scores, one_class
from axcal.project.loading import Project
from axcal.project.spot_checks.stored import (
    DrawnLabel,
    downloads_in,
    keep,
    read_spot_checks,
    text_of,
)
from axcal.project.spot_checks.truths import truths_by_text

LabelSource = TableSource | Sequence[str | PathLike[str]]


class Release:
    """`add` each item, `check` the labels, and then ask for each criterion's `evidence`.

    A label that a spot check drew is joined to an item by its text. Any other is joined by its id.
    `random` says that the user vouches for those others as a random sample.
    """

    def __init__(self, project: Project, labels: LabelSource | None = None, random: bool = False):
        self.project, self._random = project, random
        none = labels is None or (isinstance(labels, tuple | list) and not labels)
        given = Labels() if none else project.reader.labels(labels)  # type: ignore[arg-type]
        self._notes = list(given.notes)
        self._stored = [drawn.label for drawn in read_spot_checks(project)]
        committed = [project.reader.labels(path) for path in downloads_in(project)]
        self._new = [x for read in (*committed, given) for x in (*read.earlier, *read) if x.draw]
        self._start(given)
        sources = _each(labels) if self._by_id else []
        self._seen_as = {id: folded(text) for x in sources for id, text in _responses(project, x)}
        self.named = NamedResponses(project, sources)

    def for_pairs(self) -> "Release":
        """An empty release that takes over this empty one's labels on pairwise criteria."""
        pairwise = {c.id for c in self.project.rubric.criteria if c.scale.pairwise}
        given, pairs = self._labels, copy(self)
        self._start([label for label in given if label.criterion not in pairwise])
        pairs._start([label for label in given if label.criterion in pairwise])
        pairs._new, pairs._notes, pairs._seen_as = [*self._new], [], {}
        pairs.named = NamedResponses(self.project, [])
        return pairs

    def _start(self, given: Sequence[Label]) -> None:
        self._labels = given
        self._given = {label.draw.partition("-")[2] for label in given if label.draw}
        self._by_id = by_item(label for label in given if not label.draw)
        self._texts = array("Q")
        self._others: dict[int, Labelled] = {}
        self._checklists: dict[int, Item] = {}
        self._wanted = {label.draw.partition("-")[2] for label in self._new}
        self._items: dict[int, Item] = {}
        self._matched: dict[str, str] = {}
        self._fitted: set[Label] = set()

    def __len__(self) -> int:
        return len(self._texts)

    @cached_property
    def texts(self) -> NDArray[np.uint64]:
        return np.array(self._texts, np.uint64)

    def add(self, item: Item, *, finished: bool = True) -> None:
        number, text, given = len(self), text_of(item), self._by_id.get(item.id, [])
        self._texts.append(int(text, 16) if finished else NO_TEXT)
        if text in self._wanted:
            self._items[number] = item
        if item.checklist:
            self._checklists[number] = Item(checklist=item.checklist)
        if given:
            self._refuse_other_text(item, text, given)
            if self.named.is_another(item):
                given = [label for label in given if label.item_hash]
            self._fitted.update(label for label in given if label.fits(item))
        truths = truth_of(item, given) if given or item.labels else None
        if truths and truths.origin == "human" and finished:
            self._others[number] = dict.fromkeys(truths.tied) | truths.labels

    def check(self, left_out: Iterable[str] = ()) -> list[Note]:
        """Warnings about the labels. Each must have the id of an item, or of one `left_out`."""
        if unmatched := self._by_id.keys() - self._matched.keys() - set(left_out):
            raise InputError(f"labels: no item has the id {listing(sorted(unmatched))}")
        notes = [*self._notes, *edited_note(self._edited)]
        if self._by_id and not any(self._others.values()):
            notes.append(Note("no_label_counts"))
        if self._given and self._given.isdisjoint(map(text_of, self._items.values())):
            notes.append(Note("labels_of_another_release"))
        return notes

    @cached_property
    def _edited(self) -> list[str]:
        return [id for id in self._matched if not self._fitted.issuperset(self._by_id[id])]

    @property
    def has_labels_to_keep(self) -> bool:
        return bool(self._new) and not set(self._stored).issuperset(self._new)

    def keep_drawn(self, draw: Draw) -> None:
        """Store the labels that were drawn from this release, and that the project lacks."""
        stored, numbers = set(self._stored), {text_of(i): n for n, i in self._items.items()}
        new = [
            (label, numbers[text])
            for label in dict.fromkeys(self._new)
            for release, _, text in [label.draw.partition("-")]
            if release == draw.release and text in numbers and label not in stored
        ]
        keep(self.project, (drawn_label(draw, n, self._items[n], label) for label, n in new))

    def add_drawn(self, label: Label) -> None:
        self._new.append(label)
        self.__dict__.pop("_truths", None)

    def drawn_scores(self, criterion: Criterion) -> Scores:
        """From the labels that any spot check drew, of this release or another, on these texts."""
        truths: dict[int, dict[str, Truth | None]] = defaultdict(dict)
        for (text, question), truth in self._truths.items():
            truths[int(text, 16)][question] = truth
        found = np.flatnonzero(np.isin(self.texts, np.array(list(truths), np.uint64)))
        labels = {number: truths[self._texts[number]] for number in found.tolist()}
        return self._scores(criterion, labels)

    def drawn_labels(self, criterion: Criterion, number: int) -> list[tuple[str, Truth | None]]:
        """For each of an item's questions: a hash that tells it from all others, and its label."""
        text = f"{self._texts[number]:016x}"
        if not criterion.checklist:
            return [(text, self._truths.get((text, criterion.id)))]
        ids = (
            question.id for question in criterion.questions(self._checklists.get(number, Item()))
        )
        return [(digest([text, id])[:16], self._truths.get((text, id))) for id in ids]

    def _scores(self, criterion: Criterion, labels: Mapping[int, Labelled]) -> Scores:
        scored = criterion if criterion.scale.points else one_class(criterion)
        return Scores.of_labels(scored, labels, len(self), self._checklists)

    def evidence(
        self, criterion: Criterion, draw: Draw, judged: Scores, false_fails: float
    ) -> Evidence:
        own = [
            int(text, 16)
            for label in (*self._stored, *self._new)
            for release, _, text in [label.draw.partition("-")]
            if criterion_of(label.criterion) == criterion.id and release == draw.release
        ]
        drawn = self.drawn_scores(criterion)
        return Evidence(
            draw=draw,
            judged=judged,
            drawn=drawn,
            drawn_here=drawn.given & np.isin(self.texts, np.array(own, np.uint64)),
            others=self._scores(criterion, self._others),
            vouched=self._random and not self._edited,
            outdated=bool(self._edited),
            false_fails=false_fails,
            scale=criterion.scale,
        )

    @cached_property
    def _truths(self) -> dict[tuple[str, str], Truth | None]:
        return truths_by_text(self.project, [*self._stored, *self._new])

    def _refuse_other_text(self, item: Item, text: str, given: Sequence[Label]) -> None:
        first = self._matched.setdefault(item.id, text)
        if all(label.item_hash for label in given):
            return
        if first != text:
            raise InputError(
                f"labels: the id {item.id!r} names another response in each release, so its label "
                "could be for either; put each release's labels in a column of its own file"
            )
        seen = self._seen_as.get(item.id)
        if seen and isinstance(item.response, str) and folded(item.response) != seen:
            raise InputError(
                f"labels: the label for the id {item.id!r} was given on another response; leave "
                "--labels out, and label this release with `axcal review --spot-check`"
            )


def drawn_label(draw: Draw, number: int, item: Item, label: Label) -> DrawnLabel:
    """A label on the release's item of that number, as the project keeps it."""
    return DrawnLabel(
        release=draw.release,
        text=text_of(item),
        place=int(draw.places[number]),
        chance=1 / max(len(draw.order), 1),
        paired=draw.of_two,
        kept=datetime.now(UTC),
        label=label,
        row=replace(item, labels={}, origin="human", edit=None).to_dict(),
    )


def _each(labels: LabelSource | None) -> Sequence[object]:
    several = isinstance(labels, list | tuple) and isinstance(labels[0], str | PathLike)
    return labels if isinstance(labels, list | tuple) and several else [labels]


def _responses(project: Project, source: object) -> Iterator[tuple[str, str]]:
    """Those of the project's own items if these are its labels, or else of a column beside them."""
    named = project.sources.get("labels", [])
    own = [
        p.resolve() for p in (named if isinstance(named, list) else [named]) if isinstance(p, Path)
    ]
    labelled = project.sources.get("labelled")
    if isinstance(source, str | PathLike) and Path(source).resolve() in own:
        if isinstance(labelled, Path) and labelled.is_file():
            items = project.reader.stream(labelled)
            yield from ((i.id, i.response) for i in items if isinstance(i.response, str))
        return
    table = read_table(source)  # type: ignore[arg-type]
    if (id := table.find("id")) and (response := table.find("response")):
        rows = (row for _, row in table if isinstance(row[response], str))
        yield from ((cell_text(row[id]), row[response]) for row in rows)
