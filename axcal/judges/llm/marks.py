"""The verdicts that a reply marks in prose, whatever format it was asked for.

A format says where the verdict should stand. Models often put another one elsewhere, so the last
one that is marked has to agree with what is read.
"""

import re
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

NUMBER = r"-?\d+(?:\.\d+)?"
TOTALS = {"five": "5", "ten": "10"}
OUT_OF = (
    r"(?: ?\(?(?:\\?[/⁄∕]|(?:points? |stars? )?(?:out )?of|over|sur|von|van|de|su|из|分? ?\(?满分"
    r"|max\w*\.?:?|on a(?= \d+-point))|(?:,| ?[-–—]) ?out of"
    r"|(?: ?\(?(?:on a |scale:? )+(?:of |from )?| \((?=[\d to–-]{3,9}\)))\d+ ?(?:to|[-–]))"
    rf"\s?(?:a (?:possible|maximum of) )?(?P<total>{NUMBER}|five\b|ten\b)"
)

_EMPHASIS = re.compile(r"[*`\xad\u200b\u2060\ufeff]|</?(?:[biu]|em|strong)>|(?<![^\W_])_+|_(?!\w)")
_WIDE_STOP = re.compile(r"(?<!\d)[。．，、：；！？،؛।]|[。．，、：；！？،؛।](?!\d)")
_STOPS = str.maketrans("。、،؛।", ".,,;.")
_LABEL = (
    r"(?:verdict|score|rating|grade|result|label|answer|decision|judge?ment|conclusion"
    r"|assessment|evaluation|classification|correction)"
)
_OWN = r"(?:final|revised|corrected|updated|adjusted)"
_LEAD = rf"(?:so|thus|therefore|hence|but|actually|the|overall|my|{_OWN})"
_OPENS_A_CLAUSE = r"(?:^|(?<=[.!?,;] ))[^\w\n]{0,8}"
_CLAUSE = r"[^\w\n.,;:!?-]{0,4}(?=(?P<said>(?:[^\n.,;:!?]|(?<=\d)[.,](?=\d)){1,60}))"
_LABELLED = re.compile(
    rf"(?im)(?:{_OPENS_A_CLAUSE}(?:{_LEAD} ){{0,3}}|\b(?:(?:my|{_OWN}) ){{1,2}})"
    rf"(?:{_LABEL}|{_OWN}(?: \w+)?|overall|bottom line)(?: ?\([^()\n]{{1,30}}\)|\")?"
    rf"(?:(?P<verb> (?:is|would be|should be|to)) | ?(?:is)?[:=\]→—–|\n]| -)\s{{0,4}}{_CLAUSE}"
)
_ENCLOSED = re.compile(rf"(?i)(?:\[\[|\\boxed\{{(?:\\text\{{)?|<\w{{0,9}}{_LABEL}>) ?{_CLAUSE}")
_SUMMING_UP = re.compile(
    r"(?i)(?:\b(?:in (?:conclusion|summary)|overall|therefore|actually|wait),"
    rf"|(?:\bshould be|->|→|~~)(?= \D)) {_CLAUSE}"
)
FINAL = re.compile(
    rf"(?i)[^\w\n\"'>]*(?:{_LEAD} )*final(?: {_LABEL})?(?: is| ?\(.*\))? ?[:=—–\n-]\W*"
)
_CLAUSE_BREAK = re.compile(r"(?<!\d)[.,]|[.,](?!\d)|[\n:;!?=→—–|()<>\[\]【】「」]| - ")
_SENTENCE_ENDS = re.compile(r"(?:\A|\n|[.!?] )\Z")
_CLOSING_WORD = re.compile(r"(?i)[\n:=→—–(]|[.!?,;] | - |\b(?:so|thus|therefore|hence|say) ")
_CLOSING_NUMBER = re.compile(r"[\n=→]|(?<!\d):|\b(?:give|rate|score) (?:it|this) (?:an? )?")
_NEGATED = re.compile(
    r"(?i)(?:\b(?:(?:can)?not|non|never|partly|partially|hardly|[ui]n(?=-))|n['’]t)"
    r"(?: (?:\w+ly|quite|well|at all|an?))?(?:[^\w\n.,:;!?]|_){0,3}\Z"
)
_REASON_OPENS = re.compile(r"(?i)\.\s|\n| [-–—] |, (?:because|as|since)\b")
_DOUBT = re.compile(r"(?i)\?|\b(?:wait|actually|but|however|unless|if|on second|correction)\b")
_LONGEST_REASON = 1000
_AROUND = 24  # Characters beside a verdict that show it to be part of a quote.
_MOST_MARKS = 100  # From the end of a reply.
_ENDING = 200  # The characters in which a closing verdict is looked for.


class Mark(NamedTuple):
    """`said` is the verdict, and `text[start:end]` is that with the words that mark it."""

    said: str
    start: int
    end: int
    final: bool = False


def without_emphasis(text: str) -> str:
    """Without Markdown's emphasis, and with one plain space for any run of them."""
    return re.sub(r"[^\S\n]+", " ", _EMPHASIS.sub("", text.replace("\r", ""))).strip()


def plain_text(text: str) -> str:
    """The same, with the punctuation of other scripts as English has it.

    >>> plain_text("**否**，不对。")
    '否, 不对.'
    """
    if not text.isascii():
        spaced = _WIDE_STOP.sub(r"\g<0> ", text)
        text = unicodedata.normalize("NFKC", spaced).translate(_STOPS)
    return without_emphasis(text)


def own_marks(
    text: str, shown: str, is_verdict: Callable[[str], bool], *, any_closing: bool
) -> Iterator[Mark]:
    """The verdicts that a plain text marks as its own, the last first.

    Args:
        shown: What the judge was shown. A quote from it is no mark.
        any_closing: Whether a verdict in the closing clause counts whatever comes before it.
            Otherwise it has to be alone on its line, as `Rude: No` may answer another question.
    """
    marks = [*_labelled(text, is_verdict), *_closing(text, is_verdict, any_closing)]
    shown = plain_text(shown) if marks else ""
    for mark in sorted(marks, key=lambda mark: (mark.end, mark.final), reverse=True):
        if not is_quoted(text, mark.start, mark.end, shown):
            echo = re.sub(r"^\W+", "", text[mark.start : mark.end]).casefold() in shown.casefold()
            yield mark._replace(final=mark.final and not echo)


def clauses(text: str) -> list[str]:
    """Those outside quotation marks, in any language."""
    unquoted = re.sub(r'"[^"\n]{0,300}"|“[^“”\n]{0,300}”|\bNo\. ?\d', "…", text)
    return [clause.strip() for clause in _CLAUSE_BREAK.split(unquoted)]


def _labelled(text: str, is_verdict: Callable[[str], bool]) -> Iterator[Mark]:
    forms = (_LABELLED, _ENCLOSED, _SUMMING_UP)
    matches = (match for form in forms for match in deque(form.finditer(text), _MOST_MARKS))
    return filter(None, (_mark_at(match, is_verdict) for match in matches))


def _mark_at(match: re.Match[str], is_verdict: Callable[[str], bool]) -> Mark | None:
    """The verdict after a label. A final score counts even if it is out of another total."""
    text, start = match.string, match.start()
    clause = re.split(r"[\])}<$|]| \(| [-—–] ", match["said"])[0].rstrip("\"'” ")
    if match.re is _SUMMING_UP and not is_verdict(clause):
        return None
    before = text[max(0, start - 2) : start]
    final = bool(FINAL.fullmatch(match[0]) and _SENTENCE_ENDS.search(before))
    ends = [space.start() for space in re.finditer(" ", f"{clause} ")]
    if not (said := next(filter(is_verdict, (clause[:end] for end in reversed(ends))), None)):
        is_score = final and re.fullmatch(NUMBER + OUT_OF, clause)
        return Mark(clause, start, match.end() + len(clause)) if is_score else None
    end = match.end() + len(said)
    closes = len(text) - end < 4 and not text[end:].strip(".! ")
    # "The answer is correct about the date, but" marks nothing.
    set_off = closes or said == clause or (len(said) > 1 and said[0].isupper())
    if match.groupdict().get("verb") and not set_off:
        return None
    # A number that a sentence calls final may be the answer to the item's own sum.
    sure = before[-1:] in ("", "\n") or not said[0].isdigit()
    stands = closes or (said == clause and _is_only_a_reason(text[end:], is_verdict))
    return Mark(said, start, end, all([final, stands, sure]))


def _is_only_a_reason(rest: str, is_verdict: Callable[[str], bool]) -> bool:
    """Whether what follows a verdict leaves it standing."""
    if len(rest) > _LONGEST_REASON or not _REASON_OPENS.match(rest) or _DOUBT.search(rest):
        return False
    return not any(map(is_verdict, clauses(rest)))


def _closing(text: str, is_verdict: Callable[[str], bool], any_closing: bool) -> Iterator[Mark]:
    text = text.rstrip(".!)\"'” ")
    ending = text[-_ENDING:]
    numeric = ending[-1:].isdigit()
    breaks = (_CLOSING_NUMBER if numeric else _CLOSING_WORD) if any_closing else re.compile("\n")
    candidates = [breaks.split(ending)[-1].strip()]
    before, _, word = ending.rpartition(" ")
    if any_closing and word[1:] and word[0].isupper() and not is_negated(f"{before} "):
        candidates.append(word)
    if said := next(filter(is_verdict, candidates), None):
        yield Mark(said, len(text) - len(said), len(text))


def is_negated(before: str) -> bool:
    """Whether the words before a verdict take it back, as in "is not"."""
    return bool(_NEGATED.search(before[-_AROUND:]))


def is_quoted(text: str, start: int, end: int, shown: str) -> bool:
    """Whether a span stands in what the judge was shown, and is in quotes or amid its words."""
    if (span := text[start:end]) not in shown:
        return False
    before, after = text[max(0, start - _AROUND) : start], text[end : end + _AROUND]
    line = text[max(0, start - 300) : start].rpartition("\n")[2]
    in_quotes = line.count('"') % 2 and not line.endswith('": "')  # Not a JSON value itself.
    if line.startswith(">") or in_quotes or line.endswith(("'", "“", "‘", "`")):
        return True
    sides = [(before, before + span), (after, span + after)]
    return any(re.search(r"\w{3}", side) and whole in shown for side, whole in sides)
