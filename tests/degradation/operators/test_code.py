import ast
import json
import tomllib
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.agent_items import step
from support.code_items import ITEMS, RUNS, TYPED

from axcal.core.items import Item
from axcal.core.messages import as_text
from axcal.degradation.loading import load_operator
from axcal.degradation.operators.base import Declined, table
from axcal.degradation.operators.code.sources import GRAMMARS, sources
from axcal.degradation.recipes import load_recipes
from axcal.formats.bundled import bundled

OPERATORS = {r.name: load_operator(r) for r in load_recipes(["code.yaml"], bundled("degradations"))}
WEATHER, SETTINGS, ORDERS, BACKUP, NOTIFY, MAILER = ITEMS
EVERY = [*ITEMS, *TYPED, *RUNS]
PARSERS = {"py": ast.parse, "json": json.loads, "toml": tomllib.loads}


def edit(name, item, seed=0):
    try:
        return OPERATORS[name](item, Random(seed))
    except Declined:
        return None


def script(text, query="", path="app.py"):
    return Item(response="Done.", query=query, files={path: text})


@pytest.mark.parametrize("name", OPERATORS)
def test_every_recipe_applies_somewhere_and_its_files_still_parse(name):
    made = [variant for item in EVERY for seed in range(3) if (variant := edit(name, item, seed))]
    assert made
    for variant in made:
        for source in sources(variant) + sources(variant, tests=True):
            PARSERS.get(source.language, str)(source.text)
            assert source.root or source.language not in GRAMMARS


@pytest.mark.parametrize("item", [*TYPED, *RUNS], ids=lambda item: item.id)
def test_each_language_gets_each_dimension_in_files_and_in_calls(item):
    recipes = load_recipes(["code.yaml"], bundled("degradations"))
    broken = {r.dimension for r in recipes if r.kind == "defect" and edit(r.name, item)}
    assert broken >= {"secrets", "error_handling", "library_use", "versions", "api_use"}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("tests_failed", ["1 failed in 0.04s", "2 failed, 2 passed, 4", "Failed!  - Failed:     "]),
        ("test_skipped", ["@pytest.mark.skip", "it.skip(", "Passed:     4, Skipped:     1"]),
        ("test_weakened", ["is not None", ".toBeDefined();", "Assert.NotNull(await new"]),
    ],
)
def test_the_tests_are_spoilt_and_the_report_stays(name, expected):
    for item, text in zip(RUNS, expected, strict=True):
        variant = edit(name, item)
        assert text in as_text(variant.response)
        assert variant.text == item.text


def test_a_reported_file_is_never_written():
    paths = [call.arguments.get("path") for call in edit("edit_dropped", RUNS[0]).tool_calls]
    assert paths == ["requirements.txt", "test_weather.py", None]


def test_code_that_a_later_edit_rests_on_stays_and_a_later_view_shows_the_change():
    text = "import json\nprint(json.dumps(1))\n"
    write = step("write_file", "ok", path="a.py", content=text)
    shown = Item(response=(*write, *step("read_file", text, path="a.py")))
    assert "json.stringify" in edit("function_invented", shown).response[-1].content
    later = step("edit_file", "ok", path="a.py", old="dumps(1", new="dumps(2")
    assert edit("function_invented", Item(response=(*write, *later))) is None


@pytest.mark.parametrize("name", OPERATORS)
def test_windows_line_ends_give_the_same_edit_and_are_kept(name):
    def crlf(item):
        return replace(item, files={p: t.replace("\n", "\r\n") for p, t in item.files.items()})

    for item in ITEMS + TYPED:
        if variant := edit(name, item):
            assert edit(name, crlf(item)).files == crlf(variant).files


def test_a_secret_becomes_a_literal_or_a_default():
    assert "environ" not in edit("secret_literal", WEATHER).files["weather.py"]
    assert "process.env" not in edit("secret_literal", MAILER).files["mailer.js"]
    assert 'os.environ.get("DB_PASSWORD", "' in edit("secret_as_default", ORDERS).files["orders.py"]


def test_a_handler_goes_and_the_clean_up_stays():
    text = edit("handler_removed", BACKUP).files["backup.py"]
    assert "except" not in text
    assert "timeout=600)\n    finally:\n        os.remove(archive)\n" in text


def test_a_response_that_shows_the_file_shows_the_edit():
    variant = edit("error_swallowed", BACKUP)
    assert variant.files["backup.py"] in variant.response


def test_another_library_is_imported_used_and_required():
    files = edit("library_bypassed", WEATHER).files
    assert "requests" not in "".join(files.values())
    assert "except httpx.HTTPError" in files["weather.py"]


@pytest.mark.parametrize(
    ("name", "item", "path", "pin"),
    [
        ("version_near", WEATHER, "requirements.txt", "requests==2.27.1\n"),
        ("version_above", WEATHER, "requirements.txt", "requests==3.0.0\n"),
        ("version_above", ORDERS, "requirements.txt", "psycopg[binary]==4.0.0\n"),
        ("version_far", SETTINGS, "pyproject.toml", '["PyYAML==4.9.0"]'),
        ("version_above", TYPED[1], "Shop.csproj", 'Version="5.0.0"'),
        ("version_above", MAILER, "package.json", '"nodemailer": "7.0.0"'),
    ],
)
def test_a_version_is_pinned_outside_the_range_that_the_task_states(name, item, path, pin):
    assert pin in edit(name, item).files[path]


def test_an_edit_after_text_outside_ascii_lands_in_the_right_place():
    item = script('import json\nprint("東京", json.dumps({}, indent=2), "é")\n')
    assert (
        '"東京", json.dumps({}, indent_size=2), "é")'
        in edit("keyword_invented", item).files["app.py"]
    )


@pytest.mark.parametrize(("pattern", "new"), table("libraries")["functions"]["py"].items())
def test_invented_names_are_not_in_their_library(pattern, new):
    module, _, function = pattern.replace("\\", "").rstrip("(").rpartition(".")
    library = pytest.importorskip(module)
    assert hasattr(library, function)
    assert not hasattr(library, new.rstrip("(").rpartition(".")[2])


GUARDED = "try:\n    open('a')\nexcept OSError:\n    raise SystemExit(1)\n"


@pytest.mark.parametrize(
    ("name", "item"),
    [
        ("secret_literal", script('import os\nport = os.environ["PORT"]\n')),
        ("secret_literal", script('import os\n# set os.environ["API_KEY"] first\n')),
        ("secret_literal", script('import os\nif os.getenv("API_KEY"):\n    pass\n')),
        ("secret_literal", script('import os\nos.environ["API_KEY"] = input()\n')),
        ("secret_literal", script('import os\nk = os.environ["API_KEY"]\n', path="test_app.py")),
        ("handler_removed", script(GUARDED * 2)),
        ("handler_removed", script("try:\n    import ujson\nexcept ImportError:\n    ujson = 0\n")),
        ("handler_removed", script("try: (")),
        ("function_invented", script("import json\ndef f(json):\n    json.loads('')\n")),
        ("library_bypassed", replace(WEATHER, query="Fetch the forecast.")),
        ("library_bypassed", replace(WEATHER, query="Use requests or httpx.")),
        ("version_far", replace(WEATHER, query="Fetch the forecast.")),
        ("version_above", replace(WEATHER, query="Move on from requests 1.x.")),
    ],
)
def test_an_operator_declines_where_the_label_would_be_in_doubt(name, item):
    assert edit(name, item) is None


@given(st.sampled_from(ITEMS + TYPED), st.integers(0, 700), st.text(max_size=5))
def test_damaged_code_is_edited_or_declined_and_never_crashes(item, at, noise):
    item = replace(item, files={p: t[:at] + noise + t[at:] for p, t in item.files.items()})
    for name in OPERATORS:
        assert edit(name, item) == edit(name, item)
