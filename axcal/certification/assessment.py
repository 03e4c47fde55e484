"""One judge's run with its decisions, and how it ranks among the candidates."""

from dataclasses import dataclass
from statistics import fmean, median

from axcal.certification.judge_run import JudgeRun
from axcal.decision.decide import Decision
from axcal.decision.status import STATUSES, Status, preference
from axcal.judges.combined.costs import MemberCost
from axcal.running.budget import Spend


@dataclass(frozen=True, kw_only=True)
class Assessment:
    """One judge's run, and the decision on each of its criteria."""

    run: JudgeRun
    decisions: dict[str, Decision]
    spend: Spend
    members: list[MemberCost]

    @property
    def status(self) -> Status:
        return max((d.status for d in self.decisions.values()), key=STATUSES.index)

    @property
    def cost_per_call(self) -> float | None:
        """In US dollars, over stored answers too; None when the price is unknown."""
        if self.run.judge.free:
            return 0.0
        costs = [answer.cost for answer in self.run.answers.values() if answer.cost is not None]
        return round(fmean(costs), 9) if costs else None

    @property
    def seconds_per_call(self) -> float | None:
        times = [answer.seconds for answer in self.run.answers.values()]
        return median(times) if times else None

    def accuracy(self, criterion: str) -> float | None:
        """The share judged right, of the human-labelled items or else of the planted ones."""
        evidence = self.run.evidence(criterion)
        right, human = evidence.verdicts[:, 0] == evidence.truth, evidence.role == "human"
        right = right[human] if human.any() else right
        return float(right.mean()) if len(right) else None

    def rank(self, criterion: str) -> tuple[int, float, float]:
        status = self.decisions[criterion].status
        return preference(status, self.cost_per_call, self.accuracy(criterion))
