from hypothesis import given
from hypothesis import strategies as st

from axcal.report.html.listing import MOST_ENTRIES, fair_share, word_diff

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


def test_a_rare_kind_is_not_crowded_out():
    chosen, total = fair_share(["common"] * 5000 + ["rare"], str)
    assert (len(chosen), total, chosen[1]) == (MOST_ENTRIES, 5001, "rare")
