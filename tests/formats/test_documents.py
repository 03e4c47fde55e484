import pytest

from axcal import InputError
from axcal.core.settings import RelativePath, Settings
from axcal.formats.documents import Document, read_document


class Judge(Settings):
    model: str
    label: str | None = None
    share: float = 0.5
    batch: bool = False
    prompt: RelativePath | None = None


class Config(Settings):
    judges: dict[str, Judge]


@pytest.fixture
def parse(tmp_path):
    def parse(text, name="axcal.yaml", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_document(tmp_path / name).parse(Config).judges

    return parse


@pytest.mark.parametrize("written", ["1.10", "007", "no", "True", "1e3", "2024-10-21", "1:30"])
def test_text_keeps_its_spelling(parse, written):
    judge = parse(f"judges:\n  a:\n    model: {written}\n    label: {written}\n")["a"]
    assert (judge.model, judge.label) == (written, written)


def test_numbers_booleans_and_paths_keep_their_meaning(parse, tmp_path):
    judge = parse("judges: {a: {model: m, share: 1e-2, batch: yes, prompt: p.txt}}")["a"]
    assert (judge.share, judge.batch, judge.prompt) == (0.01, True, tmp_path / "p.txt")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_byte_order_mark_and_windows_line_ends_change_nothing(parse, encoding):
    assert parse("judges:\r\n  a: {model: café €}\r\n", encoding=encoding)["a"].model == "café €"


def test_merged_aliases_can_be_overridden(parse):
    judges = parse("judges:\n  a: &a {model: 1.10, share: 0.1}\n  b: {share: 0.2, <<: *a}\n")
    assert (judges["b"].model, judges["b"].share) == ("1.10", 0.2)


def test_json_may_have_tabs_and_escaped_emoji(parse):
    assert parse('{\n\t"judges": {"a": {"model": "\\ud83d\\ude00"}}}', "c.json")["a"].model == "😀"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "judges:\n  a:\n    modle: m",
            "line 3: judges.a: unknown key 'modle'; did you mean 'model'",
        ),
        ("judges:\n  a:\n    share: 1", "line 2: judges.a: the key 'model' is required"),
        ("judges:\n  a:\n    model: m\n    share: 0,8", "line 4: .*expected a number.*'0,8'"),
        ("judges:\n  a: {model: m}\n  a: {model: n}", "line 3: key 'a' is also on line 2"),
        ("judges:\n\ta: 1", "line 2: .*not tabs"),
        ("judges:\n  a:\xa01\n  b: 2", "line 2: a no-break space"),
        ("judges: !!python/object/apply:os.getcwd []", "tags are not read"),
        ("judges: &a [*a]", "refer to itself"),
        ("judges: " + "[" * 150, "nested more than 100"),
        ("```yaml\njudges: {}\n```", "code fence"),
        ("- a", "expected keys with values"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named_with_its_line(parse, text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


def test_a_pasted_key_is_not_repeated(parse):
    with pytest.raises(InputError) as caught:
        parse("judges: {a: {model: m, api_key: sk-secret}}")
    assert "sk-secret" not in str(caught.value)


def test_a_mapping_is_parsed_in_part_and_left_unchanged(tmp_path):
    data = {"judges": {"a": {"kind": "x", "model": 4}}}
    judge = Document(data, "config", tmp_path).parse(Judge, ("judges", "a"), omit=["kind"])
    assert (judge.model, data["judges"]["a"]["model"]) == ("4", 4)
