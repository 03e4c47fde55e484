"""`axcal init`."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

from axcal.core.errors import InputError
from axcal.project import scaffold
from axcal.project.outline import outline, sample_outline
from axcal.report.results.files import InitResult


def init(
    folder: str | PathLike[str] = ".",
    *,
    source: str | PathLike[str] | None = None,
    columns: Mapping[str, str] | None = None,
    fail: str | int | Sequence[str | int] | None = None,
    labels: str | PathLike[str] | None = None,
) -> InitResult:
    """Write a config and a rubric on which `certify` runs. No file is ever overwritten.

    The policy gets the highest level that so many labels are likely to show.

    Args:
        folder: Where the project goes.
        source: Your own table of responses, which stays where it is. None gives sample responses.
        columns: The header of a field or of a criterion's labels, where it is not recognised.
        fail: The label that means fail, or several, where labels are not pass and fail.
        labels: A file of labels for the table, such as `import` writes.

    Raises:
        InputError: The table cannot be read, or one of the project's files exists.
    """
    folder = Path(folder)
    values = [] if fail is None else [fail] if isinstance(fail, str | int) else fail
    failing = [str(value) for value in values]
    if source is not None:
        from axcal.decision.forecast import starting_level

        found = outline(Path(source), columns or {}, failing, Path(labels) if labels else None)
        level = starting_level(found.evidence())
        files = scaffold.files_around(found, folder, level)
    elif columns or failing or labels:
        raise InputError("--column, --fail and --labels describe a table; name it with --from")
    else:
        found, files, level = sample_outline(), scaffold.sample_files(), "basic"
    scaffold.lay_out(folder, files)
    return InitResult(
        folder=folder,
        files=list(files),
        criteria=found.criteria,
        items=len(found.table.items),
        labels=len(found.labels),
        level=level,
        groups=found.table.grouping,
        columns=found.roles,
        notes=found.notes,
    )
