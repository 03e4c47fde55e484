import pytest

from axcal.core.items import ChecklistEntry, Item
from axcal.core.rubric import Criterion

DONE = Criterion(id="done", text="Does the task", checklist=True)
ITEM = Item(checklist=tuple(map(ChecklistEntry, "abc", "ABC", (6, 4, -5))))


@pytest.mark.parametrize(
    ("outcomes", "score"),
    [
        ("pass pass fail", 0.5),
        ("pass error error", 0.1),
        ("fail pass fail", 0),
        ("skip pass pass", 1),
        ("skip skip pass", None),
        ("skip skip fail", 0),
        ("skip skip error", 0),
    ],
)
def test_a_fault_or_an_error_counts_though_the_rest_was_skipped(outcomes, score):
    said = dict(zip(("done/a", "done/b", "done/c"), outcomes.split(), strict=True))
    assert DONE.worth(ITEM, said) == score
