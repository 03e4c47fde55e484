"""`axcal verify`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from axcal.certificates.gate import Gate, check_gate
from axcal.decision.checks import unchecked
from axcal.formats.tables.reading import TableSource
from axcal.project.loading import ConfigSource, load_project
from axcal.report.result import Result
from axcal.report.terminal.certification import attempt_warnings, checks_of
from axcal.report.view import PROVISIONAL, TONES, Block, GateCase, Heading, Table, Text


def verify(
    config: ConfigSource = ".",
    *,
    judge: str | None = None,
    require: Literal["provisional", "certified"] = "provisional",
    require_data: bool = False,
    trust: Sequence[str | PathLike[str]] | str | PathLike[str] = (),
    good: TableSource | None = None,
    labelled: TableSource | None = None,
    labels: TableSource | None = None,
    tuning: TableSource | None = None,
) -> "VerifyResult":
    """Check, offline, that a valid certificate covers every criterion as things are now.

    The result is true when one does. `require` is the least status that will do. Data that is not
    here is not rechecked, which fails only under `require_data`. With `trust`, files of Ed25519
    public keys, a certificate must be signed by one of them.
    """
    project = load_project(config, good=good, labelled=labelled, labels=labels, tuning=tuning)
    keys = [Path(trust)] if isinstance(trust, str | PathLike) else [Path(key) for key in trust]
    gate = check_gate(project, judge, require=require, require_data=require_data, trust=keys)
    return VerifyResult(gate)


@dataclass(frozen=True, repr=False)
class VerifyResult(Result):
    """`to_frame()` has a row for each criterion."""

    _gate: Gate

    @property
    def valid(self) -> bool:
        return self._gate.open

    @property
    def exit_code(self) -> int:
        return 0 if self.valid else 1

    def to_dict(self) -> dict[str, Any]:
        criteria = {row.pop("criterion"): row for row in self._records()}
        statuses = {row["status"] for row in criteria.values()}
        return {
            "valid": self.valid,
            "status": max(statuses) if self.valid else None,
            "criteria": criteria,
            "problems": self._gate.all_problems,
            "notes": list(self._notes()),
            "judges": {
                name: {
                    "valid": not finding.problems,
                    "certificate": str(finding.path) if finding.path.exists() else None,
                    "problems": finding.problems,
                }
                for name, finding in self._gate.findings.items()
            },
        }

    def _records(self) -> list[dict[str, Any]]:
        rows = []
        for id, name in self._gate.graders.items():
            held = self._gate.findings[name].certificate if name else None
            status = held.criteria[id].status if held else None
            expires = held.expires.isoformat() if held else None
            rows.append({"criterion": id, "judge": name, "status": status, "expires": expires})
        return rows

    def _cases(self) -> list[GateCase]:
        cases = []
        for row in self._records():
            id, status = row["criterion"], row["status"]
            held = f"{row['judge']} is {status}" if status else "; ".join(self._gate.problems[id])
            cases.append(GateCase(id, "certificate", bool(status), held, status == "provisional"))
        return cases

    def _notes(self) -> Iterator[str]:
        for name in dict.fromkeys(filter(None, self._gate.graders.values())):
            finding = self._gate.findings[name]
            attempts = finding.certificate.attempts.model_dump() if finding.certificate else {}
            notes = [*finding.notes, *attempt_warnings(attempts)]
            if held := finding.certificate:
                checks = checks_of({"checks": held.checks})
                for id in (id for id, grader in self._gate.graders.items() if grader == name):
                    notes += [
                        f"{id}: {n}" for n in unchecked([c for c in checks if c.criterion == id])
                    ]
            yield from (f"{name}: {note}" for note in notes)

    def _view(self) -> list[Block]:
        rows = self._records()
        cells = [
            [
                *(row["criterion"], row["judge"] or "-"),
                Text(row["status"] or "not covered", TONES.get(row["status"], "bad")),
                (row["expires"] or "-")[:10],
            ]
            for row in rows
        ]
        blocks: list[Block] = [
            Heading("Valid: a certificate covers every criterion", "good")
            if self.valid
            else Heading("Not valid: no certificate fits what is here now", "bad"),
            Table(("criterion", "judge", "status", "expires"), cells),
            *(Text(problem, "bad") for problem in self._gate.all_problems),
            *(Text(note, "warn") for note in self._notes()),
        ]
        if any(row["status"] == "provisional" for row in rows):
            blocks.append(Text(PROVISIONAL, "warn"))
        if not self.valid:
            held = any(
                finding.certificate for finding in self._gate.findings.values() if finding.problems
            )
            undo = "undo any change that was not meant, or " if held else ""
            sign = " --sign KEY" * any("signed" in problem for problem in self._gate.all_problems)
            blocks.append(Text(f"Next: {undo}run `axcal certify{sign}`."))
        return blocks
