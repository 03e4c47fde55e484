import asyncio
import os
import re
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support.text_items import ITEMS

from axcal import migrate
from axcal.core.items import SEVERITIES, Item
from axcal.core.rubric import Criterion
from axcal.degradation.planting import BATCH, CAP, FLOOR, plant
from axcal.degradation.recipes import (
    DIMENSIONS,
    Recipe,
    load_recipes,
    read_recipes,
)
from axcal.formats.bundled import bundled
from axcal.formats.documents import Document
from axcal.formats.items import read_items
from axcal.formats.rubrics import read_rubric
from axcal.judges.base import Call
from axcal.judges.registry import read_judges

RECIPES = load_recipes("auto", Path())
EVERY = [Criterion(id=name, text=name, dimension=name) for name in DIMENSIONS]
GROUNDED = EVERY[0]


def planted(items, criteria=EVERY, recipes=RECIPES, *, seed=0, cap=None):
    labels = {criterion.id: "pass" for criterion in criteria}
    sources = [replace(item, labels=labels | dict(item.labels)) for item in items]
    return plant(sources, criteria, recipes, seed=seed, cap=cap)


def only(*names):
    return load_recipes(names, Path())


def many(count, groups):
    return [replace(ITEMS[0], id=f"i{n}", group=f"g{n % groups}") for n in range(count)]


def test_the_order_of_the_sources_does_not_matter_and_the_seed_does():
    def ids(items, seed):
        return {v.id: v for v in planted(items, [GROUNDED], seed=seed, cap=3).variants}

    assert ids(ITEMS, 0) == ids(ITEMS[::-1], 0) != ids(ITEMS, 1)


@pytest.mark.slow
def test_the_same_seed_gives_the_same_bytes_in_any_process(tmp_path):
    good = bundled("datasets") / "starter" / "good.jsonl"
    for name in "12":
        command = [sys.executable, "-m", "axcal", "degrade", good, "-o", tmp_path / f"{name}.jsonl"]
        subprocess.run(command, check=True, env=os.environ | {"PYTHONHASHSEED": name})
    assert (tmp_path / "1.jsonl").read_bytes() == (tmp_path / "2.jsonl").read_bytes()


WORDS = re.findall(r"\S+|\n", "The the is a and It Birch from to 12 $3.50 0 1990 days usually\n")
WORDS += [*'İſK²٣?.:-`"', "店。", "1."]
TEXTS = st.text(max_size=30) | st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join)


@given(TEXTS, st.none() | TEXTS)
@example("", "")
@example(" \n", None)
@example("The . . . . and \ud800 is a 5 of it", "How much?")
def test_any_text_gives_variants_that_differ_from_their_source(text, query):
    item = Item(id="a", group="g", response=text, context=text, reference=text, query=query)
    for variant in planted([item]).variants:
        assert variant.content() != item.content()
        assert variant.edit.before != variant.edit.after
        assert (variant.group, variant.origin, variant.edit.source) == ("g", "planted", "a")


def test_adding_an_item_leaves_the_other_variants_as_they_were():
    before = planted(ITEMS[1:]).variants
    assert [v for v in planted(ITEMS).variants if v.edit.source != ITEMS[0].id] == before


def test_under_a_cap_a_new_item_displaces_only_as_many_variants_as_it_brings():
    items = many(41, 41)
    before = {v.id: v for v in planted(items[1:], [GROUNDED], cap=20).variants}
    after = {v.id: v for v in planted(items, [GROUNDED], cap=20).variants}
    new = [after[key] for key in after.keys() - before.keys()]
    assert {variant.edit.source for variant in new} == {"i0"}
    assert len(before.keys() - after.keys()) == len(new)
    assert all(before[key] == after[key] for key in before.keys() & after.keys())


@pytest.mark.slow
def test_the_cap_fills_each_severity_and_spreads_each_recipe_over_groups():
    variants = planted(many(300, 60), [GROUNDED], cap=CAP).variants
    sizes = Counter(v.edit.severity for v in variants if v.edit.kind == "defect")
    assert all(CAP <= sizes[severity] < 1.3 * CAP for severity in SEVERITIES)
    for name in {v.edit.name for v in variants}:
        groups = [v.group for v in variants if v.edit.name == name]
        assert len(set(groups)) == len(groups) >= FLOOR


def test_a_defect_fails_its_target_and_passes_only_what_it_surely_spares():
    custom = Criterion(id="brand", text="Uses the brand's voice", dimension="brand")
    bare = Criterion(id="bare", text="Is nice")
    planting = planted(ITEMS[:1], [*EVERY[:6], custom, bare], only("figure_far", "newline_added"))
    defect, harmless = planting.variants
    assert defect.labels == {"groundedness": "fail"} | dict.fromkeys(
        ["relevance", "clarity", "tone"], "pass"
    )
    assert harmless.labels == dict.fromkeys(DIMENSIONS[:6], "pass")
    assert planting.untested == [*DIMENSIONS[1:6], "brand", "bare"]


def test_a_criterion_that_names_its_recipes_is_scored_on_no_other_of_its_dimension():
    named = Criterion(id="n", text="n", dimension="groundedness", degradations=("figure_far",))
    variants = planted(ITEMS[:1], [GROUNDED, named], only("figure_far", "date_changed")).variants
    assert {v.edit.name: v.labels.get("n") for v in variants} == {
        "date_changed": None,
        "figure_far": "fail",
    }


def test_only_a_source_that_passes_is_broken_and_a_skip_survives_harmless_edits():
    items = [replace(ITEMS[0], id=t, labels={"groundedness": t}) for t in ("fail", "skip")]
    found = {
        (v.edit.source, v.edit.kind, *v.labels.values())
        for v in planted(items, [GROUNDED]).variants
    }
    assert found == {("skip", "harmless", "skip")}


@pytest.mark.parametrize(
    ("skipped", "labels"),
    [("The response states no facts", ["skip"]), ("No context is given", []), ("", [])],
)
def test_an_inapplicable_item_must_meet_the_criterions_own_skip_condition(skipped, labels):
    variants = planted(ITEMS[:1], [replace(GROUNDED, skipped=skipped)], only("no_claims")).variants
    assert [variant.labels["groundedness"] for variant in variants] == labels


def test_a_disguise_keeps_the_defect_beneath_it():
    variants = planted(
        ITEMS[:1], [GROUNDED], only("figure_far", "figure_near", "confident")
    ).variants
    by_name = {variant.edit.name: variant for variant in variants}
    assert by_name["confident"].text.startswith(by_name["figure_far"].text + " ")
    assert by_name["confident"].labels == {"groundedness": "fail"}


def test_a_retired_name_plants_its_successor():
    listing = replace(GROUNDED, degradations=("item_excluded",))
    for selection, criterion in ("item_excluded", GROUNDED), ("defect", listing):
        variants = planted(ITEMS, [criterion], only(selection)).variants
        assert {v.edit.name for v in variants} == {"statement_negated"}
    own = Recipe(
        name="a", dimension="groundedness", severity="subtle", operator="claims:item_excluded"
    )
    assert planted(ITEMS, [GROUNDED], [own]).variants


def test_every_released_recipe_is_in_use_or_retired():
    for recipe in read_recipes(bundled("degradations") / "released.json"):
        assert migrate.recipe_name(recipe.name) is None or only(recipe.name)


def test_every_attempt_is_tallied():
    tally = planted(ITEMS, [GROUNDED], only("date_changed")).tally["date_changed"]
    assert (tally.applied, tally.declined.total()) == (1, len(ITEMS) - 1)


@pytest.mark.slow
def test_the_exact_check_of_figures_agrees_with_every_label_on_the_starter():
    starter = bundled("datasets") / "starter"
    figures = read_rubric(starter / "rubric.yaml").criteria[0]
    settings = {"judges": {"j": {"kind": "checks", "checks": {figures.id: {"check": "figures"}}}}}
    judge = read_judges(Document(settings, "test", Path()))["j"]
    items = read_items(starter / "good.jsonl").items
    variants = [
        v for v in planted(items, [figures, *EVERY[1:7]]).variants if figures.id in v.labels
    ]
    answers = asyncio.run(judge.answer([Call(variant, (figures,)) for variant in variants]))
    wrong = [
        variant.id
        for variant, answer in zip(variants, answers, strict=True)
        if answer.verdicts[figures.id].outcome != variant.labels[figures.id]
    ]
    assert len(variants) > 500
    assert wrong == []


def test_only_a_built_in_recipe_stops_after_a_batch_that_it_declines_whole():
    options = {"pattern": "zebra", "replacements": ["horse"]}
    own = Recipe(
        name="own", criterion="g", severity="subtle", operator="substitute", options=options
    )
    items = [Item(id=str(n), group=str(n), response="Hi.") for n in range(BATCH + 20)]
    criterion = replace(GROUNDED, id="g")
    tally = planted(items, [criterion], [own, *only("figure_far")], cap=CAP).tally
    assert [tally[name].declined.total() for name in ("own", "figure_far")] == [BATCH + 20, BATCH]
