"""Faults that show in a rubric's wording. The rules on words know English only."""

import re
from collections.abc import Iterator

from axcal.core.errors import InputError
from axcal.core.findings import CONDITIONS, Finding, Lint, finding
from axcal.core.rubric import Criterion, Rubric
from axcal.core.text import shorten
from axcal.linting import phrases
from axcal.project.loading import Project


def lint_before_certifying(project: Project, criteria: list[str]) -> Lint:
    """The findings on these criteria. Under `lint: fatal`, any is an InputError."""
    findings = [f for f in static_findings(project.rubric, project) if f.criterion in criteria]
    fatal, command = project.config.lint == "fatal", project.command("lint")
    if fatal and findings:
        raise InputError(
            f"{project.document.where('lint')}: lint findings are fatal, so no call was made. "
            f"{findings[0].criterion}: {findings[0].message} `{command}` lists all, with fixes"
        )
    return Lint(findings=findings, fatal=fatal, command=command)


def static_findings(rubric: Rubric, project: Project | None = None) -> list[Finding]:
    """With a project, criteria that its code decides are spared the advice meant for models."""
    findings: list[Finding] = []
    first: dict[str, Criterion] = {}
    for criterion in rubric.criteria:
        kinds = set[str]()
        if project and criterion.id in project.rubric.ids:
            kinds = {project.judges[name].kind for name in project.candidates(criterion.id)}
        # Models that are tried beside an exact check do not make it the wrong tool.
        kinds = {"checks"} if "checks" in kinds else kinds
        if criterion.kind == "pass_fail":
            findings += _conditions(criterion, by_code=kinds == {"checks"})
            findings += _wording(criterion, kinds)
        earlier = first.setdefault(_normalised(criterion.text), criterion)
        if earlier is not criterion:
            message = f"It has the same text as {earlier.id}."
            findings.append(finding(criterion, "redundant", message, "Drop or reword one of them."))
    return findings


def _conditions(criterion: Criterion, by_code: bool) -> Iterator[Finding]:
    words = {name: _normalised(getattr(criterion, name)) for name in CONDITIONS}
    # Code knows by itself when it has nothing to check.
    needed = CONDITIONS[:2] if by_code else CONDITIONS
    if missing := [f"`{name}`" for name in needed if not words[name]]:
        fix = "Say what a reader would see in a response in each case."
        if missing == ["`skipped`"]:
            fix = "Say when it does not apply; as it is, a judge must pass or fail such responses."
        message = f"It has no {' or '.join(missing)} condition."
        yield finding(criterion, "missing_criteria", message, fix)
    for one, other in (("passes", "fails"), ("passes", "skipped"), ("fails", "skipped")):
        if words[one] and _meaning(words[one]) == _meaning(words[other]):
            message = f"`{one}` and `{other}` are the same, so the verdict is left to chance."
            yield finding(criterion, "low_signal", message, "Give each a condition of its own.")


def _wording(criterion: Criterion, kinds: set[str]) -> Iterator[Finding]:
    # Words in quotes are what a response says, not what the criterion asks.
    words = {k: phrases.QUOTED.sub(_masked, text) for k, text in criterion.wording().items()}
    words["passes"] = words["passes"] or words["text"]
    asked = (words["text"], words["passes"], words["fails"])
    for rule in phrases.RULES:
        spared = kinds and kinds.issubset(rule.spares)
        if spared or (rule.unless and _find(rule.unless, *asked)):
            continue
        cues = [cue for pattern in rule.cues if (cue := _find(pattern, *asked))]
        found = _find(rule.pattern, *(words[field] for field in rule.fields))
        if not found and len(cues) > 1:
            found = " … ".join(cues[:2])
        if found:
            yield finding(criterion, rule.mode, f'"{shorten(found, 50)}" {rule.fault}', rule.fix)


def _masked(quoted: re.Match[str]) -> str:
    return "an import of '…'" if re.search(r"\b(?:import|require)\b", quoted[0]) else "'…'"


def _find(pattern: str, *texts: str) -> str | None:
    matches = (re.search(rf"\b(?:{pattern})(?!\w)", text, re.IGNORECASE) for text in texts)
    return next((match[0] for match in matches if match), None)


def _meaning(condition: str) -> object:
    """What is left of a condition once its turn of phrase is gone; order stays where it matters."""
    if _find(phrases.ORDERING, condition):
        return condition
    words = re.findall(r"[^\W_]+|[^\w\s.,;'’-]", re.sub(r"n['’]t\b", " not", condition))
    denials = sum(word in phrases.DENIALS for word in words)
    kept = {word.removesuffix("s") for word in words if word not in phrases.DENIALS | phrases.GLUE}
    return (kept, denials) if len(kept) > 1 else condition


def _normalised(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".!")
