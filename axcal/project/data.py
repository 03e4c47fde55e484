"""A project's items and labels: read, joined, and split into certification and tuning."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.items import HANDLE, Item
from axcal.core.labels import Label, consensus, unmasked
from axcal.core.text import listing, plural
from axcal.formats.items import ItemSet, read_items
from axcal.formats.labels import Labels
from axcal.project.loading import Project

REWORDED = "The wording of"
"""Opens the note on labels that were given under other words, which the gate repeats."""


@dataclass(kw_only=True)
class Sample:
    """Items with known truth.

    `labelled` are real responses with their raters' consensus, `good` are sources for planted
    defects, with a label for each criterion they are good for, and `variants` were stored earlier.
    """

    labelled: list[Item] = field(default_factory=list)
    good: list[Item] = field(default_factory=list)
    variants: list[Item] = field(default_factory=list)

    @property
    def items(self) -> list[Item]:
        return [*self.labelled, *self.good, *self.variants]

    def among(self, groups: set[str]) -> "Sample":
        parts = {k: [i for i in items if i.group in groups] for k, items in vars(self).items()}
        return Sample(**parts)


@dataclass(kw_only=True)
class Data:
    """`labels` are every rater's own, `summaries` what a certificate binds for each data key.

    `tied` is, for each criterion, the share of labelled responses on which the raters tie.
    """

    certification: Sample
    tuning: Sample
    labels: list[Label]
    summaries: dict[str, dict[str, Any]]
    tied: dict[str, float]
    group_rule: str
    notes: list[str]


def load_data(project: Project) -> Data:
    tables = {key: read_source(project, key) for key in project.sources}
    sets = {key: table for key, table in tables.items() if isinstance(table, ItemSet)}
    if not sets.keys() & {"good", "labelled"}:
        raise InputError(
            f"{project.document.where()}: nothing to measure a judge on; add `labelled` "
            "(responses with human labels), `good` (responses to plant defects in), or both"
        )
    items = defaultdict(list, {key: found.items for key, found in sets.items()})
    labels = [label for table in tables.values() if isinstance(table, list) for label in table]
    labels = unmasked(labels, (item for found in sets.values() for item in found.items))
    notes = [note for table in tables.values() for note in table.notes]
    notes += _label_notes(project, items, labels)
    fair = [label for label in labels if not label.tuning_only]

    real = [item for item in items["labelled"] if not item.edit]
    ties: Counter[str] = Counter()
    labelled = _joined(real, fair, notes, ties)
    settled = Counter(id for item in labelled if item.origin == "human" for id in item.labels)
    if by_model := sum(item.origin == "model" for item in labelled):
        notes.append(f"Labelled by a model, and so no evidence: {plural(by_model, 'item')}.")
    own = {label.id for label in fair} - {item.id for item in real}
    if apart := _joined([item for item in items["good"] if item.id in own], fair, notes):
        notes.append(
            "Labels on `good` items only pick sources; as evidence, put those under `labelled`."
        )
    _refuse_mixed_good(project, items["good"], labelled, apart)
    # An edited item is planted evidence, in whichever file it stands.
    variants = items["variants"] + [i for key in ("labelled", "good") for i in items[key] if i.edit]
    good = (
        _good(project, items["good"], [*labelled, *apart]) if "good" in sets else _passing(labelled)
    )
    whole = Sample(labelled=labelled, good=good, variants=variants)

    plain = [item for item in items["tuning"] if not item.edit]
    tuned_on = _joined(plain, _for_tuning(project, plain, real, labels), notes)
    certification, tuning = _split(project, whole, tuned_on, notes)
    in_use = {item.group for item in certification.items}
    picked = [label for label in labels if label.tuning_only]
    biased = _joined([replace(i, labels={}) for i in real if i.group not in in_use], picked, [])
    taken = {item.id for item in tuning.labelled}
    tuning.labelled += [item for item in biased if item.id not in taken]
    return Data(
        certification=certification,
        tuning=tuning,
        labels=labels,
        summaries={key: summarise(project, key, table) for key, table in tables.items()},
        tied={id: count / (count + settled[id]) for id, count in ties.items()},
        group_rule=sets["labelled" if "labelled" in sets else "good"].group_rule,
        notes=notes,
    )


def read_source(project: Project, key: str) -> ItemSet | Labels:
    source = project.sources[key]
    if key == "labels":
        return project.reader.labels(source)
    if key == "variants":
        found = read_items(source, criteria=project.rubric.ids, check_groups=False)
        if plain := [item.id for item in found.items if not item.edit]:
            raise InputError(
                f"{project.document.where(key)}: {listing(plain)} in `variants` have no `edit`; "
                "the file should be one that `axcal degrade` wrote"
            )
        return found
    return project.reader.items(source)


def summarise(project: Project, key: str, table: ItemSet | Labels) -> dict[str, Any]:
    """A digest of all in a table that can bear on a decision. Order and metadata cannot."""
    if isinstance(table, ItemSet):
        # A stored variant's metadata says who wrote and vetted it.
        rows = [
            (i if key == "variants" else replace(i, metadata={})).to_dict() for i in table.items
        ]
    else:
        rows = [asdict(replace(label, note="")) for label in table]
    named = getattr(project.config, key)
    return {
        "digest": digest(sorted(map(digest, rows))),
        "rows": len(rows),
        "file": None if isinstance(named, float) else named,
    }


def place_of(group: str, salt: object) -> float:
    """A fixed, evenly spread number from 0 to 1 for a group, whatever other groups there are."""
    return int(digest([salt, group])[:12], 16) / 16**12


def _for_tuning(
    project: Project, tuning: list[Item], real: list[Item], labels: list[Label]
) -> list[Label]:
    """Two files may both number their rows. A label then means the item with none of its own."""
    others, named = {item.id: item for item in real}, {label.id for label in labels}
    twins = [
        item
        for item in tuning
        if item.id in named and item.fingerprint() != others.get(item.id, item).fingerprint()
    ]
    if unclear := [item.id for item in twins if not item.labels or others[item.id].labels]:
        raise InputError(
            f"{project.document.where('labels')}: {listing(unclear)} name one item in `labelled` "
            "and another in `tuning`, so their labels could mean either; give them distinct ids"
        )
    taken = {item.id for item in twins}
    return [label for label in labels if label.id not in taken]


def _joined(
    items: list[Item], labels: list[Label], notes: list[str], tally: Counter[str] | None = None
) -> list[Item]:
    """The items that have a label. People's labels, where an item has any, replace models'."""
    by_id = defaultdict(list)
    for label in labels:
        by_id[label.id].append(label)
    joined, ties = [], []
    for item in items:
        cast = [(item.origin, criterion, label) for criterion, label in item.labels.items()]
        cast += [(label.origin, label.criterion, label.label) for label in by_id[item.id]]
        human = [vote for vote in cast if vote[0] == "human"]
        votes = defaultdict(list)
        for _, criterion, truth in human or cast:
            votes[criterion].append(truth)
        agreed = {criterion: consensus(given) for criterion, given in votes.items()}
        tied = [criterion for criterion, truth in agreed.items() if not truth]
        ties += [f"{item.id} ({criterion})" for criterion in tied]
        if human and tally is not None:
            tally.update(tied)
        if truths := {criterion: truth for criterion, truth in agreed.items() if truth}:
            joined.append(replace(item, labels=truths, origin="human" if human else "model"))
    if ties:
        notes.append(f"Raters tie on {plural(len(ties), 'label')}, left out: {listing(ties)}.")
    return joined


def _refuse_mixed_good(
    project: Project, good: list[Item], labelled: list[Item], apart: list[Item]
) -> None:
    """A sample of `good` that people often fail shows that the unlabelled rest is not all good."""
    sources, policy = project.sources, project.config.policy
    same = isinstance(sources.get("good"), Path) and isinstance(sources.get("labelled"), Path)
    if same and sources["good"].resolve() == sources["labelled"].resolve():
        sample, mend = labelled, "remove `good`, as the labelled ones that pass are the sources"
    elif "labelled" not in sources and policy.human_labels == "required":
        sample, mend = apart, "name the file under `labelled` in place of `good`"
    else:
        return
    failed = sum("fail" in item.labels.values() for item in sample)
    if 0 < failed < len(sample) < len(good):
        raise InputError(
            f"{project.document.where('good')}: every unlabelled item here would be taken as good, "
            f"though {failed:,} of the {len(sample):,} with labels fail; {mend}"
        )


def _good(project: Project, items: list[Item], labelled: list[Item]) -> list[Item]:
    """Items of the `good` file pass every criterion, unless some label says otherwise."""
    known = {item.fingerprint(): item.labels for item in labelled if item.origin == "human"}
    good = []
    for item in items:
        if not item.edit:
            labels = dict.fromkeys(project.rubric.ids, "pass") | dict(item.labels)
            good.append(replace(item, labels=labels | dict(known.get(item.fingerprint(), {}))))  # type: ignore[arg-type]
    return good


def _passing(labelled: list[Item]) -> list[Item]:
    return [item for item in labelled if "pass" in item.labels.values()]


def _split(
    project: Project, whole: Sample, tuned_on: list[Item], notes: list[str]
) -> tuple[Sample, Sample]:
    """Whole groups go to one side. The seed has no say, so changing it leaks nothing."""
    groups = {item.group for item in whole.items}
    share = project.config.tuning
    if isinstance(share, float) and "tuning" not in project.sources:
        held = {group for group in groups if place_of(group, "tuning") < share}
        tuning = whole.among(held)
        tuned_on = tuning.items
    else:
        # Where each item is a group of its own, two files' equal ids need not mean one source.
        held = {item.group for item in tuned_on if item.group != item.id} & groups
        tuning = Sample(labelled=tuned_on, good=_passing(tuned_on))
    seen = {item.fingerprint() for item in tuned_on}
    held |= {item.group for item in whole.items if seen and item.fingerprint() in seen}
    if held and "tuning" in project.sources:
        notes.append(f"Left out {plural(len(held), 'group')} that the tuning data also holds.")
    return whole.among(groups - held), tuning


def _label_notes(project: Project, items: dict[str, list[Item]], labels: list[Label]) -> list[str]:
    notes = []
    ids = {item.id for found in items.values() for item in found}
    named = {label.id for label in labels}
    # Variants are planted later. Their ids are handles, or longer forms of their sources' ids.
    unknown = (id for id in named - ids if not id.startswith(HANDLE))
    stray = sorted(id for id in unknown if id.rpartition("~")[0] not in ids)
    bare = [item.id for item in items["labelled"] if not item.labels and item.id not in named]
    if stray:
        notes.append(f"Labels with no item ({len(stray):,}): {listing(stray)}.")
    if bare:
        notes.append(f"Items with no label ({len(bare):,}): {listing(bare)}.")
    if stray and len(stray) == len(named):
        place = project.document.where("labels")
        raise InputError(
            f"{place}: no id in the labels is the id of an item. {' '.join(notes)} Without an id "
            "column, ids come from the content, and so change with it and with `columns`."
        )
    for criterion in project.rubric.criteria:
        now = digest(criterion.wording())
        if old := sum(x.criterion == criterion.id and x.wording not in ("", now) for x in labels):
            notes.append(
                f"{REWORDED} {criterion.id} has changed since {plural(old, 'label')} of it "
                "were given; check that they still hold."
            )
    if picked := sum(label.tuning_only for label in labels):
        notes.append(f"{plural(picked, 'label')} picked by a judge's verdict serve tuning only.")
    return notes
