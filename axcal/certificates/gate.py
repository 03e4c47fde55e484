"""The gate: does a valid certificate fit what is here now? It calls nothing and writes nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache, cached_property
from pathlib import Path

from axcal.certificates.certificate import (
    Certificate,
    bindings_of,
    path_of,
    read_certificate,
)
from axcal.certificates.changes import (
    Changes,
    changes_by_criterion,
    read_data,
)
from axcal.certificates.ledger import Ledger
from axcal.certificates.signing import verifier
from axcal.certificates.warnings import warnings_for
from axcal.core.errors import InputError, NotCertifiedError, unknown
from axcal.core.text import listing, plural
from axcal.decision.levels import BASIS_WORDS, below_defaults, reaches
from axcal.decision.status import GRANTED, preference
from axcal.project.loading import Project
from axcal.project.policy import LEVELS, Level
from axcal.project.reading import Reader

_CLOCK_SKEW = timedelta(minutes=5)
_LEAST_CONFIDENCE = 0.95


@dataclass(kw_only=True)
class Validation:
    """The state of one judge's certificate. `faults` has the criteria that each one bears on."""

    path: Path
    certificate: Certificate | None = None
    faults: Changes = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def problems(self) -> list[str]:
        return list(self.faults)

    def problems_for(self, criterion: str) -> list[str]:
        return [line for line, ids in self.faults.items() if ids is None or criterion in ids]

    def fail(self, *problems: str) -> None:
        self.faults |= dict.fromkeys(problems)


@dataclass(frozen=True, kw_only=True)
class Gate:
    """`graders` names the judge for each criterion, and `problems` say why some have none."""

    project: Project
    findings: dict[str, Validation]
    graders: dict[str, str | None]
    problems: dict[str, list[str]]

    @property
    def all_problems(self) -> list[str]:
        return list(dict.fromkeys(line for lines in self.problems.values() for line in lines))

    @cached_property
    def warnings(self) -> list[str]:
        """What to know about the certificates that grade."""
        lines = []
        for name in dict.fromkeys(filter(None, self.graders.values())):
            if held := self.findings[name].certificate:
                ids = [id for id, grader in self.graders.items() if grader == name]
                notes = [*self.findings[name].notes, *warnings_for(self.project, name, held, ids)]
                lines += [f"{name}: {note}" for note in dict.fromkeys(notes)]
        return lines

    @property
    def reader(self) -> Reader:
        return self.project.reader

    @property
    def open(self) -> bool:
        return all(self.graders.values())

    def demand(self) -> None:
        """Raise NotCertifiedError unless every criterion is covered."""
        if not self.open:
            lines = "".join(f"\n  {problem}" for problem in self.all_problems)
            command = self.project.command("certify")
            raise NotCertifiedError(f"no valid certificate; run `{command}`.{lines}")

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
    min_level: Level | None = None,
    allow_unlevelled: bool = False,
) -> Gate:
    """`require` is the least status that will do; `trust` are public keys, one of which signed.

    `min_level` is a floor that the config cannot lower. With `allow_unlevelled`, a certificate
    that rests on examples or on a program's labels meets it.
    """
    if require not in GRANTED:
        raise InputError(f"require: {unknown('status', require, GRANTED)}")
    if min_level is not None and min_level not in LEVELS:
        raise InputError(f"min_level: {unknown('level', min_level, LEVELS)}")
    names, criteria = project.select(judge)
    ledger = Ledger(project.certificates)
    data = cache(lambda: read_data(project))
    trusted = verifier(trust) if trust else None
    findings = {}
    for name in names:
        finding = findings[name] = _validate(project, name, ledger)
        if held := finding.certificate:
            changed, absent = data().compare(held.data)
            finding.fail(*changed)
            for key in absent:
                line = f"the `{key}` data is not here, so it was not rechecked"
                if require_data:
                    finding.fail(f"{line}; supply it (in Python, as `{key}=`)")
                else:
                    finding.notes.append(line)
            if trusted and not trusted(held.digest, held.signature):
                state = "signed by a trusted key" if held.signature else "signed"
                finding.fail(f"the certificate is not {state}")

    def lacks(name: str, id: str) -> list[str]:
        held = findings[name].certificate
        if (problems := findings[name].problems_for(id)) or not held:
            return problems
        status = held.criteria[id].status if id in held.criteria else "not measured"
        if status not in ("certified", require):
            return [f"{status} for {id}, and not {require}"]
        return list(_below(held, id, min_level, allow_unlevelled)) if min_level else []

    graders: dict[str, str | None] = {}
    problems: dict[str, list[str]] = {}
    for id in (criterion.id for criterion in criteria):
        found = {name: lacks(name, id) for name in project.candidates(id) if name in findings}
        able = [
            (
                preference(
                    held.criteria[id].status, held.cost_per_call, held.criteria[id].accuracy
                ),
                n,
            )
            for n in found
            if not found[n] and (held := findings[n].certificate)
        ]
        graders[id] = min(able)[1] if able else None
        if not able:
            lines = [f"{name}: {line}" for name, own in found.items() for line in own]
            problems[id] = lines or [f"no judge is given the criterion {id}"]
    return Gate(project=project, findings=findings, graders=graders, problems=problems)


def _validate(project: Project, name: str, ledger: Ledger) -> Validation:
    finding, judge = Validation(path=path_of(project, name)), project.judges[name]
    try:
        if not finding.path.exists():
            raise InputError(_why_absent(name, ledger))
        held = finding.certificate = read_certificate(finding.path)
        bindings = bindings_of(project, name)
    except InputError as error:
        _ = ledger.entries  # A damaged ledger is bad input, and no finding.
        finding.fail(str(error))
        return finding
    finding.faults = changes_by_criterion(held, bindings, apart=judge.asks_apart)
    if held.also_bound is not None and held.also_bound != (bound := judge.also_bound()):
        differing = sorted({key for key, _ in bound.items() ^ held.also_bound.items()})
        finding.fail(f"the judge's {listing(differing)} changed")
    now = datetime.now(UTC)
    if held.expires <= now:
        finding.fail(f"the certificate expired on {held.expires:%Y-%m-%d}")
    if held.issued > now + _CLOCK_SKEW:
        finding.fail(
            f"the certificate was issued on {held.issued:%Y-%m-%d at %H:%M} UTC, which is in the "
            "future; check the clocks"
        )
    for id in held.granted:
        if reason := ledger.withdrawal(held, id):
            line = f"the certificate was {reason}"
            finding.faults[line] = {id, *(finding.faults.get(line) or ())}
    return finding


def _below(held: Certificate, id: str, floor: Level, allow_unlevelled: bool) -> Iterator[str]:
    """Why a certificate does not meet `--min-level`."""
    basis, level = held.basis(id), held.level(id)
    if basis in ("examples", "program"):
        if not allow_unlevelled:
            yield f"{id} was certified {BASIS_WORDS[basis]}; --allow-unlevelled accepts it"
    elif held.criteria[id].status != "certified" or not reaches(level, floor):
        yield f"{id} has {f'the level {level}' if level else 'no level'}, and {floor} is required"
    if basis != "examples" and (confidence := held.attempts.confidence) < _LEAST_CONFIDENCE:
        yield (
            f"after {plural(held.attempts.made, 'attempt')} its overall confidence is "
            f"{confidence:.1%}, and a level needs {_LEAST_CONFIDENCE:.0%}"
        )
    weak = below_defaults(held.policy[id])
    for key in sorted(weak.keys() & {"min_consistency", "max_error_rate"}):
        yield f"{id} was certified with {weak[key]}, which is too weak for a level"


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
