import pytest

from axcal.core.items import ChecklistEntry, Item
from axcal.core.labels import Label
from axcal.core.rubric import Criterion, Rubric
from axcal.project.entries import labels_by_entry

DONE = Criterion(id="done", text="It is done", checklist=True)


@pytest.mark.parametrize(("ids", "meant"), [(["1", "2"], "a/1"), (["1", "1.0"], "a/1.0")])
def test_an_entry_that_pandas_wrote_as_a_fraction_is_found(ids, meant):
    item = Item(id="a", checklist=tuple(ChecklistEntry(id=id, text="It runs") for id in ids))
    label = Label(id="a", criterion="done/1.0", label="pass")
    rubric = Rubric(name="r", version="1", criteria=(DONE,))
    kept, notes = labels_by_entry(rubric, [label], [item])
    assert ([label.id for label in kept], notes) == ([meant], [])
