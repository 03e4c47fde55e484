"""The labels that a criterion can get, and how several raters' labels become one."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from math import isfinite

from axcal.core.verdicts import Outcome, Truth


@dataclass(frozen=True, slots=True, kw_only=True)
class Scale:
    """A criterion's labels, whether they are `ordered`, and which of them are `failing`.

    On a `pairwise` scale the labels name the better of two answers, so neither is the other's
    opposite: a tie is always possible. `skip` is on no scale: it says that the criterion does not
    apply. Ordered labels run from the worst to the best. `descriptions`, if there are any, say what
    each label means.
    """

    labels: tuple[str, ...]
    ordered: bool = False
    failing: tuple[str, ...] = ()
    pairwise: bool = False
    descriptions: tuple[str, ...] = ()

    @property
    def passing(self) -> tuple[str, ...]:
        return tuple(label for label in self.labels if label not in self.failing)

    @property
    def is_binary(self) -> bool:
        """True for one label that fails and one that passes, whatever they are called."""
        return len(self.failing) == 1 and len(self.labels) == 2 and not self.pairwise

    @property
    def points(self) -> tuple[float, ...]:
        """What each label adds to a mean. Classes have no mean, and so no points.

        >>> PASS_FAIL.points, PAIR.points, Scale(labels=("poor", "good"), ordered=True).points
        ((1.0, 0.0), (0.0, 1.0, 0.5), (1.0, 2.0))
        """
        if self.pairwise:
            return (0.0, 1.0, 0.5)
        if not self.ordered:
            return tuple(float(x not in self.failing) for x in self.labels if self.failing)
        if all(map(_is_number, self.labels)):
            return tuple(map(float, self.labels))
        return tuple(map(float, range(1, len(self.labels) + 1)))

    @property
    def ends(self) -> tuple[float, float]:
        """The points of the worst label and of the best. On a scale of severity, they fall."""
        return (self.points[0], self.points[-1]) if self.ordered else (0.0, 1.0)

    @property
    def span(self) -> float:
        return abs(self.ends[1] - self.ends[0])

    @property
    def tolerance(self) -> int:
        """How many steps from its label a verdict may be and still count as close.

        It is a quarter of the scale. Three points allow none, or the middle would always be close.

        >>> [Scale(labels=("x",) * n, ordered=True).tolerance for n in (3, 4, 5, 7, 10)]
        [0, 1, 1, 1, 2]
        """
        steps = len(self.labels) - 1
        return max(steps // 4, 1) if self.ordered and steps > 2 else 0

    def agrees(self, outcome: Outcome, truth: Truth) -> bool:
        """Whether a verdict counts as right: it is the label or, on a scale, close to it."""
        if outcome not in self.labels or truth not in self.labels:
            return outcome == truth
        return abs(self.labels.index(outcome) - self.labels.index(truth)) <= self.tolerance

    def worth(self, outcome: Outcome) -> float | None:
        """From 0 for the worst label to 1 for the best. A skip has none; an error has the worst."""
        if outcome not in self.labels:
            return None if outcome == "skip" else 0.0
        worst, best = self.ends
        return abs((self.points[self.labels.index(outcome)] - worst) / (best - worst))

    def described(self) -> dict[str, str]:
        """Each label with what it means, which may be nothing."""
        return dict.fromkeys(self.labels, "") | dict(zip(self.labels, self.descriptions))  # noqa: B905

    @property
    def consensus_rule(self) -> str:
        if self.ordered:
            return "the median rating; an item whose two middle ratings differ has no label"
        return "the label that most raters gave; an item with a tie for first has no label"

    def consensus(self, votes: Iterable[Truth]) -> Truth | None:
        """The label that raters settle on, by `consensus_rule`. None for a tie, or no vote.

        >>> PASS_FAIL.consensus(["fail", "pass", "fail"]), PASS_FAIL.consensus(["fail", "pass"])
        ('fail', None)
        >>> Scale(labels=("1", "2", "3"), ordered=True).consensus(["3", "1", "2"])
        '2'
        """
        if not (cast := list(votes)):
            return None
        if self.ordered and 2 * cast.count("skip") < len(cast):
            lower, upper = self.middle(cast)
            return lower if lower == upper else None
        (leader, most), *others = Counter(cast).most_common(2)
        return None if others and others[0][1] == most else leader

    def middle(self, votes: Iterable[Truth]) -> tuple[Truth, Truth]:
        """The two middle ratings on an ordered scale, which are one if their number is odd."""
        cast = sorted((vote for vote in votes if vote != "skip"), key=self.labels.index)
        return cast[(len(cast) - 1) // 2], cast[len(cast) // 2]


def _is_number(label: str) -> bool:
    try:
        return isfinite(float(label))
    except ValueError:
        return False


def mirrored(outcome: Outcome) -> Outcome:
    """A verdict on a pair, as it reads with the two responses the other way round."""
    return {"a": "b", "b": "a"}.get(outcome, outcome)


PASS_FAIL = Scale(labels=("pass", "fail"), failing=("fail",))
PAIR = Scale(labels=("a", "b", "tie"), pairwise=True)
CONTRADICTION = "contradiction"
"""The verdict on a pair whose two orders got different answers. It is never right."""
