"""A verdict's confidence from the log-probabilities of the reply's tokens."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate
from math import exp

from axcal.core.rubric import Criterion
from axcal.core.verdicts import TRUTHS, Outcome
from axcal.judges.llm.own_format import VerdictFormat
from axcal.models.base import Token

_LEAST_MASS = 0.5
_VALUE = r"""["']\s*:\s*["']?([^"',}\n]+)"""
_ALONE = r"""(?m)(?:^|>)[\s*"`]*(\w[\w ]*)(?=[*"`]*(?:[.,:;!]|$))"""


def token_confidence(
    tokens: Sequence[Token], outcome: Outcome, criterion: Criterion, format: VerdictFormat | None
) -> float | None:
    """The outcome's share of the probability that the verdict's first token gives to outcomes.

    None when the verdict is not found among the tokens, or its first token could open another.
    None too when the outcomes hold little: some servers give the odds from before the schema.
    """
    words = format or VerdictFormat()
    text = "".join(token.text for token in tokens)
    starts = [
        match.start(match.lastindex or 0)
        for pattern in reversed(_places(criterion.id, format))
        for match in re.finditer(pattern, text)
        if words.meaning(match[match.lastindex or 0]) == outcome
    ]
    if not starts:
        return None
    ends = list(accumulate(len(token.text) for token in tokens))
    token = tokens[bisect_right(ends, starts[-1])]  # The last, as a draft may come before it.
    may_skip = criterion.skipped or words.skips or outcome == "skip"
    mass = _mass(token, {t: words.words(t) for t in TRUTHS if t != "skip" or may_skip})
    if not mass.get(outcome) or sum(mass.values()) < _LEAST_MASS:
        return None
    return mass[outcome] / sum(mass.values()) if len(mass) > 1 else min(1.0, mass[outcome])


def _mass(token: Token, words: Mapping[Outcome, Sequence[str]]) -> dict[Outcome, float]:
    """The probability of the tokens that can open only one outcome, by outcome."""
    mass: dict[Outcome, float] = defaultdict(float)
    for option, logprob in {**token.top, token.text: token.logprob}.items():
        stem = re.sub(r"^\W+|\W+$", "", option).casefold()
        meant = [t for t in words if any(word.casefold().startswith(stem) for word in words[t])]
        if len(meant) == 1:
            mass[meant[0]] += exp(min(logprob, 0.0))
    return mass


def _places(criterion: str, format: VerdictFormat | None) -> list[str]:
    """Where a verdict may stand, the most exact first."""
    if format and format.field:
        return [re.escape(format.field.rpartition(".")[2]) + _VALUE]
    if format:
        return [format.pattern or _ALONE]
    id = re.escape(criterion)
    return [
        rf"""(?s)["']{id}["']\s*:\s*\{{.*?["']verdict{_VALUE}""",
        f"(?:{id}|verdict){_VALUE}",
        _ALONE,
    ]
