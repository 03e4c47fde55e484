"""What `drift` returns."""

from collections.abc import Sequence
from dataclasses import dataclass

from axcal.certificates.drift import Drift
from axcal.core.text import plural
from axcal.report.result import Result
from axcal.report.view import Block, GateCase, Heading, Table, Text, number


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
