"""How graded items are unlike those that a judge was certified on."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import accumulate

import numpy as np

from axcal.core.items import Item
from axcal.core.notes import Note
from axcal.core.profile import Profile, Profiler, TextProfile
from axcal.grading.grader import Grader

_SURE = 0.5
"""The probability from which a graded text's language counts. A short text is easily mistaken."""

_FARTHER = 2.9
"""A length is unusual beyond this many times the certified 95th percentile, or under the 5th."""

_SHAPES = {"one answer": "are one plain answer", "tool calls": "are transcripts with tool calls"}


class Likeness:
    """Takes in the items to be graded, and holds them against the grader's certificates."""

    def __init__(self, grader: Grader, sample: int = 300):
        self.count = 0
        self._grader, self._profiler = grader, Profiler(sample)
        self._fields = {
            name for certificate in grader.certificates.values() for name in certificate.fields
        }
        self._lacking: Counter[str] = Counter()

    def add(self, item: Item) -> None:
        self.count += 1
        self._profiler.add(item)
        self._lacking.update(self._fields - item.content().keys())

    def unlike(self, criterion: str) -> str:
        """Why the certificate's error rates may not hold on these items; "" when they may."""
        certificate, policy = self._grader.certificates[criterion], self._grader.policy(criterion)
        if any(
            self._lacking[name] > policy.max_error_rate * self.count for name in certificate.fields
        ):
            return "these items lack a field that the certificate's rates were measured with"
        if self._differences[self._grader.judges[criterion]]:
            return "these items are unlike those that the certificate's rates were measured on"
        return ""

    def warnings(self) -> list[Note]:
        lacking = [
            Note("items_lack_a_field", field=name, count=count, total=self.count)
            for name, count in sorted(self._lacking.items())
        ]
        unlike = ((name, "; ".join(found)) for name, found in self._differences.items() if found)
        return lacking + [Note("unlike_items", judge=name, how=how) for name, how in unlike]

    @cached_property
    def _differences(self) -> dict[str, list[str]]:
        graded = self._profiler.profile(_SURE)
        return {
            name: differences(certified, graded) if certified else []
            for name, certified in self._grader.profiles.items()
        }


def differences(certified: Profile, graded: Profile) -> list[str]:
    """A clause for each of shape, length and language in which the graded items stand out."""
    found = [
        f"{count} responses {_SHAPES.get(shape, f'have {shape}')} ({usual})"
        for shape, count, usual in _new_kinds(certified.shapes, graded.shapes)
    ]
    shared = [
        (n, certified.fields[n], t) for n, t in graded.fields.items() if n in certified.fields
    ]
    for trait in (_lengths, _languages):
        clauses = (clause for name, old, new in shared for clause in trait(name, old, new))
        found += filter(None, [next(clauses, None)])
    return found


def _lengths(name: str, certified: TextProfile, graded: TextProfile) -> Iterator[str]:
    low, median, high = (_quantile(certified.lengths, share) for share in (0.05, 0.5, 0.95))

    def sides(lengths: Mapping[int, int]) -> dict[str, int]:
        longer = sum(n for size, n in lengths.items() if size > high * _FARTHER)
        shorter = sum(n for size, n in lengths.items() if size < low / _FARTHER)
        return {"longer": longer, "shorter": shorter, "": sum(lengths.values()) - longer - shorter}

    for side, count, _ in _new_kinds(sides(certified.lengths), sides(graded.lengths)):
        yield (
            f"in {count} items the {name} is far {side} than the certified ones, "
            f"half of which had under {median * 2**0.5:,.0f} characters"
        )


def _languages(name: str, certified: TextProfile, graded: TextProfile) -> Iterator[str]:
    for old, new, words in (
        (certified.scripts, graded.scripts, "in {} script"),
        (certified.languages, graded.languages, "in `{}`"),
    ):
        for kind, count, usual in _new_kinds(old, new):
            commonest = words.format(max(old, key=old.__getitem__))
            yield (
                f"the {name} is in another language: {count} sampled are {words.format(kind)} "
                f"({usual}; most were {commonest})"
            )


def _new_kinds(
    certified: Mapping[str, int], graded: Mapping[str, int]
) -> Iterator[tuple[str, str, str]]:
    """Each kind that is far commoner among the graded items, with its count on each side.

    It must be over four times as common plus five points, and not by chance (Fisher's exact test).
    A kind that the judge was measured on at all needs much stronger evidence, since a small batch
    often comes from one source.
    """
    old_total, new_total = sum(certified.values()), sum(graded.values())
    for kind, new in sorted(graded.items(), key=lambda pair: -pair[1]):
        old = certified.get(kind, 0)
        if old_total and new / new_total > 4 * old / old_total + 0.05:
            from scipy.stats import fisher_exact

            table = np.array([[new, new_total - new], [old, old_total - old]])
            if fisher_exact(table, alternative="greater").pvalue < (1e-6 if old else 0.005):
                yield kind, f"{new:,} of {new_total:,}", f"certified: {old:,} of {old_total:,}"


def _quantile(lengths: Mapping[int, int], share: float) -> int:
    sizes = sorted(lengths)
    below = zip(sizes, accumulate(lengths[size] for size in sizes), strict=True)
    return next(size for size, count in below if count >= share * sum(lengths.values()))
