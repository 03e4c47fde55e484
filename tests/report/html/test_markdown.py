from hypothesis import given
from hypothesis import strategies as st

from axcal.report.html.markdown import markdown_tree

TAGS = {"p", "strong", "em", "s", "code", "pre", "br", "hr", "ul", "ol", "li", "blockquote"}
TAGS |= {"table", "thead", "tbody", "tr", "th", "td"}
PIECES = [
    "**",
    "*",
    "`",
    "```",
    "\n",
    "\n\n",
    "- ",
    "3. ",
    "> ",
    "# ",
    "|",
    "-|-",
    "<img>",
    "[a](b)",
    "word",
    " ",
]


def walk(node):
    """Each tag as a list, and each text."""
    if isinstance(node, list):
        yield node[:1]
        for child in node[1:]:
            yield from walk(child)
    else:
        yield str(node)


def test_lists_keep_their_numbers_and_code_its_text():
    assert markdown_tree("3. a\n7. `<b>`\n\n```py\nx = 1\n```") == [
        ["ol", ["li", 3, "a"], ["li", 7, ["code", "<b>"]]],
        ["pre", "py\n\nx = 1\n"],
    ]


def test_text_with_no_marks_or_with_a_word_that_would_be_lost_stays_as_it_is():
    assert markdown_tree("2 * 3 * 4 in snake_case_name") is None
    assert markdown_tree("| a |\n|---|\n| b | hidden |") is None
    assert markdown_tree("> " * 30 + "deep") is None


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_only_plain_tags_are_made_and_no_word_is_lost(text):
    if tree := markdown_tree(text):
        parts = [part for node in tree for part in walk(node)]
        assert {part[0] for part in parts if isinstance(part, list)} <= TAGS | {
            f"h{n}" for n in range(7)
        }
        shown = "".join(part for part in parts if isinstance(part, str))
        assert [shown.count(w) for w in ("word", "img")] == [text.count(w) for w in ("word", "img")]
