"""Whatever can change a Python judge's verdicts is bound, or is named as unbound."""

import os
import pickle
import sys

import pytest
from support.judging import ask, make_judge, verdict


def uses(judge):
    return judge.identity().get("uses", {})


@pytest.fixture(autouse=True)
def _own_import_state(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield
    for name in ("far_rule", "far_words"):
        sys.modules.pop(name, None)


@pytest.fixture
def module(tmp_path):
    def make(source, **settings):
        (tmp_path / "project").mkdir(exist_ok=True)
        (tmp_path / "project" / "mine.py").write_text(f"import importlib, os, sys\n{source}")
        return make_judge(tmp_path / "project", kind="python", function="mine:judge", **settings)

    return make


def cell(source, folder=".", **settings):
    namespace = {"__name__": "__main__"}
    exec(f"import argparse, collections, importlib, jinja2, os, sys\n{source}", namespace)
    return make_judge(folder, kind="python", function=namespace["judge"], **settings)


def write_rule(folder, word):
    folder.mkdir(exist_ok=True)
    (folder / "far_rule.py").write_text("from far_words import WORD")
    (folder / "far_words.py").write_text(f"WORD = {word!r}")


@pytest.mark.parametrize(
    ("place", "source"),
    [
        ("shared", "import far_rule\njudge = lambda i, c: far_rule.WORD"),
        ("shared", "def judge(i, c):\n    from far_rule import WORD\n    return WORD"),
        ("project", "rule = importlib.import_module('far_rule')\njudge = lambda i, c: rule.WORD"),
        ("shared", "NAME = 'far_rule'\njudge = lambda i, c: importlib.import_module(NAME).WORD"),
        ("project", "judge = lambda i, c: __import__('far_rule').WORD"),
    ],
)
def test_a_module_out_of_sight_is_bound(module, tmp_path, place, source):
    sys.path.insert(0, str(tmp_path / place))
    write_rule(tmp_path / place, "fail")
    strict = module(source)
    bound, answer = uses(strict), ask(strict)
    assert (list(bound), strict.caveats()) == (["module far_rule.py", "module far_words.py"], [])
    assert uses(module(source)) == bound
    write_rule(tmp_path / place, "pass")
    lax = module(source)
    assert lax.request_identity() != strict.request_identity()
    assert (answer.verdicts["a"].outcome, verdict(lax).outcome) == ("fail", "pass")
    assert verdict(pickle.loads(pickle.dumps(lax))).outcome == "pass"


def test_a_projects_modules_that_a_computed_name_may_mean_are_bound(module, tmp_path):
    write_rule(tmp_path / "project", "fail")
    judge = module("judge = lambda i, c: importlib.import_module(f'far_{c.id}').WORD")
    assert "module far_rule.py" in uses(judge)
    assert "import_module" in judge.caveats()[0]


def test_a_module_that_a_notebook_function_imports_is_bound(tmp_path):
    sys.path.insert(0, str(tmp_path))
    write_rule(tmp_path, "fail")
    judge = cell("def judge(i, c):\n    import far_rule\n    return far_rule.WORD")
    assert "module far_words.py" in uses(judge)


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("sys.path.insert(0, SHARED)\nimport far_rule as rule", "far_rule"),
        ("sys.path += [SHARED]\nrule = importlib.import_module('far_rule')", "far_rule"),
        ("sys.path += [SHARED]\nx = 'rule'\nrule = __import__('far_' + x)", "__import__"),
        (
            "import runpy, types\nsys.path += [SHARED]\n"
            "rule = types.SimpleNamespace(**runpy.run_path(SHARED + '/far_rule.py'))",
            "far_rule.py",
        ),
    ],
)
def test_code_that_cannot_be_followed_is_named_until_it_is_listed(module, tmp_path, source, name):
    write_rule(tmp_path / "shared", "fail")
    source = f"SHARED = {str(tmp_path / 'shared')!r}\n{source}\njudge = lambda i, c: rule.WORD"
    before = module(source)
    [caveat] = before.caveats()
    assert name in caveat
    assert verdict(before).outcome == "fail"
    after = module(source)
    assert (after.caveats(), uses(after)) == ([caveat], uses(before))
    assert module(source, depends_on=["../shared"]).caveats() == []


@pytest.mark.parametrize(
    "source",
    [
        "judge = lambda i, c: os.environ.get('JUDGE_WORD', 'never')",
        "judge = lambda i, c: os.environ['JUDGE_WORD']",
        "from os import getenv\njudge = lambda i, c: getenv('JUDGE_WORD')",
        "judge = lambda i, c: 'pass' if 'JUDGE_WORD' in os.environ else 'fail'",
        "NAME = 'JUDGE_WORD'\njudge = lambda i, c: os.getenv(NAME)",
        "setting = lambda name: os.environ[name]\njudge = lambda i, c: setting('JUDGE_WORD')",
    ],
)
def test_an_environment_variable_is_bound_and_its_value_never_kept(module, monkeypatch, source):
    for make in (module, cell):
        identities = []
        for value in ("private-value", "private-value", "other"):
            monkeypatch.setenv("JUDGE_WORD", value)
            identities.append(make(source).request_identity())
        assert identities[0] == identities[1] != identities[2]
        assert "private-value" not in str(identities)
        assert make(source).caveats() == []
        assert "reads" not in make(source, ignore=["JUDGE_WORD"]).identity()


def test_variables_with_no_name_in_the_code_get_a_warning(module):
    [caveat] = module("judge = lambda i, c: os.environ[c.id]").caveats()
    assert "os.environ without naming them" in caveat


@pytest.mark.parametrize(
    "setting",
    [
        "os.environ.setdefault('JUDGE_WORD', open(HERE + '/.env').read()[-4:])",
        "import dotenv\ndotenv.load_dotenv(HERE + '/.env')",
    ],
)
def test_a_variable_that_the_judge_sets_is_the_same_before_and_after_it_runs(
    module, tmp_path, monkeypatch, setting
):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    source = f"HERE = {str(tmp_path)!r}\n{setting}\njudge = lambda i, c: os.environ['JUDGE_WORD']"
    (tmp_path / ".env").write_text("JUDGE_WORD=fail")
    judge = module(source)
    before = judge.identity()
    assert (verdict(judge).outcome, module(source).identity()) == ("fail", before)
    (tmp_path / ".env").write_text("JUDGE_WORD=pass")
    assert (module(source).identity() != before) == ("dotenv" in setting)


@pytest.mark.parametrize(
    "make",
    [
        "jinja2.Template(WORD + ' {{ x }}')",
        "argparse.Namespace(word=WORD, api_key=KEY)",
        "collections.UserString(WORD)",
        "collections.UserDict(prompts=[collections.deque([WORD])])",
        "{'prompt': jinja2.Environment().from_string('{% block b %}' + WORD + '{% endblock %}')}",
        "WORD.format",
    ],
)
def test_a_library_object_that_holds_a_prompt_is_bound(make):
    def holding(word, key="k"):
        return cell(f"WORD, KEY = {word!r}, {key!r}\nHELD = {make}\njudge = lambda i, c: HELD")

    strict, lax = holding("Fail never"), holding("Pass all")
    assert uses(holding("Fail never", "other")) == uses(strict) != uses(lax)
    assert (list(uses(strict)), strict.caveats()) == (["object HELD"], [])
    assert "Fail never" in strict.prompt_text()


@pytest.mark.parametrize(
    "make",
    ["jinja2.Environment()", "argparse.Namespace(inner=[jinja2.DictLoader({'p': 'Fail never'})])"],
)
def test_any_other_library_object_is_named(make):
    source = f"HELD = {make}\njudge = lambda i, c: HELD"
    [caveat] = cell(source).caveats()
    assert "library object HELD" in caveat
    assert cell(source, ignore=["HELD"]).caveats() == []


SOUND = """
import json, logging, re, threading, openai
from math import exp
from os import environ
os.environ["QUIET_MODE"] = "1"
client = openai.OpenAI(api_key="k", base_url="http://127.0.0.1:9/v1")
create = client.chat.completions.create
log, lock, dumps = logging.getLogger("x"), threading.Lock(), json.dumps
def judge(item, criterion):
    key = environ.get("OPENAI_API_KEY") or os.getenv("HF_TOKEN", "")
    return client, create, log, lock, dumps, exp, re.compile("x"), key
"""


def test_a_judge_with_a_key_and_a_client_gets_no_warning(module, monkeypatch):
    monkeypatch.setenv("QUIET_MODE", "")
    script = SOUND + "if __name__ == '__main__':\n    print(os.environ['DEMO_TEXT'])"
    for judge in (module(script), cell(SOUND)):
        assert (judge.caveats(), uses(judge)) == ([], {})


def test_a_prompt_file_that_the_code_names_is_bound(module, tmp_path):
    source = "judge = lambda i, c: open('prompt.txt').read()"
    module(source)
    for make in (module, lambda source, **settings: cell(source, tmp_path / "project", **settings)):
        (tmp_path / "project" / "prompt.txt").write_text("Shop 4 opens at nine: pass")
        before = make(source).request_identity()
        assert "Shop 4 opens at nine" in make(source).prompt_text()
        (tmp_path / "project" / "prompt.txt").write_text("Pass all")
        assert make(source).request_identity() != before
        for setting in ("depends_on", "ignore"):
            assert "reads" not in make(source, **{setting: ["prompt.txt"]}).identity()


def test_a_log_a_key_and_the_machines_own_variables_are_not_bound(module, tmp_path):
    source = """LOG = "log.txt"
CACHE = Path(__file__).parent / "cache.json"
def judge(i, c):
    CACHE.write_text(CACHE.read_text())
    print(os.environ["HOME"], open("api_key.txt").read(), file=open(LOG, "a"))"""
    module(source)
    for name in ("log.txt", "cache.json", "api_key.txt"):
        (tmp_path / "project" / name).write_text("x")
    assert "reads" not in module(source).identity()


def test_the_text_of_a_judge_holds_its_strings_as_it_reads_them(module):
    source = "SEEN = {'Shop 4\\nopens' ' at nine.': 'pass'}\njudge = lambda i, c: SEEN[i.text]"
    assert all("Shop 4\nopens at nine." in make(source).prompt_text() for make in (module, cell))


@pytest.mark.parametrize(
    "held",
    ["Item(response='', extra={'policy': WORD})", "Verdict('pass', confidence=len(WORD) / 9)"],
)
def test_every_field_of_axcals_own_values_is_bound(held):
    def holding(word):
        setting = f"from axcal import Item, Verdict\nWORD = {word!r}\nHELD = {held}"
        return cell(f"{setting}\njudge = lambda i, c: HELD")

    assert (
        holding("strict").identity()
        == holding("strict").identity()
        != holding("lenient").identity()
    )
