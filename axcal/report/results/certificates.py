"""What `verify`, `history`, `drift` and `write_report` return."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from axcal.certificates.gate import Gate, Requirements
from axcal.certificates.history import CertificateDiff, Issued
from axcal.core.notes import Note
from axcal.core.policy import Level
from axcal.core.text import plural
from axcal.decision.levels import STATUSES, Status, lowest, reaches
from axcal.report.result import Result
from axcal.report.view import (
    PROVISIONAL,
    TONES,
    Block,
    GateCase,
    Heading,
    Table,
    Text,
    nearby,
    number,
)

if TYPE_CHECKING:  # It loads NumPy, which `verify` does without.
    from axcal.certificates.drift import Drift


@dataclass(frozen=True, kw_only=True)
class Coverage:
    """The judge that may grade a criterion. All is None where there is none."""

    judge: str | None = None
    status: Status | None = None
    expires: datetime | None = None
    level: Level | None = None


@dataclass(frozen=True, kw_only=True)
class Validity:
    """Whether one judge's certificate fits what is here now."""

    valid: bool
    certificate: str | None
    problems: list[str]


@dataclass(frozen=True, repr=False, kw_only=True)
class VerifyResult(Result):
    """`status` is that of the worst criterion. `to_frame()` has a row for each criterion."""

    valid: bool
    status: Status | None
    level: Level | None
    criteria: dict[str, Coverage]
    problems: list[str]
    notes: list[Note]
    judges: dict[str, Validity]
    _gate: Gate
    _required: Requirements

    @classmethod
    def of(cls, gate: Gate, required: Requirements) -> "VerifyResult":
        criteria = {id: Coverage() for id in gate.graders}
        for id, certificate in gate.covering.items():
            record = certificate.criteria[id]
            criteria[id] = Coverage(
                judge=gate.graders[id],
                status=record.status,
                expires=gate.validations[gate.graders[id] or ""].expires[id],
                level=record.level,
            )
        statuses = [covered.status for covered in criteria.values() if covered.status]
        return cls(
            valid=gate.open,
            status=max(statuses, key=STATUSES.index) if gate.open else None,
            level=lowest(covered.level for covered in criteria.values()),
            criteria=criteria,
            problems=gate.all_problems,
            notes=[*gate.warnings, *gate.unchecked],
            judges={
                name: Validity(
                    valid=not found.problems,
                    certificate=str(found.path) if found.path.exists() else None,
                    problems=found.problems,
                )
                for name, found in gate.validations.items()
            },
            _gate=gate,
            _required=required,
        )

    @property
    def exit_code(self) -> int:
        return 0 if self.valid else 1

    def _records(self) -> Sequence[object]:
        return [{"criterion": id, **vars(covered)} for id, covered in self.criteria.items()]

    def _cases(self) -> list[GateCase]:
        cases = []
        for id, c in self.criteria.items():
            held = f"{c.judge} is {c.status}" if c.status else "; ".join(self._gate.problems[id])
            cases.append(
                GateCase(id, "certificate", bool(c.status), held, c.status == "provisional")
            )
        return cases

    def _view(self) -> list[Block]:
        cells: list[list[str | Text]] = [
            [
                *(id, c.judge or "-"),
                Text(c.status, TONES[c.status]) if c.status else Text("not covered", "bad"),
                c.level or "-",
                f"{c.expires:%Y-%m-%d}" if c.expires else "-",
            ]
            for id, c in self.criteria.items()
        ]
        blocks: list[Block] = [
            Heading("Valid: a certificate covers every criterion", "good")
            if self.valid
            else Heading("Not valid: no certificate fits what is here now", "bad"),
            Table(("criterion", "judge", "status", "level", "expires"), cells),
            *(Text(problem, "bad") for problem in self.problems),
            *(Text(note, "warn") for note in self.notes),
        ]
        if any(covered.status == "provisional" for covered in self.criteria.values()):
            label = self._gate.project.command("label", "--size", 30)
            blocks.append(Text(f"{PROVISIONAL} To collect them: `{label}`", "warn"))
        if step := self._gate.after_a_withdrawal or (not self.valid and self._next_step):
            blocks.append(Text(step))
        return blocks

    @property
    def _next_step(self) -> Note:
        """To certify again changes nothing for a valid certificate that falls short."""
        gate, required, command = self._gate, self._required, self._gate.project.command
        certify = command("certify", *(("--sign", "KEY") if required.trust else ()))
        if any(judge.certificate and judge.problems for judge in self.judges.values()):
            return Note("undo_or_certify", certify=certify)
        held = [
            certificate.criteria[id]
            for found in gate.validations.values()
            if (certificate := found.certificate)
            for id in gate.problems.keys() & certificate.granted
        ]
        if required.status == "certified" and any(x.status == "provisional" for x in held):
            accept = command("verify", "--require", "provisional")
            return Note("label_or_accept", review=command("review"), certify=certify, accept=accept)
        if required.min_level and any(not reaches(x.level, required.min_level) for x in held):
            plan = command("plan", "--level", required.min_level)
            return Note("label_for_a_level", plan=plan, certify=certify)
        return Note("run_certify", certify=certify)


@dataclass(frozen=True, repr=False, kw_only=True)
class HistoryResult(Result):
    """`notes` name the files that could not be read."""

    certificates: list[Issued]
    notes: list[Note]

    def _records(self) -> Sequence[object]:
        return self.certificates

    def _view(self) -> list[Block]:
        rows: list[list[str | Text]] = [
            [
                *(c.id, c.judge, Text(c.status, TONES[c.status]), c.rubric),
                *(f"{c.issued:%Y-%m-%d}", f"{c.expires:%Y-%m-%d}", c.state),
            ]
            for c in self.certificates
        ]
        header = ("id", "judge", "status", "rubric", "issued", "expires", "state")
        listed = Table(header, rows) if rows else Text("No certificates yet.")
        return [listed, *(Text(note, "warn") for note in self.notes)]


@dataclass(frozen=True, repr=False, kw_only=True)
class DifferenceResult(Result, CertificateDiff):
    """`to_frame()` has a row for each check of either certificate."""

    def _records(self) -> Sequence[object]:
        return self.checks

    def _view(self) -> list[Block]:
        blocks: list[Block] = [Heading(f"From {self.old} to {self.new}")]
        blocks += map(Text, self.changes or ["Nothing that they bind has changed."])
        if wording := [[w.criterion, w.field, w.old or "-", w.new or "-"] for w in self.wording]:
            blocks.append(Table(("criterion", "field", "old wording", "new wording"), wording))
        rows = [
            [c.criterion, c.check, number(c.old), number(c.new)]
            for c in self.checks
            if c.role != "veto" or c.old != c.new
        ]
        blocks.append(Table(("criterion", "check", "old", "new"), rows))
        if not self.same_pair:
            blocks.append(Text("Scores under these two cannot be compared; regrade.", "warn"))
        return blocks


@dataclass(frozen=True, repr=False, kw_only=True)
class DriftResult(Result):
    """`to_frame()` has a row for each rate that was compared."""

    drifted: bool
    judges: dict[str, "Drift"]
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
        meanings = {"tpr": "TPR (bad caught)", "tnr": "TNR (good accepted)", "accuracy": "accuracy"}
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


@dataclass(frozen=True, kw_only=True, repr=False)
class ReportResult(Result):
    """Where the report is. `status` and `at` are those of the recorded run, if a config was given.

    `changes` says how the project differs from that run.
    """

    report: str
    status: str | None = None
    at: str | None = None
    changes: Sequence[str] = ()
    _rerun: str = ""

    def _records(self) -> Sequence[object]:
        return [self.to_dict()]

    def _view(self) -> list[Block]:
        blocks: list[Block] = [Text(f"Report: {nearby(self.report)}")]
        if self.status:
            blocks.append(Text(f"The run of {self.at} was {self.status}.", TONES[self.status]))
        if self.changes:
            blocks.append(Text(f"It is out of date; rerun `{self._rerun}`. Since then:", "warn"))
        return blocks + [Text(f"  {change}", "warn") for change in self.changes]
