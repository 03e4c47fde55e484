"""The response must, or must not, match a regular expression."""

import re
from typing import Literal, Self

from pydantic import Field, model_validator

from axcal.core.items import Item
from axcal.core.verdicts import Verdict
from axcal.judges.exact.base import ExactCheck, failed, written
from axcal.judges.outcomes import Regex


class Pattern(ExactCheck):
    """Each expression is searched for anywhere."""

    check: Literal["pattern"]
    require: Regex | None = Field(None, description="Fails when nothing matches this.")
    forbid: Regex | None = Field(None, description="Fails when something matches this.")
    when: Regex | None = Field(None, description="Skips when nothing matches this.")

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
