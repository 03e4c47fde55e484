"""Putting other people's text into a prompt, shaping the reply, and guessing sizes."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

_PIECE = re.compile(
    r"[\u3040-\u9fff]{1,4}|[0-9]{1,3}|[!-/:-@\[-`{-~]?[A-Za-z\x80-\u303f\ua000-\U0010ffff]{1,16}"
    r"|[!-/:-@\[-`{-~]+"
)


def section(name: str, text: str) -> str:
    """Fence text, unchanged, between tags that it cannot imitate.

    Text that could hold a tag gets tags that carry its own hash, which it cannot contain.
    """
    if "<" in text:
        name += "-" + hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]
    return f"<{name}>\n{text}\n</{name}>"


def object_schema(properties: Mapping[str, Any]) -> dict[str, Any]:
    """The schema of an object with just these keys, as strict structured output needs it."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def estimate_tokens(text: str) -> int:
    """A guess without a tokenizer: four ASCII characters, or one of any other script, a token."""
    plain = len(text) if text.isascii() else len(text.encode("ascii", "ignore"))
    return -(-plain // 4) + len(text) - plain


def fewest_tokens(text: str) -> int:
    """A floor for a token count: tokenizers keep words, short numbers and punctuation apart.

    >>> fewest_tokens("Opens at 09:30, daily")
    7
    """
    return len(_PIECE.findall(text))
