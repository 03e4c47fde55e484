"""`axcal init`."""

import os
import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from statistics import fmean

from axcal.core.errors import InputError
from axcal.core.labels import Label
from axcal.core.policy import LEVELS, Level, Thresholds
from axcal.core.text import listing, plural, shorten
from axcal.formats.bundled import bundled
from axcal.formats.files import read_text, write_text
from axcal.formats.items import read_items
from axcal.formats.labels import read_labels
from axcal.formats.rubrics import slug
from axcal.formats.tables.reading import read_table
from axcal.project import scaffold
from axcal.project.outline import criteria_in, outline
from axcal.report.result import Result
from axcal.report.view import Block, Heading, Table, Text

_AS_LONG_AS_A_SOURCE = 100
_SETTINGS = ("axcal.yaml", "rubric.yaml")


def init(
    folder: str | PathLike[str] = ".",
    *,
    source: str | PathLike[str] | None = None,
    columns: Mapping[str, str] | None = None,
    fail: str | int | Sequence[str | int] | None = None,
    labels: str | PathLike[str] | None = None,
) -> "InitResult":
    """Write a config and a rubric on which `certify` runs. No file is ever overwritten.

    `source` is your own table of responses, which stays where it is; without one, the project gets
    sample responses. `columns` gives the header of a field or of a criterion's labels, where it is
    not recognised. `fail` is the label that means fail, or several, where labels are not pass and
    fail. `labels` is a file of labels for the table, such as `import` writes. The policy gets the
    highest level that so many labels are likely to show, and `looks: any` unless its wider
    bounds would spoil the first run.
    """
    folder = Path(folder)
    values = [] if fail is None else [fail] if isinstance(fail, str | int) else fail
    failing = [str(value) for value in values]
    if source is None and (columns or failing or labels):
        raise InputError("--column, --fail and --labels describe a table; name it with --from")
    if source is None:
        project, files = _sample(folder)
    else:
        project, files = _around(folder, Path(source), columns or {}, failing, labels)
    if taken := [folder / name for name in files if os.path.lexists(folder / name)]:
        raise InputError(
            f"{listing(taken)}: already there, so nothing was written; name a new folder"
        )
    for name, text in files.items():
        write_text(folder / name, text)
    return replace(project, files=list(files))


def _sample(folder: Path) -> "tuple[InitResult, dict[str, str]]":
    good = bundled("datasets") / "starter" / "good.jsonl"
    found = read_items(good)
    project = InitResult(
        folder=folder,
        criteria=["figures"],
        level="basic",
        items=len(found.items),
        groups=found.grouping,
        notes=["The responses in good.jsonl are model-written samples; replace them with yours."],
    )
    files = [*(bundled("datasets") / "new-project" / name for name in _SETTINGS), good]
    return project, {file.name: read_text(file) for file in files}


def _around(
    folder: Path,
    source: Path,
    columns: Mapping[str, str],
    fail: Sequence[str],
    apart: str | PathLike[str] | None,
) -> "tuple[InitResult, dict[str, str]]":
    table = read_table(source)
    try:
        plan = outline(table, columns, fail, criteria_in(read_table(apart)) if apart else [])
        found = read_items(table, columns=plan.columns, criteria=plan.criteria, fail=fail)
    except InputError as error:
        hint = " (here: --column FIELD=HEADER)" if "`columns:" in str(error) else ""
        raise InputError(f"{error}{hint}") from None
    notes = [*found.notes, *plan.notes]
    rated = [
        Label(id=item.id, criterion=name, label=truth, origin=item.origin)
        for item in found.items
        for name, truth in item.labels.items()
    ]
    data = {"labelled" if rated or plan.raters or apart else "good": _relative(source, folder)}
    if apart or plan.raters:
        read = read_labels(Path(apart or source), plan.criteria, fail=fail)
        data["labels"] = _relative(Path(apart or source), folder)
        rated += read
        notes += read.notes
    labels = len(rated)
    policy, variants = _policy(rated, {item.id: item.group for item in found.items})
    fallback = None
    if not labels:
        fallback = "groundedness" if any(item.context for item in found.items) else "coherence"
        notes.append(
            f"No labels were found, so every response is taken as good, and {fallback} defects "
            "are planted. A certificate also needs people's labels: see `axcal label`."
        )
    if not any(item.context for item in found.items):
        notes += [
            f"No column was read as the context. If {header!r} holds the source text, set "
            f"`context: {header}` under `columns`."
            for header, value in found.items[0].metadata.items()
            if isinstance(value, str) and len(value) >= _AS_LONG_AS_A_SOURCE
        ]
    project = InitResult(
        folder=folder,
        criteria=plan.criteria,
        items=len(found.items),
        labels=labels,
        level=policy.level,
        groups=found.grouping,
        columns=plan.roles,
        notes=list(dict.fromkeys(notes)),
    )
    return project, {
        "axcal.yaml": scaffold.config_text(data, plan.columns, fail, policy, variants),
        "rubric.yaml": scaffold.rubric_text(slug(source.stem) or "rubric", plan.criteria, fallback),
    }


def _relative(file: Path, folder: Path) -> str:
    path = file.resolve()
    if path.anchor == folder.resolve().anchor:  # Windows has no relative path to another drive.
        path = Path(os.path.relpath(path, folder.resolve()))
    return path.as_posix()


def _policy(labels: Sequence[Label], groups: Mapping[str, str]) -> tuple[Thresholds, int | None]:
    """What people's labels can show, a group counting once; and any higher cap on variants."""
    from axcal.decision.forecast import starting_policy
    from axcal.decision.plan import Expected, sources_needed
    from axcal.degradation.planting import CAP

    by_criterion = defaultdict(list)
    for label in labels:
        if label.origin == "human" and label.label != "skip" and label.id in groups:
            by_criterion[label.criterion].append(label)
    policy = starting_policy(
        [
            (len({groups[x.id] for x in given}), fmean(x.label == "fail" for x in given))
            for given in by_criterion.values()
        ]
    )
    variants = sources_needed(policy, Expected(), power=0.8, candidates=1)
    return policy, variants if variants > CAP else None


@dataclass(frozen=True, repr=False, kw_only=True)
class InitResult(Result):
    """`to_frame()` says what each header of the user's table was taken for, as `columns` does."""

    folder: Path
    files: list[str] = field(default_factory=list)
    criteria: list[str]
    items: int
    labels: int = 0
    level: Level
    groups: str
    columns: dict[str, str] = field(default_factory=dict)
    notes: list[str]

    def _records(self) -> list[dict[str, str]]:
        return [{"column": header, "read_as": role} for header, role in self.columns.items()]

    def _view(self) -> list[Block]:
        blocks: list[Block] = [Heading(f"Wrote {listing(self.folder / f for f in self.files)}")]
        if self.columns:
            rows = [
                [shorten(h, 40), role] for h, role in self.columns.items() if role != "metadata"
            ]
            if others := [shorten(h, 20) for h, role in self.columns.items() if role == "metadata"]:
                rows.append([listing(others, 4), "metadata"])
            blocks.append(Table(["Column", "Read as"], rows))
        counts = f"{plural(self.items, 'item')} in {self.groups}; {plural(self.labels, 'label')}."
        level = f"The level is {self.level}: fit for {LEVELS[self.level].fit_for}."
        blocks += [Text(counts), *(Text(note, "warn") for note in self.notes), Text(level)]
        place = [] if self.folder == Path() else ["--config", str(self.folder)]
        first, command = "edit the rubric and name your judge", ["axcal", "certify", *place[1:]]
        if self.columns and not self.labels:
            first, command = "write the rubric", ["axcal", "label", *place]
        return [*blocks, Text(f"Next: {first}, then run {shlex.join(command)}")]
