import json
from dataclasses import replace

import pandas as pd
import pytest
from support.text_items import ITEMS

import axcal
from axcal import migrate
from axcal.formats.items import read_items, write_items

OWN = """\
recipes:
  - name: mine
    dimension: brand
    severity: moderate
    function: edits:change
"""


@pytest.fixture
def good(tmp_path):
    write_items(tmp_path / "good.jsonl", ITEMS)
    return tmp_path / "good.jsonl"


def own_recipe(folder, body, recipe=OWN):
    (folder / "edits.py").write_text(f"def change(item, rng):\n    {body}\n")
    (folder / "own.yaml").write_text(recipe)
    return [str(folder / "own.yaml")]


def test_the_command_writes_variants_that_read_back_as_planted(cli, good, tmp_path):
    result = cli(
        "degrade", good, "--dimension", "groundedness", "-o", tmp_path / "v.jsonl", "--json"
    )
    variants = read_items(tmp_path / "v.jsonl", check_groups=False).items
    assert result.exit_code == 0
    assert result.data["variants"] == len(variants) > 0
    assert {v.edit.kind for v in variants} == {"defect", "harmless", "disguise", "inapplicable"}
    assert {(v.origin, *v.labels) for v in variants} == {("planted", "groundedness")}
    assert result.data["degradations"]["date_changed"]["declined"]


def test_the_summary_fits_a_screen(cli, good, tmp_path):
    assert len(cli("degrade", good, "-o", tmp_path / "v.jsonl").stdout.splitlines()) < 45


def test_the_list_has_enough_rules(cli):
    listed = cli("degrade", "--list", "--json").data["degradations"]
    kinds = [recipe["kind"] for recipe in listed if not recipe["needs_model"]]
    assert kinds.count("defect") >= 30
    assert kinds.count("harmless") >= 8
    assert "figure_far" in cli("degrade", "--list").stdout


def test_dataframes_go_in_and_come_out():
    frame = pd.DataFrame({"context": ["It costs $40."], "response": ["It is $40."]})
    out = axcal.degrade(frame, degradations=["figure_far"]).to_frame()
    assert [edit["before"] for edit in out["edit"]] == ["$40."]


def test_items_that_are_not_labelled_good_are_left_out_and_counted():
    items = [ITEMS[0], replace(ITEMS[1], labels={"any": "fail"})]
    result = axcal.degrade(items, dimension="tone")
    assert {variant.edit.source for variant in result.variants} == {ITEMS[0].id}
    assert any("Left out 1 item" in note for note in result.to_dict()["notes"])


def test_with_a_config_variants_are_labelled_by_criterion():
    criteria = [{"id": "kind", "text": "Is kind", "dimension": "tone"}, {"id": "x", "text": "X"}]
    config = {"rubric": {"name": "r", "version": "1", "criteria": criteria}}
    result = axcal.degrade(ITEMS, config=config)
    assert {name for variant in result.variants for name in variant.labels} == {"kind"}
    assert result.to_dict()["untested"] == ["x"]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--dimension", "groundednes"], "did you mean 'groundedness'"),
        (["--degradation", "figure_fur"], "did you mean 'figure_far'"),
        (["--cap", "0"], "1 or more"),
        (["--rewrite"], "--config"),
        (["--list"], "neither ITEMS nor -o"),
    ],
)
def test_bad_options_exit_2_and_write_nothing(cli, good, tmp_path, args, message):
    result = cli("degrade", good, "-o", tmp_path / "v.jsonl", *args)
    assert (result.exit_code, (tmp_path / "v.jsonl").exists()) == (2, False)
    assert message in result.stderr


def test_the_sources_are_never_overwritten(cli, good):
    before = good.read_bytes()
    assert cli("degrade", good, "-o", good).exit_code == 2
    assert good.read_bytes() == before


@pytest.mark.parametrize("dimension", [(), "groundedness"])
def test_a_retired_name_with_no_successor_plants_nothing_and_says_so(dimension, caplog):
    migrate._warn_once.cache_clear()
    result = axcal.degrade(ITEMS, degradations=["clause_spliced"], dimension=dimension)
    assert result.variants == []
    assert "'clause_spliced' is retired, so nothing is planted" in caplog.text


def test_a_recipe_needs_no_code(tmp_path):
    options = {"pattern": r"Birch(way)", "replacements": [r"Elm\1"]}
    recipe = {"name": "rival", "dimension": "brand", "severity": "subtle", "options": options}
    (tmp_path / "r.json").write_text(
        json.dumps({"recipes": [recipe | {"operator": "wording:substitute"}]})
    )
    (variant,) = axcal.degrade(ITEMS, degradations=[str(tmp_path / "r.json")]).variants
    assert (variant.edit.after, variant.labels) == ("Elmway", {"brand": "fail"})


def test_a_function_of_ones_own_plants_and_declines(tmp_path):
    selection = own_recipe(tmp_path, "return 'Whatever.' if item.reference else None")
    result = axcal.degrade(ITEMS, degradations=selection)
    assert [variant.response for variant in result.variants] == ["Whatever."] * 2
    assert result.degradations["mine"].declined == {"the function returned None": len(ITEMS) - 2}


@pytest.mark.parametrize("edit", ["", ".replace('5', 'five')", ".replace(' ', '  ')"])
def test_no_change_and_a_mere_respelling_are_never_defects(tmp_path, edit):
    selection = own_recipe(tmp_path, f"return item.response{edit}")
    assert axcal.degrade([{"response": "It takes 5 days."}], degradations=selection).variants == []


@pytest.mark.parametrize(
    ("body", "recipe", "message"),
    [
        ("return 1 / 0", OWN, "'mine' failed on item 'text-0': ZeroDivisionError"),
        ("return 7", OWN, "returned int"),
        ("return (", OWN, "cannot read edits.py"),
        ("pass", OWN.replace(":change", ":other"), "cannot call edits:other"),
        ("pass", OWN.replace("edits:", "absent:"), "no module 'absent'"),
        ("pass", OWN + "    options: {level: 2}\n", "unexpected keyword argument 'level'"),
        ("pass", OWN + "    disturbs: [tones]\n", "did you mean 'tone'"),
        ("pass", OWN.replace("severity", "severty"), "line 4.*did you mean 'severity'"),
        ("pass", OWN.replace("    severity: moderate\n", ""), "needs a severity"),
        ("pass", OWN + OWN.partition("\n")[2], "a second recipe is named 'mine'"),
        ("pass", "format: 2\n" + OWN, "format"),
    ],
)
def test_a_faulty_recipe_is_an_error_that_names_the_cause(tmp_path, body, recipe, message):
    with pytest.raises(axcal.InputError, match=message):
        axcal.degrade(ITEMS, degradations=own_recipe(tmp_path, body, recipe))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["begin", "summedits", "tau-bench"])
def test_most_public_items_get_an_ungrounded_variant_and_a_quarter_a_subtle_one(public_data, name):
    items = axcal.load_dataset(name, source=public_data).items
    rewarded = [item for item in items if item.metadata.get("reward", 1) == 1]
    counts = axcal.degrade(rewarded, dimension="groundedness").to_dict()
    assert counts["sources_with_defect"] >= 0.9 * counts["sources"]
    assert counts["sources_with_subtle"] >= counts["sources"] / 4
