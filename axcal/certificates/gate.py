"""The gate: does a valid certificate fit what is here now? It calls nothing and writes nothing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import Any

from axcal.certificates.certificate import (
    Certificate,
    bindings_of,
    outdated,
    path_of,
    read_certificate,
)
from axcal.certificates.changes import changes, data_change
from axcal.certificates.ledger import Ledger
from axcal.certificates.signing import verifier
from axcal.core.errors import InputError, NotCertifiedError, unknown
from axcal.core.text import listing
from axcal.decision.checks import unchecked
from axcal.decision.status import GRANTED, preference
from axcal.degradation.recipes import OPERATORS_VERSION
from axcal.project.data import REWORDED, read_source, summarise
from axcal.project.loading import Project


@dataclass(kw_only=True)
class Finding:
    """The state of one judge's certificate. It is valid when there is no problem."""

    path: Path
    certificate: Certificate | None = None
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Gate:
    """`graders` names the judge for each criterion, and `problems` say why some have none."""

    findings: dict[str, Finding]
    graders: dict[str, str | None]
    problems: dict[str, list[str]]

    @property
    def all_problems(self) -> list[str]:
        return list(dict.fromkeys(line for lines in self.problems.values() for line in lines))

    @property
    def warnings(self) -> list[str]:
        """What to know about the certificates that grade."""
        lines = []
        for name in dict.fromkeys(filter(None, self.graders.values())):
            held, notes = self.findings[name].certificate, list(self.findings[name].notes)
            for id in (id for id, grader in self.graders.items() if grader == name):
                checks = held.measured(id) if held else []
                notes += [f"{id}: {line}" for line in unchecked(checks)]
            lines += [f"{name}: {note}" for note in notes]
        return lines

    @property
    def open(self) -> bool:
        return all(self.graders.values())

    def demand(self) -> None:
        """Raise NotCertifiedError unless every criterion is covered."""
        if not self.open:
            lines = "".join(f"\n  {problem}" for problem in self.all_problems)
            raise NotCertifiedError(f"no valid certificate; run `axcal certify`.{lines}")

    def certificates(self) -> dict[str, Certificate]:
        """The certificate that covers each criterion."""
        self.demand()
        found = {id: name and self.findings[name].certificate for id, name in self.graders.items()}
        return {id: certificate for id, certificate in found.items() if certificate}


def check_gate(
    project: Project,
    judge: str | None = None,
    *,
    require: str = "provisional",
    require_data: bool = False,
    trust: Sequence[Path] = (),
) -> Gate:
    """`require` is the least status that will do; `trust` are public keys, one of which signed."""
    if require not in GRANTED:
        raise InputError(f"require: {unknown('status', require, GRANTED)}")
    names, criteria = project.select(judge)
    ledger = Ledger(project.certificates)
    summary = cache(partial(_summary, project))
    trusted = verifier(trust) if trust else None
    findings = {}
    for name in names:
        finding = findings[name] = _examine(project, name, ledger)
        if certificate := finding.certificate:
            _recheck_data(project, certificate, finding, summary, require_data)
            if trusted and not trusted(certificate.digest, certificate.signature):
                state = "signed by a trusted key" if certificate.signature else "signed"
                finding.problems.append(f"the certificate is not {state}")

    graders: dict[str, str | None] = {}
    problems: dict[str, list[str]] = {}
    for criterion in criteria:
        able, lacks = [], []
        for name in (name for name in project.candidates(criterion.id) if name in findings):
            certificate = findings[name].certificate
            if findings[name].problems or not certificate:
                lacks += [f"{name}: {problem}" for problem in findings[name].problems]
                continue
            standing = certificate.criteria[criterion.id]
            if standing.status in ("certified", require):
                rank = preference(standing.status, certificate.cost_per_call, standing.accuracy)
                able.append((rank, name))
            else:
                lacks.append(f"{name}: {standing.status} for {criterion.id}, and not {require}")
        graders[criterion.id] = min(able)[1] if able else None
        if not able:
            problems[criterion.id] = lacks or [f"no judge is given the criterion {criterion.id}"]
    return Gate(findings=findings, graders=graders, problems=problems)


def _examine(project: Project, name: str, ledger: Ledger) -> Finding:
    finding = Finding(path=path_of(project, name))
    if not finding.path.exists():
        finding.problems.append(_why_absent(name, ledger))
        return finding
    try:
        certificate = finding.certificate = read_certificate(finding.path)
    except InputError as error:
        finding.problems.append(str(error))
        return finding
    finding.problems += changes(certificate, bindings_of(project, name))
    finding.notes += [note for note in certificate.notes if note.startswith(REWORDED)]
    finding.notes += [*certificate.attempts.warnings(), *_upgrades(project, name, certificate)]
    if certificate.expires <= datetime.now(UTC):
        finding.problems.append(f"the certificate expired on {certificate.expires:%Y-%m-%d}")
    if reason := ledger.withdrawal(certificate):
        finding.problems.append(f"the certificate was {reason}")
    return finding


def _upgrades(project: Project, name: str, held: Certificate) -> Iterator[str]:
    """What axcal has corrected since the certificate was issued. None of it voids one."""
    if parts := outdated(held.versions, project.judges[name].versions()):
        yield (
            f"Its verdicts rest on an older version of axcal's {listing(parts)}; "
            f"`{project.command('certify', '--fresh')}` measures it with today's."
        )
    planted = any(check.evidence == "planted" for check in held.measured())
    if planted and held.operators_version != OPERATORS_VERSION:
        yield (
            "axcal has corrected its planted defects since; "
            f"`{project.command('certify')}` plants today's, and pays only for those."
        )


def _why_absent(name: str, ledger: Ledger) -> str:
    events = [
        entry for entry in ledger.entries if entry.judge == name and entry.event != "calibrate"
    ]
    if not events:
        return "no certificate has been issued"
    last = events[-1]
    if last.event == "drift":
        return f"no certificate: `axcal drift` withdrew it on {last.at:%Y-%m-%d}: {last.reason}"
    missed = [f"{status} for {id}" for id, status in last.statuses.items() if status not in GRANTED]
    if not missed:
        return f"no certificate, though one was issued on {last.at:%Y-%m-%d}; was it committed?"
    withdrawn = ", and its certificate withdrawn" if last.reason else ""
    return f"no certificate: on {last.at:%Y-%m-%d} it was {', '.join(missed)}{withdrawn}"


def _summary(project: Project, key: str) -> dict[str, Any] | None:
    """What a data key holds now, or None when its files are not here."""
    source = project.sources[key]
    files = source if isinstance(source, list) else [source]
    if files and all(isinstance(file, Path) and not file.exists() for file in files):
        return None
    return summarise(project, key, read_source(project, key))


def _recheck_data(
    project: Project,
    certificate: Certificate,
    finding: Finding,
    summary: Callable[[str], dict[str, Any] | None],
    required: bool,
) -> None:
    for key in certificate.data | project.sources:
        old = certificate.data.get(key)
        try:
            new = summary(key) if key in project.sources else None
        except InputError as error:
            finding.problems.append(f"the `{key}` data changed, and no longer reads: {error}")
            continue
        named = getattr(project.config, key)
        if old and not new and key in project.sources and old["file"] not in (None, named):
            finding.problems.append(f"the `{key}` data changed to {named}, which is not here")
        elif old and not new and (key in project.sources or not old["file"]):
            absent = f"the `{key}` data is not here, so it was not rechecked"
            if required:
                finding.problems.append(f"{absent}; supply it (in Python, as `{key}=`)")
            else:
                finding.notes.append(absent)
        else:
            finding.problems += data_change(
                key, old, new or ({} if key in project.sources else None)
            )
