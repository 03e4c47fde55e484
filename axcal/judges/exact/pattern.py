"""The response must, or must not, match a regular expression."""

import re
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from axcal.core.items import Item
from axcal.core.verdicts import Verdict
from axcal.judges.exact.base import Check, failed, written


class Pattern(Check):
    """Each expression is searched for anywhere."""

    check: Literal["pattern"]
    require: str | None = Field(None, description="Fails when nothing matches this.")
    forbid: str | None = Field(None, description="Fails when something matches this.")
    when: str | None = Field(None, description="Skips when nothing matches this.")

    @field_validator("require", "forbid", "when")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"not a regular expression: {error}") from None
        return pattern

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not (self.require or self.forbid):
            raise ValueError("a pattern check needs `require` or `forbid`")
        return self

    def decide(self, item: Item) -> Verdict:
        text = written(item).replace("\r\n", "\n")
        if self.when and not re.search(self.when, text):
            return Verdict("skip", reason=f"nothing matches {self.when}")
        if self.forbid and (match := re.search(self.forbid, text)):
            return failed(f"the response matches {self.forbid}", match[0])
        if self.require and not re.search(self.require, text):
            return failed(f"nothing matches {self.require}")
        return Verdict("pass", reason="the patterns hold")
