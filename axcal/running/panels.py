"""A panel's calls as its members' calls, which are stored and priced like any others."""

from collections.abc import Sequence
from dataclasses import replace

from axcal.judges.base import Answer, Call, Judge
from axcal.judges.combined.panel import PanelJudge
from axcal.models.base import Usage


class Ballots:
    """`members` holds each member with all the calls that it gets.

    `share` is the part of one of the panel's calls that a ballot stands for.
    """

    def __init__(self, panel: PanelJudge, calls: Sequence[Call]) -> None:
        self._panel = panel
        # Every call has the same seats in the same order, so a seat is a column.
        seats = zip(*(panel.ballots(call) for call in calls), strict=True)
        self.members: list[tuple[Judge, list[Call]]] = [
            (seat[0][1], [ballot for _, _, ballot in seat]) for seat in seats
        ]
        self.share = 1 / max(1, len(self.members))

    def count(self, answers: Sequence[Sequence[Answer | None]]) -> list[Answer | None]:
        """The panel's answers from those of each member; None where a ballot has none."""
        return [
            self._combine(list(filter(None, votes))) if all(votes) else None
            for votes in zip(*answers, strict=True)
        ]

    def _combine(self, votes: list[Answer]) -> Answer:
        used = [vote.usage for vote in votes if vote.usage]
        totals = {name: sum(getattr(usage, name) for usage in used) for name in Usage.__slots__}
        return replace(self._panel.combine(votes), usage=Usage(**totals) if used else None)
