"""Which checks a body of evidence makes, and the part that each plays in the decision."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from axcal.core.items import SEVERITIES
from axcal.core.policy import Thresholds
from axcal.decision.checks import CheckRole, EvidenceKind
from axcal.decision.levels import Basis
from axcal.measuring.observations import FAIL, NOT_RUN, PASS, Observations, Rows, skip_code
from axcal.measuring.raters import LEAST_KAPPA
from axcal.measuring.slices import slices_of

MEASURES = ("tpr", "tnr", "accuracy", "kappa", "closeness", "weighted_kappa")
"""The checks on labelled responses that a level sets."""

_BETTER_THAN_A_COIN = 0.5
_FEWEST_PADDED = 12
"""Groups with a padded copy that are enough to expose a judge that always picks the longer."""
_CLEARLY_LONGER = 1.1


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
        return self.role == "veto" and not on_labels and not self.is_of_a_slice

    @property
    def is_of_a_slice(self) -> bool:
        """These share a risk of their own, so that asking for them weakens no other veto."""
        return self.name.startswith("slice_")


def bases(observations: Observations, thresholds: Thresholds) -> list[Basis]:
    """What a certificate could rest on, strongest first. There is always at least one."""
    people: Basis = "raters" if thresholds.rater_margin else "human"
    possible: dict[Basis, object] = {
        people: observations.has_both_classes("human"),
        "program": len(observations.rows("program")),
        "examples": len(observations.rows("example")),
        "planted": thresholds.human_labels == "optional" and observations.scale.is_binary,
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
        *(_on_a_scale if observations.scale.ordered else _planted)(observations, thresholds, basis),
        *_replies(observations, thresholds),
        *_vetoes(observations, thresholds),
        *_slices(observations, thresholds),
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
    if spec.role == "reported":
        return "reported"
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
    if not len(rows := observations.labelled(origin)):
        return
    if not observations.scale.is_binary:
        yield from _other_labels(observations, thresholds, origin, rows)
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


def _other_labels(
    observations: Observations, thresholds: Thresholds, origin: EvidenceKind, rows: Rows
) -> Iterator[CheckSpec]:
    """For a scale, classes or a pair, where no label is the one that fails."""
    scale = observations.scale
    rate, kappa = ("closeness", "weighted_kappa") if scale.ordered else ("accuracy", "kappa")
    alike = None if observations.has_both_classes(origin) else "all the labels are the same"
    yield CheckSpec(rate, origin, "required", thresholds.min_accuracy, rows)
    yield CheckSpec(kappa, origin, "required", thresholds.min_kappa, rows, undefined=alike)
    if scale.ordered:
        yield CheckSpec("leniency", origin, "reported", None, rows)
        yield CheckSpec("spread", origin, "reported", None, rows)
    elif scale.pairwise:
        yield from _biases(observations, origin, rows)
    else:
        for code, label in enumerate(scale.labels):
            if len(own := observations.rows(origin, code)):
                yield CheckSpec("recall", origin, "veto", thresholds.min_tpr, own, label)


def _biases(observations: Observations, origin: EvidenceKind, rows: Rows) -> Iterator[CheckSpec]:
    """Where people mostly prefer the longer response, always picking it would look accurate.

    Padded copies expose that. Without enough of them, pairs that the shorter won have to.
    """
    truth = observations.truth
    if observations.lengths is not None:
        won = rows[truth[rows] < 2]
        winner, loser = (observations.lengths[won, side] for side in (truth[won], 1 - truth[won]))
        padded = len(np.unique(observations.group[observations.rows("padded")])) >= _FEWEST_PADDED
        role: CheckRole = "veto" if padded or not (winner > loser).any() else "required"
        spec = CheckSpec("shorter", origin, role, _BETTER_THAN_A_COIN, won[winner < loser])
        if len(spec.rows):
            yield spec
        elif not padded and (winner > _CLEARLY_LONGER * loser).any():
            yield replace(spec, undefined="the shorter response won no pair")
    yield CheckSpec("order", origin, "reported", None, rows)
    if observations.own is not None and len(own := rows[observations.own[rows] >= 0]):
        yield CheckSpec("self_preference", origin, "reported", None, own)


def _on_a_scale(
    observations: Observations, thresholds: Thresholds, basis: Basis
) -> Iterator[CheckSpec]:
    """A small defect need not cost a whole point, so only blatant ones have to score lower."""
    if not len(defects := observations.rows("defect")):
        return
    yield CheckSpec("not_above", "planted", "veto", thresholds.min_tpr, defects)
    for severity in SEVERITIES:
        if len(rows := defects[observations.severity[defects] == severity]):
            role: CheckRole = "veto" if severity == "blatant" else "reported"
            yield CheckSpec("lower", "planted", role, _BETTER_THAN_A_COIN, rows, severity)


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


def _slices(observations: Observations, thresholds: Thresholds) -> Iterator[CheckSpec]:
    origin: EvidenceKind = "human" if len(observations.rows("human")) else "program"
    for column, names in observations.slices.items():
        for measure, name, rows in slices_of(observations, names):
            floor = getattr(thresholds, f"min_{measure}")
            yield CheckSpec(f"slice_{measure}", origin, "veto", floor, rows, f"{column} is {name}")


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

    skip = skip_code(observations.scale)
    for subject, rows in () if observations.scale.ordered else each(observations.rows("defect")):
        yield veto("degradation", rows, subject)
    for name, rows in (
        ("harmless", observations.rows("harmless")),
        ("padded", observations.rows("padded")),
        ("disguise", observations.rows("disguise")),
        ("skip", np.union1d(observations.rows("inapplicable"), observations.rows("source", skip))),
    ):
        if len(rows):
            # One edit that always sways the judge would hide in the total of many.
            singles = each(rows)
            yield veto(name, rows)
            if len(singles) > 1:
                yield from (veto(name, own, subject) for subject, own in singles)
    for origin in ("human", "program"):
        if len(rows := observations.rows(origin, skip)):
            yield veto("skip", rows, origin=origin)
    if len(rows := observations.rows("untouched")):
        yield veto("untouched", rows)
