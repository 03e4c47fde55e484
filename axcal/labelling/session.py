"""The labels of one run of `review`: who gave which, and whether each can be evidence."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from time import monotonic

from axcal.core.errors import InputError
from axcal.core.labels import UNDATED, Label, item_hash, not_undone
from axcal.core.verdicts import Truth
from axcal.labelling.tasks import Batch

_HOLD_SECONDS = 10
_TICK = timedelta(milliseconds=1)


class Session:
    """`save` makes a label durable. `reported` is when a judge's verdicts were last reported."""

    def __init__(
        self, batch: Batch, save: Callable[[Label], None], reported: Callable[[], datetime | None]
    ):
        self.batch, self.saved = batch, list[Label]()
        self._save, self._reported, self._ids = save, reported, batch.ids
        self._shared = batch.pick in ("random", "more")
        self._showing: dict[str, tuple[int, float]] = {}
        self._rows: dict[int, list[Label]] = defaultdict(list)
        self._raters: dict[int, set[str]] = defaultdict(set)
        for place, task in enumerate(batch.tasks if batch.pick != "second-look" else ()):
            given = (x for x in task.given if x.wording in ("", task.wording))
            for label in (x for x in given if x.verdict_seen or x.tuning_only == task.tuning_only):
                self._keep(place, label)

    def history(self, rater: str, place: int | None = None) -> dict[int, list[Label]]:
        """A rater's own labels on one task, or on all. A second look starts with none."""
        places, who = list(self._rows) if place is None else [place], rater.casefold()
        return {n: [x for x in self._rows[n] if x.rater.casefold() == who] for n in places}

    def taken(self, rater: str, place: int | None) -> list[int]:
        """Where raters share out one sample, the tasks that others have labelled or have open."""
        if not self._shared:
            return []
        who, now = rater.casefold(), monotonic()
        if place is not None:
            self._showing[who] = place, now
        recent = ((name, *seen) for name, seen in self._showing.items() if name != who)
        held = {n for _, n, since in recent if now - since < _HOLD_SECONDS and n != place}
        return sorted(held | {n for n, names in self._raters.items() if names - {who}})

    @property
    def finished(self) -> bool:
        return sum(map(bool, self._raters.values())) == len(self.batch.tasks)

    def give(
        self, rater: str, place: int, truth: Truth, note: str, undoes: datetime | None = None
    ) -> None:
        task, now = self.batch.tasks[place], datetime.now(UTC)
        earlier = (x.at + _TICK for x in (*task.given, *self._rows[place]) if x.at)
        label = Label(
            id=self._ids[task.item.id],
            criterion=task.criterion.id,
            label=truth,
            rater=rater,
            note=note,
            wording=task.wording,
            # The latest label stands, so time must move on even where the clock does not.
            at=max([now.replace(microsecond=now.microsecond // 1000 * 1000), *earlier]),
            item_hash=item_hash(task.item),
            tuning_only=task.tuning_only,
            verdict_seen=task.verdict_seen,
            undoes=undoes,
        )
        if exposed := self._exposed(rater, place):
            if undoes and undoes <= max(x.at or UNDATED for x in exposed):
                raise InputError("a judge has been measured on this label, so it cannot be undone")
            label = replace(label, tuning_only=True, verdict_seen=True)
        self._save(label)
        self.saved.append(label)
        self._keep(place, label)

    def _exposed(self, rater: str, place: int) -> list[Label]:
        """Labels that a report has set beside a verdict, and that this rater went back to."""
        reported = self._reported()
        return [
            label
            for label in not_undone(self._rows[place])
            if reported and (label.at or UNDATED) < reported and not label.tuning_only
            if self._shared or label.rater.casefold() == rater.casefold()
        ]

    def _keep(self, place: int, label: Label) -> None:
        self._rows[place].append(label)
        self._raters[place] = {x.rater.casefold() for x in not_undone(self._rows[place])}
