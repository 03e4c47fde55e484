"""`axcal history`."""

from collections.abc import Sequence
from os import PathLike

from axcal.certificates.history import History
from axcal.core.errors import InputError
from axcal.project.loading import ConfigSource, load_project
from axcal.report.results.certificates import DifferenceResult, HistoryResult


def history(
    config: ConfigSource = ".", *, diff: Sequence[str | PathLike[str]] | None = None
) -> HistoryResult | DifferenceResult:
    """List a project's certificates, oldest first.

    Args:
        config: `axcal.yaml`, its folder, or a mapping of the same keys.
        diff: Two of them, by file or by id in that list, to show how they differ instead.
    """
    found = History(load_project(config))
    if not diff:
        return HistoryResult(certificates=found.issued(), notes=found.notes)
    if isinstance(diff, str) or len(diff) != 2:
        raise InputError("diff: name two certificates, the older first")
    return DifferenceResult(**vars(found.diff(*map(str, diff))))
