"""The record of a project's certification: all that its report draws, kept for a redraw."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from axcal import migrate
from axcal.certificates.certificate import Bindings, bindings_of
from axcal.certificates.changes import changes, read_data, rubric_changes
from axcal.certificates.gate import Validation, check_gate
from axcal.certificates.results import CertifySummary, JudgeResult, read_summary
from axcal.certification.results import BestJudge, Difference
from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.core.results import as_data
from axcal.core.verdicts import Outcome, Truth
from axcal.decision.levels import STATUSES, lowest, preference, reaches
from axcal.formats.files import read_text, write_text
from axcal.formats.limits import check_format
from axcal.judges.tuned_file import Learned, Measured
from axcal.project.loading import Project
from axcal.project.tables import TableDigest
from axcal.report.html.diffs import Diff
from axcal.stats.rate import Rate

FORMAT = 3


@dataclass(kw_only=True)
class Judged:
    """One judge on one item and criterion. The grounds are its first wrong verdict's, if any.

    `wrong` says whether some verdict was. `checks` says for each check that counts the item, by
    title, whether as right. `item` is None where the record had no room for the text.
    """

    id: str
    judge: str
    criterion: str
    roles: list[str]
    degradation: str | None
    severity: str | None
    truth: Truth
    verdicts: list[Outcome]
    wrong: bool
    flipped: bool
    checks: dict[str, bool] = field(default_factory=dict)
    reason: str = ""
    evidence: str = ""
    evidence_found: bool | None = None
    raw: str = ""
    labels: str = ""
    columns: dict[str, str] = field(default_factory=dict)
    slices: dict[str, str] = field(default_factory=dict)
    diffs: dict[str, Diff] = field(default_factory=dict)
    item: Mapping[str, object] | None = None


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """What a judge's tuned file says of itself."""

    method: str
    edited: bool
    measured: dict[str, Measured]
    learned: dict[str, Learned] = field(default_factory=dict)
    threshold_before: float | None = None


@dataclass(frozen=True, kw_only=True)
class Run:
    """One run of `certify`. `total` counts the `rows` that were left out too.

    `matrices` count first verdicts by judge, criterion and origin of the truth: a row for each of
    TRUTHS and a column for each of OUTCOMES. Unless it is `whole`, `rows` are mistakes only.
    Where some items are `sealed`, the matrices count them and the rows leave them out.
    `degradations` says what each planted edit does.
    """

    at: str
    summary: CertifySummary
    bindings: dict[str, Bindings]
    data: dict[str, TableDigest]
    matrices: dict[str, dict[str, dict[str, list[list[int]]]]]
    expires: dict[str, str]
    tunings: dict[str, Tuning]
    rows: list[Judged]
    total: int
    whole: bool = True
    sealed: bool = True
    degradations: dict[str, str] = field(default_factory=dict)

    @property
    def criteria(self) -> dict[str, dict[str, Any]]:
        """Each criterion of the rubric as it was worded then, judged or not."""
        return {c["id"]: c for c in next(iter(self.bindings.values())).rubric["criteria"]}

    def only(self, names: Iterable[str]) -> "Run":
        judges = {name: self.summary.judges[name] for name in names}
        rows = [row for row in self.rows if row.judge in judges]
        total = self.total - len(self.rows) + len(rows)
        return replace(self, summary=replace(self.summary, judges=judges), rows=rows, total=total)


@dataclass(frozen=True, kw_only=True)
class Record:
    """The latest run of each judge, the newest first. `command` is the project's.

    `changes` says for each judge how the project differs from its run.
    """

    runs: Sequence[Run]
    command: Callable[..., str]
    changes: Mapping[str, list[str]] = field(default_factory=dict)

    def run_of(self, judge: str) -> Run:
        return next(run for run in self.runs if judge in run.summary.judges)

    @property
    def all_changes(self) -> list[str]:
        return list(dict.fromkeys(line for lines in self.changes.values() for line in lines))


def save_record(project: Project, record: Record) -> None:
    runs = [
        as_data(replace(run, rows=[])) | {"rows": [*map(vars, run.rows)]} for run in record.runs
    ]
    data = {"format": FORMAT, "runs": runs}
    write_text(_record_path(project), json.dumps(data | {"digest": digest(data)}))


def read_runs(project: Project) -> list[Run]:
    path, again = _record_path(project), project.command("certify")
    if not path.exists():
        raise InputError(f"{path}: no run is recorded here; run `{again}` first")
    try:
        data = json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError):
        data = None
    if isinstance(data, dict):
        check_format(str(path), data.get("format"), FORMAT)
        if data.pop("digest", None) == digest(data):
            return [*map(_run, migrate.report_runs(data, project))]
    raise InputError(f"{path}: damaged or edited; rerun `{again}`, which reuses its verdicts")


def default_report(project: Project) -> Path:
    """Where a project's report goes, which is kept out of git because it holds graded text."""
    ignore, pattern = project.folder / "reports" / ".gitignore", "/certify*.html"
    # The folder may be the user's own, so nothing else in it is hidden.
    lines = read_text(ignore).splitlines() if ignore.is_file() else ["/.gitignore"]
    if pattern not in lines:
        write_text(ignore, "\n".join([*lines, pattern, ""]))
    return ignore.with_name(f"{_stem(project)}.html")


def changes_since(project: Project, runs: Sequence[Run]) -> dict[str, list[str]]:
    """For each judge, how the project differs from its run, and why its certificate is void now."""
    if not runs:
        return {}
    found = {}
    now = read_data(project)
    for run in runs:
        for name, judge in run.summary.judges.items():
            if name not in project.judges:
                found[name] = [f"judge {name} was removed"]
                continue
            try:
                lines = changes(run.bindings[name], today := bindings_of(project, name))
            except InputError as error:  # Such as a missing tuned file.
                found[name] = [str(error)]
                continue
            if judge.certificate:
                found_now = check_gate(project, name).validations[name]
                lines += [*found_now.problems, *_levels_lost(judge, found_now)]
            shared = [*rubric_changes(run.bindings[name].rubric, today.rubric)]
            shared += now.compare(run.data)[0]
            own = (line if line in shared else f"{name}: {line}" for line in lines)
            found[name] = list(dict.fromkeys([*own, *shared]))
    return {name: lines for name, lines in found.items() if lines}


def with_renewals(project: Project, run: Run) -> Run:
    """With the dates of expiry as spot checks have moved them."""
    expires = dict(run.expires)
    for name in expires.keys() & project.judges.keys():
        if dates := check_gate(project, name).validations[name].expires.values():
            expires[name] = min(dates).isoformat()
    return replace(run, expires=expires)


def _levels_lost(judge: JudgeResult, today: Validation) -> list[Note]:
    records = today.certificate.criteria if today.certificate else {}
    return [
        Note("level_lost", criterion=id, level=decision.level)
        for id, decision in judge.criteria.items()
        if decision.level and id in records and not today.problems_for(id)
        if not reaches(records[id].level, decision.level)
    ]


def _run(data: dict[str, Any]) -> Run:
    data |= {
        "summary": read_summary(data["summary"]),
        "bindings": {name: Bindings(**bound) for name, bound in data["bindings"].items()},
        "data": {key: TableDigest(**table) for key, table in data["data"].items()},
        "tunings": TypeAdapter(dict[str, Tuning]).validate_python(data["tunings"]),
        "rows": [Judged(**row) for row in data["rows"]],
    }
    return Run(**data)


def _record_path(project: Project) -> Path:
    return project.store.with_name(f"{_stem(project)}.json")


def _stem(project: Project) -> str:
    """Configs that share a folder do not share a report."""
    config = Path(project.document.name)
    return f"certify-{config.stem}" if config.suffix and config.stem != "axcal" else "certify"


_APART = Difference(
    **asdict(Rate.undefined("measured in separate runs", confidence=0.95)), evidence=""
)


def overview(record: Record) -> CertifySummary:
    """Every criterion of the latest run's rubric, with only the results earned under its words."""
    latest, judges = record.runs[0], {}
    for run in record.runs:
        kept = [id for id, words in run.criteria.items() if words == latest.criteria.get(id)]
        for name, judge in run.summary.judges.items():
            own = {id: result for id, result in judge.criteria.items() if id in kept}
            judges[name] = replace(judge, criteria=own)
    criteria = {id: _best(record, judges, id) for id in latest.criteria}
    return replace(
        latest.summary,
        status=max((outcome.status for outcome in criteria.values()), key=STATUSES.index),
        level=lowest(outcome.level for outcome in criteria.values()),
        criteria=criteria,
        judges=judges,
    )


def _best(record: Record, judges: Mapping[str, JudgeResult], id: str) -> BestJudge:
    """Of judges with one status, those whose runs are up to date come first."""
    ranks = {
        name: (
            STATUSES.index(own.status),
            name in record.changes,
            preference(own.status, judge.cost_per_call, own.accuracy),
        )
        for name, judge in judges.items()
        if (own := judge.criteria.get(id))
    }
    if not ranks:
        return BestJudge(status="inconclusive", judge=None, differences={}, humans=None)
    best, *rivals = sorted(ranks, key=lambda name: (ranks[name], name))
    beside = record.run_of(best).summary.criteria[id]
    known = beside.differences if beside.judge == best else {}
    return BestJudge(
        status=judges[best].criteria[id].status,
        judge=best,
        level=judges[best].criteria[id].level,
        differences={
            name: known.get(name, _APART) if record.run_of(name) is record.run_of(best) else _APART
            for name in rivals
        },
        humans=beside.humans,
    )
