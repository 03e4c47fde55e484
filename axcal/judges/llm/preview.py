"""What a judge's models would be sent, for a person to read before any call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from axcal.core.notes import Note
from axcal.core.text import folded
from axcal.judges.base import Call, Judge
from axcal.judges.combined.base import CombinedJudge
from axcal.judges.combined.questions import by_question
from axcal.judges.llm.judge import LLMJudge


@dataclass(frozen=True, kw_only=True)
class RenderedPrompt:
    """The messages of one call, and the names of its images."""

    model: str
    system: str
    user: str
    images: list[str]


def first_prompts(judge: Judge, call: Call) -> list[RenderedPrompt]:
    """One for each model that the judge would ask first."""
    prompts = ((model.model, model.prompt_for(own)) for model, own in _first_calls(judge, call))
    return [
        RenderedPrompt(
            model=model,
            system=prompt.system,
            user=prompt.user,
            images=[image.name for image in prompt.images],
        )
        for model, prompt in prompts
    ]


def rubric_notes(name: str, judge: Judge, call: Call) -> list[Note]:
    """One note, if the team's own prompt leaves out the text of a criterion that it is held to."""
    unseen: dict[str, None] = {}
    for model, own in _first_calls(judge, call):
        prompt = model.prompt_for(own)
        sent = folded(f"{prompt.system} {prompt.user}")
        texts = {c.id: folded(c.wording()["text"]).rstrip(".?") for c in own.criteria}
        unseen |= {id: None for id, text in texts.items() if text not in sent}
    return [Note("rubric_not_shown", judge=name, criteria=list(unseen))] if unseen else []


def _first_calls(judge: Judge, call: Call) -> Iterator[tuple[LLMJudge, Call]]:
    asked: dict[int, tuple[LLMJudge, Call]] = {}

    def ask(member: Judge, calls: Sequence[Call]) -> list[Any]:
        if isinstance(member, CombinedJudge):
            return member.answers_from(calls, ask)
        if isinstance(member, LLMJudge) and calls:
            asked.setdefault(id(member), (member, calls[0].blind()))
        return [None] * len(calls)

    ask(by_question(judge, [call]), [call])
    return iter(asked.values())
