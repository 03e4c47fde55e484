"""Each kind of criterion, from the labelling page to its report."""

import pytest
from support import kinds
from support.browser import tab  # noqa: F401
from support.labelling import Rater, lines
from support.pictures import data_url, picture
from support.projects import Shop, rows

import axcal

# ruff: noqa: F811
pytestmark = pytest.mark.slow

ENTER = "\ue007"


def keys_for(kind, responses):
    """What a rater types who reads these."""
    if kind == "pairwise":
        return "1" if responses[0][0] > responses[1][0] else "2"
    if kind == "checklist":
        done = [(e["text"] in responses[0]) == (e["points"] > 0) for e in kinds.ENTRIES]
        return "".join("fp"[passes] for passes in done) + ENTER
    mark = responses[0].split()[0]
    return mark if kind == "scale" else str(kinds.CAUSES.index(mark) + 1)


@pytest.mark.parametrize("kind", kinds.CRITERIA)
def test_what_a_rater_chooses_is_the_label_and_the_report_lists_it(tab, tmp_path, kind):
    items = [kinds.row(kind, n) for n in range(6)]
    truths = {item["id"]: item.pop("label") for item in items}
    shop, rater = kinds.shop(tmp_path, kind, items=items), Rater(tab)
    rater.start(axcal.label(config=shop, output=tmp_path / "page.html").output, "a")
    assert tab.faults() == []
    assert ("Must not: swears" in tab.texts("h2")) == (kind == "checklist")
    for _ in items:
        rater.label(keys_for(kind, [text.strip() for text in tab.texts(".judged .text")]))
    shop.set(labels=tab.download("#download", tmp_path / "labels.jsonl").name)
    given = lines(tmp_path / "labels.jsonl")
    assert len(given) == 6 * (3 if kind == "checklist" else 1)
    for row in given:
        truth, entry = truths[row["id"]], row["criterion"].partition("/")[2]
        assert row["label"] == (truth[entry] if entry else str(truth))

    tab.open(tmp_path / axcal.certify(shop, quiet=True, unseal=True).report)
    tab.click(".matrix a")
    tab.until(lambda: tab.texts(".entry"))
    assert f"✓ {len(tab.texts('.entry'))}" == tab.texts(".matrix a")[0]
    assert len(tab.texts(".entry:first-child .judged")) == (2 if kind == "pairwise" else 1)
    assert tab.faults() == []


def test_an_image_is_shown_to_the_rater_and_in_the_report(tab, tmp_path):
    url = data_url(picture("teal", size=(900, 40)))
    shop = Shop(tmp_path, [rows(1, 0)[0] | {"images": [url]}], 'return "fail"', repeats=1)
    widths = "return [...document.images].map((image) => image.naturalWidth)"
    Rater(tab).start(axcal.label(config=shop, output=tmp_path / "p.html", pick="all").output, "a")
    tab.until(lambda: tab.run(widths) == [900])
    assert tab.faults() == []
    with pytest.raises(axcal.InputError, match="cannot show images"):
        axcal.label(config=shop, output=tmp_path / "p.csv", pick="all")
    tab.open(tmp_path / axcal.certify(shop, quiet=True, unseal=True).report)
    tab.until(lambda: tab.run(widths) == [900])
    assert tab.texts(".entry figcaption")


def test_on_a_scale_accuracy_leads_to_the_scores_that_were_not_close(tab, tmp_path):
    body = "return {'1': 3, '2': 3}.get(item.response[0], item.response[0])"
    scale = {"scale": dict(enumerate(["Useless", "Poor", "Fair", "Good", "Ideal"], 1))}
    shop = kinds.shop(tmp_path, "scale", body, size=20, criterion=scale)
    tab.open(tmp_path / axcal.certify(shop, quiet=True, unseal=True).report)
    tab.click(".wording summary")
    assert "1 (Useless); 2 (Poor)" in tab.text(".wording")
    link = "a[href*='first+verdict']"
    assert tab.text(link) == "0.80"
    tab.click(link)
    tab.until(lambda: "first verdict" in tab.text("#chosen"))
    assert tab.text("#count") == "4 listed: of 20 that match, 4 wrong and 16 right."


def test_compare_shows_a_checklists_points_and_entries_and_each_sides_image(tab, tmp_path):
    shop = kinds.shop(tmp_path, "checklist", policy={"level": "basic"})
    axcal.certify(shop, quiet=True)
    old, new = (
        [kinds.row("checklist", 900, did) | {"label": None, "images": [data_url(image)]}]
        for did, image in (
            (["greets"], picture("red", size=30)),
            (["answers"], picture("blue", size=40)),
        )
    )
    axcal.compare(old, shop, new=new, report=tmp_path / "compare.html")
    tab.open(tmp_path / "compare.html")
    assert "Was 75% of the points; now 25% of the points." in tab.text(".entry")
    assert "z (a fault, -2 points): swears" in tab.text(".entry > .checklist")
    assert [name.lower() for name in tab.texts(".entry dt")] == ["entry x", "entry y"]
    widths = "return [...document.querySelectorAll(arguments[0])].map((i) => i.naturalWidth)"
    tab.until(lambda: tab.run(widths, ".pair img") == tab.run(widths, "img") == [30, 40])
    assert tab.faults() == []
