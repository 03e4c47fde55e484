"""`axcal drift`."""

from axcal.certificates.certifying import withdraw_drifted
from axcal.certificates.drift import LARGEST, SIZE, SMALLEST
from axcal.core.errors import InputError
from axcal.formats.tables.reading import TableSource
from axcal.project.loading import ConfigSource, load_project
from axcal.report.results.certificates import DriftResult
from axcal.running.runner import run_sync


def drift(
    config: ConfigSource = ".",
    *,
    judge: str | None = None,
    size: int = SIZE,
    max_calls: int | None = None,
    max_cost: float | None = None,
    good: TableSource | None = None,
    labelled: TableSource | None = None,
    labels: TableSource | None = None,
    tuning: TableSource | None = None,
) -> DriftResult:
    """Rerun a fixed sample, and withdraw the certificate of a judge that has changed.

    Args:
        config: `axcal.yaml`, its folder, or a mapping of the same keys.
        judge: Only this judge, and its criteria.
        size: The number of items for each criterion.
        max_calls: Stop after this many calls, retries included.
        max_cost: Stop before spending more US dollars.
        good: A table or a path in place of the config's `good`.
        labelled: The same for `labelled`.
        labels: The same for `labels`.
        tuning: The same for `tuning`.

    Raises:
        NotCertifiedError: Without a valid certificate.
    """
    if not SMALLEST <= size <= LARGEST:
        raise InputError(f"size is {size}; expected {SMALLEST} to {LARGEST:,}")
    project = load_project(config, good=good, labelled=labelled, labels=labels, tuning=tuning)
    found = run_sync(withdraw_drifted(project, judge, size, project.runner(max_calls, max_cost)))
    drifted = any(judge.drifted for judge in found.values())
    return DriftResult(drifted=drifted, judges=found, _certify=project.command("certify"))
