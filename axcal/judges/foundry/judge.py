"""Azure AI Foundry's hosted evaluators as a judge."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from axcal.core.errors import InputError, unknown
from axcal.core.rubric import Criterion
from axcal.judges.base import Answer, Call, Json, Judge
from axcal.judges.foundry.evaluators import Evaluator, Input, columns
from axcal.models.azure import FOUNDRY_SCOPE, TokenProvider
from axcal.models.base import Usage
from axcal.models.http import Connection, is_loopback
from axcal.models.keys import read_key
from axcal.models.prompts import estimate_tokens

# A guess at what an evaluator's own prompt and reply take; Foundry does not publish it.
_INSTRUCTION_TOKENS = 2000
_REPLY_TOKENS = 300


class FoundryJudge(Judge):
    """`evaluators` gives each criterion its evaluator, which never sees the criterion's wording.

    It signs in with `DefaultAzureCredential`, unless `api_key_env` names a bearer token.
    """

    endpoint: str
    evaluators: dict[str, Evaluator] = Field(min_length=1)
    deployment: str | None = None
    api_key_env: str | None = None
    timeout: float = Field(default=120, gt=0)

    asks_apart: ClassVar[bool] = True

    @field_validator("endpoint")
    @classmethod
    def _project_address(cls, url: str) -> str:
        parts = urlsplit(url)
        private = parts.scheme == "https" or (parts.scheme == "http" and is_loopback(url))
        if not (private and parts.hostname) or parts.username or parts.query:
            raise ValueError("expected https://ACCOUNT.services.ai.azure.com/api/projects/PROJECT")
        return url.rstrip("/").removesuffix("/openai/v1")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for criterion in self.criteria or ():
            if criterion not in self.evaluators:
                raise ValueError(f"`evaluators` has none for the criterion {criterion!r}")
        for evaluator in self.evaluators.values():
            if evaluator.needs_model and "deployment_name" not in self._parameters(evaluator):
                raise ValueError(f"{evaluator.name} needs a `deployment`: the model that judges")
        return self

    def identity(self) -> Json:
        evaluators = {
            criterion: evaluator.model_dump(mode="json") | {"params": self._parameters(evaluator)}
            for criterion, evaluator in self.evaluators.items()
        }
        named = {"kind": self.kind, "model": self.deployment, "server": self.endpoint}
        return named | {"evaluators": evaluators, "parser": 1}

    def covers(self, criteria: Sequence[Criterion]) -> tuple[Criterion, ...]:
        ids = [criterion.id for criterion in criteria]
        for name in self.evaluators:
            if name not in ids:
                raise InputError(
                    f"`evaluators` of a foundry judge: {unknown('criterion', name, ids)}"
                )
        return tuple(c for c in super().covers(criteria) if c.id in self.evaluators)

    @property
    def deterministic(self) -> bool:
        return not any(evaluator.needs_model for evaluator in self.evaluators.values())

    def inputs(self, criteria: Sequence[Criterion]) -> list[Input]:
        """The columns that these criteria's evaluators read. No others are sent."""
        return sorted({name for c in criteria for name in self.evaluators[c.id].inputs})

    def testing_criterion(self, criterion: Criterion) -> Json:
        evaluator = self.evaluators[criterion.id]
        return {
            "type": "azure_ai_evaluator",
            "name": criterion.id,
            "evaluator_name": evaluator.name,
            "evaluator_version": evaluator.version,
            "initialization_parameters": self._parameters(evaluator),
            "data_mapping": {name: "{{item." + name + "}}" for name in evaluator.inputs},
        }

    def request(self, call: Call) -> Any:
        return [columns(call.item, self.inputs(call.criteria)), [c.id for c in call.criteria]]

    def expected_usage(self, call: Call) -> Usage:
        sizes = [
            _INSTRUCTION_TOKENS + estimate_tokens(json.dumps(columns(call.item, evaluator.inputs)))
            for c in call.criteria
            if (evaluator := self.evaluators[c.id]).needs_model
        ]
        return Usage(sum(sizes), _REPLY_TOKENS * len(sizes))

    def prepare(self) -> None:
        _ = read_key(self.api_key_env) if self.api_key_env else self._tokens

    async def token(self) -> str:
        return read_key(self.api_key_env) if self.api_key_env else await self._tokens.token()

    async def answer(self, calls: Sequence[Call]) -> list[Answer]:
        raise TypeError("Foundry answers only in bulk, through `FoundryJobs`")

    async def close(self) -> None:
        await self.connection.close()

    @cached_property
    def connection(self) -> Connection:
        return Connection(self.endpoint, self.timeout)

    @cached_property
    def _tokens(self) -> TokenProvider:
        return TokenProvider(FOUNDRY_SCOPE)

    def _parameters(self, evaluator: Evaluator) -> Json:
        if evaluator.needs_model and self.deployment:
            return {"deployment_name": self.deployment, **evaluator.params}
        return evaluator.params
