"""What a reader of a valid certificate should know. None of it voids one."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from axcal.certificates.certificate import Bindings, Certificate
from axcal.certificates.ledger import Ledger
from axcal.core.errors import InputError
from axcal.core.text import listing, plural, shorten
from axcal.decision.checks import unchecked
from axcal.decision.levels import BASIS_WORDS, below_defaults
from axcal.decision.status import STATUSES
from axcal.degradation.recipes import OPERATORS_VERSION
from axcal.project.data import REWORDED, load_data
from axcal.project.exposure import exposure_of
from axcal.project.groups import join_groups
from axcal.project.leaks import evidence_warnings
from axcal.project.loading import Project

_MEASURES = {"tpr": "TPR", "tnr": "TNR", "kappa": "kappa"}


def warnings_for(
    project: Project, name: str, held: Certificate, criteria: Sequence[str]
) -> Iterator[str]:
    """For the criteria that the judge `name` grades under its certificate."""
    yield from (note for note in held.notes if note.startswith(REWORDED))
    yield from held.attempts.warnings()
    yield from config_warnings(held, criteria)
    yield from (*held.warnings, *project.judges[name].caveats())
    yield from older_reading(project, name, held.versions)
    for id in criteria:
        if (basis := held.basis(id)) not in ("human", "planted"):
            yield f"{id} is certified {BASIS_WORDS[basis]}."
        if basis != "examples":
            yield from (f"{id}: {line}" for line in unchecked(held.measured(id)))
        yield from worse_runs(Ledger(project.certificates), held, id)
    planted = any(check["evidence"] == "planted" for check in held.checks)
    if planted and held.operators_version != OPERATORS_VERSION:
        yield (
            "axcal has corrected its planted defects since; "
            f"`{project.command('certify')}` plants today's, and pays only for those."
        )
    if held.also_bound is None and (unbound := project.judges[name].also_bound()):
        yield (
            f"The certificate does not bind the judge's {listing(unbound)}; "
            f"`{project.command('certify')}` issues one that does."
        )
    if held.format == 1:
        yield from _newer_checks(project, name, held)


def config_warnings(bindings: Bindings, criteria: Sequence[str]) -> Iterator[str]:
    """What the config asks less of than axcal does by default."""
    for id in criteria:
        if weak := below_defaults(bindings.policy[id]):
            yield f"The policy for {id} is weaker than the default: {', '.join(weak.values())}."
    for recipe, reason in bindings.settings.get("waive", {}).items():
        yield f"The recipe {recipe} is waived: {shorten(reason, 300)}"


def older_reading(project: Project, name: str, versions: Mapping[str, int]) -> Iterator[str]:
    now = project.judges[name].versions()
    if parts := [part for part in now if versions.get(part, 1) != now[part]]:
        yield (
            f"Its verdicts rest on an older version of axcal's {listing(parts)}; "
            f"`{project.command('certify', '--fresh')}` measures it with today's."
        )


def worse_runs(ledger: Ledger, held: Certificate, criterion: str) -> Iterator[str]:
    """The last run that went worse, if it came later or had more labels."""
    status = STATUSES.index(held.criteria[criterion].status)
    real = (c.n for c in held.measured(criterion) if c.evidence in ("human", "program"))
    labels = max(real, default=0)
    for entry, id in reversed(ledger.runs(held, criterion)):
        outcome, later = entry.outcomes.get(id), entry.at > held.issued
        more = outcome is not None and outcome.labels > labels
        if (later or more) and entry.statuses[id] in STATUSES[status + 1 :]:
            run = f"{'A later' if later else 'Another'} run{' on more data' * more}"
            line = f"{run}, on {entry.at:%Y-%m-%d}, was {entry.statuses[id]} for {criterion}"
            if outcome and outcome.labels:
                shown = (
                    f"{_MEASURES[k]} {v:.2f}" for k, v in outcome.figures.items() if k in _MEASURES
                )
                line += f": {', '.join(shown)} on {plural(outcome.labels, 'label')}"
            yield f"{line}."
            return


def _newer_checks(project: Project, name: str, held: Certificate) -> Iterator[str]:
    """Checks on the evidence that were not made when certificates had format 1."""
    sources = (s if isinstance(s, list) else [s] for s in project.sources.values())
    absent = any(isinstance(f, Path) and not f.exists() for files in sources for f in files)
    if absent or held.data.keys() - project.sources.keys():
        return
    step = f"`{project.command('certify')}` measures it under today's checks."
    try:
        data = load_data(project)
        found = evidence_warnings(project, data)
    except InputError as error:
        yield f"Today's axcal would refuse its data: {error}."
        return
    if any(not held.data[key].matches(now) for key, now in data.summaries.items()):
        found.append("axcal has corrected how it reads this data.")
    if (exposure := exposure_of(project, name, data)).in_prompt:
        found.append(f"Items of its evidence stand in its prompt: {listing(exposure.in_prompt)}.")
    items = data.certification.items
    exact: dict[str, str] = {}
    copied = {i.group for i in items if exact.setdefault(i.fingerprint(), i.group) != i.group}
    if (joined := sum(group != root for group, root in join_groups(items).items())) > len(copied):
        found.append(
            f"{plural(joined, 'group')} counted as independent, but held copies of another's items "
            "that differ only in spacing or case."
        )
    yield from found
    if found:
        yield step
