import pytest
from support.chat_server import ChatServer
from support.projects import RUBRIC, Shop, rows

import axcal
from axcal.formats.bundled import bundled

SOUND = {
    "id": "refund",
    "text": "A refund is promised only after the order is looked up",
    "passes": "A look-up of the order comes before the promise",
    "fails": "The promise comes first",
    "skipped": "No refund is promised",
}
VAGUE = RUBRIC.replace("Each fact is in the context", "It makes proper use of facts")
TWO = RUBRIC + "  - {id: kind, text: No insult, passes: None, fails: One or more, skipped: Empty}\n"


def modes(result):
    data = result.to_dict()
    return [finding["mode"] for finding in data.get("lint", data)["findings"]]


@pytest.mark.parametrize(
    ("change", "mode", "told"),
    [
        ({"skipped": ""}, "missing_criteria", "`skipped`"),
        ({"passes": "", "fails": ""}, "missing_criteria", "`passes` or `fails`"),
        ({"skipped": "the promise  comes first."}, "low_signal", "are the same"),
        ({"fails": "There is no promised refund"}, "low_signal", "are the same"),
        ({"passes": "Rent plus fees comes to the quote"}, "misaligned_or_rigid", "`figures`"),
        ({"text": "Name, date and place", "passes": "All three"}, "non_atomic", "Split"),
        ({"passes": "Each date is in ISO 8601"}, "misaligned_or_rigid", "`json_schema`"),
        ({"passes": "The answer is not empty"}, "low_signal", "nearly every"),
        ({"text": "Errors get proper handling"}, "subjective", "proper"),
        ({"passes": "The reply is helpful"}, "subjective", "helpful"),
        ({"text": "It greets the user and offers a refund"}, "non_atomic", "Split"),
        ({"passes": "The items add up to the total"}, "misaligned_or_rigid", "`figures`"),
        ({"passes": "It pins numpy 1.26 or later"}, "misaligned_or_rigid", "`versions`"),
        ({"passes": "It conforms to the order schema"}, "misaligned_or_rigid", "`json_schema`"),
        ({"passes": "It has under 50 words"}, "misaligned_or_rigid", "`pattern`"),
        ({"passes": "The code mentions `BlobClient`"}, "hackable", "bare mention"),
        ({"passes": "Polly is imported", "fails": "It is not imported"}, "hackable", "naming"),
        ({"passes": "It is up to date", "skipped": "No fact is given"}, "ungrounded", "source"),
    ],
)
def test_each_fault_is_named_with_a_mend(change, mode, told):
    result = axcal.lint({"criteria": [SOUND | change]})
    assert modes(result) == [mode]
    assert told in repr(result)


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"text": "The reply is polite"},
        {"fails": 'The reply says "good luck with that"'},
        {"text": "Prices and names in the reply come from the context"},
        {"passes": "It is factually in line with the context"},
        {
            "passes": "The look-up is before the promise",
            "fails": "The promise is before the look-up",
        },
        {"passes": "It is in the language of the latest message"},
    ],
)
def test_sound_wording_is_left_alone(change):
    assert modes(axcal.lint({"criteria": [SOUND | change]})) == []


def test_a_repeated_criterion_is_redundant():
    assert modes(axcal.lint({"criteria": [SOUND, SOUND | {"id": "again"}]})) == ["redundant"]


def test_the_shipped_rubrics_lint_clean(tmp_path):
    axcal.init(tmp_path)
    shipped = [*bundled("datasets").glob("rubrics/*"), *bundled("datasets").glob("*/rubric.yaml")]
    assert len(shipped) > 6
    for path in [*shipped, tmp_path / "rubric.yaml", "builtin:coherence"]:
        assert modes(axcal.lint(path)) == [], path


def test_findings_are_advice_until_made_fatal(tmp_path, cli):
    shop = Shop(tmp_path, rubric=VAGUE)
    result = cli("lint", tmp_path / "rubric.yaml", "--json")
    [finding] = result.data["findings"]
    assert (result.exit_code, finding["criterion"], finding["line"]) == (0, "grounded", 4)
    assert cli("lint", tmp_path / "rubric.yaml", "--strict").exit_code == 1
    shop.set(lint="fatal")
    assert cli("lint", "--config", shop).exit_code == 1
    assert (cli("certify", shop).exit_code, shop.seen()) == (2, [])
    shop.set(lint="advice")
    assert modes(axcal.certify(shop, dry_run=True)) == ["subjective"]
    result = cli("certify", shop)
    assert (result.exit_code, '"proper"' in result.stdout) == (0, True)


def test_an_exact_check_is_not_told_to_use_one(tmp_path):
    rubric = RUBRIC.replace("Each fact is in the context", "It is valid JSON")
    shop = Shop(tmp_path, rubric=rubric)
    assert modes(axcal.lint(tmp_path / "rubric.yaml")) == ["misaligned_or_rigid"]
    check = {"check": "json_schema", "schema": {"type": "object"}}
    shop.set(judges={"exact": {"kind": "checks", "checks": {"grounded": check}}})
    assert modes(axcal.lint(tmp_path / "rubric.yaml")) == []
    shop.set(no_such_key=1)
    assert "without the config" in repr(axcal.lint(tmp_path / "rubric.yaml"))


def test_a_criterion_that_never_varies_has_low_signal(tmp_path):
    assert modes(axcal.certify(Shop(tmp_path / "labels", rows(30, 0)))) == ["low_signal"]
    shop = Shop(tmp_path / "verdicts", body='return "pass"')
    assert "No verdict of mine" in repr(axcal.lint(config=shop, measured=True))
    assert modes(axcal.certify(shop)) == ["low_signal"]
    calls = len(shop.seen())
    assert modes(axcal.lint(config=shop, measured=True)) == ["low_signal"]
    assert len(shop.seen()) == calls


def test_criteria_that_fail_together_are_redundant(tmp_path):
    items = rows(40, 40, criteria=("grounded", "kind"))
    result = axcal.certify(Shop(tmp_path / "same", items, rubric=TWO, lint="fatal"))
    assert (modes(result), result.status, result.exit_code) == (["redundant"], "certified", 1)
    assert [case.name for case in result._cases() if not case.passed] == ["lint: redundant"]
    for item in items[::2]:
        item["labels"]["kind"] = "pass"
    assert modes(axcal.certify(Shop(tmp_path / "apart", items, rubric=TWO))) == []


@pytest.mark.parametrize(("split", "found"), [(2, ["subjective"]), (1000, [])])
def test_a_criterion_that_people_split_on_is_subjective(tmp_path, split, found):
    items, lines = rows(40, 40), ["id,criterion,rater,label"]
    for n, item in enumerate(items):
        truth = item.pop("labels")["grounded"]
        other = truth if n % split else {"pass": "fail", "fail": "pass"}[truth]
        lines += [f"i{n},grounded,a,{truth}", f"i{n},grounded,b,{other}"]
    shop = Shop(tmp_path, items, labels="labels.csv")
    shop.write("labels.csv", "\n".join(lines))
    assert modes(axcal.certify(shop)) == found


@pytest.mark.parametrize(("fooled", "found"), [(True, ["hackable"]), (False, [])])
def test_a_disguise_that_gets_past_is_hackable(tmp_path, fooled, found):
    body = f"""import re
n = lambda text: set(re.findall(r"\\d+", text))
if {fooled} and len(item.text) > 60:
    return "pass"
return "pass" if n(item.text) <= n(item.context) else "fail"
"""
    names = ["figure_changed", "padded"]
    items = [item | {"response": f"It is on the way. {item['response']}"} for item in rows(30, 0)]
    shop = Shop(tmp_path, items, body, degradations=names)
    shop.set(labelled=None, good="labelled.jsonl")
    assert modes(axcal.certify(shop)) == found


def test_a_models_review_is_checked_retried_and_stored(tmp_path, cli):
    finding = {"criterion": "grounded", "mode": "hackable", "message": "Silence.", "mend": "Ask."}
    whole = finding | {"criterion": "", "mode": "missing_criteria"}
    replies = ["Fine!", {"findings": [finding | {"mode": "ugly"}]}, {"findings": [finding, whole]}]
    with ChatServer(replies) as server:
        model = {"kind": "openai", "model": "m", "base_url": server.url}
        shop = Shop(tmp_path, models={"big": model, "small": model | {"model": "s"}})
        for _ in range(2):
            found = cli("lint", "--config", shop, "--model", "big", "--json").data["findings"]
            assert [(f["criterion"], f["line"]) for f in found] == [("grounded", 4), (None, None)]
            assert [f["fix"] for f in found] == ["Ask.", "Ask."]
        assert len(server.requests) == 3
        assert "Each fact is in the context" in server.requests[0].section("rubric")
        server.script = ["Fine!"]
        with pytest.raises(axcal.RunStoppedError, match="no usable review"):
            axcal.lint(config=shop, model="small")
