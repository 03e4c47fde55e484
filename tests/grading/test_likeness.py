import random
from collections import defaultdict

import pytest
from support.projects import Shop, rows

import axcal
from axcal.core.profile import Profile, Profiler
from axcal.formats.bundled import bundled
from axcal.formats.items import read_items
from axcal.grading.likeness import differences

CALL = {"id": "1", "type": "function", "function": {"name": "track", "arguments": "{}"}}
LOOKED_UP = [
    {"role": "assistant", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "1", "content": "ok"},
]
ASKED_BACK = [{"role": "assistant", "content": "Which?"}, {"role": "user", "content": "Mine."}]


def said(text):
    return [{"role": "assistant", "content": text}]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("shop"), rows(50, 50), repeats=1)
    assert axcal.certify(shop, quiet=True).status == "certified"
    return shop


def changed(field, change, count=20):
    items = rows(count, count, start=500)
    return [{**item, "labels": None, field: change(item[field])} for item in items]


@pytest.mark.parametrize(
    ("field", "change", "words"),
    [
        ("response", lambda text: text * 40, "response is far longer"),
        ("context", lambda text: text * 25, "context is far longer"),
        ("response", lambda text: f"Заказ {text[6:10]} будет отправлен завтра.", "Cyrillic script"),
        ("response", lambda text: f"注文{text[6:10]}は明日発送されます。", "CJK script"),
        ("response", lambda text: LOOKED_UP + said(text), "tool calls"),
        ("response", lambda text: ASKED_BACK + said(text), "several turns"),
    ],
)
def test_unlike_items_are_named(shop, field, change, words):
    result = axcal.grade(changed(field, change), shop, min_pass_rate=0.1)
    [note] = result.notes
    assert "unlike" in note and words in note
    assert result.criteria["grounded"].corrected_pass_rate.low is None
    assert result.exit_code == 3


def test_labels_on_unlike_items_still_correct_their_rate(shop):
    items = [item | {"response": item["response"] * 40} for item in rows(30, 10, start=500)]
    result = axcal.grade(items, shop, min_pass_rate=0.5)
    assert (result.exit_code, len(result.notes)) == (0, 1)
    assert result.criteria["grounded"].corrected_pass_rate.value == 0.75


@pytest.mark.parametrize("change", [str, said, str.upper, lambda t: t * 2, lambda t: "Soon."])
@pytest.mark.parametrize("count", [1, 20])
def test_like_items_get_no_warning(shop, change, count):
    assert axcal.grade(changed("response", change, count), shop).notes == []


def false_alarms(items):
    """Certify on half of the groups, and grade the rest whole and in small runs of neighbours."""
    by_group, rng = defaultdict(list), random.Random(0)
    for item in items:
        by_group[item.group].append(item)
    groups = rng.sample(list(by_group.values()), len(by_group))
    first, rest = ([item for group in groups[side::2] for item in group] for side in (0, 1))
    certified, found = Profile.of(first), []
    starts = rng.sample(range(len(rest)), 8)
    for batch in [rest, *(rest[n : n + size] for n in starts for size in (1, 3, 10))]:
        profiler = Profiler()
        for item in batch:
            profiler.add(item)
        found += differences(certified, profiler.profile())
    return found


def test_the_starter_is_like_itself():
    assert false_alarms(read_items(bundled("datasets") / "starter" / "good.jsonl").items) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", ["begin", "summedits", "tau-bench"])
def test_public_data_is_like_itself(public_data, name):
    assert false_alarms(axcal.load_dataset(name, source=public_data).items) == []
