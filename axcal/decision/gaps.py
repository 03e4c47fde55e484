"""Evidence without which no judge can earn a certificate, however well it does."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from axcal.core.notes import Note
from axcal.core.policy import ATTEMPT_SHARES, Thresholds, attempt_share
from axcal.core.text import plural
from axcal.decision.levels import Basis
from axcal.decision.specs import CheckSpec
from axcal.measuring.observations import FAIL, PASS, Observations, Rows
from axcal.measuring.raters import FEWEST_RATERS
from axcal.stats.power import size_to_show

FEWEST_EXAMPLES = 5
LABEL_MORE = ("label", "--pick", "more")
_LABEL_TIES = ("label", "--pick", "ties")


class Gap(NamedTuple):
    """`command` holds the arguments of the axcal command that goes with the remedy.

    While a `final` one stands, nothing else is worth advising.
    """

    name: str
    reason: Note
    remedy: Note
    command: tuple[str, ...] = LABEL_MORE
    final: bool = False

    @classmethod
    def spent(cls, *, opened: bool = False) -> "Gap":
        """No label is left to measure on: they have had all their attempts, or are `opened`."""
        reason = (
            Note("no_sealed_labels") if opened else Note("risk_spent", count=len(ATTEMPT_SHARES))
        )
        return cls("spent", reason, Note("label_some_more"), final=True)


def too_many_ties(tied: int, observations: Observations, thresholds: Thresholds) -> bool:
    """Ties are the hard items, and may all be of one class.

    More of them than the judge may miss of that class would hide its misses.
    """
    parts = rates_asked(observations, thresholds, "human")
    return any(tied > (1 - floor) * (tied + len(rows)) + 1e-9 for rows, floor in parts)


def rates_asked(
    observations: Observations, thresholds: Thresholds, *roles: str
) -> list[tuple[Rows, float]]:
    """Each set of labelled rows that must show a rate of its own, with that rate."""
    rows = np.concatenate([observations.labelled(role) for role in roles])
    if not observations.scale.is_binary:
        return [(rows, thresholds.min_accuracy)]
    bad = observations.truth[rows] == FAIL
    return [(rows[bad], thresholds.min_tpr), (rows[~bad], thresholds.min_tnr)]


def find_gaps(
    observations: Observations,
    specs: Sequence[CheckSpec],
    thresholds: Thresholds,
    basis: Basis,
    tied: int = 0,
) -> list[Gap]:
    """What is missing for a certificate on this basis, most basic first."""
    if not observations.scale.is_binary:
        return list(_of_other_labels(observations, specs, thresholds, basis, tied))
    if basis in ("program", "examples"):
        return list(_own_labels(observations, basis))
    gaps = []
    if basis == "human" and too_many_ties(tied, observations, thresholds):
        bad, good = (len(observations.rows("human", truth)) for truth in (FAIL, PASS))
        reason = Note("many_ties", count=tied, bad=bad, good=good)
        gaps.append(Gap("ties", reason, Note("settle_ties"), _LABEL_TIES))
    if basis == "planted" or not observations.has_both_classes("human"):
        return gaps + _without_labels(observations, specs, thresholds)
    return gaps + list(_few_raters(observations) if basis == "raters" else ())


def _of_other_labels(
    observations: Observations,
    specs: Sequence[CheckSpec],
    thresholds: Thresholds,
    basis: Basis,
    tied: int,
) -> Iterator[Gap]:
    """For a scale, classes or a pair, which only labels can certify."""
    if basis == "human" and too_many_ties(tied, observations, thresholds):
        settled = len(observations.labelled("human"))
        reason = Note("many_ties_of_any_label", count=tied, settled=settled)
        yield Gap("ties", reason, Note("settle_ties"), _LABEL_TIES)
    if not observations.has_both_classes(basis):
        yield Gap("human_labels", Note("labels_must_differ"), Note("label_a_first_batch"))
    elif any(spec.name == "shorter" and spec.undefined for spec in specs):
        yield Gap("shorter_winners", Note("no_shorter_winner"), Note("label_shorter_winners"))


def _own_labels(observations: Observations, basis: Basis) -> Iterator[Gap]:
    role, least = ("example", FEWEST_EXAMPLES) if basis == "examples" else ("program", 1)
    for truth, verdict in ((FAIL, "fail"), (PASS, "pass")):
        if (count := len(observations.rows(role, truth))) >= least:
            continue
        if basis == "examples":
            reason = Note("few_examples", least=least, label=verdict, count=count)
            remedy = Note("add_examples", count=least - count, label=verdict)
        else:
            reason = Note("no_program_label", label=verdict)
            remedy = Note("add_program_labels", label=verdict)
        yield Gap(basis, reason, remedy, ("certify",))


def _few_raters(observations: Observations) -> Iterator[Gap]:
    """A third rater who only settles ties would make every rater look poor."""
    rows = observations.rows("human")
    sizes = np.zeros(1) if observations.votes is None else observations.votes[rows].sum(axis=1)
    enough, shared = int((sizes >= FEWEST_RATERS).sum()), int((sizes > 1).sum())
    if not enough or enough < 0.9 * shared:
        reason = Note("few_raters", least=FEWEST_RATERS, enough=enough, items=len(rows))
        yield Gap("raters", reason, Note("add_raters"), ("label", "--pick", "all"))


def _without_labels(
    observations: Observations, specs: Sequence[CheckSpec], thresholds: Thresholds
) -> list[Gap]:
    names = {spec.name for spec in specs if not spec.undefined}
    labels, gaps = _labels_lacking(specs, thresholds), []
    skipped = int((observations.unscorable & (observations.role == "source")).sum())
    if skipped > len(observations.rows("source")):
        reason = Note("most_sources_skipped", count=skipped)
        gaps.append(Gap("skipped_sources", reason, Note("label_skips")))
    if not any(name.startswith("tpr") for name in names):
        remedy = Note("add_defects", labels=labels)
        gaps.append(Gap("defective_items", Note("no_defective_items"), remedy))
    if "tnr" not in names:
        gaps.append(Gap("good_items", Note("no_good_items"), Note("add_good_items", labels=labels)))
    label, hard_defects = Note("add_labels", labels=labels), names & {"tpr_moderate", "tpr_subtle"}
    if thresholds.human_labels == "required":
        reason = Note("both_classes_required") if "accuracy" in names else Note("labels_required")
        remedy = label if gaps else Note("add_labels_or_waive", labels=labels)
        gaps.append(Gap("human_labels", reason, remedy))
    elif "tpr_blatant" in names and not hard_defects:
        remedy = Note("add_harder_defects", labels=labels)
        gaps.append(Gap("harder_defects", Note("only_blatant"), remedy))
    elif "tpr" in names and not hard_defects:
        gaps.append(Gap("human_labels", Note("labels_of_one_class"), label))
    return gaps


def _labels_lacking(specs: Sequence[CheckSpec], thresholds: Thresholds) -> str:
    """The fewest responses of each missing class on which a perfect judge would pass."""
    measured = {spec.name for spec in specs if spec.evidence == "human" and not spec.undefined}
    classes = (("tpr", "defective", thresholds.min_tpr), ("tnr", "good", thresholds.min_tnr))
    lacking, risk = [], thresholds.risk(attempt_share(1))
    for name, kind, threshold in classes:
        if name not in measured:
            size = size_to_show(1, threshold, risk, anytime=thresholds.anytime)
            lacking.append(plural(ceil(size), f"{kind} response") if size else f"{kind} responses")
    return " and ".join(lacking)
