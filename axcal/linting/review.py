"""A model's review of a rubric."""

import json

from axcal.core.findings import MODES, Finding, finding
from axcal.core.rubric import Rubric
from axcal.models.base import Ask, ChatModel
from axcal.models.prompts import section
from axcal.tuning.asking import ask_for

_REVIEW = """\
You review a rubric that a model will use to judge an AI assistant's responses. Report only faults \
that would change verdicts; a sound rubric has none. The failure modes of a criterion:
{modes}

For each fault give the criterion's id ("" if it is about the whole rubric), the mode, what is \
wrong in one sentence, and how to mend it in one more."""


async def review(rubric: Rubric, model: ChatModel, ask: Ask) -> list[Finding] | None:
    """What the model finds, or None if it gave no usable reply."""
    criteria = {"": None} | {criterion.id: criterion for criterion in rubric.criteria}

    def read(entry: dict[str, str]) -> Finding | None:
        if entry["criterion"] not in criteria or entry["mode"] not in MODES or not entry["message"]:
            return None
        about = criteria[entry["criterion"]]
        return finding(about, entry["mode"], entry["message"], entry["mend"], "review")

    # The prompt keys stored replies, so its words stay as they are.
    task = _REVIEW.format(modes="\n".join(f"- {mode}: {sign}" for mode, sign in MODES.items()))
    shown = section(
        "rubric",
        json.dumps([{"id": c.id, **c.wording()} for c in rubric.criteria], ensure_ascii=False),
    )
    keys = ("criterion", "mode", "message", "mend")
    return await ask_for("findings", keys, read, task, shown, model, ask)
