"""A project's items and labels: read, joined, and split into certification and tuning."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.items import HANDLE, Item
from axcal.core.labels import Label, applicable, by_item, truth_of, under_wording
from axcal.core.notes import Note
from axcal.core.rubric import criterion_of
from axcal.core.text import listing
from axcal.core.verdicts import TRUTHS, Truth
from axcal.formats.items import ItemSet
from axcal.project.entries import items_by_entry, labels_by_entry
from axcal.project.groups import join_groups
from axcal.project.loading import Project
from axcal.project.tables import TableDigest, Tables, digests_of, read_source


@dataclass(kw_only=True)
class Sample:
    """Items with known truth.

    `labelled` are real responses with their raters' consensus, `good` are sources for planted
    defects, with a label for each criterion they are good for, and `variants` were stored earlier.
    `examples` show an exact check right. By id and criterion, `presumed` are the passes of `good`
    that nobody gave, and `votes` counts the people who said pass, fail and skip. `roots`
    joins the groups that hold copies of each other's items.
    """

    labelled: list[Item] = field(default_factory=list)
    good: list[Item] = field(default_factory=list)
    variants: list[Item] = field(default_factory=list)
    examples: list[Item] = field(default_factory=list)
    presumed: set[tuple[str, str]] = field(default_factory=set)
    votes: dict[tuple[str, str], list[int]] = field(default_factory=dict)
    roots: dict[str, str] = field(default_factory=dict)

    @property
    def real(self) -> list[Item]:
        """The responses that nobody edited. One that is both labelled and good comes once."""
        labelled = {id(item) for item in self.labelled}
        return [*self.labelled, *(item for item in self.good if id(item) not in labelled)]

    @property
    def items(self) -> list[Item]:
        return [*self.labelled, *self.good, *self.variants]

    def among(self, groups: set[str]) -> "Sample":
        labelled, good, variants = (
            [item for item in items if item.group in groups]
            for items in (self.labelled, self.good, self.variants)
        )
        return replace(self, labelled=labelled, good=good, variants=variants)


@dataclass(kw_only=True)
class Data:
    """A project's evidence.

    Attributes:
        certification: All that can be evidence.
        tuning: What the config's `tuning` sets apart, and items with labels that only tune.
        set_apart: What `tuning` sets apart, with its labels as they were first given.
        pool: The real responses of `labelled`, with a label or without.
        labels: Every rater's own.
        outdated: Labels on an earlier wording of their criterion, which can still tune.
        digests: What a certificate binds for each data key.
        tied: For each criterion, the responses on which the raters tie.
    """

    certification: Sample
    tuning: Sample
    set_apart: Sample
    pool: list[Item]
    unlabelled: list[Item]
    labels: list[Label]
    outdated: list[Label]
    digests: dict[str, TableDigest]
    tied: dict[str, list[Item]]
    group_rule: str
    notes: list[Note]

    def tuning_on(self, groups: set[str]) -> "Data":
        """The same data, with these groups on the tuning side."""
        rest = self.certification.among({item.group for item in self.certification.items} - groups)
        moved, tuning = self.certification.among(groups), self.tuning
        taken = {(item.id, item.group) for item in tuning.labelled}
        pool = [i for i in self.pool if i.group in groups and (i.id, i.group) not in taken]
        labels = [*self.labels, *(replace(label, tuning_only=True) for label in self.outdated)]
        _add_corrections(rest, moved, pool, labels, from_file=False)
        both = replace(
            moved,
            labelled=tuning.labelled + moved.labelled,
            good=tuning.good + moved.good,
            variants=tuning.variants + moved.variants,
            examples=[],
        )
        return replace(self, certification=rest, tuning=both if moved.items else tuning)


def load_data(project: Project) -> Data:
    """Read every table of the config, join labels to items, and set the tuning data apart."""
    tables = {key: read_source(project, key) for key in project.sources}
    sets = {key: table for key, table in tables.items() if isinstance(table, ItemSet)}
    if not (main := next((key for key in ("labelled", "good", "examples") if key in sets), None)):
        raise InputError(
            f"{project.document.where()}: nothing to measure a judge on; add `labelled` "
            "(responses with human labels), `good` (responses to plant defects in), or both"
        )
    items = defaultdict(list, {key: found.items for key, found in sets.items()})
    labels, outdated, notes = _labels(project, tables, items)
    items |= {key: list(items_by_entry(project.rubric, found)) for key, found in items.items()}
    real, for_tuning = _unedited(items["labelled"]), _unedited(items["tuning"])
    ties: dict[str, list[Item]] = defaultdict(list)
    whole = _sample(project, items, labels, notes, ties)
    whole.roots = join_groups(whole.real)
    own_labels = _for_tuning(project, for_tuning, real, [*labels, *outdated])
    tuned_on = _joined(for_tuning, own_labels, notes, tuning=True)
    certification, set_apart = _split(project, whole, tuned_on, notes)
    certification.examples = _examples(project, items["examples"])
    tuning = replace(set_apart, labelled=[*set_apart.labelled])
    _add_corrections(certification, tuning, real, labels, from_file="tuning" in sets)
    labelled = {item.id for item in whole.labelled}
    return Data(
        certification=certification,
        tuning=tuning,
        set_apart=set_apart,
        pool=real,
        unlabelled=[item for item in real if item.id not in labelled],
        labels=labels,
        outdated=outdated,
        digests=digests_of(project, tables),
        tied=dict(ties),
        group_rule=sets[main].group_rule,
        notes=notes,
    )


def hash_fraction(group: str, salt: object) -> float:
    """A fixed, evenly spread number from 0 to 1 for a group, whatever other groups there are."""
    return int(digest([salt, group])[:12], 16) / 16**12


def _unedited(items: list[Item]) -> list[Item]:
    return [item for item in items if not item.edit]


def _labels(
    project: Project, tables: Tables, items: dict[str, list[Item]]
) -> tuple[list[Label], list[Label], list[Note]]:
    """The labels that are kept apart and fit their items: on today's wording, and on an earlier.

    The notes are on all tables.
    """
    given = [label for table in tables.values() if isinstance(table, list) for label in table]
    fitting, unfit = applicable(given, chain(*items.values()))
    wordings = project.reader.wordings
    asked, stray = labels_by_entry(project.rubric, fitting, chain(*items.values()))
    labels, outdated = under_wording(asked, wordings)
    notes = [note for table in tables.values() for note in table.notes]
    notes += [*unfit, *stray, *_unmatched(project, items, fitting)]
    for id, count in Counter(criterion_of(label.criterion) for label in outdated).items():
        command = project.command("label", "--criterion", id)
        notes.append(Note("reworded", criterion=id, count=count, now=wordings[id], command=command))
    if picked := sum(label.tuning_only for label in labels):
        notes.append(Note("tuning_only", count=picked))
    return labels, outdated, notes


def _sample(
    project: Project,
    items: dict[str, list[Item]],
    labels: list[Label],
    notes: list[Note],
    ties: dict[str, list[Item]],
) -> Sample:
    """All the items with a truth, before the tuning data is set apart."""
    real = _unedited(items["labelled"])
    labelled = _joined(real, labels, notes, ties)
    if by_model := sum(item.origin == "model" for item in labelled):
        notes.append(Note("model_labelled", count=by_model))
    others = {label.id for label in labels if not label.tuning_only} - {item.id for item in real}
    if on_good := _joined([item for item in items["good"] if item.id in others], labels, notes):
        notes.append(Note("labels_on_good"))
    _refuse_mixed_good(project, items["good"], labelled, on_good)
    good, presumed = _good(project, items["good"], [*labelled, *on_good])
    # An edited item is planted evidence, in whichever file it stands.
    edited = [item for item in (*items["labelled"], *items["good"]) if item.edit]
    return Sample(
        labelled=labelled,
        good=good if "good" in project.sources else _passing(labelled),
        variants=items["variants"] + edited,
        presumed=presumed,
        votes=_votes(project, real, labels),
    )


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
    items: list[Item],
    labels: list[Label],
    notes: list[Note],
    tally: dict[str, list[Item]] | None = None,
    *,
    tuning: bool = False,
) -> list[Item]:
    """The items that have a label. `tally` collects people's ties for each criterion."""
    given, joined, ties = by_item(labels), [], []
    for item in items:
        truths = truth_of(item, given[item.id], tuning=tuning)
        ties += [f"{item.id} ({criterion})" for criterion in truths.tied]
        if truths.origin == "human" and tally is not None:
            for criterion in truths.tied:
                tally[criterion].append(item)
        if truths.labels:
            joined.append(replace(item, labels=truths.labels, origin=truths.origin))
    if ties:
        notes.append(Note("raters_tie", ties=ties))
    return joined


def _votes(
    project: Project, items: list[Item], labels: list[Label]
) -> dict[tuple[str, str], list[int]]:
    ids = {item.id for item in items}
    cast = [(i.id, c, truth) for i in items if i.origin == "human" for c, truth in i.labels.items()]
    cast += [
        (x.id, x.criterion, x.label)
        for x in labels
        if x.origin == "human" and x.id in ids and not x.tuning_only
    ]
    votes: dict[tuple[str, str], list[int]] = {}
    binary = {criterion.id for criterion in project.rubric.criteria if criterion.scale.is_binary}
    for id, criterion, truth in (vote for vote in cast if vote[1] in binary):
        votes.setdefault((id, criterion), [0] * len(TRUTHS))[TRUTHS.index(truth)] += 1
    return votes


def _add_corrections(
    certification: Sample, tuning: Sample, real: list[Item], labels: list[Label], from_file: bool
) -> None:
    """Labels given on items that were chosen for their verdict serve the tuning side alone."""
    picked = {label.id for label in labels if label.tuning_only}
    in_use = {item.group for item in certification.items}
    chosen = [item for item in real if item.id in picked and item.group not in in_use]
    new = {item.id: item for item in _joined(chosen, labels, [], tuning=True)}
    if from_file:
        taken = {item.id for item in tuning.labelled}
        tuning.labelled += [item for id, item in new.items() if id not in taken]
    else:
        tuning.good = [new.get(item.id, item) for item in tuning.good]
        tuning.labelled = list(({item.id: item for item in tuning.labelled} | new).values())


def _examples(project: Project, items: list[Item]) -> list[Item]:
    """A copy counts once."""
    where = project.document.where("examples")
    if items and not any(judge.exact for judge in project.judges.values()):
        raise InputError(f"{where}: `examples` can show only a `kind: checks` judge right")
    if bare := [item.id for item in items if not item.labels]:
        raise InputError(f"{where}: label each example pass or fail; {listing(bare)} have no label")
    distinct = {(item.texts(), *sorted(item.labels.items())): item for item in items}
    return list(distinct.values())


def _refuse_mixed_good(
    project: Project, good: list[Item], labelled: list[Item], apart: list[Item]
) -> None:
    """A sample of `good` that people often fail shows that the unlabelled rest is not all good."""
    sources, policy = project.sources, project.config.policy
    same = isinstance(sources.get("good"), Path) and isinstance(sources.get("labelled"), Path)
    if same and sources["good"].resolve() == sources["labelled"].resolve():
        sample, fix = labelled, "remove `good`, as the labelled ones that pass are the sources"
    elif "labelled" not in sources and policy.human_labels == "required":
        sample, fix = apart, "name the file under `labelled` in place of `good`"
    else:
        return
    failed = sum("fail" in item.labels.values() for item in sample)
    if 0 < failed < len(sample) < len(good):
        raise InputError(
            f"{project.document.where('good')}: every unlabelled item here would be taken as good, "
            f"though {failed:,} of the {len(sample):,} with labels fail; {fix}"
        )


def _good(
    project: Project, items: list[Item], labelled: list[Item]
) -> tuple[list[Item], set[tuple[str, str]]]:
    """Items of the `good` file are presumed to pass each criterion that no label speaks of."""
    known = {i.fingerprint(): i.labels for i in labelled if items and i.origin != "model"}
    passes: dict[str, Truth] = {
        c.id: "pass" for c in project.rubric.criteria if c.kind == "pass_fail"
    }
    good, presumed = [], set()
    for item in (item for item in items if not (item.edit or item.whole or item.is_pair)):
        given = {**item.labels, **known.get(item.fingerprint(), {})}
        good.append(replace(item, labels=passes | given))
        presumed |= {(item.id, id) for id in passes.keys() - given}
    return good, presumed


def _passing(labelled: list[Item]) -> list[Item]:
    return [item for item in labelled if "pass" in item.labels.values()]


def _split(
    project: Project, whole: Sample, tuned_on: list[Item], notes: list[Note]
) -> tuple[Sample, Sample]:
    """Whole groups go to one side. The seed has no say, so changing it leaks nothing."""
    groups = {item.group for item in whole.items}
    share = project.config.tuning
    if isinstance(share, float) and "tuning" not in project.sources:
        set_apart = {group for group in groups if hash_fraction(group, "tuning") < share}
        tuning = whole.among(set_apart)
        tuned_on = tuning.items
    else:
        # Where each item is a group of its own, two files' equal ids need not mean one source.
        set_apart = {item.group for item in tuned_on if item.group != item.id} & groups
        tuning = Sample(labelled=tuned_on, good=_passing(tuned_on))
    if tuned_on:
        # Renamed, so that only copies and shared sources tie them to the other groups.
        seen = [replace(item, group=f"{item.group}\0") for item in tuned_on]
        roots = join_groups([*whole.items, *seen])
        tied = {roots[item.group] for item in seen}
        set_apart |= {group for group in groups if roots[group] in tied}
    if set_apart and "tuning" in project.sources:
        notes.append(Note("shared_with_tuning", groups=set_apart))
    return whole.among(groups - set_apart), tuning


def _unmatched(project: Project, items: dict[str, list[Item]], labels: list[Label]) -> list[Note]:
    notes = []
    ids = {item.id for found in items.values() for item in found}
    named = {label.id for label in labels}
    # Variants are planted later. Their ids are handles, or longer forms of their sources' ids.
    unknown = (id for id in named - ids if not id.startswith(HANDLE))
    stray = sorted(id for id in unknown if id.rpartition("~")[0] not in ids)
    bare = [item.id for item in items["labelled"] if not item.labels and item.id not in named]
    if stray:
        notes.append(Note("labels_without_item", ids=stray))
    if bare:
        notes.append(Note("items_without_label", ids=bare))
    if stray and len(stray) == len(named):
        place = project.document.where("labels")
        raise InputError(
            f"{place}: no id in the labels is the id of an item. {' '.join(notes)} Without an id "
            "column, ids come from the content, and so change with it and with `columns`."
        )
    return notes
