from hypothesis import given
from hypothesis import strategies as st

from axcal.report.html.diffs import word_diff

TEXTS = st.lists(st.sampled_from(["ships", "in", "3", "é", ".", " ", "\n"]), max_size=25).map(
    "".join
)


def test_a_diff_marks_the_word_that_changed():
    assert word_diff("Ships in 3 days.", "Ships in 30 days.") == [
        ("same", "Ships in "),
        ("del", "3"),
        ("ins", "30"),
        ("same", " days."),
    ]


@given(TEXTS, TEXTS)
def test_a_diff_of_short_texts_holds_both(before, after):
    runs = word_diff(before, after)
    assert "".join(text for kind, text in runs if kind != "ins") == before
    assert "".join(text for kind, text in runs if kind != "del") == after
