"""The gate: does a valid certificate fit what is here now? It calls nothing and writes nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache, cached_property
from pathlib import Path

from axcal.certificates.certificate import Certificate, bindings_of, path_of, read_certificate
from axcal.certificates.changes import Changes, changes_by_criterion, read_data
from axcal.certificates.findings import cover_of, unanswered
from axcal.certificates.ledger import Ledger
from axcal.certificates.recorded import changed_rows
from axcal.certificates.signing import verifier
from axcal.certificates.warnings import warnings_for
from axcal.core.errors import InputError, NotCertifiedError, unknown
from axcal.core.notes import Note
from axcal.core.policy import LEVELS, Level
from axcal.decision.checks import unchecked
from axcal.decision.levels import BASIS_WORDS, GRANTED, below_defaults, preference, reaches
from axcal.project.loading import Project

_CLOCK_SKEW = timedelta(minutes=5)


@dataclass(frozen=True, kw_only=True)
class Requirements:
    """What the gate asks of a certificate, beyond being valid.

    Attributes:
        status: The least status that will do.
        data: Whether data that is not here to recheck fails.
        trust: Files of public keys, one of which must have signed.
        min_level: A floor that the config cannot lower.
        allow_unlevelled: Whether one that rests on examples or a program's labels meets the floor.
        spot_checks: Whether a withdrawal by spot checks counts.
    """

    status: str = "provisional"
    data: bool = False
    trust: Sequence[Path] = ()
    min_level: Level | None = None
    allow_unlevelled: bool = False
    spot_checks: bool = True

    def __post_init__(self) -> None:
        if self.status not in GRANTED:
            raise InputError(f"require: {unknown('status', self.status, GRANTED)}")
        if self.min_level is not None and self.min_level not in LEVELS:
            raise InputError(f"min_level: {unknown('level', self.min_level, LEVELS)}")

    def unmet(self, certificate: Certificate, id: str) -> Iterator[Note]:
        record = certificate.criteria.get(id)
        if not record or record.status not in ("certified", self.status):
            status = record.status if record else "not measured"
            yield Note("status_too_low", status=status, criterion=id, required=self.status)
        elif self.min_level:
            yield from self._below_the_floor(certificate, id, self.min_level)

    def _below_the_floor(self, certificate: Certificate, id: str, floor: Level) -> Iterator[Note]:
        record = certificate.criteria[id]
        if record.basis in ("examples", "program"):
            if not self.allow_unlevelled:
                yield Note("unlevelled", criterion=id, basis=BASIS_WORDS[record.basis])
        elif not record.level:
            yield Note("no_level", criterion=id, required=floor)
        elif record.status != "certified" or not reaches(record.level, floor):
            yield Note("level_too_low", criterion=id, level=record.level, required=floor)
        weak = below_defaults(certificate.policy[id])
        for key in sorted(weak.keys() & {"min_consistency", "max_error_rate"}):
            yield Note("too_weak_for_a_level", criterion=id, setting=weak[key])


@dataclass(kw_only=True)
class Validation:
    """The state of one judge's certificate.

    Attributes:
        certificate: With the levels that it has today, which spot checks may have changed.
        expires: By criterion, as spot checks may have renewed it.
        faults: Each with the criteria that it bears on.
    """

    path: Path
    certificate: Certificate | None = None
    expires: dict[str, datetime] = field(default_factory=dict)
    faults: Changes = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    fell_in_spot_checks: bool = False

    @property
    def problems(self) -> list[str]:
        return list(self.faults)

    def problems_for(self, criterion: str) -> list[str]:
        return [line for line, ids in self.faults.items() if ids is None or criterion in ids]

    def fail(self, *problems: str) -> None:
        self.faults |= dict.fromkeys(problems)

    def fail_for(self, criterion: str, problem: str) -> None:
        self.faults[problem] = {criterion, *(self.faults.get(problem) or ())}


@dataclass(frozen=True, kw_only=True)
class Gate:
    """`graders` names the judge for each criterion, and `problems` say why some have none."""

    project: Project
    validations: dict[str, Validation]
    graders: dict[str, str | None]
    problems: dict[str, list[str]]

    @property
    def open(self) -> bool:
        return all(self.graders.values())

    @property
    def all_problems(self) -> list[str]:
        return list(dict.fromkeys(line for lines in self.problems.values() for line in lines))

    @cached_property
    def covering(self) -> dict[str, Certificate]:
        """The certificate of each criterion that has a grader."""
        graded = ((id, self.validations[name]) for id, name in self.graders.items() if name)
        return {id: found.certificate for id, found in graded if found.certificate}

    @cached_property
    def warnings(self) -> list[Note]:
        """What to know about the certificates that grade."""
        notes = []
        for name in dict.fromkeys(filter(None, self.graders.values())):
            ids = [id for id, grader in self.graders.items() if grader == name]
            own = warnings_for(self.project, name, self.covering[ids[0]], ids)
            for note in dict.fromkeys([*self.validations[name].notes, *own]):
                notes.append(Note("about", subject=name, note=note))
        return notes

    @property
    def unchecked(self) -> list[Note]:
        """The checks that there was no evidence for. A sound project may go without them."""
        return [
            Note("about", subject=f"{self.graders[id]}: {id}", note=note)
            for id, certificate in self.covering.items()
            if certificate.criteria[id].basis != "examples"
            for note in unchecked(certificate.checks_of(id))
        ]

    def demand(self) -> None:
        """Raise NotCertifiedError unless every criterion is covered."""
        if not self.open:
            lines = "".join(f"\n  {problem}" for problem in self.all_problems)
            if step := self.after_a_withdrawal:
                raise NotCertifiedError(f"no valid certificate.{lines}\n{step}")
            command = self.project.command("certify")
            raise NotCertifiedError(f"no valid certificate; run `{command}`.{lines}")

    @property
    def after_a_withdrawal(self) -> Note | None:
        """The next step where spot checks withdrew a certificate, which `certify` cannot undo."""
        if self.open or not any(found.fell_in_spot_checks for found in self.validations.values()):
            return None
        return Note("after_a_withdrawal", calibrate=self.project.command("calibrate"))


_VALID = Requirements()


def check_gate(project: Project, judge: str | None = None, required: Requirements = _VALID) -> Gate:
    """Validate the certificate of each judge, or of one, and pick a grader for each criterion."""
    names, criteria = project.select(judge)
    ledger, data = Ledger(project), cache(lambda: read_data(project))
    trusted = verifier(required.trust) if required.trust else None
    validations = {name: _validate(project, name, ledger, required) for name in names}
    for validation in validations.values():
        if not (certificate := validation.certificate):
            continue
        changed, absent = data().compare(certificate.data)
        validation.fail(*changed)
        if required.data:
            validation.fail(*(Note("data_required", key=key) for key in absent))
        else:
            validation.notes += [Note("data_absent", key=key) for key in absent]
        if trusted and not trusted(certificate.digest, certificate.signature):
            validation.fail(
                Note("signed_by_another") if certificate.signature else Note("unsigned")
            )
    graders, problems = {}, {}
    for id in (criterion.id for criterion in criteria):
        candidates = {n: validations[n] for n in project.candidates(id) if n in validations}
        graders[id], lines = _best_grader(id, candidates, required)
        if not graders[id]:
            problems[id] = lines or [Note("no_judge", criterion=id)]
    return Gate(project=project, validations=validations, graders=graders, problems=problems)


def _best_grader(
    id: str, candidates: dict[str, Validation], required: Requirements
) -> tuple[str | None, list[str]]:
    """The judge that grades a criterion, and what keeps each of the others from it."""
    able, problems = [], []
    for name, validation in candidates.items():
        certificate, own = validation.certificate, validation.problems_for(id)
        if certificate and not own:
            own += required.unmet(certificate, id)
        if certificate and not own:
            record = certificate.criteria[id]
            able.append(
                (preference(record.status, certificate.cost_per_call, record.accuracy), name)
            )
        problems += [f"{name}: {problem}" for problem in own]
    return (min(able)[1] if able else None), problems


def _validate(project: Project, name: str, ledger: Ledger, required: Requirements) -> Validation:
    found = Validation(path=path_of(project, name))
    try:
        if not found.path.exists():
            raise InputError(_why_absent(name, ledger))
        certificate = found.certificate = read_certificate(found.path, project)
        bindings = bindings_of(project, name)
    except InputError as error:
        _ = ledger.entries  # A damaged ledger is bad input, and no fault of the certificate.
        found.fail(str(error))
        return found
    per_criterion = project.judges[name].per_criterion
    found.faults = changes_by_criterion(certificate, bindings, per_criterion=per_criterion)
    found.fail(*certificate.faults, *changed_rows(certificate, project.judges[name]))
    now = datetime.now(UTC)
    if certificate.issued > now + _CLOCK_SKEW:
        found.fail(Note("issued_in_the_future", on=certificate.issued))
    records = dict(certificate.criteria)
    for id in certificate.granted:
        # No key signs what spot checks find, so where a signature is asked for they add nothing.
        cover = cover_of(ledger.findings, certificate, id, gains=not required.trust)
        records[id] = records[id].model_copy(update={"level": cover.level})
        found.expires[id] = cover.expires
        if cover.expires <= now:
            found.fail_for(id, Note("expired", on=cover.expires))
        if reason := ledger.withdrawal(certificate, id, spot_checks=required.spot_checks):
            found.fail_for(id, f"the certificate was {reason}")
            found.fell_in_spot_checks |= bool(unanswered(ledger.findings, certificate, id))
        rejections = (entry.at for entry in ledger.rejections(certificate, id))
        if earlier := [at for at in rejections if at < certificate.verdicts_from]:
            found.notes.append(Note("rejected_before", criterion=id, on=earlier[-1]))
    found.certificate = certificate.model_copy(update={"criteria": records})
    return found


def _why_absent(name: str, ledger: Ledger) -> Note:
    events = [e for e in ledger.entries if e.judge == name]
    if not events:
        return Note("never_issued")
    last = events[-1]
    if last.event == "drift":
        return Note("withdrawn_by_drift", on=last.at, reason=last.reason)
    missed = [f"{status} for {id}" for id, status in last.statuses.items() if status not in GRANTED]
    if not missed:
        return Note("issued_but_absent", on=last.at)
    if falls := [outcome.fall for outcome in last.outcomes.values() if outcome.fall]:
        return Note("withdrawn_after_a_fall", on=last.at, fall=falls[0])
    if last.reason:
        return Note("withdrawn_by_a_run", on=last.at, statuses=missed)
    return Note("not_earned", on=last.at, statuses=missed)
