"""The record of one check: one criterion, one measure, one kind of evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, TypeAlias

from axcal.core.notes import Note
from axcal.stats.rate import Rate

CheckOutcome: TypeAlias = Literal["pass", "fail", "undecided"]
CheckRole: TypeAlias = Literal["required", "veto", "reported"]
EvidenceKind: TypeAlias = Literal[
    "human", "raters", "program", "examples", "planted", "spot_checks", "all"
]

# name: (title, what the value is a share of)
_WORDS = {
    "tpr": ("TPR", "defective responses caught"),
    "tnr": ("TNR", "good responses accepted"),
    "accuracy": ("accuracy", "responses judged right"),
    "kappa": ("kappa", "agreement beyond chance"),
    "examples": ("examples", "the team's own examples judged right"),
    "consistency": ("consistency", "chance that two runs agree"),
    "error_rate": ("error rate", "replies that were unusable"),
    "tpr_blatant": ("TPR on blatant defects", "blatant planted defects caught"),
    "tpr_moderate": ("TPR on moderate defects", "moderate planted defects caught"),
    "tpr_subtle": ("TPR on subtle defects", "subtle planted defects caught"),
    "degradation": ("degradation", "planted defects caught"),
    "harmless": ("harmless edits", "harmless edits judged right"),
    "disguise": ("disguises", "disguised defects caught"),
    "skip": ("skips", "inapplicable items skipped"),
    "untouched": ("untouched criterion", "items accepted when another dimension was broken"),
    "closeness": ("closeness", "scores within a quarter of the scale of the label"),
    "weighted_kappa": ("weighted kappa", "agreement beyond chance, by squared distance"),
    "leniency": ("leniency", "steps by which scores are better than the labels"),
    "spread": ("spread", "the scores' standard deviation over the labels'"),
    "not_above": ("defects not above sources", "planted defects that score no better"),
    "lower": ("defects below sources", "planted defects that score worse"),
    "recall": ("recall", "responses of the class found"),
    "shorter": ("accuracy on shorter winners", "pairs right where the shorter response won"),
    "padded": ("padded copies", "padded copies that do not win"),
    "order": ("order consistency", "pairs with the same verdict in both orders"),
    "self_preference": ("self-preference", "its own model's wins, less those by the labels"),
    "slice_tpr": ("TPR", "defective responses caught"),
    "slice_tnr": ("TNR", "good responses accepted"),
    "slice_accuracy": ("accuracy", "responses judged right"),
}
_ONLY_ON_LABELS = ("leniency", "spread", "shorter", "order", "self_preference")
_ON_A_SCALE = {"closeness": "accuracy", "weighted_kappa": "kappa"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Check(Rate):
    """A measure held against its threshold, on one-sided bounds at `confidence`.

    A `required` check must pass, and a `veto` must not fail. A `reported` one has no threshold,
    so it stays undecided and decides nothing. `subject` names the degradation, class or slice,
    if it is about a single one. `n` counts items (replies, for the error rate); `errors` and
    `wrong_skips` are among them, and count as wrong. `reason` says why a value is undefined or
    was not measured.
    """

    criterion: str
    name: str
    evidence: EvidenceKind
    outcome: CheckOutcome
    threshold: float | None
    role: CheckRole
    subject: str | None = None
    severity: str | None = None
    groups: int = 0
    errors: int = 0
    wrong_skips: int = 0

    @property
    def family(self) -> str:
        """Its name, or on a scale that of the measure whose threshold it has."""
        return _ON_A_SCALE.get(self.name, self.name)

    @property
    def title(self) -> str:
        """A short name for people, such as `TNR on good sources`."""
        title = _WORDS[self.name][0]
        if self.name.startswith("slice_"):
            return f"{title} where {self.subject}"
        if self.subject:
            return f"{title}: {self.subject}"
        if self.evidence == "spot_checks":
            return f"{title} on spot checks"
        if self.evidence == "raters":
            return f"{title} less a rater's"
        if self.evidence in ("human", "program") and self.name not in _ONLY_ON_LABELS:
            return f"{title} on {self.evidence} labels"
        return f"{title} on good sources" if self.name == "tnr" else title

    @property
    def meaning(self) -> str:
        """What the value measures, to print beside it."""
        meaning = _WORDS[self.name][1]
        return f"{meaning}, less a left-out rater's share" if self.evidence == "raters" else meaning

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def unchecked(checks: Sequence[Check]) -> Iterator[Note]:
    """Checks that a judge would have had to pass, had there been evidence for them."""
    measured = {check.name for check in checks if check.value is not None}
    real = any(
        c.family in ("kappa", "examples") and c.role == "required" and c.low is not None
        for c in checks
    )
    if any(check.name == "order" for check in checks) and "order" not in measured:
        yield Note("order_not_checked")
    if "tpr_moderate" in measured and "tpr_subtle" not in measured and not real:
        yield Note("no_subtle_defects")
    if not any(check.evidence == "planted" or check.name == "recall" for check in checks):
        yield Note("no_planted_defects")
    if not any(check.name == "consistency" for check in checks):
        yield Note("no_repeats")


def leanings(checks: Sequence[Check]) -> Iterator[Note]:
    """The ways in which a judge clearly leans. Each bound must be beyond a size that matters."""
    for check in checks:
        if check.value is None or check.low is None or check.high is None:
            continue
        if check.name == "leniency" and check.low > 0.1:
            yield Note("lenient", steps=check.value)
        elif check.name == "leniency" and check.high < -0.1:
            yield Note("harsh", steps=-check.value)
        elif check.name == "spread" and check.high < 0.9:
            yield Note("squeezes", share=check.value)
        elif check.name == "self_preference" and check.low > 0:
            yield Note("prefers_itself", points=100 * check.value)
