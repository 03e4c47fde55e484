"""The text of the items on which a judge and the people differ."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from axcal.agreement.results import Disagreement
from axcal.agreement.table import Recorded
from axcal.core.errors import InputError
from axcal.formats.tables.cells import name_key
from axcal.formats.tables.headers import LABEL_COLUMNS
from axcal.formats.tables.reading import read_columns
from axcal.measuring.observations import Rows

_NOTES = {name_key(name) for name in ("note", *LABEL_COLUMNS["note"])}


def slices_of(recorded: Recorded, items: Rows) -> dict[str, list[str]]:
    """The items' values in each column that they are sliced by."""
    return {
        by: [values[code] for code in codes[items]]
        for by, (values, codes) in recorded.slices.items()
    }


def details_of(
    recorded: Recorded, items: Rows, disagreements: pd.DataFrame, verdicts: Sequence[str]
) -> list[Disagreement]:
    ratings = recorded.ratings
    given: dict[int, dict[str, str]] = {item: {} for item in items.tolist()}
    for at in np.flatnonzero(np.isin(ratings.item, items)):
        rater = recorded.raters[ratings.rater[at]]
        given[ratings.item[at]][rater] = recorded.words[ratings.label[at]]
    (texts, notes), slices = _other_cells(recorded, items), slices_of(recorded, items)
    return [
        Disagreement(
            id=id,
            human=human,
            judge=judge,
            verdict=verdicts[n],
            slices={by: values[n] for by, values in slices.items()},
            texts=texts[item],
            ratings=given[item],
            notes=notes[item],
        )
        for n, (item, (id, human, judge, *_)) in enumerate(
            zip(given, disagreements.values, strict=True)
        )
    ]


def _other_cells(
    recorded: Recorded, items: Rows
) -> tuple[dict[int, dict[str, str]], dict[int, dict[str, str]]]:
    """By item, its own cells and each rater's.

    In a long table, a rater's are the notes, and any column that differs among an item's rows.
    """
    texts: dict[int, dict[str, str]] = defaultdict(dict)
    notes: dict[int, dict[str, str]] = defaultdict(dict)
    if not recorded.unused or not len(items):
        return texts, notes
    rater, rows = recorded.rater_column, np.flatnonzero(np.isin(recorded.item_of_row, items))
    # No measure rests on these columns, so one that cannot be read is no reason to stop.
    with suppress(InputError):
        frame = read_columns(recorded.table, [*recorded.unused, *filter(None, [rater])]).iloc[rows]
        owners = recorded.item_of_row[rows]
        for name in recorded.unused:
            differs = (frame[name].groupby(owners).nunique() > 1).any()
            of_rater = rater and (differs or name_key(name) in _NOTES)
            cells = zip(owners.tolist(), frame[rater or name], frame[name], strict=True)
            for item, who, cell in (found for found in cells if isinstance(found[2], str)):
                if of_rater:
                    said = cell if name_key(name) in _NOTES else f"{name}: {cell}"
                    notes[item][who] = "; ".join(filter(None, [notes[item].get(who), said]))
                else:
                    texts[item][name] = cell
    return texts, notes
