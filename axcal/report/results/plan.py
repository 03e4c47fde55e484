"""What `plan` returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

from axcal.certification.study import Study
from axcal.core.policy import LEVELS
from axcal.core.text import plural
from axcal.report.result import Result
from axcal.report.view import Block, Heading, Table, Text


@dataclass(frozen=True, kw_only=True, repr=False)
class PlanResult(Result, Study):
    """What to collect. `to_frame()` has a row for each need."""

    def _records(self) -> list[dict[str, Any]]:
        expected = self.expected
        defective = round(self.labels * expected.defects)
        labels = f"real responses labelled by people, about {defective:,} of them defective"
        if expected.group_size > 1:
            labels += f", in {plural(ceil(self.labels / expected.group_size), 'group')}"
        rows = (
            ("labels", self.labels, labels),
            ("sources", self.sources, "unrelated good responses; labelled ones that pass count"),
            ("variants", self.variants, "about this many, planted by axcal"),
            ("repeated", self.repeated, f"items judged {self.repeats} times, for consistency"),
            ("calls", self.calls, "about this many a judge; `certify --dry-run` counts them"),
        )
        return [{"need": need, "count": n, "meaning": meaning} for need, n, meaning in rows if n]

    def _view(self) -> list[Block]:
        expected = self.expected
        rows = [(row["need"], f"{row['count']:,}", row["meaning"]) for row in self._records()]
        goal = f"a criterion at {self.level}" if self.level else "a criterion"
        title = f"For a {self.power * 100:g}% chance of certifying {goal}"
        columns = ["Level", f"Labels for {self.power * 100:g}%", "Fit for"]
        levels = [
            [p.level, f"{p.labels:,}" if p.labels else "out of reach", LEVELS[p.level].fit_for]
            for p in self.levels
        ]
        if any(p.chance is not None for p in self.levels):
            chance = next(p.chance for p in self.levels if p.level == self.level)
            title = f"{self.labels:,} labels have a {chance:.0%} chance of showing {self.level}"
            columns.insert(1, "Chance")
            for row, part in zip(levels, self.levels, strict=True):
                row.insert(1, f"{part.chance:.0%}")
        spread = (
            f"Labelling until it is decided, half of the runs are over by {self.median_labels:,} "
            f"labels, and nine in ten by {self.p90_labels:,}."
            if self.median_labels
            else ""
        )
        return [
            Heading(title),
            Text(
                f"Supposing a judge that catches {expected.tpr * 100:.3g}% of defective "
                f"responses (TPR) and accepts {expected.tnr * 100:.3g}% of good ones (TNR), "
                f"on attempt {self.attempt}, at a risk of {self.risk * 100:.3g}%."
            ),
            Table(("Need", "Count", "Meaning"), rows),
            Text(spread),
            Table(columns, levels),
            *map(Text, self.notes),
        ]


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
