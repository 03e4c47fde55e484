"""Judges that ask a chat model about all their criteria in one call."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

from pydantic import ValidationInfo, field_validator

from axcal.core.digest import digest
from axcal.core.items import Item
from axcal.core.rubric import Criterion
from axcal.core.settings import folder_of
from axcal.core.verdicts import Verdict
from axcal.formats.files import read_text
from axcal.judges.base import Answer, Call, Json
from axcal.judges.llm import prompting, reading
from axcal.judges.outcomes import ScaledJudge, shown_text
from axcal.models.base import Prompt, Reply, Usage
from axcal.models.chat import ChatSettings, CompletionsModel
from axcal.models.litellm import LiteLLMModel
from axcal.models.openai import OpenAIModel, OpenAISettings
from axcal.models.prompts import estimate_tokens

_OUTPUT_TOKENS_A_CRITERION = 80
_PROBLEM = re.compile("the model refused|the reply (was|is empty)|too long|blocked by")


class LLMJudge(ScaledJudge, ChatSettings):
    """`system` and `prompt` are templates for the two messages: a file's name, or the text."""

    system: str | None = None
    prompt: str | None = None

    model_class: ClassVar[type[CompletionsModel]]

    @field_validator("system", "prompt")
    @classmethod
    def _read_template(cls, value: str | None, info: ValidationInfo) -> str | None:
        if not value:
            return value
        one_line = "\n" not in value and "{" not in value and len(value) < 200
        if one_line and (" " not in value or (folder_of(info) / value).is_file()):
            value = read_text(folder_of(info) / value)
        return value.replace("\r\n", "\n")

    @cached_property
    def chat(self) -> CompletionsModel:
        names = self.model_class.model_fields
        return self.model_class(**{name: getattr(self, name) for name in names})

    def identity(self) -> Json:
        built_in = [prompting.SYSTEM, prompting.REPLY_FORMAT, prompting.VERDICT, prompting.SCORE]
        return self.chat.identity() | {
            "prompt": digest([self.system, self.prompt, built_in]),
            "scale": self.scale and list(self.scale),
            "parser": 1,  # As released. `versions` has the one in use.
        }

    def versions(self) -> dict[str, int]:
        return {"parser": reading.PARSER_VERSION}

    def reread(self, call: Call, stored: Answer) -> Answer:
        if stored.raw is None:
            return stored
        reasons = [verdict.reason for verdict in stored.verdicts.values()]
        # Axcal 0.1.0 kept a reply's problem only as the reason of its verdicts.
        released = None if stored.versions else next(filter(_PROBLEM.match, reasons), None)
        again = self.read(call, Reply(text=stored.raw, problem=stored.problem or released))
        return replace(
            stored, verdicts=again.verdicts, problem=again.problem, versions=self.versions()
        )

    def prepare(self) -> None:
        self.prompt_for(Call(Item(response=""), (Criterion(id="trial", text=""),)))
        self.chat.prepare()

    def prompt_for(self, call: Call) -> Prompt:
        system, schema, fixed = prompting.fixed_part(self.system, call.criteria, self.scale)
        user = prompting.item_part(self.prompt, shown_text(call.item), fixed)
        return Prompt(system=system, user=user, schema=schema)

    def request(self, call: Call) -> Any:
        return self.chat.request(self.prompt_for(call))

    def expected_usage(self, call: Call) -> Usage:
        prompt = self.prompt_for(call)
        size = estimate_tokens(prompt.system) + estimate_tokens(prompt.user)
        return Usage(size, _OUTPUT_TOKENS_A_CRITERION * len(call.criteria))

    async def answer(self, calls: Sequence[Call]) -> list[Answer]:
        return [self.read(call, await self.chat.complete(self.prompt_for(call))) for call in calls]

    def read(self, call: Call, reply: Reply) -> Answer:
        ids = [criterion.id for criterion in call.criteria]
        if reply.problem:
            verdicts = dict.fromkeys(ids, Verdict("error", reason=reply.problem))
        else:
            material = "\n".join(shown_text(call.item).values())
            verdicts = reading.read_verdicts(self, reply.text, ids, material)
        answer = Answer(verdicts=verdicts, model=reply.model, raw=reply.text, usage=reply.usage)
        return replace(answer, problem=reply.problem)

    async def close(self) -> None:
        await self.chat.close()


class OpenAIJudge(LLMJudge, OpenAISettings):
    """With `batch`, the scheduler sends the calls through the Batch API."""

    batch: bool = False

    model_class = OpenAIModel


class LiteLLMJudge(LLMJudge):
    model_class = LiteLLMModel
