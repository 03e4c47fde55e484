"""What a reader of a valid certificate should know. None of it voids one."""

from collections.abc import Iterator, Mapping, Sequence

from axcal.certificates.certificate import Bindings, Certificate
from axcal.certificates.ledger import Ledger
from axcal.core.notes import Note
from axcal.decision.levels import BASIS_WORDS, STATUSES, below_defaults
from axcal.degradation.recipes import OPERATORS_VERSION
from axcal.project.loading import Project

_MEASURES = {"tpr": "TPR", "tnr": "TNR", "kappa": "kappa"}


def warnings_for(
    project: Project, name: str, certificate: Certificate, criteria: Sequence[str]
) -> Iterator[str]:
    """For the criteria that the judge `name` grades under its certificate."""
    yield from certificate.attempts.warnings()
    yield from config_warnings(certificate, criteria)
    yield from (*certificate.warnings, *project.judges[name].caveats())
    yield from older_versions(project, name, certificate.versions)
    ledger = Ledger(project)
    for id in criteria:
        if (basis := certificate.criteria[id].basis) not in ("human", "planted"):
            yield Note("certified_on", criterion=id, basis=BASIS_WORDS[basis])
        yield from _worse_run(ledger, certificate, id)
    planted = any(check.evidence == "planted" for check in certificate.checks)
    if planted and certificate.operators_version != OPERATORS_VERSION:
        yield Note("planting_corrected", command=project.command("certify"))


def config_warnings(bindings: Bindings, criteria: Sequence[str]) -> Iterator[Note]:
    """What the config asks less of than axcal does by default."""
    for id in criteria:
        if weak := below_defaults(bindings.policy[id]):
            yield Note("weak_policy", criterion=id, settings=list(weak.values()))
    for recipe, reason in bindings.settings.get("waive", {}).items():
        yield Note("waived", recipe=recipe, reason=reason)


def older_versions(project: Project, name: str, versions: Mapping[str, int]) -> Iterator[Note]:
    """Names the parts of axcal that were corrected after these verdicts were read."""
    now = project.judges[name].versions()
    if parts := [part for part in now if versions.get(part, 1) != now[part]]:
        yield Note("older_versions", parts=parts, command=project.command("certify", "--fresh"))


def _worse_run(ledger: Ledger, certificate: Certificate, criterion: str) -> Iterator[Note]:
    """The last run that went worse, if it came later or had more labels."""
    worse = STATUSES[STATUSES.index(certificate.criteria[criterion].status) + 1 :]
    real = (c.n for c in certificate.checks_of(criterion) if c.evidence in ("human", "program"))
    labels = max(real, default=0)
    for entry, id in reversed(ledger.runs(certificate, criterion)):
        outcome, later = entry.outcomes[id], entry.at > certificate.issued
        if (later or outcome.labels > labels) and entry.statuses[id] in worse:
            run = "A later run" if later else "Another run"
            run += " on more data" if outcome.labels > labels else ""
            note = Note("worse_run", run=run, on=entry.at, status=entry.statuses[id], id=criterion)
            figures = outcome.figures.items()
            if shown := [f"{_MEASURES[k]} {value:.2f}" for k, value in figures if k in _MEASURES]:
                note = Note("with_figures", note=note[:-1], figures=shown, labels=outcome.labels)
            yield note
            return
