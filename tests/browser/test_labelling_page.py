import json

import pytest
from support.browser import tab  # noqa: F401
from support.labelling import HOSTILE, Rater, data_in, lines, review, truth, unlabelled
from support.projects import RUBRIC, Shop, check

import axcal
from axcal.project.data import load_data
from axcal.project.loading import load_project

pytestmark = pytest.mark.slow

ENTER, ESCAPE, END = "\ue007", "\ue00c", "\ue010"


THREE = (
    RUBRIC
    + "  - {id: polite, text: It is polite, passes: No insult, fails: An insult}\n"
    + "  - {id: brief, text: It is brief, passes: One sentence, fails: More than one}\n"
)


@pytest.fixture
def rater(tab):  # noqa: F811
    return Rater(tab)


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path, unlabelled(4, 4), repeats=1)


def page(shop, size=4, **options):
    return axcal.label(config=shop, output=shop.folder / "page.html", size=size, **options).output


def download(rater, shop, name="a.jsonl"):
    return rater.tab.download("#download", shop.folder / name)


def counted(shop, *files):
    """The evidence that these files give, and the notes on it."""
    shop.set(labels=[file.name for file in files])
    data = load_data(load_project(shop))
    return {i.id: i.labels["grounded"] for i in data.certification.labelled}, " ".join(data.notes)


def test_a_label_belongs_to_whoever_gave_it_though_they_never_downloaded(rater, shop):
    rater.start(page(shop), "first")
    rater.label("p", "p")
    rater.sign_in("second")
    assert (rater.count, rater.place) == (0, 1)
    rater.label("f")
    assert [(x["rater"], x["label"]) for x in lines(download(rater, shop))] == [("second", "fail")]
    rater.tab.run("sessionStorage.clear()")  # As in a new tab, which asks who is there.
    rater.tab.driver.refresh()
    assert rater.tab.texts("#known button") == ["second", "first"]
    rater.tab.click("#known button:last-child")
    assert (rater.count, rater.place) == (2, 3)


def test_progress_is_kept_on_a_reload_and_in_a_larger_page(rater, shop):
    rater.start(page(shop, 2), "a")
    rater.label("f")
    rater.tab.driver.refresh()
    assert (rater.count, rater.place) == (1, 2)
    rater.start(page(shop, 6), "a")
    assert rater.tab.text("#count") == "1 labelled, 5 left"


def test_the_latest_label_stands_after_a_second_download_or_a_rewording(rater, shop):
    rater.start(page(shop, 1), "a")
    rater.label("p")
    first = download(rater, shop)
    rater.label("f")
    second = download(rater, shop, "b.jsonl")
    assert counted(shop, second, first)[0] == {"i1": "fail"}
    assert [x["label"] for x in lines(second) if x["labelled_at"]] == ["pass", "fail"]

    shop.edit("rubric.yaml", "Each fact", "Every fact")
    rater.start(page(shop, 1, pick="all"), "b")
    rater.label("p")
    labels, notes = counted(shop, download(rater, shop, "c.jsonl"), first, second)
    assert (labels, "wording" in notes) == ({"i1": "pass"}, False)


def test_a_change_that_a_verdict_prompted_leaves_the_first_label_as_the_evidence(rater, shop):
    rater.start(page(shop, 1), "a")
    rater.label("p")
    assert not rater.tab.texts("#swayed")
    download(rater, shop)
    rater.tab.driver.refresh()
    rater.tab.click("#swayed")
    rater.label("f")
    labels, notes = counted(shop, download(rater, shop))
    assert (labels, "i1 (pass to fail by a)" in notes) == ({"i1": "pass"}, True)


def test_a_person_named_claude_is_counted_until_the_response_is_edited(rater, shop):
    rater.start(page(shop, 2), "Claude")
    rater.label("p", "f")
    file = download(rater, shop)
    assert counted(shop, file)[0] == {"i1": "pass", "i7": "fail"}
    assert check(axcal.certify(shop, quiet=True), "accuracy")["n"] == 2
    shop.edit("labelled.jsonl", "1001 ships within 3", "1001 ships within 30")
    labels, notes = counted(shop, file)
    assert (labels, "set aside: i1." in notes) == ({"i7": "fail"}, True)


def test_a_note_stays_with_the_item_meant_and_undo_withdraws_a_label(rater, shop):
    rater.start(page(shop), "a")
    rater.label("f")
    rater.tab.type("n", "=after fps", ENTER)
    assert rater.place == 2
    rater.tab.click("#note")
    rater.tab.type("before", ENTER)
    rater.label("p", "s", "u")
    assert (rater.count, rater.place) == (2, 3)
    shop.set(labels=download(rater, shop).name)
    labels = load_data(load_project(shop)).labels
    assert [(x.label, x.note) for x in labels] == [("fail", "=after fps"), ("pass", "before")]


def test_a_held_key_or_a_double_tap_labels_one_item_and_any_layout_works(rater, shop):
    def press(key, code, repeat=False):
        event = json.dumps({"key": key, "code": code, "repeat": repeat, "bubbles": True})
        return f"document.body.dispatchEvent(new KeyboardEvent('keydown', {event}));"

    rater.start(page(shop, 6), "a")
    rater.label("pp")
    rater.read()
    rater.tab.run(press("p", "KeyP", repeat=True))
    assert (rater.count, "not counted" in rater.tab.text("#refusal")) == (1, True)
    rater.tab.actions().double_click(rater.tab.find("[data-label=fail]")).perform()
    assert rater.count == 2
    rater.wait()
    rater.read()
    rater.tab.run(press("ы", "KeyS"))
    rater.tab.type("l")
    assert rater.tab.texts("#tasks .chip")[:4] == ["pass", "fail", "skip", "to do"]


def test_hostile_text_stays_text_and_a_long_source_can_be_scrolled_and_searched(rater, tmp_path):
    call = {"id": "c", "type": "function", "function": {"name": HOSTILE, "arguments": "{}"}}
    item = {
        "id": HOSTILE,
        "context": "A line of the source.\n" * 300 + "The needle.",
        "query": "مرحبا، متى تفتحون؟",
        "Locale": HOSTILE,
        "response": [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c", "content": "x " * 900 + "needle"},
            {"role": "assistant", "content": f"**Yes** [a](javascript:alert(3))\n\n- {HOSTILE}"},
        ],
    }
    shop, browser = Shop(tmp_path, [item], extra_fields=["Locale"]), rater.tab
    browser.open(page(shop))
    assert browser.faults() == []
    rater.sign_in(HOSTILE)
    assert (browser.text("#item").count(HOSTILE), browser.text("#who")) == (4, HOSTILE)
    assert (browser.text("#item strong"), browser.texts("#item :is(a, img, script)")) == ("Yes", [])
    assert browser.texts("#item .text:dir(rtl)") == [item["query"]]

    browser.type(END)
    browser.until(
        lambda: browser.run(
            "return [...document.querySelectorAll('main *')].some((e) => e.scrollTop > 2000)"
        )
    )
    browser.type("/", "NEEDLE", ENTER)
    assert (browser.text("#found"), browser.text("mark.current")) == ("2 of 2", "needle")
    browser.type(ESCAPE)
    rater.label("f")
    browser.type("n")
    browser.run("const n = document.all.note; n.value = arguments[0]; n.oninput()", HOSTILE)
    browser.type(ENTER)
    assert browser.faults() == []
    browser.type("l")
    assert browser.faults() == []
    browser.type(ESCAPE)
    last = lines(download(rater, shop))[-1]
    assert (last["id"], last["rater"], last["note"]) == (HOSTILE,) * 3


def test_review_saves_each_label_and_stays_on_an_item_that_it_could_not_save(rater, shop):
    with review(shop) as server:
        rater.start(server.address, "a")
        rater.label("f")
        rater.tab.type("n", "why", ENTER)
        rater.wait()
        rater.label("p")
        server.call("b", 3, "pass")
        rater.tab.driver.refresh()
        rater.tab.until(lambda: rater.tab.text("#count") == "2 labelled, 5 left")
        assert any(url.endswith("/labels") for url in rater.tab.urls)
    rater.label("s")
    assert (rater.place, rater.tab.text("#notice")[:10]) == (3, "Not saved ")
    labels = load_data(load_project(shop)).labels
    assert [(x.rater, x.label, x.note) for x in labels] == [
        ("a", "fail", "why"),
        ("a", "pass", ""),
        ("b", "pass", ""),
    ]


def test_a_disagreement_shows_the_judges_reason_and_a_second_look_goes_in_order(rater, tmp_path):
    body = f"import axcal\nreturn axcal.Verdict('pass', reason={HOSTILE!r})"
    shop = Shop(tmp_path, body=body, tuning=0.5, repeats=1)
    rater.start(page(shop, pick="disagreements"), "a")
    assert rater.tab.texts(".opinion .chip") == ["fail", "pass"]
    assert HOSTILE in rater.tab.text(".opinion")
    assert rater.tab.faults() == []
    rater.label("p")
    id = lines(file := download(rater, shop))[0]["id"]
    shop.set(labels=file.name)
    tuning = load_data(load_project(shop)).tuning.labelled
    assert next(item.labels for item in tuning if item.id == id) == {"grounded": "pass"}

    rater.start(page(shop, pick="second-look"), "a")
    rater.tab.type("\ue014", "l")
    assert (rater.place, len(rater.tab.texts("#tasks button:disabled"))) == (1, 3)


def test_work_from_before_a_rewording_can_be_seen_and_downloaded(rater, shop):
    rater.start(page(shop), "a")
    rater.label("p", "f")
    shop.edit("rubric.yaml", "Each fact", "Every fact")
    rater.start(page(shop), "a")
    assert (rater.count, "keeps 2 labels" in rater.tab.text("#notice")) == (0, True)
    file = download(rater, shop)
    assert counted(shop, file)[0] == {}
    shop.edit("rubric.yaml", "Every fact", "Each fact")
    assert counted(shop, file)[0] == {"i1": "pass", "i7": "fail"}
    rater.tab.click("#show-list")
    rater.tab.click("#earlier summary")
    assert sorted(rater.tab.texts("#earlier .chip")) == ["fail", "pass"]
    assert rater.tab.faults() == []


def test_a_correction_is_downloaded_though_its_item_has_left_the_page(rater, shop):
    rater.start(page(shop, 2), "a")
    rater.label("p", "p")
    first = download(rater, shop)
    rater.label("b", "f")
    shop.set(labels=first.name)
    rater.start(page(shop, 4), "a")
    assert counted(shop, first, download(rater, shop, "b.jsonl"))[0] == {"i1": "fail", "i7": "pass"}


def test_an_items_criteria_are_answered_together_by_quick_keys(rater, tmp_path):
    item = {"id": "long", "context": "A line.\n" * 200 + "The needle.", "response": "Yes."}
    shop, browser = (
        Shop(tmp_path, [item, item | {"id": "b", "response": "No."}], rubric=THREE),
        rater.tab,
    )
    rater.start(page(shop, pick="all"), "a")
    browser.type("/", "needle", ESCAPE)
    keys = browser.actions()
    for key in "pfps":
        keys.send_keys(key).pause(0.15)
    keys.perform()
    assert [x.split()[-1] for x in browser.texts("[aria-pressed=true]")] == ["Pass", "Fail", "Pass"]
    assert (rater.place, browser.text("#found")) == (1, "1 of 1")
    assert "not counted" in browser.text("#refusal")
    assert browser.faults() == []
    browser.type(ENTER, ENTER)
    assert (rater.place, browser.text("#count")) == (2, "1 labelled, 1 left")
    assert [(x["criterion"], x["label"]) for x in lines(download(rater, shop))] == [
        ("grounded", "pass"),
        ("polite", "fail"),
        ("brief", "pass"),
    ]


def test_a_note_after_the_last_item_is_on_that_item_and_help_changes_no_name(rater, shop):
    rater.start(page(shop, 2), "a")
    rater.tab.type("h", "p", ENTER)
    assert (rater.tab.text("#who"), rater.count, rater.tab.texts("#welcome")) == ("a", 0, [])
    rater.label("p", "f")
    rater.tab.type("n", "last", ENTER)
    shop.set(labels=download(rater, shop).name)
    labels = load_data(load_project(shop)).labels
    assert [(x.label, x.note) for x in labels] == [("pass", ""), ("fail", "last")]


def test_an_undo_that_failed_is_the_next_to_be_undone(rater, shop):
    with review(shop) as server:
        rater.start(server.address, "a")
        rater.label("p", "f")
        rater.tab.run("window.real = window.fetch; window.fetch = () => Promise.reject()")
        rater.label("u")
        assert rater.tab.text("#notice").startswith("Not saved (item 2)")
        rater.tab.run("window.fetch = window.real")
        rater.label("u")
        assert rater.tab.text("#notice") == ""
    assert [x.label for x in load_data(load_project(shop)).labels] == ["pass"]


def test_raters_share_out_whole_items_and_see_which_are_taken_or_still_open(rater, tmp_path):
    with review(Shop(tmp_path, unlabelled(3, 0), rubric=THREE)) as server:
        for task in range(3):
            server.call("b", task, "fail")
        server.call("b", 6)
        rater.start(server.address, "a")
        assert rater.place == 2
        server.call("b", 6)
        rater.label("ppp" + ENTER)
        assert (rater.place, rater.tab.text("#count")) == (2, "1 labelled, 1 left")
        assert "still has 1 item open" in rater.tab.text("#notice")
        rater.label("b")
        assert rater.tab.texts(".history") == ["Another rater has labelled this."] * 3
        assert rater.tab.texts("[aria-pressed=true]") == []


def test_markdown_and_arabic_are_readable_and_found_and_the_source_can_be_marked(rater, tmp_path):
    table = "| Flight | Departure | Destination | Fare |\n|-|-|-|-|\n"
    table += "| HAT069HAT069 | 2024-05-20T06:00:00 | Massachusetts | $1,234,567.89 |"
    call = {"id": "c", "type": "function", "function": {"name": "find", "arguments": "{}"}}
    item = {
        "context": "The fare is $239 to Massachusetts, or $240 to Maine.\n" + "And so on. " * 90,
        "query": "iPhone متى تفتحون المتجر؟",
        "response": [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c", "content": json.dumps({"city": "الرياض"})},
            {"role": "assistant", "content": f"**Total Cost:** $239\n\n{table}"},
        ],
    }
    browser = rater.tab
    rater.start(page(Shop(tmp_path, [item])), "a")
    assert browser.texts("#item .line:dir(rtl)") == [item["query"]]
    assert browser.run(
        "return [...document.querySelectorAll('#item td')].map((cell) => {"
        "const range = new Range(); range.selectNodeContents(cell);"
        "return range.getClientRects().length })"
    )[::2] == [1, 1]
    browser.type("m")
    assert browser.texts("mark.echo") == ["239", "Massachusetts"]
    for words in ("Total Cost: $239", "الرياض"):
        browser.run("document.all.find.value = arguments[0]; document.all.find.oninput()", words)
        assert browser.text("#found") == "1 of 1"
        assert " ".join(browser.texts("mark.current")) == words
    assert browser.faults() == []


def test_a_phone_held_sideways_gives_the_item_most_of_the_screen(rater, shop):
    rater.tab.resize(667, 375)
    rater.start(page(shop), "a")
    box = rater.tab.find("#reading").rect
    assert box["width"] * box["height"] > 0.55 * 667 * 375
    assert rater.tab.faults() == []


def test_a_finished_review_opens_on_the_list_and_a_note_keeps_the_certificate(rater, tmp_path):
    shop = Shop(tmp_path, unlabelled(30, 30), repeats=1, labels="labels.jsonl")
    at = {"criterion": "grounded", "rater": "a", "labelled_at": "2020-01-01T00:00:00Z"}
    given = [at | {"id": item["id"], "label": truth(item)} for item in unlabelled(30, 30)]
    shop.items("labels.jsonl", given)
    assert axcal.certify(shop, quiet=True).status == "certified"
    with review(shop) as server:
        rater.start(server.address, "a")
        assert len(rater.tab.texts("#tasks button")) == 60
        rater.tab.click("#tasks button:nth-child(2)")
        rater.tab.type("n", "A close call", ENTER)
        rater.wait()
    assert lines(tmp_path / "labels.jsonl")[-1]["note"] == "A close call"
    assert axcal.verify(shop).exit_code == 0


def test_labels_given_while_the_judge_is_decided_leave_a_valid_certificate(rater, tmp_path):
    shop = Shop(tmp_path, unlabelled(150, 150), repeats=1, policy={"looks": "any"})
    with review(shop) as server:
        given = [truth(item["content"]) for item in data_in(server.page())["items"]]
        for task in range(200):
            server.call("a", task, given[task])
        rater.start(server.address, "a")
        rater.tab.until(lambda: rater.tab.text("#answer").startswith("You can stop"), 120)
        rater.label(given[200][0])
        assert (rater.count, server.stop()["status"]) == (201, "certified")
    assert axcal.verify(shop).exit_code == 0


def test_a_label_can_be_changed_after_looks_of_which_nothing_was_shown(rater, tmp_path):
    shop = Shop(tmp_path, unlabelled(30, 30), repeats=1, policy={"looks": "any"})
    with review(shop) as server:
        for task, item in enumerate(data_in(server.page())["items"][:10]):
            server.call("a", task, truth(item["content"]))
        rater.tab.until(shop.seen)
        server.stop()
    assert (tmp_path / "certificates" / "ledger.jsonl").exists()
    with review(shop) as server:
        rater.start(server.address, "a")
        rater.label("b", "s")
    changed = lines(tmp_path / "labels.jsonl")[-1]
    assert (changed["label"], changed["tuning_only"]) == ("skip", False)
