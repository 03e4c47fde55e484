import ast
import json
import sys
import tomllib
from dataclasses import replace
from pkgutil import resolve_name
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.code_items import ITEMS

from axcal.core.items import Item
from axcal.degradation.loading import load_operator
from axcal.degradation.operators.base import Declined
from axcal.degradation.operators.code.libraries import INVENTED
from axcal.degradation.recipes import load_recipes
from axcal.formats.bundled import bundled

OPERATORS = {r.name: load_operator(r) for r in load_recipes(["code.yaml"], bundled("degradations"))}
WEATHER, SETTINGS, ORDERS, BACKUP, NOTIFY, MAILER = ITEMS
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
    made = [variant for item in ITEMS for seed in range(3) if (variant := edit(name, item, seed))]
    assert made
    for variant in made:
        for path, text in variant.files.items():
            PARSERS.get(path.rpartition(".")[2], str)(text)


@pytest.mark.parametrize("name", OPERATORS)
def test_windows_line_ends_give_the_same_edit_and_are_kept(name):
    def crlf(item):
        return replace(item, files={p: t.replace("\n", "\r\n") for p, t in item.files.items()})

    for item in ITEMS:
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


@pytest.mark.parametrize("name", ["library_stubbed", "library_bypassed"])
def test_the_library_is_still_imported_and_no_longer_used(name):
    text = edit(name, WEATHER).files["weather.py"]
    assert text.count("requests") == 1
    assert "import requests\n" in text


@pytest.mark.parametrize(
    ("name", "item", "path", "pin"),
    [
        ("version_near", WEATHER, "requirements.txt", "requests==2.27.1\n"),
        ("version_above", WEATHER, "requirements.txt", "requests==3.0.0\n"),
        ("version_above", ORDERS, "requirements.txt", "psycopg[binary]==4.0.0\n"),
        ("version_far", SETTINGS, "pyproject.toml", '["PyYAML==4.9.0"]'),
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


@pytest.mark.parametrize(
    "real", [n for n in INVENTED if n.split(".")[0] in sys.stdlib_module_names]
)
def test_invented_names_are_not_in_the_standard_library(real):
    module, _, function = real.rpartition(".")
    assert hasattr(resolve_name(module), function)
    assert not hasattr(resolve_name(module), INVENTED[real])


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


@given(st.sampled_from(ITEMS), st.integers(0, 700), st.text(max_size=5))
def test_damaged_code_is_edited_or_declined_and_never_crashes(item, at, noise):
    item = replace(item, files={p: t[:at] + noise + t[at:] for p, t in item.files.items()})
    for name in OPERATORS:
        assert edit(name, item) == edit(name, item)
