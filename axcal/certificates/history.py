"""A project's certificates, past and present, and how two of them differ."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from axcal.certificates.certificate import Certificate, read_certificate
from axcal.certificates.changes import changes, data_change
from axcal.certificates.gate import check_gate
from axcal.certificates.ledger import Ledger
from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.core.rubric import WORDING
from axcal.core.text import listing
from axcal.decision.checks import Check
from axcal.project.loading import Project

_ID_LENGTH = 8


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


@dataclass(frozen=True, kw_only=True)
class CertificateDiff:
    old: str
    new: str
    same_pair: bool
    changes: list[str]
    wording: list[WordingChange]
    checks: list[CheckChange]


class History:
    """Every certificate under `certificates/`. `notes` name the files that could not be read."""

    def __init__(self, project: Project):
        self._project = project
        self._found: dict[Path, Certificate] = {}
        self.notes: list[Note] = []
        for path in sorted(project.certificates.rglob("*.json")):
            try:
                self._found[path] = read_certificate(path, project)
            except InputError as error:
                self.notes.append(Note("unreadable_certificate", error=error))

    def issued(self) -> list[Issued]:
        """Oldest first."""
        ledger, rows = Ledger(self._project), []
        in_place = {v.path: v for v in check_gate(self._project).validations.values()}
        current = {self._found[path].digest for path in in_place if path in self._found}
        for path, certificate in self._found.items():
            if path not in in_place and certificate.digest in current:
                continue  # Its successor was never written.
            expires = certificate.expires
            if path in in_place:
                state = next(iter(in_place[path].problems), "valid")
                expires = min(in_place[path].expires.values(), default=expires)
            else:
                withdrawals = (ledger.withdrawal(certificate, id) for id in certificate.granted)
                state = next(filter(None, withdrawals), "replaced")
            rows.append(
                Issued(
                    id=certificate.digest[:_ID_LENGTH],
                    judge=certificate.name,
                    status=certificate.status,
                    rubric=f"{certificate.rubric['name']} {certificate.rubric['version']}",
                    issued=certificate.issued,
                    expires=expires,
                    state=state,
                    path=str(path),
                )
            )
        return sorted(rows, key=lambda row: row.issued)

    def diff(self, older: str, newer: str) -> CertificateDiff:
        """Each is a file, or an id from the list."""
        old, new = self._named(older), self._named(newer)
        found = changes(old, new)
        for key in old.data | new.data:
            found += data_change(key, old.data.get(key), new.data.get(key))
        if old.models_answered != new.models_answered:
            was, now = (listing(c.models_answered) or "none" for c in (old, new))
            found.append(f"the model that answered changed from {was} to {now}")
        before, after = ({c["id"]: c for c in x.rubric["criteria"]} for x in (old, new))
        earlier, later = ({(c.criterion, c.title): c for c in x.checks} for x in (old, new))
        return CertificateDiff(
            old=old.digest[:_ID_LENGTH],
            new=new.digest[:_ID_LENGTH],
            same_pair=old.pair_hash == new.pair_hash,
            changes=found,
            wording=[
                WordingChange(id, key, before[id].get(key), after[id].get(key))
                for id in before
                for key in WORDING
                if id in after and before[id].get(key) != after[id].get(key)
            ],
            checks=[
                CheckChange(
                    *key, check.role, *_figures(earlier.get(key)), *_figures(later.get(key))
                )
                for key, check in (earlier | later).items()
            ],
        )

    def _named(self, name: str) -> Certificate:
        if Path(name).is_file():
            return read_certificate(Path(name), self._project)
        by_digest = {certificate.digest: certificate for certificate in self._found.values()}
        if len(matches := [digest for digest in by_digest if digest.startswith(name)]) != 1:
            ids = listing(digest[:_ID_LENGTH] for digest in by_digest)
            raise InputError(
                f"{name!r} is no file, nor the id of one certificate; there are: {ids}"
            )
        return by_digest[matches[0]]


def _figures(check: Check | None) -> tuple[float | None, str | None]:
    return (check.value, check.outcome) if check else (None, None)
