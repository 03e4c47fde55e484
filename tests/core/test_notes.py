import ast
import copy
import json
import pickle
import re
import tomllib
from collections import Counter
from functools import cache
from string import Formatter

from axcal.core.notes import WORDING_FOLDER, Note, wordings


@cache
def notes_in_the_source():
    """Each `Note(...)`, as its code and the names of its facts."""
    found = []
    for path in WORDING_FOLDER.parents[1].rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Note":
                assert isinstance(node.args[0], ast.Constant), f"{path}: spell the code out"
                found.append((node.args[0].value, {keyword.arg for keyword in node.keywords}))
    return found


def test_every_note_has_one_wording_and_every_wording_a_note():
    files = [tomllib.loads(path.read_text("utf-8")) for path in WORDING_FOLDER.glob("*.toml")]
    worded = Counter(code for file in files for code in file)
    assert worded == Counter({code for code, _ in notes_in_the_source()})


def test_every_note_gives_the_facts_that_its_wording_shows():
    for code, facts in notes_in_the_source():
        fields = (field for _, field, *_ in Formatter().parse(wordings()[code]) if field)
        assert {re.match(r"\w+", field)[0] for field in fields} <= facts, code


def test_a_note_is_text_in_json_and_keeps_its_facts_when_copied():
    note = Note("labels_without_item", ids=["{a}", *"bcdef"])
    assert json.dumps(note) == '"Labels with no item (6): {a}, b, c, d, e and 1 more."'
    for other in (copy.deepcopy(note), pickle.loads(pickle.dumps(note))):
        assert (other, other.code, other.facts) == (note, note.code, note.facts)
