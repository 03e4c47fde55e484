"""What a certification shows about one judge."""

from dataclasses import dataclass, field

from axcal.core.items import EditKind
from axcal.core.notes import Note
from axcal.core.policy import Level
from axcal.core.results import INLINE
from axcal.core.verdicts import Outcome, Truth
from axcal.decision.allowance import Allowance
from axcal.decision.levels import Basis, NextLevel, Status
from axcal.judges.llm.preview import RenderedPrompt
from axcal.measuring.slices import SliceRates, WorstSlice
from axcal.running.budget import Spend
from axcal.stats.consistency import Settling
from axcal.stats.rate import Confusion, Rate


@dataclass(frozen=True, slots=True, kw_only=True)
class ItemResult:
    """One judge on one item and criterion. `verdict` is the first of `verdicts`, one a repeat.

    `role` is `human` for a real response with a human label, and else says what was planted.
    """

    judge: str
    id: str
    group: str
    criterion: str
    role: str
    degradation: str | None
    truth: Truth
    verdict: Outcome
    verdicts: list[Outcome]
    score: float | None
    confidence: float | None
    reason: str
    evidence: str
    response: str


@dataclass(frozen=True, kw_only=True)
class Flips:
    """Of `items` that were judged twice or more, `flips` changed verdict; `flipped` names some."""

    items: int
    flips: int
    flipped: list[str]
    icc: float | None
    settling: list[Settling]
    reason: str | None


@dataclass(frozen=True, kw_only=True)
class RiskTaken:
    """One judge's attempt at one criterion.

    Attributes:
        number: Which attempt on these labels it is; None if no sealed item was measured.
        risk: The chance of a false certificate that it took, at which its bounds are computed.
        next_risk: The one that a run on more labels would get.
        renewal: Whether it only renewed a certificate.
        sealed: How many sealed responses were evidence.
        open: How many responses are open.
        open_counted: Whether those were evidence too.
    """

    number: int | None
    risk: float
    next_risk: float
    renewal: bool
    sealed: int
    open: int
    open_counted: bool

    @property
    def note(self) -> Note:
        if self.number is None:
            return Note("no_attempt", taken=self)
        what = Note("attempt", number=self.number, percent=100 * self.risk)
        if self.renewal:
            what = Note("renewal", number=self.number, percent=100 * self.risk)
        if not self.open:
            return what
        if self.open_counted:
            return Note("measured_on_all", attempt=what, taken=self)
        return Note("measured_on_sealed", attempt=what, taken=self)


@dataclass(frozen=True, kw_only=True)
class ModeResult:
    """Of a recipe's `n` variants, the judge got `wrong` wrong.

    `example` is the id of one, whose edit made `after` of `before` and which got this `verdict`.
    """

    name: str
    kind: EditKind
    n: int
    wrong: int
    example: str
    before: str
    after: str
    verdict: Outcome


@dataclass(frozen=True, kw_only=True)
class CriterionResult:
    """One judge on one criterion. `threshold` cuts its scores, if it gives any.

    `level` is the highest shown on human labels, whatever the policy asked, and `basis` is what the
    status rests on. `command` is the one to run next. `slices` are of the columns that were asked
    for, and `worst_slice` is of any column.
    """

    status: Status
    level: Level | None = None
    basis: Basis | None = None
    level_line: str = ""
    next_level: NextLevel | None = None
    command: str | None = None
    reasons: list[Note]
    next_steps: list[Note]
    notes: list[Note]
    confusion: Confusion | None
    accuracy: float | None
    threshold: float | None
    repeats: Flips
    modes: list[ModeResult] = field(default_factory=list)
    attempt: RiskTaken | None = None
    slices: list[SliceRates] = field(default_factory=list)
    worst_slice: WorstSlice | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Difference(Rate):
    """A judge's accuracy minus the best judge's, on `human` or `planted` evidence."""

    evidence: str


@dataclass(frozen=True, kw_only=True)
class HumanAgreement:
    """Krippendorff's alpha among the raters, with a warning if it is too low for the policy."""

    alpha: Rate
    warning: str | None


@dataclass(frozen=True, kw_only=True)
class BestJudge:
    """A criterion's best candidate, and how far each other one is from it."""

    status: Status
    judge: str | None
    level: Level | None = None
    differences: dict[str, Difference]
    humans: HumanAgreement | None

    @property
    def candidates(self) -> list[str]:
        """The best first."""
        return [self.judge, *self.differences] if self.judge else []


@dataclass(frozen=True, kw_only=True)
class Forecast:
    """What one judge's calls will cost, and how many misses each check will allow."""

    spend: Spend = field(metadata=INLINE)
    allowances: list[Allowance]
    prompts: list[RenderedPrompt] = field(default_factory=list)
