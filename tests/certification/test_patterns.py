import pytest
from support.projects import Shop, rows

import axcal
from axcal.certification.cases import Case
from axcal.certification.judge_run import JudgedItem
from axcal.certification.mistakes.patterns import find_patterns
from axcal.core.labels import Label
from axcal.core.rubric import Criterion, Rubric

RUBRIC = Rubric(name="r", version="1", criteria=(Criterion(id="c", text="Is right"),))


def patterns(missed=lambda n: n < 12, labels=(), reason=lambda n, said: "", **fields):
    """60 defective responses and 60 good ones."""
    judged = []
    for n in range(120):
        truth = "fail" if n < 60 else "pass"
        said = "pass" if missed(n) else truth
        own = {"response": "It ships."} | {name: of(n) for name, of in fields.items()}
        verdict = axcal.Verdict(said, reason=reason(n, said))
        item = axcal.Item(id=f"i{n}", **own)
        judged.append(JudgedItem("c", item, Case(n, "human", truth), [verdict], None))
    return find_patterns(judged, range(120), RUBRIC, labels)


def notes(**more):
    return [
        Label(id=f"i{n}", criterion="c", label="fail", note="Wrong currency", **more)
        for n in range(12)
    ]


@pytest.mark.parametrize(
    ("given", "trait"),
    [
        ({"metadata": lambda n: {"Product": "Pay " if n < 12 else "Shop"}}, "Product is Pay"),
        ({"metadata": lambda n: {"turn": n * 3.5 if n < 12 else 99 + n}}, "turn is 0 to 138"),
        (
            {"response": lambda n: "We promise." if n < 12 else "We deliver."},
            'the response has the word "promise"',
        ),
        ({"query": lambda n: "想要退款" if n < 12 else "想要发货"}, "the query has the word"),
        ({"context": lambda n: "x" * (900 if n < 12 else 9)}, "the context has > 9 characters"),
        ({"labels": notes()}, 'a rater\'s note has the word "currency"'),
        (
            {"reason": lambda n, said: "a paraphrase" if n < 12 else said},
            'the judge\'s reason has the word "paraphrase"',
        ),
    ],
)
def test_what_the_mistakes_share_is_named(given, trait):
    [found] = patterns(**given)
    assert found.name.startswith(f"Missed defects where {trait}")
    assert (found.items, found.rest_error_rate) == ([f"i{n}" for n in range(12)], 0)


@pytest.mark.parametrize(
    "given",
    [
        {"reason": lambda n, said: "all is supported" if said == "pass" else "it invents"},
        {"metadata": lambda n: {"judged": "bad" if 12 <= n < 60 else "ok"}},
        {"metadata": lambda n: {"score": n / 1000 + (not 12 <= n < 60)}},
        {"response": lambda n: "That is wrong." if n < 60 else "That is right."},
        {"labels": notes(tuning_only=True, verdict_seen=True)},
    ],
)
def test_what_only_follows_the_verdict_or_the_label_is_no_pattern(given):
    assert patterns(**given) == []


def test_certify_and_calibrate_name_open_items_only(tmp_path, cli):
    items = rows(80, 120)
    for item in items[80::2]:
        item["response"] = item["response"].replace("That is wrong", "We guarantee")
    shop = Shop(tmp_path, items, repeats=1, stop_early=False)
    result = axcal.certify(shop, quiet=True)
    [found] = result.judges["mine"].patterns
    shown = result.items[result.items.truth != result.items.verdict]
    assert sorted(found.items) == sorted(shown.id)
    assert (found.value, 5 < found.count < 30) == ("guarantee", True)
    assert repr(result).index("Pattern: Missed defects") < repr(result).index("value (bounds)")
    [again] = cli("calibrate", shop, "--json").data["judges"]["mine"]["patterns"]
    assert (again["name"], sorted(again["items"])) == (found.name, sorted(found.items))
    axcal.write_report(shop)
