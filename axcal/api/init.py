"""`axcal init`."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

from axcal.core.errors import InputError
from axcal.core.text import several
from axcal.project import scaffold
from axcal.project.guessing import Guess, guess_options
from axcal.project.outline import Outline, outline, sample_outline
from axcal.project.sheet import SheetOptions
from axcal.report.guesses import unconfirmed
from axcal.report.results.init import InitResult


def init(
    folder: str | PathLike[str] = ".",
    *,
    source: str | PathLike[str] | None = None,
    columns: Mapping[str, str] | None = None,
    fail: str | int | Sequence[str | int] | None = None,
    passing: str | int | Sequence[str | int] | None = None,
    skip: str | int | Sequence[str | int] | None = None,
    scales: Mapping[str, Sequence[str | float]] | None = None,
    classes: Mapping[str, Sequence[str | float]] | None = None,
    labels: str | PathLike[str] | None = None,
    agent: str | PathLike[str] | None = None,
    criteria: str | Sequence[str] = (),
) -> InitResult:
    """Write a config and a rubric on which `certify` runs. No file that you wrote is replaced.

    The policy gets the highest level that so many labels are likely to show. What can only be
    guessed about a table is never used: the result, or the error, has the command that confirms it.

    Args:
        folder: Where the project goes.
        source: Your own table of responses, which stays where it is. None gives sample responses.
        columns: The header of a field or of a criterion's labels, where it is not recognised.
        fail: The label that means fail, or several, where labels are not pass and fail.
        passing: The labels that mean pass, where there are several.
        skip: Those that mean that the criterion does not apply.
        scales: The points of a criterion's scale, worst first, where its labels do not show them.
        classes: A criterion's classes, likewise.
        labels: A file of labels for the table, such as `import` writes.
        agent: An agent's definition, in place of a table. `certify` has a model write the items.
        criteria: What is asked of that agent's responses. By default, to follow its instructions.

    Raises:
        InputError: The table cannot be read, or the folder holds a project that was edited.
    """
    folder, guess = Path(folder), None
    about = (columns, fail, passing, skip, scales, classes, labels)
    if agent is not None and (source is not None or any(about)):
        raise InputError("give --agent or --from, not both; a table's project can have `modes` too")
    if agent is not None:
        return _for_agent(Path(agent), folder, several(criteria))
    if criteria:
        raise InputError("--criterion goes with --agent; a table's criteria are its label columns")
    if source is not None:
        from axcal.decision.forecast import starting_level

        options = SheetOptions.of(source, *about)
        found = _outline(options, guess := guess_options(options), folder)
        level = starting_level(found.evidence())
        files = scaffold.files_around(found, folder, level)
    elif any(given or given == 0 for given in about):
        raise InputError("--column, --fail and the like describe a table; name it with --from")
    else:
        found, files, level = sample_outline(), scaffold.sample_files(), "basic"
    scaffold.lay_out(folder, files, correcting=source is not None)
    return InitResult(
        folder=folder,
        files=list(files),
        criteria=[criterion.id for criterion in found.criteria],
        items=len(found.table.items),
        labels=len(found.labels),
        level=level,
        groups=found.grouping,
        columns=found.roles,
        notes=found.notes,
        _guess=guess,
    )


def _for_agent(agent: Path, folder: Path, criteria: Sequence[str]) -> InitResult:
    from axcal.generation.starting import outline_for_agent

    found = outline_for_agent(agent, folder, criteria)
    scaffold.lay_out(folder, found.files)
    return InitResult(
        folder=folder,
        files=list(found.files),
        criteria=found.criteria,
        items=0,
        labels=0,
        level="basic",
        groups="",
        columns={},
        notes=found.notes,
    )


def _outline(options: SheetOptions, guess: Guess | None, folder: Path) -> Outline:
    try:
        return outline(options)
    except InputError:
        if not guess:
            raise
    fault = None
    try:
        outline(guess.choices()[0])
    except InputError as error:
        fault = error
    raise InputError(unconfirmed(guess, folder, fault))
