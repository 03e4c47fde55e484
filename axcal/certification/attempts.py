"""One risk over all attempts: which labels count for a judge, and what share of the risk it gets.

Each attempt on overlapping labels gets the next of `ATTEMPT_SHARES`. A run is no new attempt when
it takes no new chance: when it repeats one, goes on with one that allows for more labels, or
renews a certificate, whose level it then cannot raise.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from axcal.certification.account import Account, PastItem, PastUse
from axcal.certification.uses import (
    SOURCE,
    TIE,
    UNKNOWN,
    WRONG,
    ItemList,
    Pairing,
    Use,
    letter_of,
    short_digest,
)
from axcal.core.policy import ATTEMPT_SHARES, attempt_share
from axcal.core.scales import Scale

_MOSTLY = 0.75
"""Edits favour a judge when this share of them are on items that it got wrong."""


class Said(NamedTuple):
    """A judge's first verdict on an item, and when it was given."""

    outcome: str
    at: float


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """What one run is to the account.

    Attributes:
        number: Of the attempt on these labels, from 1.
        share: Of the policy's risk.
        earlier: The use that it repeats, goes on with or renews; None for a new attempt.
        held: Whether the judge holds a certificate on these labels, whose level it cannot raise.
        renewal: Whether other verdicts have taken the place of those that made the attempt.
    """

    number: int
    share: float
    earlier: Use | None = None
    held: bool = False
    renewal: bool = False

    @property
    def is_new(self) -> bool:
        return self.earlier is None


@dataclass(frozen=True, kw_only=True)
class FirstLabels:
    """Labels that stay the evidence, though they were edited. Each is its `letter_of`.

    `changed` is by key, and `removed` has each label with whether the judge was right about it.
    """

    changed: dict[str, str]
    removed: list[tuple[str, bool]]


class Standing:
    """Where one judge stands on one criterion, before any call.

    Attributes:
        counted: The keys of the items that are evidence.
        left_out: The groups that are not, as they are open or their risk is spent.
        earlier: The attempts that have been made on the evidence.
        spent: Whether some labels are left out because their risk is spent.
    """

    def __init__(self, account: Account, pairing: Pairing, *, holds: bool, fitted: bool):
        """`holds` says that it has a certificate, and `fitted` that it draws on the open items."""
        self.account, self.pairing, self.spent = account, pairing, False
        self._keys = account.with_truth(pairing.criterion)
        self.on_sources = SOURCE in account.truths(pairing.criterion).values()
        if self.on_sources and account.rests_on_examples(pairing):
            self._keys = set()
        self._history = [p for p in account.history(pairing) if p.on_sources == self.on_sources]
        self._attempts = [past for past in self._history if past.use.attempt]
        self._renewed = self._certified_use() if holds else None
        if before := self._renewed or self._latest_own():
            # What counted for an attempt goes on counting for it.
            self.left_out = account.groups_of(before.with_truth - before.counted)
            if self.left_out & account.open_groups:
                self.left_out |= account.open_groups - account.groups_of(before.counted)
        else:
            counts = not fitted and account.open_items_count(pairing)
            self.left_out = set() if counts else set(account.open_groups)
            used_up = account.groups_of(self._used_up())
            self.spent = bool(used_up - self.left_out)
            self.left_out |= used_up
        self.counted = self._still_in()
        self.earlier = {
            attempt
            for past in self._attempts
            if not past.counted.isdisjoint(self.counted)
            for attempt in (past.use.attempt, *past.use.after)
        }

    @property
    def has_truths(self) -> bool:
        return bool(self._keys)

    @property
    def next_number(self) -> int:
        """Of the attempt that a run on more labels would be."""
        latest = self._latest_own()
        return len(latest.use.after) + 1 if latest and latest.use.goes_on else len(self.earlier) + 1

    def attempt(self, said: Mapping[str, Said], rivals: int = 1) -> Attempt:
        """What a run with these verdicts is. A new attempt shares its risk among `rivals`."""
        if self._renewed:
            use = self._renewed.use
            renewal = use.renewal or not self._has_verdicts(self._renewed, said)
            return replace(_resting_on(use), held=True, renewal=renewal)
        for past in reversed(self._attempts):
            if self._may_go_on(past) and self._has_verdicts(past, said):
                return _resting_on(past.use)
        number = len(self.earlier) + 1
        return Attempt(number=number, share=attempt_share(number) / rivals)

    def looks(self) -> dict[str, int]:
        """Under `looks: any`: by key, the look of the attempt at which an item first counted."""
        latest = self._renewed or self._latest_own()
        own = [past for past in self._attempts if latest and _of_one_attempt(past.use, latest.use)]
        return {key: look for look, past in reversed([*enumerate(own)]) for key in past.counted}

    def lines(
        self,
        attempt: Attempt,
        at: datetime,
        said: Mapping[str, Said],
        *,
        results: dict[str, str],
        goes_on: bool,
        granted: bool,
        opened: Collection[str],
    ) -> tuple[ItemList, Use]:
        """What the ledger needs to know of a run that took this attempt."""
        earlier = attempt.earlier
        return self.account.lines(
            self.pairing,
            at,
            counted=self.counted,
            results=results,
            opened=opened,
            attempt=earlier.attempt
            if earlier
            else short_digest([at.isoformat(), len(self.account.past)]),
            after=earlier.after if earlier else sorted(self.earlier),
            share=attempt.share,
            evidence=self._evidence,
            verdicts=self._verdicts_hash(said, self.counted),
            goes_on=goes_on,
            renewal=attempt.renewal,
            granted=granted,
        )

    def first_labels(self, said: Mapping[str, Said], hidden: set[str]) -> FirstLabels | None:
        """The labels of an earlier run, if the edits since then favour the judge.

        Items whose keys are `hidden` are left out for this judge, and so are as good as removed.
        """
        scale = self.account.project.rubric[self.pairing.criterion].scale
        for past in self._history:
            if past.use.wording != self.pairing.wording or past.sealed.isdisjoint(self.counted):
                continue
            edits = list(self._edits(past, hidden))
            missed = [_was_missed(item, key, said, scale) for item, key in edits]
            known = [miss for miss in missed if miss is not None]
            # To change most labels is to read the file anew, as when `fail_label` was wrong.
            few = 2 * len(edits) <= sum(item.labelled for item in past.items)
            if not (few and known and sum(known) >= _MOSTLY * len(known)):
                continue
            changed = {key: item.truth for item, key in edits if key and key in self.counted}
            removed = [
                (item.truth, miss is False)
                for (item, key), miss in zip(edits, missed, strict=True)
                if not key and not item.was_open
            ]
            if changed or removed:
                return FirstLabels(changed=changed, removed=removed)
        return None

    def _edits(self, past: PastUse, hidden: set[str]) -> Iterator[tuple[PastItem, str | None]]:
        """Each label that has changed since, with its item's key; None for one that is gone."""
        account, id = self.account, self.pairing.criterion
        truths, blind = account.truths(id), account.labelled_blind_after(id, past.use.at)
        for item in (item for item in past.items if item.labelled):
            keys = [k for k in item.keys if k in truths and (item.was_open or k not in hidden)]
            if not any(truths[key] in (item.truth, TIE) or key in blind for key in keys):
                yield item, next(iter(keys), None)

    @cached_property
    def _evidence(self) -> str:
        return self.account.evidence_hash(self.pairing.criterion, self._keys)

    def _certified_use(self) -> PastUse | None:
        """The use that earned the judge's certificate, if the labels are as they were then."""
        mine = self.pairing.judge_hash, self.pairing.wording
        for past in reversed(self._attempts):
            if past.use.granted and (past.use.judge_hash, past.use.wording) == mine:
                return past if past.use.evidence == self._evidence else None
        return None

    def _latest_own(self) -> PastUse | None:
        """The last attempt under the judge's name, if this run may repeat it or go on with it."""
        place = self.pairing.config, self.pairing.judge
        own = [past for past in self._history if (past.use.config, past.use.judge) == place]
        attempts = [past for past in own if past.use.attempt]
        if attempts and own[-1].use.setup == self.pairing.setup and self._is_intact(attempts[-1]):
            return attempts[-1]
        return None

    def _is_intact(self, past: PastUse) -> bool:
        """Whether the judge and the labels are as they were, but for labels that it allows for."""
        use, mine = past.use, self.pairing
        if (use.judge_hash, use.setup, use.method) != (mine.judge_hash, mine.setup, mine.method):
            return False
        if use.evidence == self._evidence:
            return not use.renewal
        # To go on from an earlier look would be to take back the labels of the later ones.
        latest = [other for other in self._attempts if _of_one_attempt(other.use, use)][-1]
        then = self.account.evidence_hash(mine.criterion, past.with_truth)
        return use.goes_on and past is latest and use.evidence == then

    def _may_go_on(self, past: PastUse) -> bool:
        return self._is_intact(past) and past.counted == self.counted & past.with_truth

    def _has_verdicts(self, past: PastUse, said: Mapping[str, Said]) -> bool:
        if past.use.verdicts:
            return past.use.verdicts == self._verdicts_hash(said, past.counted)
        times = [said[key].at for key in past.counted if key in said]
        return bool(times) and max(times) <= past.use.at.timestamp()

    def _verdicts_hash(self, said: Mapping[str, Said], keys: set[str]) -> str:
        """Without labels, the planted variants are the evidence too."""
        chosen = said.keys() if self.on_sources else said.keys() & keys
        return short_digest(sorted((key, said[key].outcome) for key in chosen))

    def _still_in(self) -> set[str]:
        return {key for key in self._keys if self.account.groups[key] not in self.left_out}

    def _used_up(self) -> set[str]:
        """The items of attempts that leave no share for another, the oldest of them first."""
        keys, kept, closed, used = self._still_in(), set[str](), set[str](), set[str]()
        for past in reversed(self._attempts):
            if past.counted.isdisjoint(keys):
                continue
            chain = {past.use.attempt, *past.use.after}
            if past.use.attempt in closed or len(kept | chain) >= len(ATTEMPT_SHARES):
                closed |= chain
                used |= past.counted
            else:
                kept |= chain
        return used


def _resting_on(use: Use) -> Attempt:
    return Attempt(number=len(use.after) + 1, share=use.share, earlier=use)


def _of_one_attempt(one: Use, other: Use) -> bool:
    return (one.attempt, one.judge_hash) == (other.attempt, other.judge_hash)


def _was_missed(
    item: PastItem, key: str | None, said: Mapping[str, Said], scale: Scale
) -> bool | None:
    """Whether the judge is wrong by the item's first label; None if it was never asked."""
    if key and key in said:
        return letter_of(said[key].outcome, scale) != item.truth
    return None if item.result == UNKNOWN else item.result == WRONG
