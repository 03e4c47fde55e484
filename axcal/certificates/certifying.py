"""The runs that issue and withdraw certificates, planned in the light of the ledger."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from axcal import migrate
from axcal.certificates.certificate import (
    Bindings,
    all_bindings,
    bindings_of,
    held_certificate,
    retire,
)
from axcal.certificates.drift import Drift, find_drift
from axcal.certificates.findings import lowered_levels, withdrawals
from axcal.certificates.freshness import fresh_run, fresh_starts, rejected_before, unexpired_since
from axcal.certificates.gate import Requirements, check_gate
from axcal.certificates.issuing import Issuer
from axcal.certificates.ledger import Ledger
from axcal.certification.account import Account
from axcal.certification.evaluation import Evaluation, plan_evaluation
from axcal.certification.examination import Cutoffs
from axcal.certification.spot_checks import Fall
from axcal.certification.study import NextAttempt, next_attempt
from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.core.policy import Level
from axcal.judges.llm.preview import first_prompts, rubric_notes
from axcal.project.data import load_data
from axcal.project.loading import Project
from axcal.running.runner import Runner, run_sync


class Certification:
    """Planned on construction, with no call: `forecasts` say what `run` will take."""

    def __init__(
        self,
        project: Project,
        names: Sequence[str],
        runner: Runner,
        *,
        fresh: bool,
        unseal: bool = False,
    ):
        self._project, self._runner, self._started = project, runner, time.time()
        self._fresh = fresh_starts(project, names, "certify", fresh)
        resumed = [name for name, began in self._fresh.items() if began < self._started]
        self.notes = [Note("fresh_run_resumed", judge=name) for name in resumed]
        self.evaluation = evaluation_of(project, names, fresh=self._fresh, unseal=unseal)
        self.forecasts = self.evaluation.forecast(runner)
        for name, examination in self.evaluation.judges.items():
            runs = (examination.open_run, examination.run)
            if call := next((call for run in runs for call in run.schedule.calls.values()), None):
                judge = examination.run.judge
                prompts = first_prompts(judge, call)
                self.forecasts[name] = replace(self.forecasts[name], prompts=prompts)
                self.evaluation.notes += rubric_notes(name, judge, call)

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
    judges = evaluation_of(project, list(valid)).judges
    criteria = sum(len(certificate.granted) for certificate in valid.values())

    async def test(name: str) -> Drift:
        drift = await find_drift(judges[name].run, valid[name], runner, size, criteria)
        if drift.change:
            Ledger(project).add_drift(valid[name], drift.change)
            retire(gate.validations[name].path)
        return drift

    async with runner:
        return dict(zip(valid, await asyncio.gather(*map(test, valid)), strict=True))


def account_of(project: Project) -> Account:
    """The project's data, with all that its ledger knows of it."""
    ledger = Ledger(project)
    account = Account(project, load_data(project), ledger.uses)
    account.unwritten = migrate.uses(ledger.stored.values(), account)
    account.read(account.unwritten)
    return account


def next_attempts(project: Project) -> dict[str, NextAttempt]:
    """By criterion. The data is read only where the ledger says that it has been used."""
    if not Ledger(project).stored:
        share = project.config.tuning
        first = NextAttempt(counted=1 - share if isinstance(share, float) else 1)
        return dict.fromkeys(project.rubric.ids, first)
    account = account_of(project)
    return {id: next_attempt(account, id) for id in project.rubric.ids}


def record_showing(
    account: Account, names: Sequence[str], *, compares: bool = False, unsealed: bool = False
) -> None:
    """Enter in the ledger that these judges' verdicts on the open items are about to be shown."""
    lines = account.showing(names, datetime.now(UTC), compares=compares, unsealed=unsealed)
    Ledger(account.project).add(*lines, always=account.unwritten)


def cost_of_unsealing(account: Account) -> Note:
    sealed = {account.key(item) for item in account.split.certification.real}
    return Note("unsealing", count=len(sealed))


def evaluation_of(
    project: Project,
    names: Sequence[str],
    *,
    fresh: Mapping[str, float] | None = None,
    unseal: bool = False,
) -> Evaluation:
    """These judges' calls on the project's evidence. `fresh` is what `fresh_starts` gives."""
    account, ledger = account_of(project), Ledger(project)
    fresh = fresh_starts(project, names, "certify") if fresh is None else fresh
    cutoffs = {}
    for name in names:
        own = bindings_of(project, name)
        cutoffs[name] = Cutoffs(
            since=max(unexpired_since(project, name, ledger), fresh.get(name, 0.0)),
            replaced=_last_fresh_runs(ledger, own),
            rejected=rejected_before(ledger, own),
            fresh=fresh.get(name),
            held=held_levels(project, name, ledger),
            lowered=lowered_levels(ledger.findings, own),
            falls=_falls(ledger, own),
        )
    return plan_evaluation(account, cutoffs, unseal=unseal)


def held_levels(project: Project, name: str, ledger: Ledger) -> dict[str, Level | None]:
    """The criteria for which a run would renew the judge's certificate, if the labels allow."""
    if not (held := held_certificate(project, name)):
        return {}
    own = bindings_of(project, name)
    return {
        id: held.criteria[id].level
        for id in own.asked
        if held.is_of(own, id) and held.policy[id] == own.policy[id]
        if not ledger.withdrawal(held, id)
    }


def _falls(ledger: Ledger, own: Bindings) -> dict[str, Fall]:
    falls = {}
    for id in own.asked:
        if found := withdrawals(ledger.findings, own.rubric_criteria[id]):
            rates = tuple(rate for finding in found for rate in finding.rates)
            falls[id] = Fall(at=found[-1].at, rates=rates, before=frozenset(found[-1].before))
    return falls


def _last_fresh_runs(ledger: Ledger, own: Bindings) -> dict[str, float]:
    """By the hash of the judge or of a member: when its last `--fresh` run began."""
    began: dict[str, float] = {}
    for id in own.asked:
        for entry, _ in ledger.sharing_verdicts(own, id):
            if entry.fresh and entry.fresh.timestamp() <= time.time():
                began[entry.judge_hash] = max(
                    began.get(entry.judge_hash, 0), entry.fresh.timestamp()
                )
    return began
