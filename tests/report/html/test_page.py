import pytest
from support.browser import browser, page  # noqa: F401
from support.projects import Shop, rows

import axcal

HOSTILE = '"></dd></script><img src=x onerror=alert(1)><script>alert(2)</script>{{7*7}}'


@pytest.mark.slow
def test_filters_work_and_hostile_text_stays_text(tmp_path, page):  # noqa: F811
    items = rows(30, 30)
    items[30] |= {"id": HOSTILE, "response": f"wrong {HOSTILE}"}
    body = f"import axcal\nreturn axcal.Verdict('pass', reason={HOSTILE!r}, evidence='\\x1b[2J')"
    axcal.certify(Shop(tmp_path, items, body, degradations=["figure_far"]), quiet=True)
    url = (tmp_path / "reports" / "certify.html").as_uri()
    page.goto(url)
    shown = page.locator(".entry:visible")
    assert shown.count() == 25
    page.click("#more")
    total = shown.count()

    page.select_option("[name=evidence]", "human label")
    assert page.inner_text("#count").startswith(f"30 of {total} match")
    page.fill("[name=search]", 'WRONG "></dd>')
    assert shown.locator("b").all_inner_texts() == [HOSTILE]
    assert "\\x1b[2J" in shown.inner_text()
    page.click("[type=reset]")
    assert page.inner_text("#count").startswith(f"{total} of {total} match")

    page.click(".heat a")
    assert page.inner_text("#count").startswith(f"{total - 30} of {total} match")
    assert shown.first.locator("del").inner_text() != shown.first.locator("ins").inner_text()

    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert (page.problems, {u.split("#")[0] for u in page.urls}) == ([], {url})
