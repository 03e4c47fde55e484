"""What the words in a team's own headers and labels suggest. Only guesses rest on them."""

import re

from axcal.core.text import folded


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


GOOD = _set(
    "pass good correct right ok okay fine acceptable accept accepted approved supported grounded "
    "faithful accurate valid safe consistent 👍"
)
BAD = _set(
    "fail bad incorrect wrong partial partly unacceptable reject rejected unsupported ungrounded "
    "unfaithful inaccurate invalid unsafe inconsistent hallucinated hallucination nok 👎"
)
ANSWERS = dict.fromkeys(_set("1 ✓ ✔ ✅ ja oui sí si"), "1") | dict.fromkeys(
    _set("0 ✗ ✘ ❌ nein non"), "0"
)
"""Words for yes and no, which are good or bad only by what the header asks."""
UNSURE = _set("skip unsure unclear unknown maybe dropped")

# For each field, the words for who wrote it, which say the most, and those for what it is.
FIELD_WORDS = {
    "reference": (_set("expected reference gold golden ideal truth target correct"), _set("")),
    "response": (
        _set("bot chatbot assistant agent ai model llm gpt generated predicted"),
        _set(
            "reply response answer output completion generation summary translation "
            "antwort réponse respuesta"
        ),
    ),
    "query": (
        _set("user customer client visitor caller"),
        _set(
            "question query prompt input request message utterance inquiry enquiry instruction "
            "frage pregunta"
        ),
    ),
    "context": (
        _set("retrieved knowledge kb"),
        _set(
            "context source sources document documents doc docs passage passages article articles "
            "chunk chunks snippet snippets evidence background facts policy "
            "kontext contexte contexto"
        ),
    ),
}
NOT_CONTENT = _set(
    "id name email time date timestamp url link version length tokens latency type system "
    "note notes comment comments remarks reason reasoning rationale explanation feedback score"
)
IDS = _set("id ticket case key ref number no nr num uuid row")
CLASSES = _set("cause class intent")

_VIRTUE = re.compile(
    "ground|faithful|correct|accura|support(ed)?$|helpful|relevan|coheren|complete|clear|clarity"
    "|polite|tone|safe|harmless|good|ok$|okay|accept|approved|valid|pass|factual|consisten|fluen"
    "|concise|useful|quality|rating|stars|grade$|satisf|compliant|attribut"
)
_FAULT = re.compile(
    "hallucinat|toxic|harm(ful|$)|error|wrong|bad$|fail|flag|defect|violat|sever|offensive|bias"
    "|rude|leak|(un|in|ir)(ground|faithful|correct|accura|support|helpful|relevan|safe|complete)"
)
_NEGATION = _set("no not non free without never")


def words_of(header: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", folded(re.sub("(?<=[a-z])(?=[A-Z])", " ", header)))


def polarity(header: str) -> int | None:
    """1 if more of it is better, -1 if it names a fault, and None if the header does not tell.

    >>> [polarity(h) for h in ("Grounded?", "isHallucinated", "Error free", "Escalated")]
    [1, -1, None, None]
    """
    words = words_of(header)
    signs = {-1 if _FAULT.match(w) else 1 for w in words if _FAULT.match(w) or _VIRTUE.match(w)}
    if signs == {-1, 1} and {"rating", "grade"} & set(words):
        signs = {-1}
    return signs.pop() if len(signs) == 1 and not _NEGATION & set(words) else None


def failing_answer(header: str) -> str | None:
    """Of yes and no, as `1` and `0`, the one that fails under this header."""
    return {1: "0", -1: "1", None: None}[polarity(header)]
