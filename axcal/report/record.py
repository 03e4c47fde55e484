"""The record of a certification: all that its report draws, kept so that it can be redrawn."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from axcal.certificates.certificate import Bindings, bindings_of
from axcal.certificates.changes import changes, read_data
from axcal.certificates.gate import check_gate
from axcal.certificates.issuing import Issuer
from axcal.certificates.results import CertifySummary
from axcal.certification.judge_run import JudgeRun, Row
from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.messages import as_text
from axcal.core.results import as_data
from axcal.core.verdicts import OUTCOMES, TRUTHS
from axcal.formats.files import read_text, write_text
from axcal.formats.limits import check_format
from axcal.project.loading import Project
from axcal.project.tables import TableDigest
from axcal.report.html.listing import Diff, clip, fair_share, word_diff

FORMAT = 1


def make_record(issuer: Issuer, summary: CertifySummary) -> dict[str, Any]:
    runs = {name: assessment.run for name, assessment in issuer.assessments.items()}
    wrong = ((name, row) for name, run in runs.items() for row in run.rows() if row.wrong)
    chosen, total = fair_share(wrong, _kind)
    sources = {item.id: item for item in issuer.evaluation.suite.items if not item.edit}
    return {
        "format": FORMAT,
        "at": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        "summary": as_data(summary),
        "bindings": {
            name: bound.model_dump(mode="json") for name, bound in issuer.bindings.items()
        },
        "data": as_data(issuer.evaluation.data.summaries),
        "matrices": {
            name: {id: _matrices(run, id) for id in run.schedule.cases}
            for name, run in runs.items()
        },
        "mistaken": total,
        "mistakes": [_mistake(name, row, sources) for name, row in chosen],
    }


def save_record(project: Project, record: dict[str, Any]) -> None:
    write_text(_record_path(project), json.dumps(record | {"digest": digest(record)}))


def load_record(project: Project) -> dict[str, Any]:
    path = _record_path(project)
    if not path.exists():
        raise InputError(f"{path}: no run is recorded here; run `axcal certify` first")
    try:
        record = json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError):
        record = None
    if isinstance(record, dict):
        check_format(str(path), record.get("format"), FORMAT)
        if record.pop("digest", None) == digest(record):
            return record
    raise InputError(f"{path}: damaged or edited; rerun `axcal certify`, which reuses its verdicts")


def default_report(project: Project) -> Path:
    """Where a project's report goes, which is kept out of git because it holds graded text."""
    ignore, pattern = project.folder / "reports" / ".gitignore", "/certify*.html"
    # The folder may be the user's own, so nothing else in it is hidden.
    lines = read_text(ignore).splitlines() if ignore.is_file() else ["/.gitignore"]
    if pattern not in lines:
        write_text(ignore, "\n".join([*lines, pattern, ""]))
    return ignore.with_name(f"{_stem(project)}.html")


def changes_since(project: Project, record: dict[str, Any]) -> list[str]:
    """How the project differs from the recorded run, and why a certificate of it is void now."""
    found = [f"judge {name} was added" for name in project.judges if name not in record["bindings"]]
    for name, judge in record["summary"]["judges"].items():
        if name not in project.judges:
            found.append(f"judge {name} was removed")
            continue
        lines = changes(Bindings(**record["bindings"][name]), bindings_of(project, name))
        if judge["certificate"]:
            lines += check_gate(project, name).findings[name].problems
        own = ("the judge", "the certificate", "no certificate")
        found += [f"{name}: {line}" if line.startswith(own) else line for line in lines]
    recorded = {key: TableDigest(**table) for key, table in record["data"].items()}
    return list(dict.fromkeys([*found, *read_data(project).compare(recorded)[0]]))


def _record_path(project: Project) -> Path:
    return project.store.with_name(f"{_stem(project)}.json")


def _stem(project: Project) -> str:
    """Configs that share a folder do not share a report."""
    config = Path(project.document.name)
    return f"certify-{config.stem}" if config.suffix and config.stem != "axcal" else "certify"


def _kind(mistake: tuple[str, Row]) -> tuple[object, ...]:
    judge, row = mistake
    edit = row.item.edit and row.item.edit.name
    return judge, row.criterion, edit, row.case.truth, row.verdicts[0].outcome, row.flipped


def _matrices(run: JudgeRun, criterion: str) -> dict[str, list[list[int]]]:
    """First verdicts, a row for each of TRUTHS and a column for each of OUTCOMES."""
    evidence = run.evidence(criterion)
    origin = np.where(np.isin(evidence.role, ("human", "model")), evidence.role, "planted")
    cells = evidence.truth * len(OUTCOMES) + evidence.verdicts[:, 0]
    return {
        name: np.bincount(cells[origin == name], minlength=len(TRUTHS) * len(OUTCOMES))
        .reshape(len(TRUTHS), -1)
        .tolist()
        for name in ("human", "model", "planted")
        if (origin == name).any()
    }


def _mistake(judge: str, row: Row, sources: dict[str, Item]) -> dict[str, Any]:
    data, edit = row.to_dict(), row.item.edit
    kept = ("id", "criterion", "role", "truth", "verdicts", "evidence_found")
    return {key: data[key] for key in kept} | {
        "judge": judge,
        "flipped": row.flipped,
        **{key: clip(data[key] or "") for key in ("reason", "evidence", "raw")},
        "degradation": edit and edit.name,
        "severity": edit and edit.severity,
        "diffs": _diffs(row.item, sources),
        "texts": {name: clip(text) for name, text in _texts(row.item).items() if text},
    }


def _diffs(item: Item, sources: dict[str, Item]) -> dict[str, Diff]:
    """Against the source where the run has it, since an edit keeps only the words that changed."""
    if not (edit := item.edit):
        return {}
    if source := sources.get(edit.source):
        old, new = _texts(source), _texts(item)
        pairs = {name: (old.get(name, ""), new.get(name, "")) for name in old | new}
        if diffs := {name: word_diff(a, b) for name, (a, b) in pairs.items() if a != b}:
            return diffs
    return {"changed part": word_diff(edit.before, edit.after)}


def _texts(item: Item) -> dict[str, str]:
    parts = ("query", "response", "context", "reference")
    files = "\n\n".join(f"[{path}]\n{text}" for path, text in item.files.items())
    return {name: as_text(getattr(item, name)) for name in parts} | {"files": files}
