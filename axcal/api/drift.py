"""`axcal drift`."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from axcal.certificates.certificate import retire
from axcal.certificates.drift import LARGEST, SIZE, Comparison, rerun
from axcal.certificates.gate import check_gate
from axcal.certificates.ledger import Ledger
from axcal.certificates.planning import evaluation_of
from axcal.core.errors import InputError
from axcal.core.results import INLINE
from axcal.core.text import plural
from axcal.formats.tables.reading import TableSource
from axcal.project.loading import ConfigSource, load_project
from axcal.report.result import Result
from axcal.report.view import Block, GateCase, Heading, Table, Text, number
from axcal.running.budget import Spend
from axcal.running.sync import run_sync

_SMALLEST = 20


def drift(
    config: ConfigSource = ".",
    *,
    judge: str | None = None,
    size: int = SIZE,
    max_calls: int | None = None,
    max_cost: float | None = None,
    good: TableSource | None = None,
    labelled: TableSource | None = None,
    labels: TableSource | None = None,
    tuning: TableSource | None = None,
) -> "DriftResult":
    """Rerun a fixed sample, and withdraw the certificate of a judge that has changed.

    `size` is the number of items for each criterion. It needs a valid certificate and its data,
    and raises NotCertifiedError without them.
    """
    if not _SMALLEST <= size <= LARGEST:
        raise InputError(f"size is {size}; expected {_SMALLEST} to {LARGEST:,}")
    project = load_project(config, good=good, labelled=labelled, labels=labels, tuning=tuning)
    gate = check_gate(project, judge, require_data=True)
    if not gate.open and check_gate(project, judge).open:
        raise InputError(f"drift reruns the certified items, but {gate.all_problems[0]}")
    gate.demand()
    # Every valid certificate is tested, since another judge grades once the first is withdrawn.
    held = {
        n: f.certificate
        for n, f in gate.findings.items()
        if f.certificate and (not f.problems or n in gate.graders.values())
    }
    evaluation = evaluation_of(project, list(held))
    criteria = sum(len(certificate.granted) for certificate in held.values())
    runner = project.runner(max_calls, max_cost)

    async def check(name: str) -> Drift:
        checks, change = await rerun(evaluation.runs[name], held[name], runner, size, criteria)
        if change:
            Ledger(project.certificates).add_drift(held[name], change)
            retire(gate.findings[name].path)
        return Drift(drifted=bool(change), change=change, spend=runner.spent[name], checks=checks)

    async def work() -> list[Drift]:
        async with runner:
            return await asyncio.gather(*map(check, held))

    found = run_sync(work())
    return DriftResult(
        drifted=any(judge.drifted for judge in found),
        judges=dict(zip(held, found, strict=True)),
        _certify=project.command("certify"),
    )


@dataclass(frozen=True, kw_only=True)
class Drift:
    """One judge's rerun. `change` says how it differs from the judge that was certified."""

    drifted: bool
    change: str | None
    spend: Spend = field(metadata=INLINE)
    checks: list[Comparison]


@dataclass(frozen=True, repr=False, kw_only=True)
class DriftResult(Result):
    """`to_frame()` has a row for each rate that was compared."""

    drifted: bool
    judges: dict[str, Drift]
    _certify: str

    @property
    def exit_code(self) -> int:
        return int(self.drifted)

    def _records(self) -> Sequence[object]:
        return [{"judge": n, **vars(c)} for n, judge in self.judges.items() for c in judge.checks]

    def _cases(self) -> list[GateCase]:
        return [
            GateCase("drift", name, not judge.drifted, judge.change or "no drift found")
            for name, judge in self.judges.items()
        ]

    def _view(self) -> list[Block]:
        meanings = {"tpr": "TPR (bad caught)", "tnr": "TNR (good accepted)"}
        blocks: list[Block] = []
        for name, judge in self.judges.items():
            rows: list[list[str | Text]] = [
                [
                    *(c.criterion, meanings[c.name], f"{c.n:,}", number(c.before), number(c.after)),
                    Text("fell", "bad") if c.fell else "within noise",
                ]
                for c in judge.checks
            ]
            table = Table(("criterion", "rate", "items", "certified", "now", "finding"), rows)
            if judge.drifted:
                title = Heading(f"{name}: drifted, and its certificate is withdrawn", "bad")
                step = f"Next: commit `certificates/`; pin the model, or run `{self._certify}`."
                blocks += [title, table, Text(f"Why: {judge.change}."), Text(step)]
            else:
                title = Heading(f"{name}: no drift in {plural(judge.spend.calls, 'call')}", "good")
                blocks += [title, table]
        return blocks
