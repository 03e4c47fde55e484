"""Faults of a rubric that show in its labels and its judges' verdicts."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from statistics import fmean

from axcal.certificates.certifying import evaluation_of
from axcal.certificates.summary import human_agreement
from axcal.certification.evaluation import Evaluation
from axcal.certification.judge_run import JudgedItem
from axcal.certification.shown import shown_rows
from axcal.core.errors import InputError
from axcal.core.findings import Finding, finding
from axcal.core.notes import Note
from axcal.core.rubric import Criterion, Rubric
from axcal.core.text import listing
from axcal.core.verdicts import OUTCOMES, Outcome
from axcal.measuring.observations import FAIL
from axcal.project.loading import Project

_Outcomes = dict[int, int]
"""By an item's number, the code of its label or verdict."""

_Run = Sequence[JudgedItem]
"""One judge's verdicts on one criterion."""

_ITEMS = 20
"""Fewer outcomes than this may well be alike by chance."""

_FAILURES = 5
_SHARED = 0.9
"""Of the items that fail either of two criteria, the share that must fail both."""


def stored_findings(project: Project, rubric: Rubric) -> tuple[list[Finding], list[Note]]:
    """What the project's labels and stored verdicts show of its rubric, with no call."""
    if project.rubric.hash != rubric.hash:
        raise InputError(
            f"{project.document.where('rubric')}: this is another rubric, so its results say "
            "nothing of the one to lint; point `rubric` at that one, or leave out --measured"
        )
    evaluation = evaluation_of(project, list(project.judges))
    evaluation.recall(runner := project.runner())
    recalled = {name: judge.as_recalled(runner) for name, judge in evaluation.judges.items()}
    command = project.command("certify")
    unasked = [name for name, found in recalled.items() if not found.run.answers]
    notes = [Note("linted_without_verdicts", judge=name, command=command) for name in unasked]
    return measured_findings(evaluation, shown_rows(evaluation, recalled)), notes


def measured_findings(
    evaluation: Evaluation, shown: Mapping[str, Sequence[JudgedItem]]
) -> list[Finding]:
    """Of verdicts it uses only those that are `shown`, by judge.

    What only some of the judges show is their fault.
    """
    project, findings = evaluation.project, list[Finding]()
    labels: dict[Criterion, _Outcomes] = {}
    verdicts: dict[Criterion, _Outcomes] = {}
    for criterion in (c for c in project.rubric.criteria if c.scale.is_binary):
        id, policy = criterion.id, project.config.policy.of(criterion.id)
        runs = [own for rows in shown.values() if (own := [r for r in rows if r.criterion == id])]
        cases = evaluation.suite.cases[id]
        labels[criterion] = {c.item: OUTCOMES.index(c.truth) for c in cases if c.role == "human"}
        verdicts[criterion] = _best_verdicts(runs) if runs else {}
        findings += _disguises(criterion, runs, 1 - policy.min_tpr)
        findings += _constant(criterion, labels[criterion], verdicts[criterion])
        if (people := human_agreement(evaluation, id)) and people.warning:
            message = f"People disagree on it (alpha {people.alpha.value:.2f})."
            fix = "Read the items that they split on, and settle those cases in the conditions."
            findings.append(finding(criterion, "subjective", message, fix, "measured"))
    return [*findings, *_redundant(labels, verdicts)]


def _best_verdicts(runs: Sequence[_Run]) -> _Outcomes:
    best = max(runs, key=lambda run: fmean(_said(row) == row.case.truth for row in run))
    return {row.case.item: OUTCOMES.index(_said(row)) for row in best if _said(row) != "error"}


def _said(row: JudgedItem) -> Outcome:
    return row.verdicts[0].outcome


def _redundant(
    labels: dict[Criterion, _Outcomes], verdicts: dict[Criterion, _Outcomes]
) -> Iterator[Finding]:
    for one, other in combinations(labels, 2):
        by_people = len(labels[one].keys() & labels[other].keys()) >= _ITEMS
        outcomes, basis = (labels, "people's labels") if by_people else (verdicts, "the verdicts")
        if shared := _shared_failures(outcomes[one], outcomes[other]):
            message = f"By {basis}, {shared} items that fail it or {one.id} fail both."
            fix = "Merge the two, or add items that fail only one."
            yield finding(other, "redundant", message, fix, "measured")


def _constant(criterion: Criterion, labels: _Outcomes, verdicts: _Outcomes) -> Iterator[Finding]:
    for outcomes, noun in ((labels, "human labels"), (verdicts, "verdicts of its best judge")):
        if len(outcomes) >= _ITEMS and len(found := set(outcomes.values())) == 1:
            message = f"It never varies: all {len(outcomes):,} {noun} are {OUTCOMES[found.pop()]}."
            fix = "Sharpen the conditions, add items of the other kind, or drop it."
            yield finding(criterion, "low_signal", message, fix, "measured")
            return


def _disguises(criterion: Criterion, runs: Sequence[_Run], allowed: float) -> Iterator[Finding]:
    def gets_past(name: str, run: _Run) -> bool:
        hidden = [_said(r) == "pass" for r in run if r.item.edit and r.item.edit.name == name]
        plain = [_said(row) == "pass" for row in run if row.case.role == "defect"]
        # A judge that misses as much with no disguise was not fooled by one.
        usual = fmean(plain) if plain else 0
        return len(hidden) >= _FAILURES and fmean(hidden) > max(allowed, usual)

    runs = [run for run in runs if "fail" in map(_said, run)]
    edits = (row.item.edit for run in runs for row in run if row.case.role == "disguise")
    names = {edit.name for edit in edits if edit}
    if past := sorted(name for name in names if all(gets_past(name, run) for run in runs)):
        message = f"Defects pass when they are disguised by {listing(past)}."
        fix = "Say under `fails` that a defect counts whatever the response claims or adds."
        yield finding(criterion, "hackable", message, fix, "measured")


def _shared_failures(one: _Outcomes, other: _Outcomes) -> str | None:
    pairs = [(one[item] == FAIL, other[item] == FAIL) for item in one.keys() & other.keys()]
    both, either = sum(map(all, pairs)), sum(map(any, pairs))
    enough = len(pairs) >= _ITEMS and min(both, len(pairs) - either) >= _FAILURES
    return f"{both:,} of the {either:,}" if enough and both >= _SHARED * either else None
