"""Word-level tests that stand in for a parser. They err towards declining."""

import re
from functools import cache, lru_cache

from axcal.degradation.operators.base import table

_ENGLISH = re.compile(
    r"\b(?:the|and|it|you|your|that|this|with|they|she|from|not|were|there|yes|many|its|their|our"
    r"|please|which|what|how|when|where|who|why|does|than|would|about)\b"
)
# These are words of Dutch, Danish, German, Polish or Spanish too.
_SHARED = re.compile(r"\b(?:of|to|is|are|for|have|has|be|been|he|we|can|will|by|at)\b")
FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about after all also am an and any are as at be because been before being both but by
        can could did do does each for from get had has have he her here him his how however i if in
        into is it its just ll may me might more most much must my no not of oh on once one only or
        other our out over please re s she should so some such t than that the their them then
        there these they this those to too up us ve very was we well were what when where which
        while who why will with would yeah yes you your""",
    )
)
NEGATIVE = re.compile(r"(?i)\b(?:not|no|never|cannot|nor|none|nothing|without|unable)\b|n ?['’]t\b")


@lru_cache(maxsize=1024)
def is_english(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text.lower())
    letters = "".join(words)
    latin = len(letters.encode("ascii", "ignore")) >= 0.9 * len(letters)
    own, shared = (len(pattern.findall(text.lower())) for pattern in (_ENGLISH, _SHARED))
    return latin and own > len(words) / 40 and own + shared > len(words) / 14


@lru_cache(maxsize=4096)
def stems(text: str) -> frozenset[str]:
    """The content words, cut so short that most forms of one word are equal."""
    words = set(re.findall(r"[^\W_]+", text.lower())) - FUNCTION_WORDS
    return frozenset(re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s)$", "", word)[:6] for word in words)


def share(text: str, within: frozenset[str]) -> float:
    """How much of the text's content is among some stems; none, for text without content."""
    own = stems(text)
    return len(own & within) / len(own) if own else 0.0


@cache
def lexicon(name: str) -> tuple[tuple[str, ...], ...]:
    """The rows of a table in `degradations/words/`."""
    rows = table(name).values() if isinstance(table(name), dict) else table(name)
    return tuple(tuple(row.split(", ")) for row in rows)


@cache
def names(kind: str) -> tuple[str, ...]:
    """The names of one kind, such as `cities`."""
    return tuple(table("names")[kind].split(", "))


@cache
def alternatives(name: str) -> tuple[re.Pattern[str], dict[str, tuple[str, ...]]]:
    """A pattern for any entry of a table and, by lower-case entry, the others in its row."""
    others = {
        word.lower(): tuple(other for other in row if other != word)
        for row in lexicon(name)
        for word in row
    }
    entries = "|".join(map(re.escape, sorted(others, key=len, reverse=True)))
    return re.compile(rf"(?<![\w'’/.-])(?ai:{entries})(?![\w'’/-])"), others
