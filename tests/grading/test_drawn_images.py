import pytest
from support.labelling import data_in, truth, unlabelled
from support.pictures import data_url, picture
from support.projects import Shop

import axcal


@pytest.mark.slow
def test_a_spot_check_keeps_its_items_images(tmp_path):
    shop = Shop(tmp_path, repeats=1)
    axcal.certify(shop, quiet=True)
    shop.folder.joinpath("red.png").write_bytes(picture("red"))
    part = {"type": "image_url", "image_url": {"url": data_url(picture("blue"))}}
    shown = {"images": ["red.png"], "query": [{"role": "user", "content": [part]}]}
    items = {item["id"]: item | shown for item in unlabelled(6, 2, 500)}
    release = shop.items("release.jsonl", items.values())
    page = axcal.label(config=shop, spot_check=release, output=tmp_path / "page.html").output
    rows = [task["row"] for task in data_in(page.read_text("utf-8"))["tasks"]]
    given = [row | {"label": truth(items[row["id"]]), "rater": "ann"} for row in rows]
    axcal.grade(release, shop, labels=shop.items("given.jsonl", given))
    assert axcal.grade(release, shop).criteria["grounded"].correction.size == 8
    assert axcal.certify(shop, quiet=True).status == "certified"
