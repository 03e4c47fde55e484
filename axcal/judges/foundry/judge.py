"""Azure AI Foundry's hosted evaluators as a judge."""

import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Self
from urllib.parse import urlsplit

from pydantic import Field, PrivateAttr, field_validator, model_validator

from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.core.notes import Note
from axcal.core.rubric import Criterion
from axcal.judges.base import Answer, Call, Json, Judge
from axcal.judges.foundry.evaluators import Evaluator, EvaluatorInput, columns
from axcal.models.base import Usage, estimate_tokens
from axcal.models.http import TIMEOUT, Connection, is_loopback
from axcal.models.keys import FOUNDRY_SCOPE, AzureSignIn, read_key

# A guess at what an evaluator's own prompt and reply take; Foundry does not publish it.
_INSTRUCTION_TOKENS = 2000
_REPLY_TOKENS = 300

log = logging.getLogger(__name__)


class FoundryJudge(Judge):
    """Azure AI Foundry's hosted evaluators, which never see a criterion's wording."""

    endpoint: str = Field(description="The project's address.")
    evaluators: dict[str, Evaluator] = Field(min_length=1, description="One for each criterion id.")
    deployment: str | None = Field(None, description="The model that the evaluators use.")
    api_key_env: str | None = Field(
        None, description="A variable with a bearer token, in place of `DefaultAzureCredential`."
    )
    timeout: float = Field(TIMEOUT, gt=0, description="Seconds for one HTTP request.")

    per_criterion: ClassVar[bool] = True

    _warned: set[Note] = PrivateAttr(default_factory=set)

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

    def versions(self) -> dict[str, int]:
        return {"mapping to Foundry's messages": 2}

    def reread(self, call: Call, stored: Answer) -> Answer:
        """The mapping is all in the request, so an answer to the same request stands."""
        return replace(stored, versions=self.versions())

    def inputs(self, criteria: Sequence[Criterion], item: Item) -> list[EvaluatorInput]:
        """The columns that these criteria's evaluators read. No others are sent."""
        return sorted({name for c in criteria for name in self.evaluators[c.id].inputs_for(item)})

    def testing_criterion(self, criterion: Criterion, item: Item) -> Json:
        evaluator = self.evaluators[criterion.id]
        return {
            "type": "azure_ai_evaluator",
            "name": criterion.id,
            "evaluator_name": evaluator.name,
            "evaluator_version": evaluator.version,
            "initialization_parameters": self._parameters(evaluator),
            "data_mapping": {name: "{{item." + name + "}}" for name in evaluator.inputs_for(item)},
        }

    def request(self, call: Call) -> Any:
        for evaluator in (self.evaluators[c.id] for c in call.criteria):
            unseen = evaluator.unseen(call.item)
            if unseen and unseen not in self._warned:
                self._warned.add(unseen)
                log.warning(unseen)
        sent = columns(call.item, self.inputs(call.criteria, call.item))
        return [sent, [c.id for c in call.criteria]]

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
    def _tokens(self) -> AzureSignIn:
        return AzureSignIn(FOUNDRY_SCOPE)

    def _parameters(self, evaluator: Evaluator) -> Json:
        if evaluator.needs_model and self.deployment:
            return {"deployment_name": self.deployment, **evaluator.params}
        return evaluator.params
