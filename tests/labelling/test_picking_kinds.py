from collections import Counter

import pytest
from support import kinds

import axcal

pytestmark = pytest.mark.slow


def test_a_checklists_sample_is_counted_in_items(tmp_path):
    def advised(labelled):
        items = [kinds.row("checklist", n) for n in range(200)]
        items[labelled:] = [item | {"label": None} for item in items[labelled:]]
        folder = tmp_path / str(labelled)
        shop = kinds.shop(folder, "checklist", items=items, policy={"level": "basic"})
        return axcal.label(config=shop, output=tmp_path / "page.html").items

    assert advised(0) - advised(20) == 20


def test_judged_takes_as_many_of_each_class_though_one_is_rare(tmp_path):
    classes = ["tone" if n % 3 == 0 else "retrieval" for n in range(300)]
    items = [kinds.row("classes", n, mark) | {"label": None} for n, mark in enumerate(classes)]
    shop = kinds.shop(tmp_path, "classes", items=items)
    picked = axcal.label(config=shop, output=tmp_path / "page.html", pick="judged", size=16)
    found = Counter(classes[int(id[1:])] for id in picked.to_frame()["id"])
    assert found == {"tone": 8, "retrieval": 8}
