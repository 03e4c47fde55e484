"""Rubrics, whose identity is the hash of their meaning."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from axcal.core.digest import digest
from axcal.core.items import ChecklistEntry, Item
from axcal.core.scales import PAIR, PASS_FAIL, Scale
from axcal.core.text import listing
from axcal.core.verdicts import Outcome

CriterionKind: TypeAlias = Literal["pass_fail", "scale", "classes", "pairwise", "checklist"]

WORDING = ("text", "passes", "fails", "skipped")


def criterion_of(question: str) -> str:
    """The id of the criterion that a question belongs to.

    >>> criterion_of("done/tests"), criterion_of("polite")
    ('done', 'polite')
    """
    return question.partition("/")[0]


@dataclass(frozen=True, slots=True, kw_only=True)
class Criterion:
    """One thing to judge, with the conditions under which it passes, fails or is skipped.

    Attributes:
        id: Its name in labels, verdicts and reports.
        text: What is asked of a response.
        passes: When a response passes.
        fails: When it fails.
        skipped: When the criterion does not apply.
        dimension: Picks the degradations that break it.
        degradations: Names those degradations instead.
        line: Its place in the rubric's file, which is no part of its meaning.
        scale: The labels that it can get.
        checklist: Whether each item brings its own entries, each of which passes or fails.
        part_of: For the question about one such entry, the criterion.
    """

    id: str
    text: str
    passes: str = ""
    fails: str = ""
    skipped: str = ""
    dimension: str | None = None
    degradations: tuple[str, ...] | None = None
    line: int | None = field(default=None, compare=False)
    scale: Scale = field(default=PASS_FAIL, repr=False)
    checklist: bool = field(default=False, repr=False)
    part_of: "Criterion | None" = field(default=None, repr=False)

    @property
    def kind(self) -> CriterionKind:
        if self.scale == PASS_FAIL:
            return "checklist" if self.checklist else "pass_fail"
        return "pairwise" if self.scale.pairwise else "scale" if self.scale.ordered else "classes"

    def questions(self, item: Item) -> tuple["Criterion", ...]:
        """What a judge or a rater is asked about an item. Labels and verdicts go by their ids.

        That is the criterion itself, or a pass/fail question for each entry of the item's
        checklist. Only a pairwise criterion asks about a pair, and it asks about nothing else.
        """
        if item.is_pair != self.scale.pairwise or (item.whole and not self.checklist):
            return ()
        return tuple(map(self.question, item.checklist)) if self.checklist else (self,)

    def not_asked(self, question: str, item: Item) -> str | None:
        """Why a question of this id is none of those about an item, if it is not."""
        if item.is_pair != self.scale.pairwise:
            return "the item is a pair" if item.is_pair else "the item has no pair of responses"
        if self.checklist and not item.checklist:
            return "the item has no `checklist`"
        entries = [entry.id for entry in item.checklist] if self.checklist else []
        if question in ([f"{self.id}/{entry}" for entry in entries] or [self.id]):
            return None
        return f"its checklist has only {listing(entries, 8)}" if entries else "it is no checklist"

    def question(self, entry: ChecklistEntry) -> "Criterion":
        passes, fails = self.passes, self.fails
        if entry.points < 0:
            passes, fails = "the response does not do this", "the response does this: it is a fault"
        return Criterion(
            id=f"{self.id}/{entry.id}",
            text=entry.text,
            passes=passes,
            fails=fails,
            skipped=self.skipped,
            part_of=self,
        )

    def worth(self, item: Item, outcomes: Mapping[str, Outcome]) -> float | None:
        """An item's score from 0 to 1, given the outcome of each question by its id.

        An error counts as the worst answer, and a skipped entry's points are left out. None where
        neither points nor a fault are left. Classes have no score.
        """
        if not self.checklist:
            return self.scale.worth(outcomes[self.id])
        earned = possible = 0.0
        for entry in item.checklist:
            if (outcome := outcomes[f"{self.id}/{entry.id}"]) != "skip":
                possible += max(entry.points, 0)
                earned += max(entry.points, 0) if outcome == "pass" else min(entry.points, 0)
        if earned < 0:
            return 0.0
        return earned / possible if possible else None

    def wording(self) -> dict[str, str]:
        """What a judge or a rater reads, with runs of white space folded."""
        words = {name: getattr(self, name) for name in WORDING}
        if self.scale != PASS_FAIL:
            described = self.scale.described().items()
            words["labels"] = "; ".join(f"{x} ({text})" if text else x for x, text in described)
        if self.part_of:
            words["part_of"] = self.part_of.text
        return {name: " ".join(text.split()) for name, text in words.items()}

    @property
    def wording_hash(self) -> str:
        """What dates a label. An entry's own text is bound with its item."""
        return digest((self.part_of or self).wording())

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Criterion":
        """The reverse of `to_dict`."""
        fields = {name: data[name] for name in ("id", *WORDING, "dimension") if name in data}
        if data.get("degradations") is not None:
            fields["degradations"] = tuple(data["degradations"])
        scale = PAIR if data.get("pairwise") else PASS_FAIL
        if labels := data.get("scale") or data.get("classes"):
            scale = Scale(
                labels=tuple(labels),
                ordered=bool(data.get("scale")),
                descriptions=tuple(data.get("descriptions", ())),
            )
        return cls(**fields, scale=scale, checklist=bool(data.get("checklist")))

    def to_dict(self) -> dict[str, Any]:
        words = {k: text for k, text in self.wording().items() if text and k != "labels"}
        data: dict[str, Any] = {"id": self.id} | words
        if self.kind in ("scale", "classes"):
            # Two lists, since a digest does not see the order of a mapping.
            data[self.kind] = list(self.scale.labels)
            data["descriptions"] = [" ".join(text.split()) for text in self.scale.descriptions]
        elif self.kind != "pass_fail":
            data[self.kind] = True
        if self.dimension:
            data["dimension"] = self.dimension
        if self.degradations is not None:
            data["degradations"] = list(self.degradations)
        return data


@dataclass(frozen=True, slots=True)
class RubricInfo:
    """What a result says of the rubric that it was made under."""

    name: str
    version: str
    hash: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Rubric:
    """Named, versioned criteria."""

    name: str
    version: str
    criteria: tuple[Criterion, ...]

    def __getitem__(self, id: str) -> Criterion:
        return self.criteria[self.ids.index(criterion_of(id))]

    @property
    def ids(self) -> list[str]:
        return [criterion.id for criterion in self.criteria]

    @property
    def wordings(self) -> dict[str, str]:
        """Each criterion's `wording_hash`."""
        return {criterion.id: criterion.wording_hash for criterion in self.criteria}

    @property
    def hash(self) -> str:
        return digest(self.to_dict())

    @property
    def info(self) -> RubricInfo:
        return RubricInfo(self.name, self.version, self.hash)

    def to_dict(self) -> dict[str, Any]:
        criteria = [criterion.to_dict() for criterion in self.criteria]
        return {"name": self.name, "version": self.version, "criteria": criteria}
