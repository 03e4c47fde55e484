"""`axcal history`."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from axcal.certificates.certificate import Certificate, read_certificate
from axcal.certificates.changes import changes, data_change
from axcal.certificates.gate import check_gate
from axcal.certificates.ledger import Ledger
from axcal.core.errors import InputError
from axcal.core.rubric import WORDING
from axcal.core.text import listing
from axcal.project.loading import ConfigSource, Project, load_project
from axcal.report.result import Result, SummaryResult
from axcal.report.terminal.certification import checks_of
from axcal.report.view import TONES, Block, Heading, Table, Text, number

_ID_LENGTH = 8


def history(
    config: ConfigSource = ".", *, diff: Sequence[str | PathLike[str]] | None = None
) -> "HistoryResult | DifferenceResult":
    """List a project's certificates, oldest first.

    `diff` names two, by file or by id in that list, and gives what differs between them instead.
    """
    project = load_project(config)
    found, notes = {}, []
    for path in sorted(project.certificates.rglob("*.json")):
        try:
            found[path] = read_certificate(path)
        except InputError as error:
            notes.append(str(error))
    if not diff:
        return HistoryResult(_listed(project, found), notes)
    if isinstance(diff, str) or len(diff) != 2:
        raise InputError("diff: name two certificates, the older first")
    old, new = (_named(str(name), found) for name in diff)
    return DifferenceResult(_difference(old, new))


def _listed(project: Project, found: dict[Path, Certificate]) -> list[dict[str, Any]]:
    ledger = Ledger(project.certificates)
    now = {f.path: f.problems for f in check_gate(project).findings.values()}

    def state(path: Path, held: Certificate) -> str:
        if path in now:
            return now[path][0] if now[path] else "valid"
        return ledger.withdrawal(held) or "replaced"

    rows = [
        {
            "id": held.digest[:_ID_LENGTH],
            "judge": held.name,
            "status": held.status,
            "rubric": f"{held.rubric['name']} {held.rubric['version']}",
            "issued": held.issued.isoformat(),
            "expires": held.expires.isoformat(),
            "state": state(path, held),
            "path": str(path),
        }
        for path, held in found.items()
    ]
    return sorted(rows, key=lambda row: row["issued"])


def _named(name: str, found: dict[Path, Certificate]) -> Certificate:
    if Path(name).is_file():
        return read_certificate(Path(name))
    matches = {held.digest: held for held in found.values() if held.digest.startswith(name)}
    if len(matches) != 1:
        ids = listing(dict.fromkeys(held.digest[:_ID_LENGTH] for held in found.values()))
        raise InputError(f"{name!r} is no file, nor the id of one certificate; there are: {ids}")
    return matches.popitem()[1]


def _difference(old: Certificate, new: Certificate) -> dict[str, Any]:
    found = changes(old, new)
    for key in old.data | new.data:
        found += data_change(key, old.data.get(key), new.data.get(key))
    if old.models_answered != new.models_answered:
        was, now = (listing(held.models_answered) or "none" for held in (old, new))
        found.append(f"the model that answered changed from {was} to {now}")
    before, after = ({c["id"]: c for c in held.rubric["criteria"]} for held in (old, new))
    checks: dict[tuple[str, str], dict[str, Any]] = {}
    for side, held in (("old", old), ("new", new)):
        for check in checks_of({"checks": held.checks}):
            row = {"criterion": check.criterion, "check": check.title, "role": check.role}
            row |= dict.fromkeys(("old", "old_outcome", "new", "new_outcome"))  # type: ignore[arg-type]
            checks.setdefault((check.criterion, check.title), row).update(
                {side: check.value, f"{side}_outcome": check.outcome}
            )
    return {
        "old": old.digest[:_ID_LENGTH],
        "new": new.digest[:_ID_LENGTH],
        "same_pair": old.pair == new.pair,
        "changes": found,
        "wording": [
            {"criterion": id, "field": key, "old": before[id].get(key), "new": after[id].get(key)}
            for id in before
            for key in WORDING
            if id in after and before[id].get(key) != after[id].get(key)
        ],
        "checks": list(checks.values()),
    }


@dataclass(frozen=True, repr=False)
class HistoryResult(Result):
    _certificates: list[dict[str, Any]]
    _notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return {"certificates": self._certificates, "notes": self._notes}

    def _records(self) -> list[dict[str, Any]]:
        return self._certificates

    def _view(self) -> list[Block]:
        rows = [
            [
                *(c["id"], c["judge"], Text(c["status"], TONES[c["status"]]), c["rubric"]),
                *(c["issued"][:10], c["expires"][:10], c["state"]),
            ]
            for c in self._certificates
        ]
        header = ("id", "judge", "status", "rubric", "issued", "expires", "state")
        listed = Table(header, rows) if rows else Text("No certificates yet; run `axcal certify`.")
        return [listed, *(Text(note, "warn") for note in self._notes)]


class DifferenceResult(SummaryResult):
    """`to_frame()` has a row for each check of either certificate."""

    def _records(self) -> list[dict[str, Any]]:
        return list(self._summary["checks"])

    def _view(self) -> list[Block]:
        summary = self._summary
        blocks: list[Block] = [Heading(f"From {summary['old']} to {summary['new']}")]
        blocks += map(Text, summary["changes"] or ["Nothing that they bind has changed."])
        if wording := [[value or "-" for value in row.values()] for row in summary["wording"]]:
            blocks.append(Table(("criterion", "field", "old wording", "new wording"), wording))
        rows = [
            [c["criterion"], c["check"], number(c["old"]), number(c["new"])]
            for c in summary["checks"]
            if c["role"] != "veto" or c["old"] != c["new"]
        ]
        blocks.append(Table(("criterion", "check", "old", "new"), rows))
        if not summary["same_pair"]:
            blocks.append(
                Text("Scores graded under these two cannot be compared; regrade.", "warn")
            )
        return blocks
