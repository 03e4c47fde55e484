"""How sure a judge is of a verdict, as a number from 0 to 1."""

from collections.abc import Sequence
from contextlib import suppress

from axcal.core.verdicts import Verdict
from axcal.judges.base import Judge, cut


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
