"""What a reader of a valid certificate should know. None of it voids one."""

from collections.abc import Iterator, Mapping, Sequence

from axcal.certificates.certificate import Bindings, Certificate
from axcal.core.notes import Note
from axcal.decision.levels import BASIS_WORDS, below_defaults
from axcal.degradation.recipes import OPERATORS_VERSION
from axcal.project.loading import Project


def warnings_for(
    project: Project, name: str, certificate: Certificate, criteria: Sequence[str]
) -> Iterator[str]:
    """For the criteria that the judge `name` grades under its certificate."""
    yield from config_warnings(project, certificate, criteria)
    yield from (*certificate.warnings, *project.judges[name].caveats())
    yield from older_versions(project, name, certificate.versions)
    for id in criteria:
        if (basis := certificate.criteria[id].basis) not in ("human", "planted"):
            yield Note("certified_on", criterion=id, basis=BASIS_WORDS[basis])
        if any(c.name == "order" and c.value is None for c in certificate.checks_of(id)):
            yield Note("about", subject=id, note=Note("order_not_checked"))
    planted = any(check.evidence == "planted" for check in certificate.checks)
    if planted and certificate.operators_version != OPERATORS_VERSION:
        yield Note("planting_corrected", command=project.command("certify"))


def config_warnings(
    project: Project, bindings: Bindings, criteria: Sequence[str]
) -> Iterator[Note]:
    """What the config asks less of than its level does."""
    for id in criteria:
        if weak := below_defaults(bindings.policy[id], project.config.policy.of(id).level):
            yield Note("weak_policy", criterion=id, settings=list(weak.values()))
    for recipe, reason in bindings.settings.get("waive", {}).items():
        yield Note("waived", recipe=recipe, reason=reason)


def older_versions(project: Project, name: str, versions: Mapping[str, int]) -> Iterator[Note]:
    """Names the parts of axcal that were corrected after these verdicts were read."""
    now = project.judges[name].versions()
    if parts := [part for part in now if versions.get(part, 1) != now[part]]:
        yield Note("older_versions", parts=parts, command=project.command("certify", "--fresh"))
