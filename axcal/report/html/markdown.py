"""Markdown as a tree of tags and text, which a page builds without parsing any HTML."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, TypeAlias

from axcal.core.items import Item

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

Node: TypeAlias = "str | int | list[Node]"
"""Text, or a list of a tag and its children. A number is that of the list item it opens."""

_MARKS = re.compile(
    r"(?m)\*\*|`|~~|^ *(?:#{1,6} |[-*+>] |\d+[.)] |\|)|(?<!\w)[*_]\w.{0,80}\w[*_](?!\w)"
)
_LONGEST = 100_000


def markdown_of(item: Item) -> dict[str, list[Node]]:
    """The tree of each text that has any Markdown, as `response` or, for a message, `query.2`."""
    texts = {}
    for name in ("context", "reference", "query", *item.responses):
        if isinstance(content := getattr(item, name) or "", str):
            texts[name] = content
        else:
            texts |= {f"{name}.{n}": m.content for n, m in enumerate(content) if m.role != "tool"}
    return {path: tree for path, text in texts.items() if (tree := markdown_tree(text))}


@lru_cache(maxsize=256)
def markdown_tree(text: str) -> list[Node] | None:
    """None where the text is better shown as it is: it has no marks, or a word would be lost.

    Links, images and HTML stay as they were written, so a rater sees all that a judge does.

    >>> markdown_tree("**Yes**, <b>see</b> [this](javascript:x)")
    [['p', ['strong', 'Yes'], ', <b>see</b> [this](javascript:x)']]
    """
    if len(text) > _LONGEST or not _MARKS.search(text):
        return None
    stack: list[list[Node]] = [[]]
    shown = []
    for token in _flat(_parser().parse(text)):
        shown += [token.content, token.info]
        if token.nesting > 0:
            number = [int(token.info)] if token.tag == "li" and token.info else []
            node: list[Node] = [token.tag, *number]
            stack[-1].append(node)
            stack.append(node)
        elif token.nesting < 0:
            stack.pop()
        elif token.block and token.tag == "code":
            stack[-1].append(["pre", f"{token.info}\n\n" * bool(token.info) + token.content])
        elif token.tag:
            stack[-1].append([token.tag, token.content] if token.content else [token.tag])
        elif token.content:
            stack[-1].append(token.content)
    whole = sum(map(str.isalnum, "".join(shown))) == sum(map(str.isalnum, text))
    return stack[0] if whole else None


def _flat(tokens: Sequence["Token"]) -> Iterator["Token"]:
    for token in tokens:
        if token.type == "inline":
            yield from token.children or ()
        elif not token.hidden:
            yield token


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    literal = ["link", "image", "autolink", "reference", "entity", "lheading"]
    return MarkdownIt("js-default", {"maxNesting": 20}).disable(literal)
