"""A fixed sample of a certificate's items, and the test of a judge against its old verdicts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import ceil

import numpy as np
from numpy.typing import NDArray

from axcal.certificates.certificate import Baseline, Certificate
from axcal.certification.cases import Case
from axcal.certification.judge_run import JudgeRun
from axcal.core.digest import digest, scrambled
from axcal.core.errors import InputError, RunStoppedError
from axcal.core.results import INLINE
from axcal.core.text import listing, shorten
from axcal.judges.base import Answer, cut
from axcal.judges.combined.cascade import among
from axcal.running.budget import Spend
from axcal.running.runner import Runner
from axcal.stats.paired import fall_p_value

SIZE = 250
"""Items rerun for each criterion. Criteria share most of theirs, and so share the calls."""

SMALLEST, LARGEST = 20, 1000

SIDES = {"tpr": ("fail", 0.6, 0.025), "tnr": ("pass", 0.4, 0.01), "accuracy": ("", 1.0, 0.035)}
"""For each rate: its items' truth, its part of the sample, and its part of the 5% false alarms.

Accuracy stands in for the other two on a scale, on classes and on pairs.
The rest of the 5% is for luck: a certified judge is likelier than not to have had a good day.
"""

_MOST_RUNS = 3


@dataclass(frozen=True, kw_only=True)
class RateChange:
    """One rate then and now, on the same items."""

    criterion: str
    name: str
    n: int
    before: float
    after: float
    p_value: float
    fell: bool


def baseline_of(run: JudgeRun, criterion: str) -> Baseline:
    """What a certificate keeps, so that `drift` needs no verdict store."""
    samples = _samples(run, criterion)
    items, right, scale = _digest(run, samples), {}, run.schedule.scales[criterion]
    for name, cases in samples.items():
        hits = (scale.agrees(run.verdict(criterion, (c.item, 0)).outcome, c.truth) for c in cases)
        right[name] = scrambled("".join("1" if hit else "0" for hit in hits), items + name)
    return Baseline(items=items, right=right)


def compare_rates(
    criterion: str, name: str, before: NDArray[np.bool_], after: NDArray[np.bool_], criteria: int
) -> RateChange:
    """`criteria` is how many are tested together, which share the false alarms."""
    p_value = fall_p_value(before, after)
    return RateChange(
        criterion=criterion,
        name=name,
        n=len(before),
        before=float(before.mean()),
        after=float(after.mean()),
        p_value=p_value,
        fell=p_value <= SIDES[name][2] / criteria,
    )


def runs_for(name: str, size: int, available: int) -> tuple[int, int]:
    """How many items to rerun, and how often: too few items are each run more than once."""
    wanted = ceil(size * SIDES[name][1])
    return min(wanted, available), min(_MOST_RUNS, ceil(wanted / max(1, available)))


@dataclass(frozen=True, kw_only=True)
class Drift:
    """One judge's rerun. `change` says how it differs from the judge that was certified."""

    drifted: bool
    change: str | None
    spend: Spend = field(metadata=INLINE)
    checks: list[RateChange]


@dataclass(frozen=True, kw_only=True)
class _Rerun:
    """The items behind one rate, whether each was judged right `before`, and how often to ask."""

    criterion: str
    name: str
    cases: list[Case]
    before: NDArray[np.bool_]
    times: int


async def find_drift(
    run: JudgeRun, certificate: Certificate, runner: Runner, size: int, criteria: int
) -> Drift:
    """Ask again past the store. `criteria` is how many are tested together, over all judges."""
    reruns = [part for id in certificate.granted for part in _reruns(run, certificate, id, size)]
    slots = sorted({(c.item, n) for part in reruns for c in part.cases for n in range(part.times)})
    calls = [replace(run.schedule.calls[item, 0], repeat=repeat) for item, repeat in slots]
    answers = await runner.judge(run.name, run.judge, calls, keep=False)
    unusable = _unusable(run.name, answers)
    given, checks = dict(zip(slots, answers, strict=True)), []
    for part in reruns:
        id, after = part.criterion, np.zeros((len(part.cases), part.times), bool)
        for (row, case), repeat in product(enumerate(part.cases), range(part.times)):
            verdict = cut(given[case.item, repeat].verdicts[id], certificate.criteria[id].threshold)
            after[row, repeat] = run.schedule.scales[id].agrees(verdict.outcome, case.truth)
        checks.append(compare_rates(id, part.name, part.before, after, criteria))
    falls = [
        f"{c.name.upper()} on {c.criterion} fell from {c.before:.2f} to {c.after:.2f}"
        for c in checks
        if c.fell
    ]
    changes = [*_other_models(certificate, answers), *falls, *(unusable if falls else ())]
    change = "; ".join(changes) or None
    return Drift(drifted=bool(change), change=change, spend=runner.spent[run.name], checks=checks)


def _reruns(run: JudgeRun, certificate: Certificate, id: str, size: int) -> Iterator[_Rerun]:
    samples, baseline = _samples(run, id), certificate.criteria[id].baseline
    if baseline.items != _digest(run, samples):
        # axcal plants differently now. Real responses come first, and are as they were.
        samples = {k: [c for c in cases if c.role == "human"] for k, cases in samples.items()}
        sizes = {c.name: c.n for c in certificate.checks_of(id) if c.evidence == "human"}
        labelled = Counter(case.truth for case in run.schedule.cases[id] if case.role == "human")
        if not all(0 < labelled[truth] == sizes.get(k) for k in samples for truth in SIDES[k][:1]):
            raise InputError(
                f"judge {run.name!r}: the items to rerun are not those of its certificate; "
                "certify it again"
            )
    for name, cases in samples.items():
        count, times = runs_for(name, size, len(cases))
        marks = scrambled(baseline.right[name], baseline.items + name)
        if count:
            yield _Rerun(
                criterion=id,
                name=name,
                cases=cases[:count],
                before=np.array([mark == "1" for mark in marks[:count]]),
                times=1 if run.judge.deterministic or run.judge.sees_ids else times,
            )


def _unusable(judge: str, answers: Sequence[Answer]) -> list[str]:
    """Says how many replies were unusable, if any. A judge that only crashes was not tested."""
    verdicts = [verdict for answer in answers for verdict in answer.verdicts.values()]
    if not (errors := Counter(v.reason for v in verdicts if v.status == "error")):
        return []
    cause = shorten(errors.most_common(1)[0][0], 200)
    crashes = sum(answer.crashed for answer in answers)
    if errors.total() == len(verdicts) and 2 * crashes >= len(answers):
        raise RunStoppedError(f"judge {judge!r} could not run, so nothing was tested: {cause}")
    cause = cause.partition(": ")[0]  # The rest may quote a reply, which the ledger must not.
    return [f"{errors.total():,} of {len(verdicts):,} replies were unusable ({cause})"]


def _other_models(certificate: Certificate, answers: Sequence[Answer]) -> Iterator[str]:
    models = {answer.model for answer in answers if answer.model}
    if others := [model for model in models if not among(model, certificate.models_answered)]:
        certified = listing(certificate.models_answered) or "an unnamed model"
        yield f"{listing(sorted(others))} answered in place of {certified}"


def _samples(run: JudgeRun, criterion: str) -> dict[str, list[Case]]:
    """Real responses first, then planted ones that are not subtle, each in the order of hashes."""
    items = run.suite.items
    pool: dict[str, Case] = {}
    for case in run.schedule.cases[criterion]:
        edit = items[case.item].edit
        if case.role in ("human", "source", "defect") and not (edit and edit.severity == "subtle"):
            pool.setdefault(items[case.item].fingerprint(), case)
    cases = [pool[key] for key in sorted(pool, key=lambda key: (pool[key].role != "human", key))]
    if not run.schedule.scales[criterion].is_binary:
        return {"accuracy": [case for case in cases if case.role == "human"][:LARGEST]}
    return {
        name: [case for case in cases if case.truth == truth][: ceil(LARGEST * share)]
        for name, (truth, share, _) in SIDES.items()
        if truth
    }


def _digest(run: JudgeRun, samples: dict[str, list[Case]]) -> str:
    cases = (case for found in samples.values() for case in found)
    return digest([run.suite.items[case.item].fingerprint() for case in cases])[:16]
