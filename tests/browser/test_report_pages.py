import base64
import io
import re
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from support.browser import tab  # noqa: F401
from support.labelling import HOSTILE, lines
from support.projects import RIGHT, RUBRIC, Shop, rows
from support.spot_checks import release

import axcal
from axcal.formats.tables.reading import read_table

# ruff: noqa: F811
pytestmark = pytest.mark.slow

ENTER = "\ue007"
SOURCE = "".join(f"Sentence {n} of the source. " for n in range(400))
FLAKY = f"""\
import axcal
random.seed(item.response + str(open(log.name).read().count(repr(item))))
bad = "wrong" in item.response or item.response.split()[4] not in item.context.split()
verdict = "fail" if bad != (random.random() < 0.3) else "pass"
return axcal.Verdict(verdict, reason={HOSTILE!r}, evidence="\\x1b[2J")"""


def report(shop, unseal=True, **options):
    return shop.folder / axcal.certify(shop, quiet=True, unseal=unseal, **options).report


def listed(tab):
    return int(tab.text("#count").split()[0].replace(",", ""))


def printed(tab):
    from pypdf import PdfReader

    pages = PdfReader(io.BytesIO(base64.b64decode(tab.driver.print_page()))).pages
    return [" ".join(page.extract_text().split()) for page in pages]


def follow(tab, selector):
    before = tab.text("#chosen")
    tab.click(selector)
    tab.until(lambda: tab.text("#chosen") != before)


def choose(tab, name, value, by="name"):
    from selenium.webdriver.support.select import Select

    Select(tab.find(f"[{by}={name}]")).select_by_value(value)


@pytest.fixture(scope="module")
def flaky(tmp_path_factory):
    items = rows(30, 30)
    items[30] |= {"id": HOSTILE, "response": f"This is all very wrong {HOSTILE}"}
    plant = ["figure_far", "figure_changed"]
    return report(
        Shop(tmp_path_factory.mktemp("flaky"), items, FLAKY, degradations=plant, repeats=3)
    )


def test_a_filter_is_in_the_address_and_hostile_text_stays_text(tab, flaky):
    tab.open(flaky)
    assert tab.faults() == []
    everything = listed(tab)
    choose(tab, "evidence", "human labels")
    human = listed(tab)
    choose(tab, "show", "all")
    assert 0 < human < everything
    assert listed(tab) == 60
    tab.click("[name=search]")
    tab.type('WRONG "></dd>')
    tab.driver.refresh()
    assert tab.texts(".entry b") == [HOSTILE]
    assert (tab.text(".entry").count(HOSTILE), "␛[2J" in tab.text(".entry")) == (3, True)
    assert tab.run("return document.querySelectorAll('img, script').length") == 2
    tab.driver.back()
    tab.until(lambda: listed(tab) == 60)
    tab.driver.back()
    tab.until(lambda: listed(tab) == human)
    assert tab.find("[name=evidence]").get_property("value") == "human labels"


def test_each_number_of_a_flaky_judge_leads_to_as_many_items(tab, flaky):
    tab.open(flaky)
    right, n = map(int, re.findall(r"\d+", tab.texts(".heat a")[0]))
    tab.click(".heat a")
    tab.until(
        lambda: f"of {n} that match, {n - right} wrong and {right} right" in tab.text("#count")
    )
    assert listed(tab) == n - right > 0
    name, meaning = tab.texts(".heat tbody th")[0].split("\n")
    assert (name[:7], len(meaning) > 20) == ("figure_", True)
    assert tab.run("return document.all.degradation.selectedOptions[0].text") == name
    accuracy = tab.find("a[href*=first]").text
    follow(tab, "a[href*=first]")
    assert f"{1 - listed(tab) / 60:.2f}" == accuracy
    followed = tab.run(
        "return [...document.querySelectorAll('.matrix a, a[href*=flipped], .row a')].map((a) => {"
        " location.replace(a.hash); dispatchEvent(new Event('hashchange'));"
        " return [a.closest('.row')?.textContent, a.textContent, count.textContent]; })"
    )
    assert len(followed) > 12
    for row, number, count in followed:
        if not row:
            assert count.split()[0] == re.search(r"\d+", number)[0]
        elif "error rate" not in row:
            assert "of {} that".format(re.search(r"n=(\d+)", row)[1]) in count


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    body = 'return "pass" if "wrong" in item.response else "fail"'
    shop = Shop(tmp_path_factory.mktemp("many"), rows(550, 550), body, repeats=1, stop_early=False)
    shop.set(degradations=["harmless"])
    return report(shop)


def test_of_over_a_thousand_mistakes_the_human_ones_come_first_and_all_can_be_had(
    tab, many, tmp_path
):
    tab.open(many)
    tab.click("#more")
    place = tab.run("return scrollY")
    tab.driver.refresh()
    assert len(tab.texts(".entry")) == 125
    tab.until(lambda: abs(tab.run("return scrollY") - place) < 5)
    tab.run("document.querySelector('nav a').click()")
    assert tab.run("return scrollY") < place - 1000
    tab.driver.back()
    tab.until(lambda: abs(tab.run("return scrollY") - place) < 5)
    had = lines(tab.download("#save", tmp_path / "items.jsonl"))
    assert len(had) == listed(tab) >= 1100
    assert {(x["evidence"], x["response"][:5]) for x in had[:1100]} == {("human labels", "Order")}


def test_the_report_of_agree_has_the_text_and_each_raters_label(tab, tmp_path):
    labels = [("pass", "fail", "fail", "pass"), ("fail",) * 4, ("pass",) * 4]
    table = [
        dict(zip("jabc", row, strict=True), response=f"{n} {HOSTILE}")
        for n, row in enumerate(labels)
    ]
    axcal.agree(table, judge="j", human=["a", "b", "c"], report=tmp_path / "agree.html")
    tab.open(tmp_path / "agree.html")
    assert f"0 {HOSTILE}" in tab.text(".entry")
    assert "a: fail\nb: fail\nc: pass" in tab.text(".entry")
    assert tab.find(".matrix").size["width"] < 400
    assert tab.faults() == []


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    """Certified long ago, and then one judge alone."""
    shop = Shop(tmp_path_factory.mktemp("three"), repeats=1)
    bodies = {"lax": 'return "pass"', "harsh": 'return "fail"'}
    shop.set(judges=shop.config["judges"] | {n: shop.judge(n, b) for n, b in bodies.items()})
    with time_machine.travel(datetime.now(UTC) - timedelta(days=400)):
        report(shop)
        page = report(shop, judge="lax")
    return page, axcal.write_report(shop, shop.folder / "again.html").report


def test_certifying_one_judge_keeps_the_other_two(tab, three):
    tab.open(three[0])
    assert sorted(tab.texts(".intervals figcaption")) == [
        "harsh on grounded: rejected",
        "lax on grounded: rejected",
        "mine on grounded: certified",
    ]
    assert tab.texts(".intervals figcaption")[0].startswith("mine")
    choose(tab, "judge", "harsh")
    assert listed(tab) == 40
    assert "judge: harsh" in " ".join(printed(tab))


def test_a_report_that_outlived_its_certificate_says_when_it_was_drawn_and_what_to_run(tab, three):
    tab.open(three[0])
    assert (tab.text("h1"), "expired on" in tab.text("#expired")) == ("Expired", True)
    assert tab.texts(".card .chip") == ["! expired"]
    assert re.search(r"drawn on \d{4}-.*axcal verify", tab.text("header"))
    tab.open(three[0].parents[1] / "again.html")
    assert "out of date" in tab.text("h1")
    assert "Next: Rerun axcal certify" in tab.text("header")
    assert ("axcal grade" in tab.text("body"), tab.texts(".card .good")) == (False, [])


def test_in_print_a_report_is_a_summary(tab, three):
    tab.open(three[0])
    assert len(printed(tab)) <= 6


def test_a_long_source_can_be_read_whole_by_keyboard_and_in_print(tab, tmp_path):
    items = rows(30, 30)
    items[-1]["context"] = SOURCE
    tab.open(report(Shop(tmp_path, items, 'return "pass"', repeats=1)))
    tab.run("document.querySelector('[name=search]').focus()")
    tab.type("Sentence 399")
    tab.until(lambda: listed(tab) == 1)
    for _ in range(12):
        if tab.run("return document.activeElement.localName") == "summary":
            break
        tab.type("\ue004")
    tab.type(ENTER)
    assert SOURCE.strip() in tab.text(".entry")
    whole = " ".join(printed(tab))
    assert len(set(re.findall(r"Sentence (\d+)", whole))) > 390  # Page breaks split a few.


@pytest.fixture(scope="module")
def halves(tmp_path_factory):
    """Two criteria with a judge each: one judge certified; then, after a rewording, the other."""
    rubric = RUBRIC + "  - {id: polite, text: It is polite, passes: No insult, fails: An insult}\n"
    items = rows(40, 40, criteria=("grounded", "polite"))
    shop = Shop(tmp_path_factory.mktemp("halves"), items, rubric=rubric, repeats=1)
    shop.set(
        judges={
            n: shop.judge(n, RIGHT, criteria=[c]) for n, c in (("a", "grounded"), ("b", "polite"))
        }
    )
    first = report(shop, unseal=False, judge="a").rename(shop.folder / "first.html")
    shop.edit("rubric.yaml", "Each fact", "Every fact")
    return first, report(shop, unseal=False, judge="b")


def test_a_criterion_with_no_result_under_its_words_is_named(tab, halves):
    for page, missing in zip(halves, ("polite", "grounded"), strict=True):
        tab.open(page)
        assert tab.text("h1").endswith("Certified for 1 of 2 criteria")
        assert f"No judge has been measured on {missing}." in tab.text("header.warn")
        assert "axcal certify" in tab.text(".step")
        assert (missing in tab.text(".card:has(.warn.chip) h2"), len(tab.texts(".card .good"))) == (
            True,
            1,
        )
        assert missing not in tab.text("figcaption, .entry")
    assert tab.faults() == []


def test_a_number_that_counts_sealed_items_leads_to_no_list(tab, halves):
    tab.open(halves[0])
    assert tab.texts(".row a") == []
    assert tab.texts("figure:has(.matrix a) figcaption") == ["a on grounded: open items"]
    count = int(tab.texts(".matrix a")[0].split()[-1])
    follow(tab, ".matrix a")
    assert 0 < listed(tab) == count < 40


@pytest.fixture(scope="module")
def rivals(tmp_path_factory):
    items = [row | {"model": "xy"[n % 2]} for n, row in enumerate(rows(150, 150))]
    shop = Shop(tmp_path_factory.mktemp("rivals"), items, repeats=1)
    slips = f'if "1007" in item.response: return "fail"\n{RIGHT}'
    bodies = {"lax": 'return "pass"', "close": slips, "right": RIGHT}
    shop.set(judges={name: shop.judge(name, body) for name, body in bodies.items()})
    return report(shop, unseal=False)


def test_rivals_stand_best_first_with_the_reason_and_a_partial_count_says_so(tab, rivals):
    tab.open(rivals)
    assert "Of right, close, which passed, right is the most accurate" in tab.text(".card")
    assert [title.split()[0] for title in tab.texts(".intervals figcaption")] == [
        "right",
        "close",
        "lax",
    ]
    named = [text for text in tab.texts("figcaption, .data td") if text.startswith("lax")]
    assert len(named) > 2 and all("(stopped early)" in text for text in named)
    choose(tab, "judge", "lax")
    both = listed(tab)
    assert "lax stopped early" in tab.text("#count")
    choose(tab, '"column.model"', "x")
    assert 0 < listed(tab) < both
    assert tab.faults() == []


def test_agree_leads_from_every_slice_and_from_a_cell_of_scores_to_the_items(tab, tmp_path):
    table = [
        {"team": "t", "id": n, "rater": who, "human": "pass", "score": 0.2 + n % 2 / 2}
        | {"model": f"m{n // 2}", "note": f"{who} on {n}" * (who == "bo"), "response": f"Text {n}"}
        for n in range(60)
        for who in ("al", "bo")
    ]
    table[-1]["human"] = table[-2]["human"] = "fail"
    page, out = tmp_path / "agree.html", tmp_path / "out.jsonl"
    options = {"judge": "score", "human": "human", "rater": "rater", "id": "id", "by": ["model"]}
    axcal.agree(table, threshold=0.5, report=page, output=out, **options)
    tab.open(page)
    follow(tab, ".matrix a[href*='truth=pass']")
    assert (listed(tab), len(tab.texts("a[href*=column]"))) == (30, 30)
    follow(tab, "a[href$='model=m7']")
    assert tab.texts(".entry .field") == ["RESPONSE\nText 14"]
    assert tab.text(".entry dd") == "al: pass\nbo: pass (bo on 14)"
    had = lines(tab.download("#save", tmp_path / "items.jsonl"))
    assert ([x["metadata"]["model"] for x in had], lines(out)[7]["model"]) == (["m7"], "m7")


def test_a_pattern_leads_the_report_and_it_and_each_slice_lead_to_the_open_mistakes(tab, tmp_path):
    items = [row | {"model": "xy"[n % 2], "size": n} for n, row in enumerate(rows(100, 100))]
    blind = f'if int(item.response.split()[1]) % 2: return "pass"\n{RIGHT}'
    shop = Shop(tmp_path, items, blind, repeats=1, stop_early=False)
    result = axcal.certify(shop, quiet=True, by=["model", "size"])
    pattern = result.judges["mine"].patterns[0]
    tab.open(tmp_path / result.report)
    assert pattern.note in tab.text(".card")
    follow(tab, ".card a")
    assert sorted(tab.texts(".entry b")) == sorted(pattern.items)
    slices = tab.texts("a[href*=slice]")
    assert sum(int(text.split()[0]) for text in slices) == 2 * pattern.count
    follow(tab, "a[href*='slice=size']")
    assert listed(tab) == int(slices[1].split()[0])
    assert tab.faults() == []


@pytest.fixture(scope="module")
def certified(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("certified"), repeats=1)
    axcal.certify(shop, quiet=True)
    return shop


def test_grade_has_every_slice_and_each_leads_to_its_items(tab, certified, tmp_path):
    items = [
        row | {"model": f"m{n % 20}", "team": "ab"[n % 2]} for n, row in enumerate(release(20, 40))
    ]
    page, out = tmp_path / "grade.html", tmp_path / "out.csv"
    axcal.grade(items, certified, by=["model"], report=page, output=out)
    assert [row["model"] for _, row in read_table(out)] == [item["model"] for item in items]
    axcal.grade(items, certified, output=out)
    tab.open(page)
    assert len(tab.texts("a[href*='column.model']")) == 20
    follow(tab, "a[href*='model=m7&']")
    assert (listed(tab), "model: m7" in tab.text(".entry")) == (2, True)
    had = lines(tab.download("#save", tmp_path / "items.jsonl"))
    assert [x["metadata"]["model"] for x in had] == ["m7", "m7"]
    tab.click("#clear")
    choose(tab, "column", "column.team", by="id")
    choose(tab, '"column.team"', "a")
    assert listed(tab) == 20
    assert tab.faults() == []


def test_compare_opens_with_the_gate_and_sets_old_beside_new(tab, certified, tmp_path):
    query = f"{HOSTILE} {'Where is my order? ' * 20}The end."
    old, new = (release(60 - bad, bad, query=query) for bad in (0, 30))
    axcal.compare(old, certified, new=new, no_worse=True, report=tmp_path / "compare.html")
    tab.open(tmp_path / "compare.html")
    assert (tab.text("header.bad h1")[2:], listed(tab)) == ("Release gate: fail, by the judge", 30)
    before, after = tab.texts(".entry:first-child .pair .text")
    assert after == f"{before} That is wrong."
    assert tab.texts(".entry:first-child :is(ins, del)") == ["That is wrong."]
    assert query in tab.text(".entry:first-child")
    follow(tab, "a[href*='change=same']")
    assert (listed(tab), tab.texts("ins")) == (30, [])
    assert tab.faults() == []


def test_a_judge_that_planted_defects_reject_is_fit_for_nothing(tab, tmp_path):
    shop = Shop(tmp_path, repeats=1, degradations=["figure_far"], stop_early=False)
    result = axcal.certify(shop, quiet=True)
    tab.open(tmp_path / result.report)
    assert (result.status, result.level, tab.texts(".card .chip")) == (
        "rejected",
        None,
        ["✕ rejected"],
    )
    assert ("fit for" in tab.text("body"), "Blind spot figure_far" in tab.text(".card")) == (
        False,
        True,
    )


def test_what_a_judge_learned_is_shown_by_tune_and_by_certify(tab, tmp_path):
    shop = Shop(tmp_path, rows(60, 60), judges={"words": {"kind": "overlap"}}, tuning=0.4)
    axcal.tune(shop, apply=True, report=tmp_path / "tune.html")
    for page in (tmp_path / "tune.html", report(shop, unseal=False)):
        tab.open(page)
        assert re.search(r"Threshold for grounded: [\d.]+, in place of [\d.]+", tab.text("main"))
        assert tab.faults() == []
