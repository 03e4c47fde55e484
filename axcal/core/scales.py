"""The labels that a criterion can get, and how several raters' labels become one."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from axcal.core.verdicts import Truth


@dataclass(frozen=True, slots=True, kw_only=True)
class Scale:
    """A criterion's labels, whether they are `ordered`, and which of them are `failing`.

    On a `pairwise` scale the labels name the better of two answers, so neither is the other's
    opposite: a tie is always possible. `skip` is on no scale: it says that the criterion does not
    apply.
    """

    labels: tuple[str, ...]
    ordered: bool = False
    failing: tuple[str, ...] = ()
    pairwise: bool = False

    @property
    def passing(self) -> tuple[str, ...]:
        return tuple(label for label in self.labels if label not in self.failing)

    @property
    def is_binary(self) -> bool:
        """True for one label that fails and one that passes, whatever they are called."""
        return len(self.failing) == 1 and len(self.labels) == 2 and not self.pairwise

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
        if self.ordered:
            cast.sort(key=self.labels.index)
            lower, upper = cast[(len(cast) - 1) // 2], cast[len(cast) // 2]
            return lower if lower == upper else None
        (leader, most), *others = Counter(cast).most_common(2)
        return None if others and others[0][1] == most else leader


PASS_FAIL = Scale(labels=("pass", "fail"), failing=("fail",))
