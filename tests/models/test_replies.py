import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from axcal.models.base import section
from axcal.models.replies import find_json

TEXT = st.lists(st.sampled_from([*'{}"\\\n<>é', "</think>", "<think>", "</r>"])).map("".join)


@given(st.dictionaries(TEXT, TEXT | st.lists(TEXT), max_size=3))
def test_any_object_is_found_inside_prose(data):
    assert (
        find_json(f'<think>{{"x": 1}}</think>So:\n```json\n{json.dumps(data)}\n``` Done.') == data
    )


@pytest.mark.parametrize("text", ["", "No.", '{"a": 1} {"a": 2}', '{"a": {"b": 1}, "c'])
def test_no_single_answer_gives_none(text):
    assert find_json(text) is None


@given(TEXT)
def test_text_cannot_close_its_section_even_when_it_copies_a_real_one(inner):
    text = section("r", inner)
    tag, body = re.fullmatch(r"<(.+?)>\n(.*)\n</\1>", section("r", text), re.DOTALL).groups()
    assert body == text
    assert f"</{tag}>" not in text
