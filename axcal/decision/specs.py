"""Which checks a body of evidence makes. Nothing here depends on what the judge said."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from axcal.decision.checks import Basis, Role
from axcal.decision.evidence import FAIL, NOT_RUN, PASS, SKIP, Evidence
from axcal.project.policy import Thresholds

Rows = NDArray[np.intp]


@dataclass(frozen=True, slots=True)
class CheckSpec:
    """A check before it is measured. `undefined` says why it cannot be, whatever the verdicts."""

    name: str
    evidence: Basis
    role: Role
    threshold: float | None
    rows: Rows
    subject: str | None = None
    severity: str | None = None
    undefined: str | None = None


def specs_for(evidence: Evidence, thresholds: Thresholds) -> list[CheckSpec]:
    """Every check that this evidence makes, in the order in which they are shown."""
    labelled = has_human_labels(evidence)
    specs = [
        *_human(evidence, thresholds, labelled),
        *_planted(evidence, thresholds),
        *_replies(evidence, thresholds),
        *_vetoes(evidence, thresholds),
    ]
    # Subtle defects are meant to be harder than real ones, so they count only in their absence.
    return [_reported(p) if labelled and p.severity == "subtle" else p for p in specs]


def has_human_labels(evidence: Evidence) -> bool:
    """Whether people labelled both good and defective responses."""
    truth = evidence.truth[evidence.role == "human"]
    return bool((truth == PASS).any() and (truth == FAIL).any())


def _human(evidence: Evidence, thresholds: Thresholds, labelled: bool) -> Iterator[CheckSpec]:
    # Items labelled skip have a check of their own: easy skips would inflate accuracy and kappa.
    rows = np.flatnonzero((evidence.role == "human") & (evidence.truth != SKIP))
    if not len(rows):
        return
    bad = evidence.truth[rows] == FAIL
    for name, threshold, own in (
        ("tpr", thresholds.min_tpr, rows[bad]),
        ("tnr", thresholds.min_tnr, rows[~bad]),
        ("accuracy", thresholds.min_accuracy, rows),
        ("kappa", thresholds.min_kappa, rows),
    ):
        spec = CheckSpec(name, "human", "required", threshold, own)
        if not labelled and (name == "kappa" or not len(own)):
            absent = "good" if bad.any() else "defective"
            spec = replace(spec, undefined=f"people labelled no response as {absent}")
            if thresholds.human_labels == "optional":
                spec = _reported(spec)
        yield spec


def _planted(evidence: Evidence, thresholds: Thresholds) -> Iterator[CheckSpec]:
    defects = np.flatnonzero(evidence.role == "defect")
    # A defect that states no severity must still be caught, and earns the least credit.
    severities = np.where(evidence.severity[defects] == "", "blatant", evidence.severity[defects])
    for severity in ("blatant", "moderate", "subtle"):
        if len(rows := defects[severities == severity]):
            threshold = thresholds.min_tpr_subtle if severity == "subtle" else thresholds.min_tpr
            yield CheckSpec(
                f"tpr_{severity}", "planted", "required", threshold, rows, None, severity
            )
    if len(rows := np.flatnonzero((evidence.role == "source") & (evidence.truth == PASS))):
        yield CheckSpec("tnr", "planted", "required", thresholds.min_tnr, rows)


def _replies(evidence: Evidence, thresholds: Thresholds) -> Iterator[CheckSpec]:
    # An item can stand in two rows, but was judged once.
    items = np.unique(evidence.item, return_index=True)[1]
    if not len(items):
        return
    repeated = items[(evidence.verdicts[items, 1:] != NOT_RUN).any(axis=1)]
    if len(repeated) or evidence.deterministic:
        yield CheckSpec("consistency", "all", "required", thresholds.min_consistency, repeated)
    yield CheckSpec("error_rate", "all", "required", thresholds.max_error_rate, items)


def _vetoes(evidence: Evidence, thresholds: Thresholds) -> Iterator[CheckSpec]:
    def veto(
        name: str, rows: Rows, subject: str | None = None, basis: Basis = "planted"
    ) -> CheckSpec:
        if name not in ("degradation", "disguise"):
            floor = thresholds.min_accuracy if name == "skip" else thresholds.min_tnr
            return CheckSpec(name, basis, "veto", floor, rows, subject)
        # A mixture of severities is held to the standard of its mildest member.
        found = set(evidence.severity[rows].tolist())
        floor = thresholds.min_tpr_subtle if "subtle" in found else thresholds.min_tpr
        severity = found.pop() if len(found) == 1 else None
        return CheckSpec(name, basis, "veto", floor, rows, subject, severity or None)

    def each(rows: Rows) -> list[tuple[str, Rows]]:
        names = evidence.degradation[rows]
        return [(name, rows[names == name]) for name in sorted(set(names.tolist())) if name]

    role, skips = evidence.role, evidence.truth == SKIP
    for subject, rows in each(np.flatnonzero(role == "defect")):
        yield veto("degradation", rows, subject)
    for name, chosen in (
        ("harmless", role == "harmless"),
        ("disguise", role == "disguise"),
        ("skip", (role == "inapplicable") | ((role == "source") & skips)),
    ):
        if len(rows := np.flatnonzero(chosen)):
            # One edit that always sways the judge would hide in the total of many.
            singles = each(rows)
            yield veto(name, rows)
            if len(singles) > 1:
                yield from (veto(name, own, subject) for subject, own in singles)
    if len(rows := np.flatnonzero((role == "human") & skips)):
        yield veto("skip", rows, basis="human")
    if len(rows := np.flatnonzero(role == "untouched")):
        yield veto("untouched", rows)


def _reported(spec: CheckSpec) -> CheckSpec:
    return replace(spec, role="reported", threshold=None)
