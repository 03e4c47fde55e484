from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from axcal import InputError
from axcal.formats.rubrics import read_rubric
from axcal.tuning.rubric_edits import write_next_version

FILES = {
    "block.yaml": "# KEEP\nname: n\nversion: 1.9  # KEEP\ncriteria:\n- text: One  # KEEP\n"
    "  passes: >\n    Old\n    words\n\n  # KEEP\n  fails:  # KEEP\n  dimension: tone\n"
    "- text: KEEP",
    "bare.yaml": "criteria:\n  - text: |\n      One\n  - text: KEEP\n",
    "flow.yaml": "name: n\ncriteria: [{text: One, fails: Old}, {text: KEEP}]  # KEEP\n",
    "alias.yaml": "name: &a KEEP\ncriteria:\n  - text: One\n    fails: *a\n",
    "tabs.json": '{\n\t"criteria": [{"text": "One é", "passes": "Old"}, {"text": "KEEP"}]\n}',
    "list.md": "# KEEP\n\n- [ ] One\n  more\n  - **Pass:** Old\n    words\n  - id: a\n\n1. KEEP\n",
    "front.md": "---\nname: KEEP\nversion: beta\n---\n* One\n<!-- KEEP -->\n* KEEP",
}


def rewrite(folder, name, text, **changes):
    source, output = folder / name, folder / f"next-{name}"
    source.write_text(text, encoding="utf-8")
    old = read_rubric(source)
    new = replace(old.criteria[0], **changes)
    write_next_version(old, source, new, output)
    assert read_rubric(output).criteria == (new, *old.criteria[1:])
    assert read_rubric(output).version == {"1": "2", "1.9": "1.10", "beta": "beta.2"}[old.version]
    return output.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=12)
@given(words=st.text("aé😀:#'\"\\{}*&,- ", max_size=12).map(lambda t: " ".join(f"a{t}z".split())))
def test_only_the_changed_values_are_touched(tmp_path_factory, name, words):
    folder = tmp_path_factory.getbasetemp()
    changes = {"passes": words, "fails": "No: never", "skipped": "Empty"}
    text = rewrite(folder, name, FILES[name], **changes)
    assert (text.count("KEEP"), "Old" in text) == (FILES[name].count("KEEP"), False)


def test_text_that_another_criterion_shares_is_not_changed(tmp_path):
    text = "criteria:\n- {text: One, fails: &a Old}\n- {text: Two, fails: *a}\n"
    assert "Old" in rewrite(tmp_path, "r.yaml", text, fails="New")
    text = "criteria:\n- &a {id: one, text: One}\n- {<<: *a, id: two}\n"
    with pytest.raises(InputError, match="anchor"):
        rewrite(tmp_path, "s.yaml", text, fails="New")
    assert not (tmp_path / "next-s.yaml").exists()


def test_a_rubric_with_no_file_is_written_out(tmp_path):
    old = read_rubric("builtin:coherence")
    new = write_next_version(old, None, replace(old.criteria[0], fails="New"), tmp_path / "r.yaml")
    assert read_rubric(tmp_path / "r.yaml") == new != old
