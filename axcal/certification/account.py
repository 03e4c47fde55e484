"""A project's items in the light of its ledger: which are open, and what was done with them.

Verdicts are shown only on open items. Once an item has been open it stays so, and it is known by
its text: no new id, group, column or setting can seal it again.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from axcal.certification.uses import (
    NO_LABEL,
    SOURCE,
    TIE,
    UNKNOWN,
    ItemList,
    Pairing,
    Use,
    letter_of,
    pairing_of,
    short_digest,
)
from axcal.core.digest import scrambled
from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.project.data import Data, hash_fraction
from axcal.project.keys import KeyIndex, key_of_item
from axcal.project.loading import Project

OPEN_SHARE = 0.3
"""Of the groups, where the config sets no `tuning`."""

_SAME_LABELS = 0.9
"""Criteria whose labels agree this often are one criterion under two names."""


class PastItem(NamedTuple):
    """One item of a use. `keys` are those that it has now; none if it is gone."""

    keys: list[str]
    truth: str
    side: str
    result: str

    @property
    def labelled(self) -> bool:
        return self.truth not in (NO_LABEL, TIE, SOURCE)

    @property
    def was_open(self) -> bool:
        return self.side in "oO"


@dataclass(frozen=True)
class PastUse:
    """A line of the ledger, with its items found among today's. The sets hold today's keys."""

    use: Use
    found: list[list[str]]

    @cached_property
    def items(self) -> list[PastItem]:
        use = self.use
        results = scrambled(use.results, use.items) or UNKNOWN * len(self.found)
        return list(map(PastItem, self.found, use.truths, use.sides, results))

    @cached_property
    def opened(self) -> set[str]:
        return self._on_side("oO")

    @cached_property
    def sealed(self) -> set[str]:
        return self._on_side("sS")

    @cached_property
    def counted(self) -> set[str]:
        return self._on_side("OS")

    @cached_property
    def with_truth(self) -> set[str]:
        """The items that could have been evidence."""
        rows = zip(self.found, self.use.truths, strict=False)
        return {key for keys, truth in rows if truth not in (NO_LABEL, TIE) for key in keys}

    @property
    def on_sources(self) -> bool:
        """Whether it had no labels, and so rested on planted defects."""
        return SOURCE in self.use.truths

    def _on_side(self, sides: str) -> set[str]:
        rows = zip(self.found, self.use.sides, strict=False)
        return {key for keys, side in rows if side in sides for key in keys}


class Account:
    """`lines` are the ledger's. `groups` has the group of each item that can be evidence, by key.

    `unwritten` are lines that the ledger implies, and gets when it is next written to.
    """

    def __init__(self, project: Project, data: Data, lines: Iterable[Use | ItemList] = ()):
        self.project, self.data = project, data
        tied = [item for items in data.tied.values() for item in items]
        real = [*data.certification.real, *data.set_apart.real, *data.tuning.real, *tied]
        self._known = {id(item): (item, key_of_item(item)) for item in real}
        self._index = KeyIndex(self._known.values())
        self.groups = {self.key(item): item.group for item in data.certification.real}
        self.past: list[PastUse] = []
        self._found: dict[str, list[list[str]]] = {}
        self._truths: dict[str, dict[str, str]] = {}
        self.unwritten: list[Use | ItemList] = []
        self.read(lines)

    def read(self, lines: Iterable[Use | ItemList]) -> None:
        """Take in lines of the ledger."""
        uses = []
        for line in lines:
            if isinstance(line, Use):
                uses.append(line)
            elif line.id not in self._found:
                self._found[line.id] = self._index.find(line.keys.split())
        if lost := {use.items for use in uses} - self._found.keys():
            raise InputError(
                f"{self.project.certificates / 'ledger.jsonl'}: the line that lists the items "
                f"{min(lost)} is missing; after a merge, keep both sides' lines"
            )
        self.past += [PastUse(use, self._found[use.items]) for use in uses]
        self.past.sort(key=lambda past: past.use.at)
        for name in ("open_groups", "split", "_item_list"):
            self.__dict__.pop(name, None)

    def key(self, item: Item) -> str:
        known = self._known.get(id(item))
        return known[1] if known else key_of_item(item)

    def pairing(self, name: str, criterion: str) -> Pairing:
        tuning = self.data.digests.get("tuning")
        fitted_on = (tuning.evidence or tuning.digest) if tuning else ""
        return pairing_of(self.project, name, criterion, fitted_on)

    @property
    def open_share(self) -> float:
        """The share of new groups that are open."""
        if "tuning" in self.project.sources:
            return 0.0
        share = self.project.config.tuning
        return share if isinstance(share, float) else OPEN_SHARE

    @cached_property
    def open_groups(self) -> set[str]:
        """Those whose verdicts may be shown, with a label or without."""
        data, roots = self.data, self.data.certification.roots
        opened, settled = set[str](), set[str]()
        for past in self.past:
            if shown := self.groups_of(past.opened):
                opened |= shown
                settled |= self.groups_of(past.sealed)
        every = {item.group for item in (*data.certification.items, *data.unlabelled)}
        drawn = {
            group
            for group in every - settled
            if hash_fraction(roots.get(group, group), "tuning") < self.open_share
        }
        return opened | drawn

    def groups_of(self, keys: Iterable[str]) -> set[str]:
        """The groups of these items, and those that copies tie them to."""
        roots = self.data.certification.roots
        found = {roots[self.groups[key]] for key in keys if key in self.groups}
        return {group for group, root in roots.items() if root in found}

    @cached_property
    def split(self) -> Data:
        """The data with the open items under `tuning`, and the sealed under `certification`."""
        return self.data.tuning_on(self.open_groups)

    def truths(self, criterion: str) -> dict[str, str]:
        """By key, a letter for each item's label. Without labels, it marks the good sources."""
        if criterion not in self._truths:
            data, scale = self.data, self.project.rubric[criterion].scale
            found = {self.key(item): TIE for item in data.tied.get(criterion, ())}
            labelled = (*data.set_apart.labelled, *data.certification.labelled)
            for item in sorted(labelled, key=lambda item: item.labels.get(criterion, "")):
                if item.origin != "model" and criterion in item.labels:
                    found[self.key(item)] = letter_of(item.labels[criterion], scale)
            if not found.keys() - self._tied_keys:
                good = data.certification.good
                found = {self.key(i): SOURCE for i in good if i.labels.get(criterion) == "pass"}
            self._truths[criterion] = found
        return self._truths[criterion]

    def with_truth(self, criterion: str) -> set[str]:
        """The keys of the items that can be evidence for a criterion."""
        truths = self.truths(criterion)
        return {key for key in truths.keys() & self.groups if truths[key] != TIE}

    def rests_on_examples(self, pairing: Pairing) -> bool:
        """Examples specify an exact check. They are no sample, so no risk is taken on them."""
        examples = self.data.certification.examples
        exact = self.project.judges[pairing.judge].exact
        return exact and any(pairing.criterion in item.labels for item in examples)

    def evidence_hash(self, criterion: str, keys: set[str]) -> str:
        """Of these items as a judge sees them, their labels, and which of them share a group."""
        sample, truths = self.data.certification, self.truths(criterion)
        by_group: dict[str, list[tuple[str, str]]] = {}
        for item in sample.real:
            if (key := self.key(item)) in keys:
                row = (self._fingerprints[id(item)], truths.get(key, NO_LABEL))
                by_group.setdefault(sample.roots[item.group], []).append(row)
        return short_digest(sorted(sorted(set(rows)) for rows in by_group.values()))

    @cached_property
    def _fingerprints(self) -> dict[int, str]:
        return {id(item): item.fingerprint()[:16] for item in self.data.certification.real}

    def labelled_blind_after(self, criterion: str, moment: datetime) -> set[str]:
        """The keys of the items that a person has labelled since, in a page that hid verdicts."""
        given = (x for x in self.data.labels if x.criterion == criterion and not x.tuning_only)
        ids = {label.id for label in given if label.at and label.at > moment}
        return {self.key(item) for item in self.data.certification.labelled if item.id in ids}

    def history(self, pairing: Pairing) -> list[PastUse]:
        """The uses for a criterion, oldest first: under its id, and any that it had before."""
        id, truths = pairing.criterion, self.truths(pairing.criterion)
        first = next((past.use.at for past in self.past if past.use.criterion == id), None)

        def had_another_id(past: PastUse) -> bool:
            use = past.use
            if use.criterion in self.project.rubric.ids and first and use.at >= first:
                return False
            same = [
                truths[key] == item.truth
                for item in past.items
                for key in item.keys
                if item.labelled and key in truths
            ]
            agree = bool(same) and sum(same) >= _SAME_LABELS * len(same)
            return agree or use.wording == pairing.wording

        return [past for past in self.past if past.use.criterion == id or had_another_id(past)]

    def open_items_count(self, pairing: Pairing) -> bool:
        """Whether the open items are still evidence: nothing can have been fitted to them."""
        showings = [past for past in self.past if not past.opened.isdisjoint(self.groups)]
        if not showings:
            return True
        if pairing.setup not in showings[0].use.setups:
            return False
        truths, measured = self.truths(pairing.criterion), None
        for past in (past for past in showings if past.use.criterion == pairing.criterion):
            use = past.use
            if use.attempt and use.judge_hash == pairing.judge_hash:
                measured = measured or use.at
            same_place = (use.config, use.judge) == (pairing.config, pairing.judge)
            if (same_place and self._was_edited(past, pairing)) or _open_labels_differ(
                past, truths
            ):
                return False
        # To pick among judges on the open items is to fit to them, unless each took its risk.
        return not any(
            not use.attempt and use.judge_hash != pairing.judge_hash
            for use in (past.use for past in showings)
            if use.criterion == pairing.criterion and (not measured or use.at < measured)
        )

    def _was_edited(self, past: PastUse, pairing: Pairing) -> bool:
        """An edit to a judge that runs elsewhere shows only in its verdicts."""
        recorded = self._recorded(pairing.judge, past.opened & past.with_truth)
        return (past.use.setup, past.use.recorded) != (pairing.setup, recorded)

    def _recorded(self, name: str, keys: Collection[str]) -> str:
        judge = self.project.judges.get(name)
        if not (rows := judge.recorded_rows() if judge else {}):
            return ""
        known = {(item.whole or item).id for item, key in self._known.values() if key in keys}
        return short_digest([rows.get(id) for id in sorted(known)])

    @cached_property
    def _item_list(self) -> ItemList:
        keys = sorted({*self.groups, *map(self.key, self.split.tuning.real), *self._tied_keys})
        return ItemList(id=short_digest(keys), keys=" ".join(keys))

    @cached_property
    def _tied_keys(self) -> set[str]:
        return {self.key(item) for items in self.data.tied.values() for item in items}

    @cached_property
    def _setups(self) -> tuple[str, ...]:
        found = set()
        for name in self.project.judges:
            with suppress(InputError):  # One that is still to be tuned has no identity.
                found |= {self.pairing(name, c.id).setup for c in self.project.criteria_of(name)}
        return tuple(sorted(found))

    def lines(
        self,
        pairing: Pairing,
        at: datetime,
        *,
        counted: Collection[str] = (),
        results: dict[str, str] | None = None,
        opened: Collection[str] = (),
        absent: Collection[str] = (),
        **attempt: object,
    ) -> tuple[ItemList, Use]:
        """What the ledger needs to know of a use that shows the open items.

        Args:
            pairing: The judge and the criterion.
            at: When the command ended.
            counted: The keys of the evidence.
            results: By key, whether the judge was right.
            opened: The keys of sealed items that it shows too.
            absent: The keys of items that had no label yet.
            attempt: The fields of `Use` for one that takes risk.
        """
        listed, truths = self._item_list, self.truths(pairing.criterion)
        keys, shown = listed.keys.split(), {*opened, *map(self.key, self.split.tuning.real)}

        def side(key: str) -> str:
            letter = "o" if key in shown else "s"
            return letter.upper() if key in counted else letter

        labelled = {key for key, truth in truths.items() if truth != TIE and key not in absent}
        known = "".join(results.get(key, UNKNOWN) for key in keys) if results else ""
        use = Use.model_validate(
            {
                **dict(pairing),
                "at": at,
                "setups": self._setups,
                "items": listed.id,
                "truths": "".join(
                    NO_LABEL if key in absent else truths.get(key, NO_LABEL) for key in keys
                ),
                "sides": "".join(map(side, keys)),
                "results": scrambled(known, listed.id),
                "recorded": self._recorded(pairing.judge, shown & labelled),
                **attempt,
            }
        )
        return listed, use

    def showing(
        self, names: Sequence[str], at: datetime, *, compares: bool = False, unsealed: bool = False
    ) -> Iterator[Use | ItemList]:
        """The lines for a command that shows these judges' verdicts, and takes no risk.

        One that `compares` tries other versions of them too.
        """
        for name in names:
            for criterion in self.project.criteria_of(name):
                pairing = (self._any_version if compares else self.pairing)(name, criterion.id)
                yield from self.lines(pairing, at, opened=self.groups if unsealed else ())

    def _any_version(self, name: str, criterion: str) -> Pairing:
        """Stands for no judge in particular."""
        with suppress(InputError):  # One that is still to be tuned has no identity.
            return self.pairing(name, criterion).model_copy(update={"judge_hash": ""})
        blank = dict.fromkeys(("wording", "judge_hash", "setup", "method"), "")
        return Pairing(config=self.project.document.name, judge=name, criterion=criterion, **blank)


def _open_labels_differ(past: PastUse, truths: dict[str, str]) -> bool:
    """Whether the label of an item that was open then has been changed or removed."""
    return any(
        item.truth not in map(truths.get, item.keys)
        for item in past.items
        if item.was_open and item.labelled
    )
