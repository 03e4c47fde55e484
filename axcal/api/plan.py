"""`axcal plan`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from axcal.certificates.certifying import next_attempts
from axcal.certification.study import Planner
from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.core.policy import Level
from axcal.decision.plan import Expected
from axcal.experiments.comparison import trials_for
from axcal.project.loading import ConfigSource, load_project
from axcal.report.measured import from_measured
from axcal.report.results.plan import PlanResult, TrialPlanResult


def plan(
    config: ConfigSource | None = None,
    *,
    tpr: float | None = None,
    tnr: float | None = None,
    tpr_subtle: float = Expected.tpr_subtle,
    consistency: float = Expected.consistency,
    defects: float | None = None,
    group_size: float = Expected.group_size,
    correlation: float = Expected.correlation,
    pass_rates: Sequence[float] | None = None,
    power: float = 0.9,
    labels: int | None = None,
    level: Level | None = None,
    looks: int | Literal["any"] | None = None,
) -> PlanResult | TrialPlanResult:
    """Size the labels, sources, repeats and calls for a judge of the quality that you expect.

    Unless given, `tpr`, `tnr` and `defects` are as `certify` or `tune` last measured them on
    people's labels, or else 0.9, 0.9 and 0.5.

    Args:
        config: Gives the policy, rubric, degradations and number of judges, and by its ledger
            the risk that the next attempt gets. By default this folder's `axcal.yaml`, or else one
            groundedness criterion.
        tpr: The share of defective responses that the judge catches.
        tnr: The share of good ones that it accepts.
        tpr_subtle: The share of subtle planted defects that it catches.
        consistency: The chance that two of its runs agree.
        defects: The defective share of the labelled responses.
        group_size: How many labelled responses share a source.
        correlation: How alike the labels, and the misses, of one group are.
        pass_rates: The two that you expect of an experiment, to size its trials instead.
        power: The chance of a certificate to aim for.
        labels: The labels that you can afford. Unless `level` names one, it plans for the highest
            level that they would show more often than not.
        level: In place of the policy's.
        looks: In place of the policy's.

    Raises:
        InputError: When such a judge does not meet the policy.
    """
    rates = {"tpr": tpr, "tnr": tnr, "defects": defects}
    given = {name: rate for name, rate in rates.items() if rate is not None}
    expected = Expected(
        **given,
        tpr_subtle=tpr_subtle,
        consistency=consistency,
        group_size=group_size,
        correlation=correlation,
    )
    no_config = config is None and not Path("axcal.yaml").is_file()
    project = load_project({"rubric": "builtin:groundedness"} if no_config else config or ".")
    planner = Planner(
        project=project,
        expected=expected,
        power=power,
        labels=labels,
        level=level,
        looks=looks,
        attempts=next_attempts(project) if pass_rates is None else {},
    )
    if pass_rates is None:
        result = PlanResult(**vars(from_measured(planner, given)))
        if no_config:
            result.notes.insert(0, Note("default_policy"))
        return result
    if expected != Expected() or labels or level or looks:
        raise InputError("pass rates plan an experiment; leave out the options about the judge")
    both, ids = list(pass_rates), project.rubric.ids
    confidence = max(project.config.policy.of(id).confidence for id in ids)
    trials = trials_for(both, power, confidence=confidence, criteria=len(ids))
    return TrialPlanResult(pass_rates=both, power=power, criteria=len(ids), trials=trials)
