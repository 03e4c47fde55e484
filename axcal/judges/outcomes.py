"""From what a judge said to a verdict and its confidence, with nothing guessed."""

import json
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from axcal.core.items import Item
from axcal.core.messages import as_text
from axcal.core.scales import PASS_FAIL, Scale
from axcal.core.text import listing, shorten
from axcal.core.verdicts import TRUTHS, Truth, Verdict
from axcal.formats.truths import label_on
from axcal.judges.base import Judge, cut

FIELDS = ("tools", "context", "query", "reference", "files", "response")
PAIR_FIELDS = ("response_a", "response_b")

_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


Regex = Annotated[str, AfterValidator(_compiles)]


class ScaledJudge(Judge):
    """A judge that gives verdicts or, with `scale`, scores."""

    scale: tuple[float, float] | None = Field(
        None, description="The worst and the best score, for a judge that gives scores."
    )

    _answers: Scale = PASS_FAIL

    @property
    def tunable(self) -> bool:
        return self.scale is not None

    @property
    def takes_any_kind(self) -> bool:
        return self.scale is None

    @property
    def answers(self) -> Scale:
        """The labels that `verdict_for` reads."""
        return self._answers

    def answering(self, scale: Scale) -> Self:
        """This judge as it reads what it said on a criterion with these labels."""
        if scale == self._answers:
            return self
        judge = self.model_copy()
        judge._answers = scale
        return judge

    @model_validator(mode="after")
    def _scale_and_threshold_agree(self) -> Self:
        if self.scale is None:
            if self.threshold is not None:
                raise ValueError("`threshold` needs a `scale`, such as [1, 5]")
            return self
        low, high = self.scale
        if low >= high:
            raise ValueError("`scale` must run from the worst score up to the best, as in [1, 5]")
        if self.threshold is None:
            raise ValueError(
                "`scale` needs a `threshold`: the lowest score that passes, or `tuned`"
            )
        if self.threshold != "tuned" and not low < self.threshold <= high:
            raise ValueError(f"`threshold` must be above {low:g} and at most {high:g}")
        return self

    def verdict_for(self, said: Any, reason: str = "") -> Verdict:
        """Read a verdict word or, on a scale, a score or `skip`. All else is an error verdict."""
        if self._answers != PASS_FAIL:
            return _labelled(self._answers, said, reason)
        word = read_word(said)
        if word and (self.scale is None or word == "skip"):
            return Verdict(word, reason=reason)
        shown = shorten(repr(said), 60)
        if self.scale is None:
            return Verdict("error", reason=f"{shown} is no verdict; expected pass, fail or skip")
        low, high = self.scale
        with suppress(TypeError, ValueError, OverflowError):
            if str(said) not in ("True", "False") and low <= float(said) <= high:
                return scored(self, float(said), reason, middle=(low + high) / 2)
        return Verdict("error", reason=f"{shown} is no score from {low:g} to {high:g}")


def _labelled(scale: Scale, said: Any, reason: str) -> Verdict:
    if label := label_on(scale, said):
        return Verdict(label, reason=reason)
    expected = listing(scale.labels, 12)
    return Verdict("error", reason=f"{shorten(repr(said), 60)} is no verdict; expected {expected}")


def scored(judge: Judge, score: float, reason: str, *, middle: float = 0.5) -> Verdict:
    """A verdict with a score. Until a threshold has been tuned, it is cut at the middle."""
    threshold = judge.threshold if isinstance(judge.threshold, float | int) else middle
    return cut(Verdict("pass", reason=reason, score=score), threshold)


def read_word(said: Any) -> Truth | None:
    """`pass`, `fail` or `skip`, whatever its case and the blank or invisible marks around it."""
    if not isinstance(said, str):
        return None
    if not said.isascii():
        visible = (c for c in said if unicodedata.category(c) != "Cf")
        said = unicodedata.normalize("NFKC", "".join(visible))
    word = said.strip().lower()
    return next((truth for truth in TRUTHS if truth == word), None)


def shown_text(item: Item) -> dict[str, str]:
    """The fields that an item has, as a model reads them, with the response last."""
    fields = {
        "tools": json.dumps(item.tools, ensure_ascii=False) if item.tools else None,
        "images": item.attached,
        "context": item.context,
        **{f"extra {name}" if name in FIELDS else name: text for name, text in item.extra.items()},
        "query": as_text(item.query),
        "reference": item.reference,
    }
    shown = {name: text for name, text in fields.items() if text}
    if item.files:
        shown["files"] = "\n\n".join(f"[file {path}]\n{text}" for path, text in item.files.items())
    return shown | {name: as_text(response) for name, response in item.responses.items()}


def with_evidence(verdict: Verdict, quote: str, text: str) -> Verdict:
    """Look for the quote in the text, apart from case, spacing and gaps marked `...`."""
    return (
        replace(verdict, evidence=quote, evidence_found=_found(quote, text)) if quote else verdict
    )


def _found(quote: str, text: str) -> bool | None:
    if quote.strip() and quote in text:
        return True
    parts = [part.strip(" \"'") for part in re.split(r"\[?(?:\.\.\.|…)]?", _folded(quote))]
    if not any(parts):
        return None
    folded = _folded(text)
    return all(part in folded for part in parts)


def _folded(text: str) -> str:
    plain = text if text.isascii() else unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY)
    return " ".join(plain.casefold().split())


def confidence_of(
    judge: Judge, verdicts: Sequence[Verdict], threshold: float | None = None
) -> float | None:
    """The confidence in the first of an item's verdicts; any others are repeats of the call.

    It is the judge's own figure, or else the score's margin (0.5 at the threshold and 1 at the end
    of the scale), or else the share of repeats that agree. It is None for an error, and when there
    is none of these. `threshold` is the one in force, where that is not the judge's own number.
    """
    if threshold is None and not isinstance(judge.threshold, str):
        threshold = judge.threshold
    first, *repeats = (cut(verdict, threshold) for verdict in verdicts)
    if first.outcome == "error":
        return None
    if first.confidence is not None and first.outcome == verdicts[0].outcome:
        return first.confidence
    if first.score is not None and threshold is not None and first.outcome != "skip":
        low, high = getattr(judge, "scale", None) or (0.0, 1.0)
        room = high - threshold if first.outcome == "pass" else threshold - low
        return min(1.0, 0.5 + 0.5 * abs(first.score - threshold) / room) if room > 0 else 0.5
    if repeats:
        return (1 + sum(other.outcome == first.outcome for other in repeats)) / len(verdicts)
    return None


def probability(stated: object) -> float | None:
    """A stated probability such as 0.9 or "90%". A bare 4 or 90 has no known scale, and is None."""
    text = str(stated).strip()
    with suppress(ValueError):
        value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        return value if 0 <= value <= 1 else None
    return None
