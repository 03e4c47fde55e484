"""Which checks a body of evidence makes, and the part that each plays in the decision."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from axcal.core.policy import Thresholds
from axcal.decision.checks import CheckRole, EvidenceKind
from axcal.decision.levels import Basis
from axcal.measuring.observations import FAIL, NOT_RUN, PASS, SKIP, Observations, Rows
from axcal.measuring.raters import LEAST_KAPPA

MEASURES = ("tpr", "tnr", "accuracy", "kappa")
"""The checks on labelled responses."""


@dataclass(frozen=True, slots=True)
class CheckSpec:
    """A check before it is measured. `undefined` says why it cannot be, whatever the verdicts."""

    name: str
    evidence: EvidenceKind
    role: CheckRole
    threshold: float | None
    rows: Rows
    subject: str | None = None
    severity: str | None = None
    undefined: str | None = None

    @property
    def shares_risk(self) -> bool:
        """Vetoes are many, so they share one risk. Labels keep their full power to reject."""
        on_labels = self.name in (*MEASURES, "examples") and self.evidence != "planted"
        return self.role == "veto" and not on_labels


def bases(observations: Observations, thresholds: Thresholds) -> list[Basis]:
    """What a certificate could rest on, strongest first. There is always at least one."""
    people: Basis = "raters" if thresholds.rater_margin else "human"
    possible: dict[Basis, object] = {
        people: observations.has_both_classes("human"),
        "program": len(observations.rows("program")),
        "examples": len(observations.rows("example")),
        "planted": thresholds.human_labels == "optional",
    }
    return [basis for basis, present in possible.items() if present] or [people]


def specs_for(
    observations: Observations, thresholds: Thresholds, basis: Basis | None = None
) -> list[CheckSpec]:
    """Every check of a decision on this basis, by default the strongest, in the order shown."""
    basis = basis or bases(observations, thresholds)[0]
    specs = [
        *_against_raters(observations, thresholds),
        *_labelled(observations, thresholds, "human"),
        *_labelled(observations, thresholds, "program"),
        *_examples(observations),
        *_planted(observations, thresholds, basis),
        *_replies(observations, thresholds),
        *_vetoes(observations, thresholds),
    ]
    return [
        replace(spec, role=role, threshold=None if role == "reported" else spec.threshold)
        for spec in specs
        for role in [_role(spec, basis, observations, thresholds)]
    ]


def _role(
    spec: CheckSpec, basis: Basis, observations: Observations, thresholds: Thresholds
) -> CheckRole:
    """Evidence that the certificate does not rest on can reject, but need not be conclusive."""
    people = spec.evidence in ("human", "raters")
    # These score the judge on the raters' noisy labels, and good sources carry those too.
    noisy = spec.evidence == "human" or (spec.evidence, basis) == ("planted", "raters")
    if thresholds.rater_margin and noisy and spec.name in ("tpr", "tnr", "accuracy"):
        return "reported"
    if spec.severity == "subtle":
        # Subtle defects are meant to be harder than real ones, so they count only in their absence.
        real = basis in ("program", "examples") or observations.has_both_classes("human")
        return "reported" if real and basis != "planted" else spec.role
    if spec.role == "veto" or spec.evidence in ("all", basis):
        return spec.role
    if spec.evidence == "planted":
        return "veto"
    if people and basis in ("human", "raters"):
        return "required"
    if spec.undefined:
        return "reported"
    only_good_items = basis == "planted" and not len(observations.rows("source", PASS))
    return "required" if only_good_items and spec.name == "tnr" else "veto"


def _against_raters(observations: Observations, thresholds: Thresholds) -> Iterator[CheckSpec]:
    if thresholds.rater_margin and observations.votes is not None:
        rows = observations.rows("human")
        for name in ("tpr", "tnr") if len(rows) else ():
            yield CheckSpec(name, "raters", "required", -thresholds.rater_margin, rows)


def _labelled(
    observations: Observations, thresholds: Thresholds, origin: EvidenceKind
) -> Iterator[CheckSpec]:
    # Items labelled skip have a check of their own: easy skips would inflate accuracy and kappa.
    if not len(rows := observations.rows(origin, PASS, FAIL)):
        return
    bad = observations.truth[rows] == FAIL
    relative = origin == "human" and thresholds.rater_margin
    for name, threshold, own in (
        ("tpr", thresholds.min_tpr, rows[bad]),
        ("tnr", thresholds.min_tnr, rows[~bad]),
        ("accuracy", thresholds.min_accuracy, rows),
        ("kappa", LEAST_KAPPA if relative else thresholds.min_kappa, rows),
    ):
        spec = CheckSpec(name, origin, "required", threshold, own)
        if (bad.all() or not bad.any()) and (name == "kappa" or not len(own)):
            who = "people" if origin == "human" else "the program"
            absent = "good" if bad.any() else "defective"
            spec = replace(spec, undefined=f"{who} labelled no response as {absent}")
        yield spec


def _examples(observations: Observations) -> Iterator[CheckSpec]:
    if len(rows := observations.rows("example")):
        yield CheckSpec("examples", "examples", "required", 1.0, rows)


def _planted(
    observations: Observations, thresholds: Thresholds, basis: Basis
) -> Iterator[CheckSpec]:
    defects = observations.rows("defect")
    # A defect that states no severity must still be caught, and earns the least credit.
    severities = np.where(
        observations.severity[defects] == "", "blatant", observations.severity[defects]
    )
    for severity in ("blatant", "moderate", "subtle"):
        if len(rows := defects[severities == severity]):
            threshold = thresholds.min_tpr_subtle if severity == "subtle" else thresholds.min_tpr
            yield CheckSpec(
                f"tpr_{severity}", "planted", "required", threshold, rows, None, severity
            )
    rows = observations.rows("source", PASS)
    if basis != "planted":
        # A source that has a label is in the TNR on those labels already.
        labelled = observations.item[np.isin(observations.role, ("human", "program"))]
        rows = rows[~np.isin(observations.item[rows], labelled)]
    if len(rows):
        yield CheckSpec("tnr", "planted", "required", thresholds.min_tnr, rows)


def _replies(observations: Observations, thresholds: Thresholds) -> Iterator[CheckSpec]:
    if not len(items := observations.each_item):
        return
    repeated = items[(observations.verdicts[items, 1:] != NOT_RUN).any(axis=1)]
    if len(repeated) or observations.deterministic:
        yield CheckSpec("consistency", "all", "required", thresholds.min_consistency, repeated)
    yield CheckSpec("error_rate", "all", "required", thresholds.max_error_rate, items)


def _vetoes(observations: Observations, thresholds: Thresholds) -> Iterator[CheckSpec]:
    def veto(
        name: str, rows: Rows, subject: str | None = None, origin: EvidenceKind = "planted"
    ) -> CheckSpec:
        if name not in ("degradation", "disguise"):
            floor = thresholds.min_accuracy if name == "skip" else thresholds.min_tnr
            return CheckSpec(name, origin, "veto", floor, rows, subject)
        # A mixture of severities is held to the standard of its mildest member.
        found = set(observations.severity[rows].tolist())
        floor = thresholds.min_tpr_subtle if "subtle" in found else thresholds.min_tpr
        severity = found.pop() if len(found) == 1 else None
        return CheckSpec(name, origin, "veto", floor, rows, subject, severity or None)

    def each(rows: Rows) -> list[tuple[str, Rows]]:
        names = observations.degradation[rows]
        return [(name, rows[names == name]) for name in sorted(set(names.tolist())) if name]

    for subject, rows in each(observations.rows("defect")):
        yield veto("degradation", rows, subject)
    for name, rows in (
        ("harmless", observations.rows("harmless")),
        ("disguise", observations.rows("disguise")),
        ("skip", np.union1d(observations.rows("inapplicable"), observations.rows("source", SKIP))),
    ):
        if len(rows):
            # One edit that always sways the judge would hide in the total of many.
            singles = each(rows)
            yield veto(name, rows)
            if len(singles) > 1:
                yield from (veto(name, own, subject) for subject, own in singles)
    for origin in ("human", "program"):
        if len(rows := observations.rows(origin, SKIP)):
            yield veto("skip", rows, origin=origin)
    if len(rows := observations.rows("untouched")):
        yield veto("untouched", rows)
