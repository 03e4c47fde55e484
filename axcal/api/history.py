"""`axcal history`."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from os import PathLike
from pathlib import Path

from axcal.certificates.certificate import Certificate, read_certificate
from axcal.certificates.changes import changes, data_change
from axcal.certificates.gate import check_gate
from axcal.certificates.ledger import Ledger
from axcal.core.errors import InputError
from axcal.core.rubric import WORDING
from axcal.core.text import listing
from axcal.decision.checks import Check
from axcal.project.loading import ConfigSource, Project, load_project
from axcal.report.result import Result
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
        return HistoryResult(certificates=_listed(project, found), notes=notes)
    if isinstance(diff, str) or len(diff) != 2:
        raise InputError("diff: name two certificates, the older first")
    old, new = (_named(str(name), found) for name in diff)
    return _difference(old, new)


def _listed(project: Project, found: dict[Path, Certificate]) -> "list[Issued]":
    ledger = Ledger(project.certificates)
    now = {f.path: f.problems for f in check_gate(project).findings.values()}

    def state(path: Path, held: Certificate) -> str:
        if path in now:
            return now[path][0] if now[path] else "valid"
        return next(filter(None, (ledger.withdrawal(held, id) for id in held.granted)), "replaced")

    rows = [
        Issued(
            id=held.digest[:_ID_LENGTH],
            judge=held.name,
            status=held.status,
            rubric=f"{held.rubric['name']} {held.rubric['version']}",
            issued=held.issued,
            expires=held.expires,
            state=state(path, held),
            path=str(path),
        )
        for path, held in found.items()
    ]
    return sorted(rows, key=lambda row: row.issued)


def _named(name: str, found: dict[Path, Certificate]) -> Certificate:
    if Path(name).is_file():
        return read_certificate(Path(name))
    matches = {held.digest: held for held in found.values() if held.digest.startswith(name)}
    if len(matches) != 1:
        ids = listing(dict.fromkeys(held.digest[:_ID_LENGTH] for held in found.values()))
        raise InputError(f"{name!r} is no file, nor the id of one certificate; there are: {ids}")
    return matches.popitem()[1]


def _difference(old: Certificate, new: Certificate) -> "DifferenceResult":
    found = changes(old, new)
    for key in old.data | new.data:
        found += data_change(key, old.data.get(key), new.data.get(key))
    if old.models_answered != new.models_answered:
        was, now = (listing(held.models_answered) or "none" for held in (old, new))
        found.append(f"the model that answered changed from {was} to {now}")
    before, after = ({c["id"]: c for c in held.rubric["criteria"]} for held in (old, new))
    earlier, later = ({(c.criterion, c.title): c for c in held.measured()} for held in (old, new))
    return DifferenceResult(
        old=old.digest[:_ID_LENGTH],
        new=new.digest[:_ID_LENGTH],
        same_pair=old.pair == new.pair,
        changes=found,
        wording=[
            WordingChange(id, key, before[id].get(key), after[id].get(key))
            for id in before
            for key in WORDING
            if id in after and before[id].get(key) != after[id].get(key)
        ],
        checks=[
            CheckChange(*key, check.role, *_figures(earlier.get(key)), *_figures(later.get(key)))
            for key, check in (earlier | later).items()
        ],
    )


def _figures(check: Check | None) -> tuple[float | None, str | None]:
    return (check.value, check.outcome) if check else (None, None)


@dataclass(frozen=True, kw_only=True)
class Issued:
    """One certificate. `state` is `valid`, `replaced`, or why it fails verification."""

    id: str
    judge: str
    status: str
    rubric: str
    issued: datetime
    expires: datetime
    state: str
    path: str


@dataclass(frozen=True, repr=False, kw_only=True)
class HistoryResult(Result):
    """`notes` name the files that could not be read."""

    certificates: list[Issued]
    notes: list[str]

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


@dataclass(frozen=True)
class WordingChange:
    criterion: str
    field: str
    old: str | None
    new: str | None


@dataclass(frozen=True)
class CheckChange:
    criterion: str
    check: str
    role: str
    old: float | None
    old_outcome: str | None
    new: float | None
    new_outcome: str | None


@dataclass(frozen=True, repr=False, kw_only=True)
class DifferenceResult(Result):
    """`to_frame()` has a row for each check of either certificate."""

    old: str
    new: str
    same_pair: bool
    changes: list[str]
    wording: list[WordingChange]
    checks: list[CheckChange]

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
