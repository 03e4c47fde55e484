"""A small Hugging Face model as a judge: natural language inference, or a yes/no question."""

import asyncio
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, ValidationInfo, field_validator

from axcal.core.digest import digest
from axcal.core.items import Item
from axcal.core.messages import as_text
from axcal.core.rubric import Criterion
from axcal.core.settings import folder_of
from axcal.core.verdicts import Verdict
from axcal.judges.base import Answer, Call, ComputedJudge
from axcal.judges.outcomes import scored
from axcal.judges.paths import digest_files
from axcal.models.local import Scorer, load_scorer

_QUESTION = """\
Context: {source}

Response: {response}

Is this true of the response? {criterion}
Answer yes or no."""
_SMALLEST_CHUNK = 64
# Special tokens, and the few more that a chunk can gain when it is tokenized by itself.
_SPARE_TOKENS = 12

Inputs = list[tuple[str, ...]]


class LocalJudge(ComputedJudge):
    """The score is P(entailment) or P(yes). Over a long source, it is that of the best chunk."""

    model: str = Field(min_length=1, description="A name on the Hugging Face hub, or a folder.")
    revision: str | None = Field(default=None, description="The commit, tag or branch to load.")
    label: str | None = Field(
        default=None, description="A classifier's class that means supported; else `entailment`."
    )
    device: str = Field(default="cpu", description="The torch device, such as `cuda` or `mps`.")
    max_input_tokens: int | None = Field(
        default=None,
        ge=2 * _SMALLEST_CHUNK,
        description="The most that the model reads at once; by default its own limit.",
    )
    threshold: Annotated[float, Field(gt=0, le=1)] | Literal["tuned"] = Field(
        default=0.5, description="The lowest probability that passes, or `tuned`."
    )
    concurrency: int = Field(default=1, ge=1, description="Batches in flight.")

    tunable: ClassVar[bool] = True

    @field_validator("model")
    @classmethod
    def _folder_or_name(cls, model: str, info: ValidationInfo) -> str:
        folder = folder_of(info) / Path(model).expanduser()
        return str(folder.resolve()) if folder.is_dir() else model

    def identity(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "model": self._name,
            "revision": self.revision,
            "label": self.label,
            "max_input_tokens": self.max_input_tokens,
            "prompt": digest(_QUESTION),
            "version": 1,
        }

    def prepare(self) -> None:
        self._scorer()

    async def answer(self, calls: Sequence[Call]) -> list[Answer]:
        # In the loop's pool, which is joined at exit: torch aborts if it is cut off mid-batch.
        return await asyncio.to_thread(self._answer, calls)

    def _answer(self, calls: Sequence[Call]) -> list[Answer]:
        scorer = self._scorer()
        with scorer.lock:
            plans = [
                {c.id: self._plan(scorer, call.item, c) for c in call.criteria} for call in calls
            ]
            wanted = [p for plan in plans for p in plan.values() if isinstance(p, list)]
            inputs = list(dict.fromkeys(one for several in wanted for one in several))
            scores = dict(zip(inputs, scorer.probabilities(inputs), strict=True))

        def verdict(plan: Inputs | Verdict) -> Verdict:
            if isinstance(plan, Verdict):
                return plan
            best = max(scores[one] for one in plan)
            if not 0 <= best <= 1:
                return Verdict("error", reason=f"the model gave {best} as a probability")
            reason = f"P({'entailment' if scorer.is_nli else 'yes'}) = {best:.3f}"
            chunked = f", the best of {len(plan)} chunks of the source" if len(plan) > 1 else ""
            return scored(self, best, reason + chunked)

        model = f"{self._name}@{scorer.revision}" if scorer.revision else self._name
        return [
            Answer(verdicts={id: verdict(p) for id, p in plan.items()}, model=model)
            for plan in plans
        ]

    def _plan(self, scorer: Scorer, item: Item, criterion: Criterion) -> Inputs | Verdict:
        """What to give the model for one verdict, or the verdict if it cannot be asked."""
        grounding = scorer.is_nli or criterion.dimension in (None, "groundedness")
        if grounding:
            source, response = item.context or item.source, item.text
        else:
            source = "\n\n".join(filter(None, [item.context, as_text(item.query)]))
            response = as_text(item.response)
        if scorer.is_nli and not source.strip():
            return Verdict("error", reason="the item has no context, query or tool result")
        if scorer.is_nli and not response.strip():
            return Verdict("skip", reason="the response says nothing")

        def given(part: str) -> tuple[str, ...]:
            if scorer.is_nli:
                return part, response
            text = criterion.wording()["text"]
            return (_QUESTION.format(source=part, response=response, criterion=text),)

        limit = self.max_input_tokens or scorer.limit
        room = limit - scorer.count("".join(given(""))) - _SPARE_TOKENS
        if scorer.count(source) <= room:
            return [given(source)]
        # One chunk can show that a response is supported, but not that it is, say, complete.
        if room < _SMALLEST_CHUNK or not grounding:
            return Verdict("error", reason=f"too long for a model that reads {limit:,} tokens")
        return [given(chunk) for chunk in scorer.chunks(source, room)]

    def _scorer(self) -> Scorer:
        return load_scorer(self.model, self.revision, self.device, self.label, self._name)

    @cached_property
    def _name(self) -> str:
        """The name on the hub, or a folder's name with the hash of its files."""
        folder = Path(self.model)
        if not (folder.is_absolute() and folder.is_dir()):
            return self.model
        return f"{folder.name}@{digest(digest_files([folder]))[:40]}"
