"""A lexical baseline for groundedness: any judge worth paying for should beat it."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from axcal.core.items import Item
from axcal.core.text import listing
from axcal.core.verdicts import Verdict
from axcal.judges.base import Answer, Call, ComputedJudge
from axcal.judges.outcomes import scored

# Chinese, Japanese and Thai put no spaces between words, so each character counts as one.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_FUNCTION_WORDS = """
    a about after all also am an and any are as at be been but by can could d did do does for from
    had has have he her here him his how i if in into is it its just ll m may me my of on or our re
    s she should so some than that the their them then there these they this those to up us ve very
    was we were what when where which while who will with would you your
"""
_IGNORED = frozenset(_FUNCTION_WORDS.split())


class OverlapJudge(ComputedJudge):
    """Scores the share of the response's content words that occur in its source."""

    threshold: Annotated[float, Field(gt=0, le=1)] | Literal["tuned"] = Field(
        default=0.5, description="The lowest share that passes, or `tuned`."
    )

    tunable: ClassVar[bool] = True

    def identity(self) -> dict[str, Any]:
        return {"kind": self.kind, "version": 1}

    async def answer(self, calls: Sequence[Call]) -> list[Answer]:
        return [Answer.for_all(call, self._verdict(call.item)) for call in calls]

    def _verdict(self, item: Item) -> Verdict:
        words, known = _words(item.text), set(_words(item.source))
        if not words:
            return Verdict("skip", reason="the response has no content words")
        if not known:
            return Verdict("error", reason="the item has no context, query or tool result")
        new = [word for word in words if word not in known]
        reason = f"{len(words) - len(new)} of {len(words)} content words occur in the source"
        if new:
            reason += f"; not {listing(dict.fromkeys(new))}"
        return scored(self, (len(words) - len(new)) / len(words), reason)


def _words(text: str) -> list[str]:
    words = _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
    return [word for word in words if word not in _IGNORED]
