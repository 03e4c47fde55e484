"""`axcal plan --pass-rates`: the runs that an experiment will take."""

from collections.abc import Sequence
from dataclasses import dataclass

from axcal.core.errors import InputError
from axcal.core.text import plural
from axcal.experiments.comparison import DecisionRule
from axcal.report.result import Result
from axcal.report.view import Block, Heading, Text
from axcal.stats.difference import trials_needed


def plan_trials(
    pass_rates: Sequence[float], power: float, *, confidence: float = 0.95, criteria: int = 1
) -> "TrialPlanResult":
    """For two expected pass rates, as the judge would give them, on one of some criteria."""
    rates = list(pass_rates)
    if len(rates) != 2 or not all(0 <= rate <= 1 for rate in rates):
        raise InputError(f"pass rates are {rates}; give two from 0 to 1, such as 0.5 0.9")
    if (gap := abs(rates[1] - rates[0])) < 0.001:
        raise InputError("no budget tells equal pass rates apart; give the least gap that matters")
    level = DecisionRule(margin=gap, confidence=confidence, comparisons=criteria).level
    trials = trials_needed([rates], gap, level, power)
    return TrialPlanResult(pass_rates=rates, power=power, criteria=criteria, trials=trials)


@dataclass(frozen=True, kw_only=True, repr=False)
class TrialPlanResult(Result):
    """`trials` is for each condition on one scenario. Several scenarios can share them."""

    pass_rates: list[float]
    power: float
    criteria: int
    trials: int

    def _records(self) -> Sequence[object]:
        return [self.to_dict()]

    def _view(self) -> list[Block]:
        rates = " from ".join(f"{rate * 100:g}%" for rate in self.pass_rates)
        criteria = plural(self.criteria, "criterion", "criteria")
        return [
            Heading(f"For a {self.power * 100:g}% chance of telling {rates}"),
            Text(f"Run {plural(self.trials, 'trial')} under each condition."),
            Text("With several scenarios, share those out among them. Skipped runs do not count."),
            Text(f"This is for a rubric of {criteria}.", "quiet"),
        ]
