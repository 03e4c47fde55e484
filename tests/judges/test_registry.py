import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.judging import verdict

from axcal import InputError
from axcal.formats.documents import parse_document
from axcal.judges.registry import KINDS, read_judges

EVERY_KIND = """
judges:
  a: {kind: openai, model: m, prompt: "{{ item }}"}
  b: {kind: litellm, model: openai/m}
  c: {kind: python, function: "mine:judge"}
  d: {kind: checks, checks: {x: {check: json_schema, schema: {type: object}}}}
  e: {kind: overlap}
  f: {kind: local, model: some/model}
  g: {kind: recorded, table: v.csv}
  h: {kind: command, command: make, run_untrusted_code: true}
  i: {kind: panel, members: [a, b, c]}
"""


def test_reading_judges_and_their_identities_imports_nothing_heavy(tmp_path):
    (tmp_path / "axcal.yaml").write_text(EVERY_KIND)
    (tmp_path / "mine.py").write_text("import numpy")
    (tmp_path / "v.csv").write_text("id,x\n1,pass\n")
    code = """if True:
        import json, sys
        from axcal.formats.documents import read_document
        from axcal.judges.registry import read_judges
        print(json.dumps([j.identity() for j in read_judges(read_document("axcal.yaml")).values()]))
        print(*{"aiohttp", "jinja2", "jsonschema", "litellm", "numpy", "torch"} & set(sys.modules))
    """
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    identities, heavy = output.splitlines()
    assert identities.count('"kind"') == 12
    assert tmp_path.name not in identities
    assert heavy == ""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("judges: [a]", "line 1: judges must map names"),
        ("judges:\n  a: openai", "line 2: judges.a needs settings with a `kind`"),
        ("judges:\n  a:\n    kind: overlab", "line 3: .* did you mean 'overlap'"),
        ("judges:\n  a:\n    kind: openai\n    modle: m", "line 4: .* did you mean 'model'"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_judges(parse_document(text, "axcal.yaml", tmp_path))


def test_every_example_in_the_manual_is_a_valid_config(tmp_path):
    pages = (Path(__file__).parents[2] / f"docs/reference/{n}.md" for n in ("judges", "tuning"))
    page = "".join(path.read_text(encoding="utf-8") for path in pages)
    (tmp_path / "my_judge.py").write_text(re.search(r"(?s)```python\n(.*?)```", page)[1])
    judges = {}
    for block in re.findall(r"(?s)```yaml\n(.*?)```", page):
        judges |= read_judges(parse_document(block, "judges.md", tmp_path))
    assert {judge.kind for judge in judges.values()} >= set(KINDS) - {"foundry", "overlap"}
    assert verdict(judges["mine"], "We guarantee it.").outcome == "fail"
