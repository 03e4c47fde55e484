"""`axcal verify`."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Literal

from axcal.certificates.gate import Gate, check_gate
from axcal.decision.levels import lowest
from axcal.decision.status import STATUSES, Status
from axcal.formats.tables.reading import TableSource
from axcal.project.loading import ConfigSource, load_project
from axcal.project.policy import Level
from axcal.report.result import Result
from axcal.report.view import PROVISIONAL, TONES, Block, GateCase, Heading, Table, Text


def verify(
    config: ConfigSource = ".",
    *,
    judge: str | None = None,
    require: Literal["provisional", "certified"] = "provisional",
    require_data: bool = False,
    trust: Sequence[str | PathLike[str]] | str | PathLike[str] = (),
    min_level: Level | None = None,
    allow_unlevelled: bool = False,
    good: TableSource | None = None,
    labelled: TableSource | None = None,
    labels: TableSource | None = None,
    tuning: TableSource | None = None,
) -> "VerifyResult":
    """Check, offline, that a valid certificate covers every criterion as things are now.

    The result is true when one does. `require` is the least status that will do. Data that is not
    here is not rechecked, which fails only under `require_data`. With `trust`, files of Ed25519
    public keys, a certificate must be signed by one of them. `min_level` is a floor that the config
    cannot lower; with `allow_unlevelled`, a certificate that rests on examples or on a program's
    labels meets it.
    """
    project = load_project(config, good=good, labelled=labelled, labels=labels, tuning=tuning)
    keys = [Path(trust)] if isinstance(trust, str | PathLike) else [Path(key) for key in trust]
    gate = check_gate(
        project,
        judge,
        require=require,
        require_data=require_data,
        trust=keys,
        min_level=min_level,
        allow_unlevelled=allow_unlevelled,
    )
    criteria = {id: _coverage(gate, id) for id in gate.graders}
    statuses = [covered.status for covered in criteria.values() if covered.status]
    sign = ("--sign", "KEY") if keys else ()
    return VerifyResult(
        valid=gate.open,
        status=max(statuses, key=STATUSES.index) if gate.open else None,
        level=lowest(covered.level for covered in criteria.values()),
        criteria=criteria,
        problems=gate.all_problems,
        notes=gate.warnings,
        judges={
            name: Validity(
                valid=not finding.problems,
                certificate=str(finding.path) if finding.path.exists() else None,
                problems=finding.problems,
            )
            for name, finding in gate.findings.items()
        },
        _gate=gate,
        _certify=project.command("certify", *sign),
    )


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


def _coverage(gate: Gate, id: str) -> Coverage:
    name = gate.graders[id]
    if not (name and (held := gate.findings[name].certificate)):
        return Coverage()
    return Coverage(
        judge=name, status=held.criteria[id].status, expires=held.expires, level=held.level(id)
    )


@dataclass(frozen=True, repr=False, kw_only=True)
class VerifyResult(Result):
    """`status` is that of the worst criterion. `to_frame()` has a row for each criterion."""

    valid: bool
    status: Status | None
    level: Level | None
    criteria: dict[str, Coverage]
    problems: list[str]
    notes: list[str]
    judges: dict[str, Validity]
    _gate: Gate
    _certify: str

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
        if not self.valid:
            held = any(judge.certificate and judge.problems for judge in self.judges.values())
            undo = "undo any change that was not meant, or " if held else ""
            blocks.append(Text(f"Next: {undo}run `{self._certify}`."))
        return blocks
