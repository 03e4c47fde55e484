import csv

import pytest
from support.labelling import data_in
from support.projects import Shop

from axcal import InputError
from axcal.core.items import Item
from axcal.core.labels import item_hash
from axcal.core.rubric import Criterion
from axcal.core.scales import PAIR, Scale
from axcal.labelling.answers import choices
from axcal.labelling.pool import Batch, Opinion, Task
from axcal.project.loading import load_project
from axcal.report.html.labelling import labelling_page, write_batch

RUBRIC = "name: shop\nversion: '1'\ncriteria: [{id: better, text: Which is better, pairwise: true}]"
BETTER = Criterion(id="better", text="Which is better", scale=PAIR)
ITEMS = [Item(id=f"i{n}", response_a=f"poor {n}", response_b=f"good {n}") for n in range(40)]
PAIRS = Batch(title="t 1", pick="all", tasks=[Task(item=i, criterion=BETTER) for i in ITEMS])


def test_the_page_shows_pairs_in_a_random_order_and_stores_the_response_that_was_meant():
    data, firsts = data_in(labelling_page(PAIRS)), []
    for task in data["tasks"]:
        first = data["questions"][task["question"]]["choices"][0]
        shown = data["items"][task["item"]]["content"]["response_a"]
        assert (first["word"], first["label"]) == ("First", "b" if "good" in shown else "a")
        firsts.append(first["label"])
    assert 10 < firsts.count("a") < 30


def test_a_dispute_keeps_the_order_that_the_judges_reason_speaks_of():
    said = [Opinion("The judge", "a", "response_a is fuller")]
    tasks = [Task(item=item, criterion=BETTER, dispute=said) for item in ITEMS]
    data = data_in(labelling_page(Batch(title="t 1", pick="disagreements", tasks=tasks)))
    assert {item["content"]["response_a"][:4] for item in data["items"]} == {"poor"}
    assert [question["choices"][0]["label"] for question in data["questions"]] == ["a"]


def test_a_sheet_has_pairs_in_a_random_order_too(tmp_path):
    shop = Shop(tmp_path, [item.to_dict() for item in ITEMS], rubric=RUBRIC)
    write_batch(sheet := tmp_path / "sheet.csv", PAIRS)
    rows = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines(keepends=True)))
    given = ["a" if "good" in row["response_a"] else "b" for row in rows]
    with sheet.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(
            row | {"label": x, "rater": "ann"} for row, x in zip(rows, given, strict=True)
        )
    labels = load_project(shop).reader.labels(sheet)
    assert 10 < given.count("a") < 30
    assert rows[0]["question"] == "Which is better\nAnswer with one of: a, b, tie, skip"
    assert [(x.label, x.item_hash) for x in labels] == [("b", item_hash(item)) for item in ITEMS]
    with pytest.raises(InputError, match="pass/fail only"):
        write_batch(tmp_path / "tasks.json", PAIRS)


@pytest.mark.parametrize(
    ("labels", "keys"),
    [("5 4 3 2 1", "54321"), ("1 2 3 4 5 6 7 8 9 10", "1234567890"), ("tone facts", "12")],
)
def test_a_number_has_its_own_key_and_a_class_that_of_its_place(labels, keys):
    criterion = Criterion(id="c", text="t", scale=Scale(labels=tuple(labels.split())))
    assert "".join(choice.keys[0] for choice in choices(criterion)) == keys + "s"
