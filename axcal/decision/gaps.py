"""Evidence without which no judge can earn a certificate, however well it does."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from axcal.core.text import plural
from axcal.decision.specs import CheckSpec
from axcal.project.policy import Thresholds
from axcal.stats.power import size_to_show


class Gap(NamedTuple):
    name: str
    reason: str
    remedy: str


def tie_gaps(tied: float, thresholds: Thresholds) -> list[Gap]:
    """Ties are the hard items. More of them than the judge may miss would hide its misses."""
    if tied <= 1 - thresholds.min_accuracy + 1e-9:
        return []
    reason = f"Raters tie on {tied:.0%} of the labelled responses, so only easy ones were scored."
    remedy = (
        "Settle the ties with `axcal label --pick ties`. A label in the items file is a vote too: "
        "remove it if the labels file corrects it."
    )
    return [Gap("ties", reason, remedy)]


def find_gaps(specs: Sequence[CheckSpec], thresholds: Thresholds) -> list[Gap]:
    """What is missing, most basic first."""
    found = {(spec.name, spec.evidence) for spec in specs if not spec.undefined}
    names = {name for name, _ in found}
    if ("kappa", "human") in found:
        return []

    def labels(kind: str, threshold: float) -> str:
        size = size_to_show(1, threshold, thresholds.risk())
        return f"{kind} responses" if size is None else plural(ceil(size), f"{kind} response")

    lacking = [
        labels(kind, threshold)
        for name, kind, threshold in (
            ("tpr", "defective", thresholds.min_tpr),
            ("tnr", "good", thresholds.min_tnr),
        )
        if (name, "human") not in found
    ]
    label = f"have people label at least {' and '.join(lacking)} (`axcal plan` gives a safer size)"
    plant = "give the criterion a `dimension` or `degradations` that apply to the good responses"

    gaps = []
    if not any(name.startswith("tpr") for name in names):
        reason = "There are no defective items, so nothing shows that the judge catches any."
        gaps.append(Gap("defective_items", reason, f"For defects, {plant}, or {label}."))
    if "tnr" not in names:
        reason = "There are no good items, so nothing shows that the judge accepts any."
        gaps.append(Gap("good_items", reason, f"Add good responses under `good`, or {label}."))
    if thresholds.human_labels == "required":
        state = "all are of one class" if "accuracy" in names else "there are none"
        remedy = f"To certify, {label}."
        if not gaps:
            remedy += " Or set `human_labels: optional` for a provisional certificate."
        gaps.append(Gap("human_labels", f"The policy requires human labels, and {state}.", remedy))
    elif "tpr_blatant" in names and not names & {"tpr_moderate", "tpr_subtle"}:
        reason = "Only blatant defects were planted, and judges that catch those miss real ones."
        remedy = f"Add a subtle or moderate degradation, or {label}."
        gaps.append(Gap("harder_defects", reason, remedy))
    elif "tpr" in names and not names & {"tpr_moderate", "tpr_subtle"}:
        reason = "Human labels are all of one class, and no planted defects stand in for them."
        gaps.append(Gap("human_labels", reason, f"To certify, {label}."))
    return gaps
