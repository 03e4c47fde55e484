import json

from hypothesis import given, settings
from hypothesis import strategies as st

from axcal.core.items import Item
from axcal.core.messages import Message, ToolCall
from axcal.core.profile import Profile


def test_a_profile_counts_length_script_and_shape_and_holds_no_text():
    call = Message("assistant", tool_calls=(ToolCall("1", "renew", {}),))
    items = [
        Item(response="The library opens at nine on weekdays.", context="Opening hours. " * 70),
        Item(response="Библиотека открывается в девять часов утра."),
        Item(response=(call,)),
    ]
    profile = Profile.of(items)
    assert profile.shapes == {"one answer": 2, "tool calls": 1}
    assert profile.fields["response"].scripts == {"Cyrillic": 1, "Latin": 1}
    assert profile.fields["context"].lengths == {1024: 1}
    stored = json.dumps(profile.model_dump(mode="json"))
    assert not any(word in stored for word in ("library", "renew", "Opening"))
    assert Profile.model_validate_json(stored) == profile


@settings(max_examples=25, deadline=None)
@given(st.lists(st.text(st.characters()), max_size=6), st.randoms())
def test_any_text_gives_a_profile_whatever_the_order(texts, random):
    items = [Item(id=str(n), response=text, query=text) for n, text in enumerate(texts * 60)]
    assert Profile.of(items) == Profile.of(random.sample(items, len(items)))
