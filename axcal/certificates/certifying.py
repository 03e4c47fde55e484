"""The runs that issue and withdraw certificates, planned in the light of the ledger."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence

from axcal.certificates.attempts import config_hash, earlier_looks, first_looks
from axcal.certificates.certificate import all_bindings, retire
from axcal.certificates.drift import Drift, find_drift
from axcal.certificates.freshness import fresh_run, fresh_starts, rejected_before, unexpired_since
from axcal.certificates.gate import Requirements, check_gate
from axcal.certificates.issuing import Issuer
from axcal.certificates.ledger import Ledger
from axcal.certification.evaluation import Cutoffs, Evaluation, plan_evaluation
from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.project.data import load_data
from axcal.project.loading import Project
from axcal.running.runner import Runner, run_sync


class Certification:
    """Planned on construction, with no call: `forecasts` say what `run` will take."""

    def __init__(self, project: Project, names: Sequence[str], runner: Runner, *, fresh: bool):
        self._project, self._runner, self._started = project, runner, time.time()
        self._fresh = fresh_starts(project, names, "certify", fresh)
        resumed = [name for name, began in self._fresh.items() if began < self._started]
        self.notes = [Note("fresh_run_resumed", judge=name) for name in resumed]
        self.evaluation = evaluation_of(project, names, fresh=self._fresh)
        self.forecasts = self.evaluation.forecast(runner)

    @property
    def hopeless(self) -> list[str]:
        """The paid judges whose calls cannot end in a certificate, whatever they answer."""
        names = []
        for name, forecast in self.forecasts.items():
            blocked = {a.criterion for a in forecast.allowances if a.misses is None}
            paid = forecast.spend.calls and not self._project.judges[name].free
            if paid and len(blocked) == len(self._project.criteria_of(name)):
                names.append(name)
        return names

    def measure(self) -> Issuer:
        """Make the calls and decide. Nothing is recorded or issued yet."""
        return Issuer(
            evaluation=self.evaluation,
            assessments=run_sync(self.evaluation.run(self._runner)),
            ledger=Ledger(self._project),
            bindings=all_bindings(self._project, list(self.forecasts)),
            started=self._started,
        )

    def run(self, sign: Callable[[str], str] | None) -> Issuer:
        """Measure, enter the attempt in the ledger, and write what was earned."""
        with fresh_run(self._project, self._fresh, "certify", self._runner):
            issuer = self.measure()
            issuer.record()
        for name in self.forecasts:
            issuer.issue(name, sign)
        return issuer


async def withdraw_drifted(
    project: Project, judge: str | None, size: int, runner: Runner
) -> dict[str, Drift]:
    """Test every valid certificate, since another judge grades once the first is withdrawn."""
    gate = check_gate(project, judge, Requirements(data=True))
    if not gate.open and check_gate(project, judge).open:
        raise InputError(f"drift reruns the certified items, but {gate.all_problems[0]}")
    gate.demand()
    valid = {
        name: found.certificate
        for name, found in gate.validations.items()
        if found.certificate and (not found.problems or name in gate.graders.values())
    }
    runs = evaluation_of(project, list(valid)).runs
    criteria = sum(len(certificate.granted) for certificate in valid.values())

    async def test(name: str) -> Drift:
        drift = await find_drift(runs[name], valid[name], runner, size, criteria)
        if drift.change:
            Ledger(project).add_drift(valid[name], drift.change)
            retire(gate.validations[name].path)
        return drift

    async with runner:
        return dict(zip(valid, await asyncio.gather(*map(test, valid)), strict=True))


def evaluation_of(
    project: Project, names: Sequence[str], *, fresh: Mapping[str, float] | None = None
) -> Evaluation:
    """These judges' calls on the project's evidence. `fresh` is what `fresh_starts` gives."""
    data, ledger = load_data(project), Ledger(project)
    fresh = fresh_starts(project, names, "certify") if fresh is None else fresh
    bindings = all_bindings(project, names)
    config, cutoffs = config_hash(bindings, data), {}
    for name in names:
        own = bindings[name]
        runs = (entry for id in own.asked for entry, _ in ledger.sharing_verdicts(own, id))
        starts = [entry.fresh.timestamp() for entry in runs if entry.fresh]
        starts = [at for at in starts if at <= time.time()]
        cutoffs[name] = Cutoffs(
            since=max([unexpired_since(project, name, ledger), fresh.get(name, 0.0), *starts]),
            rejected=rejected_before(ledger, own),
            looks={} if name in fresh else first_looks(earlier_looks(ledger, name, own, config)),
            fresh=fresh.get(name),
        )
    return plan_evaluation(project, data, cutoffs)
