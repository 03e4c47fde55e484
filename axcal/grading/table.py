"""A table of items through a grader: a row for each verdict, and totals for each criterion."""

import pickle
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile

from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.labels import Label, consensus, human_votes
from axcal.core.text import listing, plural
from axcal.core.verdicts import Truth
from axcal.grading.grader import Grader
from axcal.grading.results import CriterionGrades, VerdictRow
from axcal.grading.totals import Totals
from axcal.judges.outcomes import shown_text
from axcal.running.runner import Runner


class TableGrader:
    """`labels` are people's, on a random sample of the items. The rows wait on disk."""

    def __init__(self, grader: Grader, labels: Iterable[Label]):
        self.grader = grader
        self.groups: dict[str, int] = {}
        self._unlike = self._written = 0
        self._votes = human_votes(labels)
        self._spool = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._spool.close)

    def check(self, items: Iterable[Item]) -> tuple[int, list[str]]:
        """Read everything once, so that a bad last line is found before a call is paid for.

        Returns the number of items, and warnings about them.
        """
        count, unmatched = 0, {id for id, _ in self._votes}
        fields = {name for held in self.grader.certificates.values() for name in held.fields}
        lacking: Counter[str] = Counter()
        for item in items:
            count += 1
            unmatched.discard(item.id)
            lacking.update(fields - item.content().keys())
        if unmatched:
            raise InputError(f"labels: no item has the id {listing(sorted(unmatched))}")
        self._unlike = max(lacking.values(), default=0)
        return count, [
            f"No `{name}` in {lacking[name]:,} of {plural(count, 'item')}. Every certified item "
            "had one, so the certificate does not speak for these. If a column holds it, "
            f"give --column {name}=HEADER."
            for name in sorted(lacking)
        ]

    async def run(
        self, items: Iterable[Item], count: int, runner: Runner
    ) -> dict[str, CriterionGrades]:
        grader, project = self.grader, self.grader.project
        totals = {id: Totals() for id in grader.judges}
        stamps = {
            id: {"judge": grader.judges[id], "status": held.criteria[id].status}
            | {"rubric": project.rubric.hash[:12], "pair": held.pair[:12]}
            for id, held in grader.certificates.items()
        }
        async for item, verdicts in grader.grade(items, count, runner):
            group = self.groups.setdefault(item.group, len(self.groups))
            for id, verdict in verdicts.items():
                totals[id].add(group, verdict, self._human(item, id))
                texts = shown_text(item) if verdict.outcome in ("fail", "error") else {}
                row = VerdictRow(item.id, item.group, id, verdict, stamps[id], texts)
                pickle.dump(row, self._spool)
                self._written += 1
        return {id: totals[id].grades(grader, id, self._unlike) for id in grader.judges}

    def rows(self) -> Iterator[VerdictRow]:
        self._spool.seek(0)
        return (pickle.load(self._spool) for _ in range(self._written))

    def _human(self, item: Item, criterion: str) -> Truth | None:
        cast = self._votes.get((item.id, criterion), [])
        if item.origin == "human" and criterion in item.labels:
            cast = [*cast, item.labels[criterion]]
        return consensus(cast)
