"""A judge made of exact checks, one for each criterion."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from axcal.core.errors import unknown
from axcal.judges.base import Answer, Call, ComputedJudge
from axcal.judges.exact.figures import Figures
from axcal.judges.exact.pattern import Pattern
from axcal.judges.exact.schemas import JsonSchema, ToolArguments
from axcal.judges.exact.secrets import Secrets
from axcal.judges.exact.versions import Versions

_NAMES = ("figures", "json_schema", "pattern", "secrets", "tool_arguments", "versions")


def _spell_out(value: Any) -> Any:
    block = value if isinstance(value, Mapping) else {"check": value}
    if block.get("check") not in _NAMES:
        raise ValueError(unknown("check", block.get("check"), _NAMES))
    return block


AnyCheck = Annotated[
    Figures | JsonSchema | Pattern | Secrets | ToolArguments | Versions,
    Field(discriminator="check"),
    BeforeValidator(_spell_out),
]


class ChecksJudge(ComputedJudge):
    """It is given the criteria that `checks` names."""

    checks: dict[str, AnyCheck] = Field(min_length=1)
    threshold: None = None

    exact = True

    @model_validator(mode="after")
    def _cover_the_checked(self) -> "ChecksJudge":
        if unchecked := [id for id in self.criteria or () if id not in self.checks]:
            raise ValueError(f"`criteria` names {unchecked[0]!r}, which has no entry in `checks`")
        vars(self)["criteria"] = self.criteria or tuple(self.checks)
        return self

    def identity(self) -> dict[str, Any]:
        checks = {
            id: check.model_dump(mode="json", by_alias=True) | {"version": check.version}
            for id, check in self.checks.items()
        }
        return {"kind": self.kind, "checks": checks}

    def prepare(self) -> None:
        for check in self.checks.values():
            check.prepare()

    async def answer(self, calls: Sequence[Call]) -> list[Answer]:
        return [
            Answer(verdicts={c.id: self.checks[c.id].decide(call.item) for c in call.criteria})
            for call in calls
        ]
