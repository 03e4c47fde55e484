"""Labels kept apart from their items, and the one rule for which of them count.

1. `latest`: of one rater's labels on an item and criterion, the latest stands. One under the
   criterion's present wording replaces anyone's under another.
2. `applicable`: a label on an item that was edited since is set aside.
3. `under_wording`: one given under another wording of the criterion is no evidence.
4. `truth_of`: raters vote. A label on an item that was chosen for its verdict only ever tunes, so
   it leaves the rater's first label as the evidence.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from axcal.core.digest import digest
from axcal.core.items import HANDLE, Item, Origin
from axcal.core.messages import as_text
from axcal.core.notes import Note
from axcal.core.rubric import criterion_of
from axcal.core.scales import PASS_FAIL, Scale
from axcal.core.verdicts import Truth

UNDATED = datetime.min.replace(tzinfo=UTC)
_ENTRY = "entry-"


@dataclass(frozen=True, slots=True, kw_only=True)
class Label:
    """One rater's label on one item and criterion, given `at` some time.

    For the entry of a checklist, `criterion` is the question's id, `CRITERION/ENTRY`.
    `wording` and `item_hash` are digests of the criterion and the item as the rater saw them,
    where that is known. `tuning_only` marks an item that was chosen because of a judge's verdict:
    such a sample is biased, so it may tune a judge and never certify one. `verdict_seen` marks
    those among them that were labelled again with the verdict in view. A row that `undoes` is no
    label: it withdraws what the rater gave from that time on.
    """

    id: str
    criterion: str
    label: Truth
    rater: str = ""
    origin: Origin = "human"
    note: str = ""
    wording: str = ""
    tuning_only: bool = False
    at: datetime | None = None
    item_hash: str = ""
    verdict_seen: bool = False
    undoes: datetime | None = None
    draw: str = ""
    """For an item that a spot check drew: the release and the item's text, as two hashes."""
    scale: Scale = field(default=PASS_FAIL, repr=False, compare=False)

    def bound(self) -> dict[str, Any]:
        """What a certificate binds: all that can bear on a decision."""
        always = ("id", "criterion", "label", "rater", "origin", "wording", "tuning_only")
        where_set = ("item_hash", "verdict_seen", "undoes")
        names = [*always, *(name for name in where_set if getattr(self, name))]
        return {"note": ""} | {name: getattr(self, name) for name in names}

    def fits(self, item: Item) -> bool:
        """False if a field that the rater saw has been edited. One added or removed is no edit."""
        if not self.item_hash:
            return True
        if item.context_cell and self.fits(replace(item.as_written(), context_cell=None)):
            return True
        now = dict(part.split(":") for part in item_hash(item).split())
        seen = (part.partition(":") for part in self.item_hash.split())
        own = _entry_field(self.criterion.partition("/")[2])
        return all(
            now.get(name, value) == value
            for name, _, value in seen
            if name == own or not name.startswith(_ENTRY)
        )


@dataclass(frozen=True, kw_only=True)
class Truths:
    """An item's label for each criterion, the criteria with a tie, and what raters noted."""

    origin: Origin
    labels: dict[str, Truth]
    tied: list[str]
    notes: dict[str, str]


def item_hash(item: Item) -> str:
    """A short digest of each field that a label is about, whatever its spacing."""
    texts = {
        **{name: as_text(response) for name, response in item.responses.items()},
        "query": as_text(item.query),
        "context": item.context,
        "reference": item.reference,
        "files": "\n".join(text for _, text in sorted(item.files.items())),
        "images": item.attached,
        **{_entry_field(e.id): f"{e.points < 0} {e.text}" for e in item.checklist},
    }
    return " ".join(
        f"{name}:{digest(' '.join((text or '').split()))[:8]}"
        for name, text in texts.items()
        if text or name in item.responses
    )


def _entry_field(entry: str) -> str:
    """A label on one entry of a checklist outlives an edit to another."""
    return _ENTRY + digest(entry)[:6]


def latest(labels: Sequence[Label], wordings: Mapping[str, str]) -> list[Label]:
    """The labels that stand, given the digest of each criterion's present wording.

    A label with no time is older than any that has one. Among equals, the later in `labels` wins.
    """

    def present(label: Label) -> bool:
        return label.wording == wordings.get(criterion_of(label.criterion))

    def topic(label: Label) -> tuple[object, ...]:
        return label.id, label.draw, label.criterion, label.origin, label.tuning_only

    last: dict[tuple[object, ...], Label] = {}
    for label in not_undone(labels):
        held = last.setdefault(key := (*topic(label), label.rater.casefold()), label)
        stale = [bool(x.wording) and not present(x) for x in (label, held)]
        if (not stale[0], label.at or UNDATED) >= (not stale[1], held.at or UNDATED):
            last[key] = label
    standing = last.values()
    renewed = {topic(label) for label in standing if present(label)}
    return [x for x in standing if present(x) or not x.wording or topic(x) not in renewed]


def not_undone(labels: Sequence[Label]) -> list[Label]:
    """The labels that their raters did not withdraw."""
    spans = defaultdict(list)
    for x in labels:
        if x.undoes:
            spans[x.id, x.criterion, x.rater.casefold()].append((x.undoes, x.at or UNDATED))

    def undone(x: Label) -> bool:
        own = spans.get((x.id, x.criterion, x.rater.casefold()), ())
        return any(start <= (x.at or UNDATED) <= end for start, end in own)

    return [label for label in labels if not label.undoes and not undone(label)]


def applicable(labels: Sequence[Label], items: Iterable[Item]) -> tuple[list[Label], list[Note]]:
    """The labels under these items' ids, less those on edited items; and notes for the user."""
    by_id = defaultdict(list)
    for item in items:
        by_id[item.id].append(item)
    kept: list[Label] = []
    edited: list[Label] = []
    for label in unmasked(labels, (item for same in by_id.values() for item in same)):
        fits = label.id not in by_id or any(map(label.fits, by_id[label.id]))
        (kept if fits else edited).append(label)
    done = {(x.id, x.criterion) for x in kept if not x.tuning_only}
    notes = edited_note(x.id for x in edited if (x.id, x.criterion) not in done)
    if changed := _changed_for_tuning(kept, by_id):
        notes.append(Note("first_label_stays", changes=changed))
    return kept, notes


def under_wording(
    labels: Sequence[Label], wordings: Mapping[str, str]
) -> tuple[list[Label], list[Label]]:
    """The labels on each criterion as it is worded now, and those on an earlier wording."""
    present: list[Label] = []
    earlier: list[Label] = []
    for label in labels:
        is_present = label.wording in (
            "",
            wordings.get(criterion_of(label.criterion), label.wording),
        )
        (present if is_present else earlier).append(label)
    return present, earlier


def _changed_for_tuning(labels: Sequence[Label], items: Mapping[str, list[Item]]) -> list[str]:
    given, changed = by_item(labels), []
    for label in labels:
        if label.tuning_only and label.id in items:
            first = truth_of(items[label.id][0], given[label.id]).labels.get(label.criterion)
            if first and first != label.label:
                rater = f" by {label.rater}" if label.rater else ""
                changed.append(f"{label.id} ({first} to {label.label}{rater})")
    return changed


def edited_note(ids: Iterable[str]) -> list[Note]:
    """What to tell the user about items whose labels do not fit them."""
    names = list(dict.fromkeys(ids))
    return [Note("edited_after_labelling", ids=names)] if names else []


def truth_of(item: Item, labels: Iterable[Label], *, tuning: bool = False) -> Truths:
    """Join an item's own labels with `labels`, those under its id, by the raters' consensus.

    People's labels, where the item has any, replace a program's, and those replace a model's.
    For `tuning`, labels on items chosen for their verdict count where there is no other, and the
    latest one given with the verdict in view settles the matter.
    """
    cast = own_labels(item) + [x for x in labels if (tuning or not x.tuning_only) and x.fits(item)]
    origins = {label.origin for label in cast}
    origin: Origin = (
        "human" if "human" in origins else "program" if "program" in origins else "model"
    )
    by_criterion = defaultdict(list)
    for label in sorted(cast, key=lambda label: label.at or UNDATED):
        if origin in (label.origin, "model"):
            by_criterion[label.criterion].append(label)
    truths = Truths(origin=origin, labels={}, tied=[], notes={})
    for criterion, given in by_criterion.items():
        truth = _consensus(item, _deciding(given))
        if truth is None:
            truths.tied.append(criterion)
            continue
        truths.labels[criterion] = truth
        if said := [label.note for label in given if label.note and label.label == truth]:
            truths.notes[criterion] = " ".join(dict.fromkeys(said))
    return truths


def _consensus(item: Item, labels: list[Label]) -> Truth | None:
    """On a scale, two middle ratings that differ are no tie: a fixed draw takes one of them.

    Two raters differ on about half of all items, and these are the hard ones, which must count.
    """
    scale = next((label.scale for label in labels if label.scale.ordered), PASS_FAIL)
    votes = [label.label for label in labels]
    if scale.ordered and 2 * votes.count("skip") < len(votes):
        return scale.middle(votes)[int(digest(item.texts())[:8], 16) % 2]
    return scale.consensus(votes)


def _deciding(labels: list[Label]) -> list[Label]:
    """The labels that vote, of those on one item and criterion, oldest first."""
    if with_verdict_in_view := [label for label in labels if label.verdict_seen]:
        return with_verdict_in_view[-1:]
    return [label for label in labels if not label.tuning_only] or labels


def own_labels(item: Item) -> list[Label]:
    """The labels in the item's own row, which name no rater."""
    given = item.labels.items()
    return [Label(id=item.id, criterion=c, label=truth, origin=item.origin) for c, truth in given]


def by_item(labels: Iterable[Label]) -> defaultdict[str, list[Label]]:
    """The labels under each id, as `truth_of` takes them."""
    found = defaultdict(list)
    for label in labels:
        found[label.id].append(label)
    return found


def unmasked(labels: Sequence[Label], items: Iterable[Item]) -> list[Label]:
    """The labels, with the ids of these items in place of their handles."""
    if not any(label.id.startswith(HANDLE) for label in labels):
        return list(labels)
    ids = defaultdict(list)
    for item in items:
        for handle in {item.handle(), item.as_written().handle()}:
            ids[handle].append(item.id)
    return [replace(x, id=id) for x in labels for id in dict.fromkeys(ids.get(x.id, [x.id]))]


def human_votes(labels: Iterable[Label]) -> dict[tuple[str, str], list[Truth]]:
    """By item and criterion, what people said without a judge's lead; `[]` where none did."""
    votes = defaultdict(list)
    for label in labels:
        if label.origin == "human" and not label.tuning_only:
            votes[label.id, label.criterion].append(label.label)
    return votes
