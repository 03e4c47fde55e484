"""A model's review of a rubric."""

import json

from axcal.core.errors import RunStoppedError
from axcal.core.findings import MODES, Finding, finding
from axcal.core.rubric import Rubric
from axcal.models.asking import TRIES, ask_for, within
from axcal.models.base import section
from axcal.project.loading import Project
from axcal.running.budget import Spend
from axcal.running.runner import run_sync

_REVIEW = """\
You review a rubric that a model will use to judge an AI assistant's responses. Report only faults \
that would change verdicts; a sound rubric has none. The failure modes of a criterion:
{modes}

For each fault give the criterion's id ("" if it is about the whole rubric), the mode, what is \
wrong in one sentence, and how to mend it in one more."""


def review(project: Project, rubric: Rubric, name: str) -> tuple[list[Finding], dict[str, Spend]]:
    """What the project's model of that name finds, and what it spent."""
    criteria = {"": None} | {criterion.id: criterion for criterion in rubric.criteria}

    def read(entry: dict[str, str]) -> Finding | None:
        if entry["criterion"] not in criteria or entry["mode"] not in MODES or not entry["message"]:
            return None
        about = criteria[entry["criterion"]]
        return finding(about, entry["mode"], entry["message"], entry["mend"], "review")

    # Replies are stored by their request, so its words stay as they are, "mend" included.
    task = _REVIEW.format(modes="\n".join(f"- {mode}: {sign}" for mode, sign in MODES.items()))
    wording = [{"id": criterion.id, **criterion.wording()} for criterion in rubric.criteria]
    shown = section("rubric", json.dumps(wording, ensure_ascii=False))
    keys = ("criterion", "mode", "message", "mend")
    model, runner = project.model(name), project.runner()
    asking = ask_for("findings", keys, read, task, shown, model, runner.ask)
    findings = run_sync(within(runner, asking))
    if findings is None:
        raise RunStoppedError(
            f"model {name!r} gave no usable review in {TRIES} tries; these are stored, so change "
            "one of its `params`, such as the token limit, or name a stronger model"
        )
    return findings, dict(runner.spent)
