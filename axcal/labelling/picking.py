"""Choosing what people should label. Each way gives (item, criterion) pairs in a seeded order."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import ceil

from axcal.certificates.freshness import evaluation_of
from axcal.certification.cases import plant_in
from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.core.labels import consensus, human_votes
from axcal.core.rubric import Criterion
from axcal.core.turns import in_turn
from axcal.decision.decide import decide
from axcal.decision.plan import Expected, labels_needed
from axcal.degradation.vetting import criterion_of
from axcal.judges.base import Call, cut
from axcal.project.data import load_data, place_of
from axcal.project.loading import Project
from axcal.running.sync import run_sync
from axcal.stats.rate import Confusion

Task = tuple[Item, Criterion]

_HUMAN = ("tpr", "tnr", "accuracy", "kappa")
_SEEN_FOR_EACH_PICKED = 5
"""How many items a judge looks at for each one that `judged` picks."""


class Pool:
    """A project's real responses, and the human labels that count for them."""

    def __init__(self, project: Project, ids: Sequence[str] = ()):
        known, sources = project.rubric.ids, dict(project.sources)
        for id in ids:
            if id not in known:
                raise InputError(unknown("criterion", id, known))
        if (source := sources.get("labelled", sources.get("good"))) is None:
            raise InputError(
                "no items to label; name a file of responses, or set `labelled` in the config"
            )
        items = project.reader.items(source, check_groups=False).items
        # The config may already name a file of labels that is still to be made.
        named = sources.pop("labels", [])
        if files := [f for f in (named if isinstance(named, list) else [named]) if f.exists()]:
            sources["labels"] = files
        labels = project.reader.labels(files) if files else []
        self.project = replace(project, sources=sources)
        self.criteria = [c for c in project.rubric.criteria if c.id in (ids or known)]
        self.items = self._shuffled(items)
        self.votes = human_votes(labels)
        for item in items:
            for id, truth in item.labels.items() if item.origin == "human" else ():
                self.votes[item.id, id].append(truth)

    def everything(self) -> list[Task]:
        return [(item, criterion) for item in self.items for criterion in self.criteria]

    def unlabelled(self) -> list[Task]:
        return [(item, c) for item, c in self.everything() if not self.votes[item.id, c.id]]

    def ties(self) -> list[Task]:
        cast = ((item, c, self.votes[item.id, c.id]) for item, c in self.everything())
        return [
            (item, criterion) for item, criterion, votes in cast if votes and not consensus(votes)
        ]

    def planned_size(self) -> int:
        """Items still to label, for a judge that is right nine times in ten."""
        return max(self._still_needed(c.id, Expected()) for c in self.criteria)

    def settling_size(self) -> int:
        """Items still to label, for judges that go on as their stored verdicts have gone."""
        project, sizes = self.project, defaultdict(list)
        evaluation, runner = evaluation_of(project, list(project.judges)), project.runner()
        for run in evaluation.runs.values():
            run.recall(runner)
            for id in (c.id for c in self.criteria if c.id in run.schedule.cases):
                policy, rivals = project.config.policy.of(id), len(project.candidates(id))
                decision = decide(id, run.evidence(id), policy, candidates=rivals)
                settled = all(
                    c.outcome == "pass"
                    for c in decision.checks
                    if c.name in _HUMAN and c.evidence == "human"
                )
                if (
                    decision.status == "inconclusive"
                    and not settled
                    and (counts := decision.confusion)
                ):
                    sizes[id].append(self._still_needed(id, _expected(counts)))
        if not sizes:
            raise InputError(
                "no stored result is inconclusive on human labels; `axcal certify` says what is "
                "missing, or pick `random`"
            )
        return max(map(min, sizes.values()))

    def judged(self, name: str, size: int) -> list[Task]:
        """As many items that the judge passes as ones that it does not: a biased sample."""
        judge, criteria = self.project.judges[name], self.project.criteria_of(name)
        if judge.threshold == "tuned":
            raise InputError(f"judge {name!r} has no threshold yet; give it a number to pick with")
        open_ids = {item.id for item, _ in self.unlabelled()}
        seen = [item for item in self.items if item.id in open_ids][: size * _SEEN_FOR_EACH_PICKED]
        threshold = judge.threshold

        async def passes() -> list[bool]:
            async with self.project.runner() as runner:
                answers = await runner.judge(name, judge, [Call(item, criteria) for item in seen])
            given = (answer.verdicts.values() for answer in answers)
            return [all(cut(v, threshold).outcome == "pass" for v in found) for found in given]

        sides: dict[bool, list[Item]] = {False: [], True: []}
        for item, passed in zip(seen, run_sync(passes()), strict=True):
            sides[passed].append(item)
        mixed = in_turn(sides.values())[:size]
        # Another order than the one they were picked in, which would give the verdicts away.
        return [(item, c) for item in self._shuffled(mixed, "shown") for c in self.criteria]

    def variants(self) -> list[Task]:
        """Stored variants first, with as many harmless edits mixed in, then planted ones."""
        sample = load_data(self.project).certification
        planted = self._shuffled(plant_in(self.project, sample, self.project.config.seed))
        # Harmless edits keep a rater from assuming that every item is a defect.
        harmless = [v for v in planted if v.edit and v.edit.kind == "harmless"][
            : len(sample.variants)
        ]
        ordered = {v.id: v for v in (*self._shuffled([*sample.variants, *harmless]), *planted)}
        return [
            (variant, criterion)
            for variant in ordered.values()
            for criterion in self.criteria
            if criterion.id in variant.labels or criterion.id == criterion_of(variant)
        ]

    def _still_needed(self, id: str, expected: Expected) -> int:
        config = self.project.config
        rivals = max(1, len(self.project.candidates(id)))
        needed = labels_needed(config.policy.of(id), expected, candidates=rivals)
        for_tuning = config.tuning if isinstance(config.tuning, float) else 0
        have = sum(bool(self.votes[item.id, id]) for item in self.items)
        return max(0, ceil(needed / (1 - for_tuning)) - have)

    def _shuffled(self, items: Sequence[Item], salt: str = "label") -> list[Item]:
        return sorted(items, key=lambda item: place_of(item.id, [salt, self.project.config.seed]))


def _expected(counts: Confusion) -> Expected:
    """The rates seen so far, drawn a little toward 0.9, since a small sample flatters."""
    bad, good = counts.tp + counts.fn, counts.tn + counts.fp
    return Expected(
        tpr=(counts.tp + 9) / (bad + 10),
        tnr=(counts.tn + 9) / (good + 10),
        defects=(bad + 1) / (bad + good + 2),
    )
