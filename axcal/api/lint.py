"""`axcal lint`."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.core.rubric import Rubric
from axcal.formats.rubrics import read_rubric
from axcal.linting.review import review
from axcal.linting.static import static_findings
from axcal.project.loading import ConfigSource, Project, load_project
from axcal.report.results.lint import LintResult
from axcal.running.budget import Spend


def lint(
    rubric: str | PathLike[str] | Mapping[str, Any] | None = None,
    *,
    config: ConfigSource | None = None,
    measured: bool = False,
    model: str | None = None,
    strict: bool = False,
) -> LintResult:
    """Find faults in a rubric.

    Args:
        rubric: A file, a mapping or `builtin:NAME`. By default the config's.
        config: The project. By default an `axcal.yaml` beside the rubric, if it has that rubric.
        measured: Add what the labels and stored verdicts show, with no call.
        model: The name of one of the config's `models`, to review the rubric.
        strict: Make the exit code 1 if there is a finding, as `lint: fatal` does.
    """
    notes: list[Note] = []
    project: Project | None
    if isinstance(rubric, str | PathLike) and Path(rubric).is_dir() and config is None:
        rubric, config = None, rubric
    if rubric is None:
        project = load_project("." if config is None else config)
        read = project.rubric
    else:
        read = read_rubric(rubric if isinstance(rubric, Mapping) else Path(rubric))
        project = _beside(rubric, read, notes) if config is None else load_project(config)
    findings = static_findings(read, project)
    if measured:
        from axcal.linting.measured import stored_findings

        found, more_notes = stored_findings(project or load_project("."), read)
        findings += found
        notes += more_notes
    spent: dict[str, Spend] = {}
    if model is not None:
        found, spent = review(project or load_project("."), read, model)
        findings += found
    fatal = strict or bool(project and project.config.lint == "fatal")
    return LintResult(rubric=read.info, findings=findings, fatal=fatal, models=spent, notes=notes)


def _beside(source: Any, rubric: Rubric, notes: list[Note]) -> Project | None:
    if isinstance(source, Mapping) or not (file := Path(source).with_name("axcal.yaml")).is_file():
        return None
    try:
        project = load_project(file)
    except InputError as error:
        notes.append(Note("linted_without_config", error=str(error)))
        return None
    return project if project.rubric.hash == rubric.hash else None
