"""How graded items are unlike those that a judge was certified on."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import accumulate

import numpy as np

from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.notes import Note
from axcal.core.profile import Profile, Profiler, TextProfile
from axcal.core.rubric import Criterion
from axcal.grading.evidence import Evidence
from axcal.grading.grader import Grader
from axcal.judges.outcomes import PAIR_FIELDS
from axcal.stats.bounds import lower_bound

_MORE_SKIPS = 0.1
"""How far a release's share of skips may exceed the certified one."""

_FARTHER = 2.9
"""A length is unusual beyond this many times the certified 95th percentile, or under the 5th."""

_SHAPES = {"one answer": "are one plain answer", "tool calls": "are transcripts with tool calls"}


class Likeness:
    """Takes in the items to be graded, and holds them against the grader's certificates."""

    def __init__(self, grader: Grader):
        self.count = 0
        self._grader, self._profiler = grader, Profiler()
        self._fields = {
            name for certificate in grader.certificates.values() for name in certificate.fields
        } - {"response", *PAIR_FIELDS}
        self._lacking: Counter[str] = Counter()

    def add(self, item: Item) -> None:
        self.count += 1
        self._profiler.add(item)
        for name in self._fields:
            if getattr(item, name) in (None, (), {}):
                self._lacking[name] += 1

    def warnings(self) -> list[Note]:
        lacking = [
            Note("items_lack_a_field", field=name, count=count, total=self.count)
            for name, count in sorted(self._lacking.items())
        ]
        graded = self._profiler.profile()
        return lacking + [
            Note("unlike_items", judge=name, how="; ".join(found))
            for name, certified in self._grader.profiles.items()
            if certified and (found := differences(certified, graded))
        ]


class Fit:
    """Takes in the items to be graded, and finds whether each criterion can be asked of them."""

    def __init__(self, grader: Grader):
        self._grader, self._criteria = grader, grader.criteria
        self._misfits: dict[str, str] = {}
        self._asked: set[str] = set()

    def add(self, item: Item) -> None:
        for criterion in self._criteria:
            if criterion.questions(item):
                self._asked.add(criterion.id)
            elif criterion.id not in self._misfits:
                self._misfits[criterion.id] = misfit(criterion, item)

    def settle(self) -> list[Note]:
        """A rubric may cover both pairs and single responses, and a table has one kind."""
        apart = [c.id for c in self._criteria if c.id not in self._asked]
        has_pairs = any(c.scale.pairwise for c in self._criteria if c.id in self._asked)
        for id, problem in self._misfits.items():
            is_for_the_other = self._grader.project.rubric[id].scale.pairwise != has_pairs
            if not (self._asked and id in apart and is_for_the_other):
                hint = "; `axcal compare OLD NEW` pairs two releases" * problem.endswith(
                    "responses"
                )
                raise InputError(problem + hint)
        self._grader.leave_out(apart)
        return [Note("criteria_left_out", criteria=apart)] if apart else []


def misfit(criterion: Criterion, item: Item) -> str:
    why = criterion.not_asked(criterion.id, item)
    return f"item {item.id!r} is graded on {criterion.id}, but {why}"


def too_many_skips(grader: Grader, criterion: str, evidence: Evidence) -> Note | None:
    """Why the skips could hide a broken release, if they could."""
    certificate = grader.certificates[criterion]
    if grader.exact(criterion) and certificate.criteria[criterion].basis != "human":
        return None  # Only people's labels say how often an exact check has nothing to check.
    profile = certificate.profile
    total = sum(profile.shapes.values()) if profile else 0
    usual = profile.skips.get(criterion, 0) / total if profile and total else 0.0
    tail = 1 - grader.policy(criterion).confidence
    most = _MORE_SKIPS + (1 - lower_bound(1 - usual, total, tail) if total else 0)
    by_people = np.isnan(evidence.sample.worst) if evidence.sample else np.zeros(0, bool)
    for skipped in (evidence.judged.skipped, by_people):
        if len(skipped) and lower_bound(skipped.mean(), len(skipped), tail) > most:
            step = grader.project.command("certify")
            return Note("gate_skips", share=skipped.mean(), usual=usual, step=step)
    return None


def differences(certified: Profile, graded: Profile) -> list[str]:
    """A clause for each of shape, length and script in which the graded items stand out."""
    found = [
        f"{count} responses {_SHAPES.get(shape, f'have {shape}')} ({usual})"
        for shape, count, usual in _new_kinds(certified.shapes, graded.shapes)
    ]
    shared = [
        (n, certified.fields[n], t) for n, t in graded.fields.items() if n in certified.fields
    ]
    for trait in (_lengths, _scripts):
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


def _scripts(name: str, certified: TextProfile, graded: TextProfile) -> Iterator[str]:
    for script, count, usual in _new_kinds(certified.scripts, graded.scripts):
        commonest = max(certified.scripts, key=certified.scripts.__getitem__)
        yield f"the {name} is in {script} script in {count} ({usual}; most were {commonest})"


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
