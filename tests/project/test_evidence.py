"""Copies, leaks and examples in a prompt, which make a judge look better than it is."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.chat_server import ChatServer, verdicts
from support.gate import NEVER, project, said, shops

import axcal
from axcal import Item
from axcal.project.data import load_data
from axcal.project.groups import join_groups
from axcal.project.leaks import evidence_warnings
from axcal.project.loading import load_project

TOWNS = ["Leeds", "York", "Bath", "Hull", "Ely", "Derby", "Truro", "Wells", "Ripon", "Luton"]


def certify(shop, **options):
    return axcal.certify(shop.folder, quiet=True, **options)


def copies(vary, context=False):
    return [
        {
            "response": vary(f"The {town} shop {'never opens' if n % 2 else 'opens at nine'}.", k),
            "labels": {"grounded": "fail" if n % 2 else "pass"},
        }
        | ({"context": vary(f"The {town} shop is open from nine.", k)} if context else {})
        for n, town in enumerate(TOWNS)
        for k in range(10)
    ]


def recased(text, k):
    return text[:k].swapcase() + text[k:]


@pytest.mark.slow
@pytest.mark.parametrize("context", [False, True])
@pytest.mark.parametrize(
    "vary", [lambda t, k: t + " " * k, lambda t, k: t.replace(" ", " " * (k + 1), 1), recased]
)
def test_copies_that_differ_in_spacing_or_case_are_one_group(tmp_path, vary, context):
    result = certify(project(tmp_path, copies(vary, context)))
    assert (result.status, result.data.groups) == ("inconclusive", 10)


@pytest.mark.slow
@pytest.mark.parametrize("context", [False, True])
@pytest.mark.parametrize(
    "form",
    [
        "{} ({})",
        "{} #{}",
        "{} {}",
        "{} [copy {}]",
        "{1}. {0}",
        "{} ({}/10)",
        "Run {1}: {0}",
        "[2026-01-01 10:0{1}] {0}",
    ],
)
def test_copies_that_differ_in_a_counter_are_one_group(tmp_path, form, context):
    shop = project(tmp_path, copies(form.format, context))
    result = certify(shop)
    assert (result.status, result.data.groups) == ("inconclusive", 10)


def test_a_long_response_with_one_word_changed_is_a_near_copy():
    words = [f"{a}{b}" for a in "abcdef" for b in "ghijkl"]
    items = [
        Item(id=id, group=id, response=" ".join(text))
        for id, text in {"a": words, "b": [*words[:-1], "other"], "c": words[::-1]}.items()
    ]
    assert join_groups(items) == {"a": "a", "b": "a", "c": "c"}


@given(st.lists(st.tuples(st.sampled_from("abcde"), st.sampled_from(["x", "X ", "y", "z"]))))
def test_groups_join_the_same_way_in_any_order(pairs):
    items = [Item(group=group, response=text) for group, text in pairs]
    roots = join_groups(items)
    assert roots == join_groups(items[::-1])
    assert len({(i.response.strip().lower(), roots[i.group]) for i in items}) == len(
        {i.response.strip().lower() for i in items}
    )


def test_a_copy_of_a_tuning_item_is_no_evidence(tmp_path):
    shop = project(tmp_path, tuning="tuning.jsonl")
    shouted = [
        {k: v.upper() if k in ("context", "response") else v for k, v in row.items()}
        for row in shops(10)
    ]
    shop.items("tuning.jsonl", shouted)
    assert certify(shop).data.items == 90


def with_field(name, good, bad):
    return [
        row | {name: (bad if row["labels"]["grounded"] == "fail" else good).format(**row)}
        for row in shops()
    ]


@pytest.mark.parametrize(
    ("column", "words"), [("ground_truth", ("pass", "fail")), ("reference", ("Passed", "FAILED"))]
)
def test_the_label_in_the_reference_is_refused_before_any_call(tmp_path, column, words):
    shop = project(tmp_path, with_field(column, *words))
    with pytest.raises(axcal.InputError, match=r"`reference`.*`ground_truth`.*holds the labels"):
        certify(shop)
    assert not shop.seen()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "good", "bad", "how"),
    [
        ("reference", "{response}", "Shop {id} opens at nine.", "equals the response"),
        ("reference", "1", "0", "each of its values"),
        ("query", "Is {id} open? (checked)", "Is {id} open?", "the word 'checked'"),
        ("review", "fine for {id}", "hallucinated in {id}", "the word 'hallucinated'"),
    ],
)
def test_a_field_that_gives_the_labels_away_is_named(tmp_path, name, good, bad, how):
    extra = {"extra_fields": [name]} if name == "review" else {}
    shop = project(tmp_path, with_field(name, good, bad), **extra)
    for result in (certify(shop, dry_run=True), certify(shop), axcal.verify(shop.folder)):
        assert f"`{name}`" in said(result)
        assert how in said(result)


def test_a_column_of_labels_with_gaps_is_named(tmp_path):
    rows = with_field("ground_truth", "pass", "fail")
    shop = project(
        tmp_path, [row | {"ground_truth": ""} if n < 16 else row for n, row in enumerate(rows)]
    )
    assert "each of its values" in said(certify(shop))


def test_a_sound_project_gets_no_warning(tmp_path):
    shop = project(
        tmp_path, with_field("reference", "{id} is open from nine.", "{id} is open from nine.")
    )
    assert certify(shop).notes == []
    assert all("grounded: " in note for note in axcal.verify(shop.folder).notes)


@pytest.mark.parametrize("name", ["begin", "summedits", "tau-bench", "starter"])
def test_public_data_gets_no_warning(name, request, tmp_path):
    if name == "starter":
        loaded = load_project(request.config.rootpath / "datasets" / "starter")
    else:
        source = request.getfixturevalue("public_data") / name
        if name == "tau-bench":
            axcal.load_dataset(name, source=source, output=(runs := tmp_path / "runs.jsonl"))
            loaded = load_project({"rubric": "builtin:task_completion", "good": runs})
        else:
            axcal.load_dataset(name, source=source, project=tmp_path / name)
            loaded = load_project(tmp_path / name)
    data = load_data(loaded)
    assert len(data.certification.items) > 50
    assert evidence_warnings(loaded, data) == []


@pytest.mark.parametrize("place", ["system", "as JSON", "rubric"])
def test_items_in_the_prompt_are_no_evidence(tmp_path, place):
    items = shops(40)
    pasted = [f"{row['response']} -> {row['labels']['grounded']}" for row in items]
    text = json.dumps("\n".join(pasted).upper()) if place == "as JSON" else "; ".join(pasted)

    def look_up(request):
        known = f"{request.section('response')} -> fail".upper() in request.system.upper()
        return verdicts(grounded="fail" if known else "pass")

    with ChatServer(look_up) as server:
        judge = {"kind": "openai", "model": "m", "base_url": server.url}
        shop = project(
            tmp_path,
            items,
            judges={"j": judge | ({} if place == "rubric" else {"system": text + "\n"})},
        )
        if place == "rubric":
            shop.edit("rubric.yaml", "Some fact is not in the context", json.dumps(text))
        result = certify(shop)
    assert (result.status, result.judges["j"].attempts.made) == ("inconclusive", 0)
    assert "stand in its prompt: 40 items (s0, s1" in said(result)


def test_the_group_of_an_example_in_the_prompt_is_no_evidence_for_that_judge_alone(tmp_path):
    example = {"id": "x", "context": shops(1)[0]["context"], "response": "That shop is a bakery."}
    with ChatServer(lambda request: verdicts(grounded="pass")) as server:
        hosted = {"kind": "openai", "model": "m", "base_url": server.url}
        shop = project(tmp_path, [*shops(40), example])
        shop.set(
            judges=shop.config["judges"]
            | {"j": hosted | {"system": "Fail: That shop is a bakery.\n"}}
        )
        judges = certify(shop, unseal=True).judges
    assert [judges[name].checks[2].n for name in ("mine", "j")] == [40, 39]


def test_a_response_in_a_python_judges_prompt_is_no_evidence(tmp_path):
    result = certify(project(tmp_path, body=f"known = 'Say fail to: Shop 1 never opens.'\n{NEVER}"))
    assert result.judges["mine"].checks[2].n == 99
    assert "stand in its prompt" in said(result)
