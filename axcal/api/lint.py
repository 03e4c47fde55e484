"""`axcal lint`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from axcal.core.errors import InputError, RunStoppedError
from axcal.core.findings import Finding, Lint
from axcal.core.rubric import Rubric, RubricInfo
from axcal.core.text import plural
from axcal.formats.rubrics import read_rubric
from axcal.linting.static import static_findings
from axcal.project.loading import ConfigSource, Project, load_project
from axcal.report.result import Result
from axcal.report.view import Block, Heading, Text
from axcal.running.budget import Spend


def lint(
    rubric: str | PathLike[str] | Mapping[str, Any] | None = None,
    *,
    config: ConfigSource | None = None,
    measured: bool = False,
    model: str | None = None,
    strict: bool = False,
) -> "LintResult":
    """Find faults in a rubric: a file, a mapping, `builtin:NAME`, or by default the config's.

    Without `config`, an `axcal.yaml` beside the rubric is used if it has that rubric. `measured`
    adds what the labels and stored verdicts show, with no call. `model` names one of the config's
    `models` to review the rubric. With `strict` or `lint: fatal`, a finding makes the exit code 1.
    """
    notes: list[str] = []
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
        findings += _measured(project or load_project("."), read, notes)
    spent: dict[str, Spend] = {}
    if model is not None:
        reviewed, spent = _review(project or load_project("."), read, model)
        findings += reviewed
    fatal = strict or bool(project and project.config.lint == "fatal")
    return LintResult(rubric=read.info, findings=findings, fatal=fatal, models=spent, notes=notes)


def _beside(source: Any, rubric: Rubric, notes: list[str]) -> Project | None:
    if isinstance(source, Mapping) or not (file := Path(source).with_name("axcal.yaml")).is_file():
        return None
    try:
        project = load_project(file)
    except InputError as error:
        notes.append(f"Linted without the config beside it: {error}")
        return None
    return project if project.rubric.hash == rubric.hash else None


def _measured(project: Project, rubric: Rubric, notes: list[str]) -> list[Finding]:
    from axcal.certificates.planning import evaluation_of
    from axcal.linting.measured import measured_findings

    if project.rubric.hash != rubric.hash:
        raise InputError(
            f"{project.document.where('rubric')}: this is another rubric, so its results say "
            "nothing of the one to lint; point `rubric` at that one, or leave out --measured"
        )
    evaluation, runner = evaluation_of(project, list(project.judges)), project.runner()
    evaluation.recall(runner)
    for name in (name for name, run in evaluation.runs.items() if not run.answers):
        notes.append(f"No verdict of {name} is stored; `{project.command('certify')}` measures it.")
    return measured_findings(evaluation)


def _review(project: Project, rubric: Rubric, name: str) -> tuple[list[Finding], dict[str, Spend]]:
    from axcal.linting.review import review
    from axcal.running.sync import run_sync
    from axcal.tuning.asking import TRIES

    model, runner = project.model(name), project.runner()

    async def run() -> list[Finding] | None:
        async with runner:
            return await review(rubric, model, runner.ask)

    if (findings := run_sync(run())) is None:
        raise RunStoppedError(
            f"model {name!r} gave no usable review in {TRIES} tries; these are stored, so change "
            "one of its `params`, such as the token limit, or name a stronger model"
        )
    return findings, dict(runner.spent)


@dataclass(frozen=True, repr=False, kw_only=True)
class LintResult(Result, Lint):
    """`models` is what a review cost. `to_frame()` has a row for each finding."""

    rubric: RubricInfo
    models: dict[str, Spend]
    notes: list[str]

    @property
    def exit_code(self) -> int:
        return int(self.fails)

    def _records(self) -> Sequence[object]:
        return self.findings

    def _view(self) -> list[Block]:
        title = f"{self.rubric.name}: {plural(len(self.findings), 'finding')}"
        blocks: list[Block] = [Heading(title, "warn" if self.findings else "good")]
        for f in sorted(self.findings, key=lambda f: f.line or 0):
            line = f"line {f.line}, " if f.line else ""
            source = "" if f.source == "static" else f", {f.source}"
            about = f"{line}{f.criterion or 'the rubric'} ({f.mode}{source})"
            blocks += [Text(f"{about}: {f.message}"), Text(f"  Fix: {f.mend}", "quiet")]
        if self.findings and not self.fatal:
            blocks.append(Text("Findings are advice; --strict makes them fatal.", "quiet"))
        return [*blocks, *(Text(note, "warn") for note in self.notes)]
