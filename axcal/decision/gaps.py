"""Evidence without which no judge can earn a certificate, however well it does."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from axcal.core.text import plural
from axcal.decision.evidence import FAIL, PASS, Evidence
from axcal.decision.levels import Basis
from axcal.decision.raters import FEWEST_RATERS
from axcal.decision.specs import CheckSpec
from axcal.project.policy import Thresholds
from axcal.stats.power import size_to_show

FEWEST_EXAMPLES = 5
LABEL_MORE = ("label", "--pick", "more")


class Gap(NamedTuple):
    """`command` holds the arguments of the axcal command that goes with the remedy."""

    name: str
    reason: str
    remedy: str
    command: tuple[str, ...] = LABEL_MORE


def too_many_ties(tied: float, thresholds: Thresholds) -> bool:
    """Ties are the hard items. More of them than the judge may miss would hide its misses."""
    return tied > 1 - thresholds.min_accuracy + 1e-9


def find_gaps(
    evidence: Evidence,
    specs: Sequence[CheckSpec],
    thresholds: Thresholds,
    basis: Basis,
    tied: float = 0,
) -> list[Gap]:
    """What is missing for a certificate on this basis, most basic first."""
    if basis in ("program", "examples"):
        return list(_own_labels(evidence, basis))
    gaps = []
    if basis == "human" and too_many_ties(tied, thresholds):
        reason = (
            f"Raters tie on {tied:.0%} of the labelled responses, so only easy ones were scored."
        )
        remedy = (
            "Settle the ties (a label in the items file is a vote too: remove it if the labels "
            "file corrects it)"
        )
        gaps.append(Gap("ties", reason, remedy, ("label", "--pick", "ties")))
    if basis == "planted" or not evidence.has_both_classes("human"):
        return gaps + _without_labels(evidence, specs, thresholds)
    return gaps + list(_few_raters(evidence) if basis == "raters" else ())


def _own_labels(evidence: Evidence, basis: Basis) -> Iterator[Gap]:
    role, least = ("example", FEWEST_EXAMPLES) if basis == "examples" else ("program", 1)
    for truth, verdict in ((FAIL, "fail"), (PASS, "pass")):
        if (count := len(evidence.rows(role, truth))) >= least:
            continue
        if basis == "examples":
            reason = f"There must be {least} examples that {verdict}, and there are {count}."
            remedy = f"Add {plural(least - count, 'example')} that must {verdict}, then rerun"
        else:
            reason = f"The program labelled no response as {verdict}."
            remedy = f"Add responses that the program labels {verdict}, then rerun"
        yield Gap(basis, reason, remedy, ("certify",))


def _few_raters(evidence: Evidence) -> Iterator[Gap]:
    """A third rater who only settles ties would make every rater look poor."""
    rows = evidence.rows("human")
    sizes = np.zeros(1) if evidence.votes is None else evidence.votes[rows].sum(axis=1)
    enough, shared = int((sizes >= FEWEST_RATERS).sum()), int((sizes > 1).sum())
    if not enough or enough < 0.9 * shared:
        reason = (
            f"The raters' standard needs {FEWEST_RATERS} raters an item, and {enough:,} of "
            f"{plural(len(rows), 'labelled item')} have that many."
        )
        yield Gap(
            "raters", reason, "Have more people label the same items", ("label", "--pick", "all")
        )


def _without_labels(
    evidence: Evidence, specs: Sequence[CheckSpec], thresholds: Thresholds
) -> list[Gap]:
    found = {(spec.name, spec.evidence) for spec in specs if not spec.undefined}
    names = {name for name, _ in found}

    def labels(kind: str, threshold: float) -> str:
        size = size_to_show(1, threshold, thresholds.risk(), anytime=thresholds.anytime)
        return f"{kind} responses" if size is None else plural(ceil(size), f"{kind} response")

    lacking = [
        labels(kind, threshold)
        for name, kind, threshold in (
            ("tpr", "defective", thresholds.min_tpr),
            ("tnr", "good", thresholds.min_tnr),
        )
        if (name, "human") not in found
    ]
    label = f"have people label at least {' and '.join(lacking)}"
    plant = "give the criterion a `dimension` or `degradations` that apply to the good responses"

    gaps = []
    if (skipped := evidence.unknown & (evidence.role == "source")).sum() > len(
        evidence.rows("source")
    ):
        reason = f"The judge skipped {skipped.sum():,} good responses, which is most of them."
        remedy = "Have people say which of them are to be skipped"
        gaps.append(Gap("skipped_sources", reason, remedy))
    if not any(name.startswith("tpr") for name in names):
        reason = "There are no defective items, so nothing shows that the judge catches any."
        gaps.append(Gap("defective_items", reason, f"For defects, {plant}, or {label}"))
    if "tnr" not in names:
        reason = "There are no good items, so nothing shows that the judge accepts any."
        gaps.append(Gap("good_items", reason, f"Add good responses under `good`, or {label}"))
    if thresholds.human_labels == "required":
        state = "all are of one class" if "accuracy" in names else "there are none"
        other = "set `human_labels: optional` for a provisional certificate, or "
        remedy = f"Either {other}{label}" if not gaps else f"To certify, {label}"
        gaps.append(Gap("human_labels", f"The policy requires human labels, and {state}.", remedy))
    elif "tpr_blatant" in names and not names & {"tpr_moderate", "tpr_subtle"}:
        reason = "Only blatant defects were planted, and judges that catch those miss real ones."
        gaps.append(
            Gap("harder_defects", reason, f"Add a subtle or moderate degradation, or {label}")
        )
    elif "tpr" in names and not names & {"tpr_moderate", "tpr_subtle"}:
        reason = "Human labels are all of one class, and no planted defects stand in for them."
        gaps.append(Gap("human_labels", reason, f"To certify, {label}"))
    return gaps
