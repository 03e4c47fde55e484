"""Judges that ask a chat model about all their criteria in one call."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from axcal.core.digest import digest
from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.core.rubric import Criterion, criterion_of
from axcal.core.settings import folder_of
from axcal.core.text import listing
from axcal.core.verdicts import Verdict
from axcal.formats.files import read_text
from axcal.judges.base import Answer, Call, Json
from axcal.judges.llm import prompting, reading
from axcal.judges.llm.built_in import BUILT_IN, DEFAULT, DEFAULT_DIGEST, BuiltInPrompt, worded_for
from axcal.judges.llm.logprobs import token_confidence
from axcal.judges.llm.own_format import VerdictFormat
from axcal.judges.llm.own_prompt import OwnPrompt, check_jinja
from axcal.judges.llm.prompting import Example, teaching
from axcal.judges.outcomes import ScaledJudge, shown_text
from axcal.models.base import Prompt, Reply, Usage
from axcal.models.chat import ChatSettings, CompletionsModel
from axcal.models.litellm import LiteLLMModel
from axcal.models.openai import OpenAIModel, OpenAISettings

_OUTPUT_TOKENS_A_CRITERION = 80


class LLMJudge(ScaledJudge, ChatSettings):
    """A chat model, asked with axcal's prompt or with a team's own."""

    system: str | None = Field(
        None, description='The system message: a file\'s name, or the text. `""` sends none.'
    )
    prompt: str | None = Field(
        None,
        description="The user message: a file's name, or the text. Or one of axcal's own prompts, "
        "by name: `builtin:1`, which is the default.",
    )
    verdict: VerdictFormat | None = Field(
        None, description="How to read the reply to your own prompt, which is then sent unchanged."
    )
    placeholders: dict[str, str | None] = Field(
        default_factory=dict, description="With `verdict`: the field that each placeholder takes."
    )
    confidence: Literal["logprobs", "stated"] | None = Field(
        None, description="Give each verdict a confidence: from log-probabilities, or as stated."
    )
    ignore: tuple[str, ...] = Field(
        (),
        description="Headers that cannot change a verdict, such as a trace id. Others are bound.",
    )

    model_class: ClassVar[type[CompletionsModel]]
    tunable: ClassVar[bool] = True

    _words: BuiltInPrompt = BUILT_IN[DEFAULT]
    _extra: tuple[str, ...] = ()
    _guidance: str = ""
    _examples: tuple[Example, ...] = ()

    @model_validator(mode="after")
    def _settings_agree(self, info: ValidationInfo) -> Self:
        if self.scale and self.confidence:
            raise ValueError("a score's confidence is its margin; remove `confidence`")
        if self.scale and self.verdict and self.verdict.passes:
            raise ValueError("with `scale`, `verdict` reads a score; remove its `pass` and `fail`")
        if self.placeholders and not self.verdict:
            raise ValueError("`placeholders` is for a prompt that is read through `verdict`")
        if self.prompt in BUILT_IN:
            self._words, vars(self)["prompt"] = BUILT_IN[self.prompt], None
        extra = (info.context or {}).get("document", {}).get("extra_fields") or ()
        self._extra = tuple(map(str, extra if isinstance(extra, list | tuple) else [extra]))
        return self

    @field_validator("system", "prompt")
    @classmethod
    def _read_template(cls, value: str | None, info: ValidationInfo) -> str | None:
        if not value or (value in BUILT_IN and info.field_name == "prompt"):
            return value
        if re.fullmatch(r"builtin:\S*", value) and info.field_name == "prompt":
            raise ValueError(unknown("prompt", value, BUILT_IN))
        one_line = "\n" not in value and "{" not in value and len(value) < 200
        if one_line and (" " not in value or (folder_of(info) / value).is_file()):
            value = read_text(folder_of(info) / value)
        return value.replace("\r\n", "\n")

    @cached_property
    def chat(self) -> CompletionsModel:
        names = self.model_class.model_fields
        return self.model_class(**{name: getattr(self, name) for name in names})

    def taught(self, guidance: str, examples: Sequence[Example]) -> Self:
        """This judge with only this guidance and these examples after its system message."""
        judge = self.model_copy()
        for cached in ("chat", "_teachings"):
            vars(judge).pop(cached, None)
        judge._guidance, judge._examples = guidance, tuple(examples)
        return judge

    def identity(self) -> Json:
        words = self._words
        instructions = [words.system, words.reply_format, words.verdict, words.score]
        examples = [[e.item.content(), e.criterion, e.truth, e.note] for e in self._examples]
        optional = {
            "verdict": self.verdict and self.verdict.identity(),
            "placeholders": self.placeholders,
            "confidence": self.confidence,
            **self.chat.routing(self.ignore),
            "built_in_prompt": words.digest != DEFAULT_DIGEST and words.digest,
            "taught": (self._guidance or examples) and digest([self._guidance, examples]),
        }
        return self.chat.identity() | {
            "prompt": digest([self.system, self.prompt, instructions]),
            "scale": self.scale and list(self.scale),
            "parser": 1,  # Stored requests and graded rows are hashed with it.
            **{name: value for name, value in optional.items() if value},
        }

    def request_identity(self) -> Json:
        """A change to how a team's replies are read costs no call: the stored ones are reread."""
        identity = super().request_identity()
        return identity | {"verdict": True, "scale": None} if self.verdict else identity

    def versions(self) -> dict[str, int]:
        return {"parser": reading.PARSER_VERSION}

    def outdated(self, call: Call, stored: Answer) -> bool:
        return bool(self.verdict) or stored.verdicts.keys() != {c.id for c in call.criteria}

    def reread(self, call: Call, stored: Answer) -> Answer | None:
        if stored.raw is None:
            return None if self.outdated(call, stored) else stored
        reply = Reply(text=stored.raw, problem=stored.problem, logprobs=stored.logprobs)
        verdicts = self._verdicts(call, reply)
        return replace(stored, verdicts=verdicts, versions=self.versions())

    def prompt_text(self) -> str:
        items = [text for example in self._examples for text in shown_text(example.item).values()]
        notes = [example.note for example in self._examples]
        return "\n".join(filter(None, [self.system, self.prompt, self._guidance, *items, *notes]))

    def covers(self, criteria: Sequence[Criterion]) -> tuple[Criterion, ...]:
        covered = super().covers(criteria)
        if self.verdict and len(covered) > 1:
            raise InputError(
                "a judge with `verdict` reads one verdict from a reply, but is given the criteria "
                f"{listing(c.id for c in covered)}; name one, as in `criteria: [{covered[0].id}]`"
            )
        if self.verdict and covered:
            self.verdict.on(covered[0].scale)
        return covered

    def prepare(self) -> None:
        self.prompt_for(Call(Item(response=""), (Criterion(id="trial", text=""),)))
        if not self.verdict and self.prompt:
            check_jinja("prompt", self.prompt, self._extra)
        self.chat.prepare()

    def prepare_for_images(self) -> None:
        self.chat.prepare_for_images()

    def prompt_for(self, call: Call) -> Prompt:
        words = worded_for(self._words, call.criteria[0].kind)
        schema, fixed = prompting.fixed_part(
            words, call.criteria, self.scale, self.confidence == "stated"
        )
        shown = shown_text(call.item)
        if self.verdict:
            self._check_shown(shown)
            own = {name: part.fill(shown, fixed["rubric"]) for name, part in self._own.items()}
            fixed = fixed | {"reply_format": ""} if self.prompt else fixed
            system = own.get("system", words.system.format(**fixed).rstrip())
            user = own.get("prompt") or prompting.fenced_item(shown)
        else:
            system = words.system.format(**fixed)
            if self.system is not None:
                system = prompting.render("system", self.system, fixed)
            user = prompting.item_part(self.prompt, shown, fixed, self._extra)
        prompting.check_asked(call.criteria, shown, system + user)
        return Prompt(
            system="\n\n".join(filter(None, [system, self._teaching(call)])),
            user=user,
            images=tuple(i for i in call.item.images if not i.inline or i.name in system + user),
            schema=None if self.verdict else schema,
            logprobs=self.confidence == "logprobs",
        )

    def request(self, call: Call) -> Any:
        return self.chat.request(self.prompt_for(call))

    def expected_usage(self, call: Call) -> Usage:
        return Usage(self.prompt_for(call).tokens, _OUTPUT_TOKENS_A_CRITERION * len(call.criteria))

    async def answer(self, calls: Sequence[Call]) -> list[Answer]:
        return [self.read(call, await self.chat.complete(self.prompt_for(call))) for call in calls]

    def read(self, call: Call, reply: Reply) -> Answer:
        return Answer(
            verdicts=self._verdicts(call, reply),
            model=reply.model,
            raw=reply.text,
            problem=reply.problem,
            logprobs=reply.logprobs if self.confidence == "logprobs" else (),
            usage=reply.usage,
        )

    async def close(self) -> None:
        await self.chat.close()

    def _verdicts(self, call: Call, reply: Reply) -> dict[str, Verdict]:
        ids = [criterion.id for criterion in call.criteria]
        if reply.problem:
            return dict.fromkeys(ids, Verdict("error", reason=reply.problem))
        shown = "\n".join(shown_text(call.item).values()), self._teaching(call)
        reader = self.answering(call.criteria[0].scale)
        if self.verdict:
            verdict = self.verdict.on(reader.answers).read(reader, reply.text, *shown)
            verdicts = dict.fromkeys(ids, verdict)
        else:
            verdicts = reading.read_verdicts(reader, reply.text, ids, *shown)
        for criterion, (id, verdict) in zip(call.criteria, verdicts.items(), strict=True):
            if self.confidence == "logprobs":
                sure = token_confidence(reply.logprobs, verdict.outcome, criterion, self.verdict)
                verdicts[id] = replace(verdict, confidence=sure)
            elif verdict.confidence is not None and not self.confidence:
                verdicts[id] = replace(verdict, confidence=None)
        return verdicts

    def _teaching(self, call: Call) -> str:
        ids = tuple(criterion_of(criterion.id) for criterion in call.criteria)
        if ids not in self._teachings:
            answers, own_examples = None, [e for e in self._examples if e.criterion in ids]
            if self.verdict and own_examples:
                scale = call.criteria[0].scale
                own, truths = self.verdict.on(scale), (*scale.labels, "skip")
                answers = {t: own.words(t)[0] for t in truths if own.words(t) and not self.scale}
            examples = [e.text(self._words, answers) for e in own_examples]
            self._teachings[ids] = teaching(self._words, self._guidance, examples)
        return self._teachings[ids]

    @cached_property
    def _teachings(self) -> dict[tuple[str, ...], str]:
        return {}

    @cached_property
    def _own(self) -> dict[str, OwnPrompt]:
        texts = {"system": self.system, "prompt": self.prompt}
        return {
            setting: OwnPrompt(setting, text, self.placeholders, self._extra)
            for setting, text in texts.items()
            if text is not None
        }

    def _check_shown(self, shown: Mapping[str, str]) -> None:
        fields = {field for part in self._own.values() for field in part.fields}
        if self.prompt is not None and (hidden := prompting.not_shown(fields, shown)):
            raise InputError(f"the `prompt` template never shows the {hidden}; add {{{hidden}}}")


class OpenAIJudge(LLMJudge, OpenAISettings):
    """A model on OpenAI, Azure OpenAI or a compatible server."""

    batch: bool = Field(False, description="Send the calls through the Batch API.")

    model_class = OpenAIModel

    def prepare(self) -> None:
        super().prepare()
        resource, deployments, _ = (self.chat.server() or "").partition("/openai/deployments/")
        if self.batch and deployments:
            raise InputError(
                "batches are sent to the resource, not to a deployment; "
                f"set `base_url: {resource}/openai/v1`, and name the deployment in `model`"
            )

    def cost_of(self, usage: Usage | None) -> float | None:
        cost = super().cost_of(usage)
        return cost / 2 if cost and self.batch else cost


class LiteLLMJudge(LLMJudge):
    """A model at any provider that litellm knows."""

    model_class = LiteLLMModel
