"""People's labels on the sealed items, which stand in wherever a verdict on one would be shown."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from axcal.certificates.ledger import Ledger
from axcal.certification.spot_checks import drawn_items
from axcal.certification.uses import ItemList, Use, letter_of
from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.notes import Note
from axcal.core.verdicts import Truth, Verdict
from axcal.project.entries import items_by_entry
from axcal.project.keys import KEY_START, key_of_item, start_of_key
from axcal.project.loading import Project


class SealedLabels:
    """They come from the ledger, so the project's data need not be at hand."""

    def __init__(self, project: Project):
        self._project, self._rubric, ledger = project, project.rubric, Ledger(project)
        lines = ledger.uses
        if not lines:  # An earlier release did not list its items.
            from axcal.certificates.certifying import account_of

            with suppress(InputError):
                lines = account_of(project).unwritten
        keys = {line.id: line.keys.split() for line in lines if isinstance(line, ItemList)}
        uses = sorted((line for line in lines if isinstance(line, Use)), key=lambda use: use.at)
        self._labels: dict[str, dict[str, Truth]] = {}
        self.opened: set[str] = set()
        for use in uses:
            labels = self._by_letter(use.criterion)
            for key, letter, side in zip(
                keys.get(use.items, ()), use.truths, use.sides, strict=False
            ):
                if side in "oO":
                    self.opened.add(key)
                elif letter in labels:
                    self._labels.setdefault(key, {})[use.criterion] = labels[letter]
        for key in self.opened:
            self._labels.pop(key, None)

    def stand_ins(self, item: Item) -> dict[str, Verdict]:
        """By question, what to show in place of the judge's verdict. Empty for most items."""
        if start_of_key(item) not in self._starts:
            return {}
        found = {}
        for part in items_by_entry(self._rubric, [item]):
            entry, key = f"/{part.checklist[0].id}" if part.whole else "", key_of_item(part)
            for id, label in {**self._drawn.get(key, {}), **self._labels.get(key, {})}.items():
                found[id + entry] = Verdict(label, reason=str(Note("sealed_row")))
        return found

    @cached_property
    def _starts(self) -> set[str]:
        return {key[:KEY_START] for key in (*self._labels, *self._drawn)}

    @cached_property
    def _drawn(self) -> dict[str, Mapping[str, Truth]]:
        return {key_of_item(item): item.labels for item in drawn_items(self._project).sealed}

    def _by_letter(self, criterion: str) -> dict[str, Truth]:
        if criterion not in self._rubric.ids:
            return {}
        scale = self._rubric[criterion].scale
        return {letter_of(label, scale): label for label in (*scale.labels, "skip")}
