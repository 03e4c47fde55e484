import pytest

from axcal import InputError
from axcal.formats.rubrics import read_rubric

YAML = """\
name: code
version: 1.10
criteria:
  - id: sql
    text: SQL is parameterised
    passes: Values are bound
    fails: no
    degradations: [a, b]
  - text: "Errors: handled"
    dimension: error_handling
"""
MARKDOWN = """\
---
name: code
version: 1.10
---
# Checks

Some words for people.

- SQL is parameterised
  - id: `sql`
  - passes: Values
    are bound
  - fails: no
  - degradations: a, b
<!--
- Not yet
-->
- Errors: handled
  - dimension: error_handling

```
- not a criterion
```
"""


@pytest.fixture
def read(tmp_path):
    def read(text, name="r.md"):
        (tmp_path / name).write_bytes(text.encode())
        return read_rubric(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "text",
    [
        MARKDOWN,
        "\ufeff" + MARKDOWN.replace("\n", "\r\n"),
        MARKDOWN.replace("\n  -", "\n\t*"),
        MARKDOWN.replace("- SQL", "1. [x] SQL").replace("passes:", "**Passes when:**"),
        MARKDOWN.replace("\n  -", "\n-"),
    ],
    ids=["plain", "windows", "tabs", "numbered and bold", "indent lost"],
)
def test_a_checklist_has_the_hash_of_the_same_rubric_in_yaml(read, text):
    assert read(text).hash == read(YAML, "r.yaml").hash


def test_values_keep_their_spelling_and_criteria_their_lines(read):
    rubric = read(YAML, "r.yaml")
    assert (rubric.version, rubric.criteria[0].fails) == ("1.10", "no")
    assert rubric.ids == ["sql", "errors_handled"]
    assert [c.line for c in rubric.criteria + read(MARKDOWN).criteria] == [4, 9, 9, 18]
    assert read_rubric(rubric.to_dict()) == rubric


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("r.md", "- A\n  - pases: x", "line 2: unknown key 'pases'; did you mean 'passes'"),
        ("r.md", "- A\n  - just words", "line 2: 'just words' is under a criterion"),
        ("r.md", "- A\n  - fails: x\n  - fails: y", "line 3: .*already has 'fails'"),
        ("r.md", "- A\n- a", "line 2: the id 'a' is already used on line 1"),
        ("r.md", "---\nnme: x\n---\n- A", "line 2: unknown key 'nme'"),
        ("r.md", "# Only a title", "no criteria"),
        ("r.yaml", "criteria:\n- text: A\n  dimention: x", r"line 3: criteria\[0\]: .*'dimension'"),
        ("r.yaml", "criteria: []", "at least 1"),
        ("r.yaml", "format: 2\nsections: []", "line 1: format 2 is newer"),
    ],
)
def test_a_fault_is_named_with_its_line(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(text, name)


def test_ready_rubrics_are_read_by_name():
    assert read_rubric("builtin:groundedness").criteria[0].dimension == "groundedness"
    with pytest.raises(InputError, match="did you mean 'coherence'"):
        read_rubric("builtin:coherent")


@pytest.mark.parametrize(
    "block", ["~~~\n- Monday\n~~~", "````md\n```\n- Monday\n```\n````", " ```\n- Monday\n ```"]
)
def test_bullets_in_any_code_block_are_no_criteria(read, block):
    assert read(f"- Is polite\n\nLike this:\n\n{block}\n- Is brief").ids == [
        "is_polite",
        "is_brief",
    ]


@pytest.mark.parametrize(
    ("text", "criteria"),
    [
        ("Checks:\n3) One\n• Two\n– > 2 words", ["One", "Two", "> 2 words"]),
        ("    - One\n    - # of `x`", ["One", "# of `x`"]),
        ("<details>\n- One\n\n  more\n* * *\nprose", ["One more"]),
        ("- One\n  ```\n  x = 1\n  ```", ["One ``` x = 1 ```"]),
    ],
)
def test_bullets_are_read_as_people_type_them(read, text, criteria):
    assert [criterion.text for criterion in read(text).criteria] == criteria
