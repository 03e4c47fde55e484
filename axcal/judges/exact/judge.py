"""A judge made of exact checks, one for each criterion."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from axcal.core.errors import unknown
from axcal.core.verdicts import Verdict
from axcal.judges.base import Answer, Call, ComputedJudge, Json
from axcal.judges.exact.base import ExactCheck

CHECKS = {
    "figures": "axcal.judges.exact.figures:FiguresCheck",
    "json_schema": "axcal.judges.exact.schemas:JsonSchema",
    "pattern": "axcal.judges.exact.pattern:Pattern",
    "secrets": "axcal.judges.exact.secrets:Secrets",
    "tool_arguments": "axcal.judges.exact.schemas:ToolArguments",
    "versions": "axcal.judges.exact.versions:Versions",
}


def _spell_out(value: Any) -> Any:
    block = value if isinstance(value, Mapping) else {"check": value}
    if block.get("check") not in list(CHECKS):
        raise ValueError(unknown("check", block.get("check"), CHECKS))
    return block


if TYPE_CHECKING:
    AnyCheck = ExactCheck
else:
    _Checks = reduce(or_, map(resolve_name, CHECKS.values()))
    AnyCheck = Annotated[_Checks, Field(discriminator="check"), BeforeValidator(_spell_out)]


class ChecksJudge(ComputedJudge):
    """It is given the criteria that `checks` names."""

    checks: dict[str, AnyCheck] = Field(min_length=1, description="A check for each criterion id.")
    threshold: None = Field(None, description="Not for this kind: it gives no scores.")

    exact = True

    @model_validator(mode="after")
    def _cover_the_checked(self) -> Self:
        if unchecked := [id for id in self.criteria or () if id not in self.checks]:
            raise ValueError(f"`criteria` names {unchecked[0]!r}, which has no entry in `checks`")
        vars(self)["criteria"] = self.criteria or tuple(self.checks)
        return self

    def identity(self) -> Json:
        checks = {
            id: check.model_dump(mode="json", by_alias=True) | {"version": 1}
            for id, check in self.checks.items()
        }
        return {"kind": self.kind, "checks": checks}

    def versions(self) -> dict[str, int]:
        return {f"{check.check} check": check.version for check in self.checks.values()}

    def prepare(self) -> None:
        for check in self.checks.values():
            check.prepare()

    def reread(self, call: Call, stored: Answer) -> Answer:
        return replace(stored, verdicts=self._verdicts(call), versions=self.versions())

    async def answer(self, calls: Sequence[Call]) -> list[Answer]:
        return [Answer(verdicts=self._verdicts(call)) for call in calls]

    def _verdicts(self, call: Call) -> dict[str, Verdict]:
        return {c.id: self.checks[c.id].decide(call.item) for c in call.criteria}
