"""An item's own checklist."""

from math import isfinite

from axcal.core.errors import InputError
from axcal.core.items import ChecklistEntry
from axcal.core.text import shorten
from axcal.formats.tables.cells import cell_number, cell_text

MOST_ENTRIES = 500


def read_checklist(cell: object) -> tuple[ChecklistEntry, ...]:
    """An entry without an `id` is numbered by its place, and one without `points` has 1.

    >>> read_checklist([{"id": "rude", "text": "Insults the user", "points": -2}, "Greets"])[1]
    ChecklistEntry(id='2', text='Greets', points=1.0)
    """
    if not cell:
        return ()
    if not isinstance(cell, list):
        raise InputError('expected `checklist` like [{"id": "a", "text": "Greets", "points": 2}]')
    if len(cell) > MOST_ENTRIES:
        raise InputError(f"the checklist is over the limit of {MOST_ENTRIES} entries")
    entries: dict[str, ChecklistEntry] = {}
    for number, given in enumerate(cell, 1):
        entry = _entry(given, number)
        if entries.setdefault(entry.id, entry) is not entry:
            raise InputError(f"the checklist has two entries with the id {shorten(entry.id)!r}")
    if not any(entry.points > 0 for entry in entries.values()):
        raise InputError("no entry of the checklist has positive points, so it can have no score")
    if not isfinite(sum(abs(entry.points) for entry in entries.values())):
        raise InputError("the checklist's points are too large to add up")
    return tuple(entries.values())


def _entry(given: object, number: int) -> ChecklistEntry:
    place = f"entry {number} of the checklist"
    fields = given if isinstance(given, dict) else {"text": given}
    if not isinstance(text := fields.get("text"), str) or not text.strip():
        raise InputError(f"{place} has no `text`; an entry has an `id`, a `text` and `points`")
    points = cell_number(fields.get("points"), f"the `points` of {place}")
    if points is None and (other := {"weight", "point", "score"} & fields.keys()):
        raise InputError(f"{place} has `{min(other)}`; name it `points`")
    id = cell_text(fields.get("id")) or str(number)
    return ChecklistEntry(id, text.strip(), 1.0 if points is None else points)
