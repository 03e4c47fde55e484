"""Keeping keys and email addresses out of what is learned, since a tuned file is committed."""

import re
from typing import Any

from axcal.judges.exact.secrets import secret_spans

_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})*\.[A-Za-z]{2,24}\b")
_PRIVATE_KEY = re.compile(r"(?s)-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----.*?(?:-----END.*?-----|$)")
_REST_OF_A_KEY = re.compile(r"[\w+/=.~-]*[\w+/=]|")


def masked(data: Any) -> Any:
    """Text or JSON data, with a stand-in for each. Equal addresses get equal stand-ins."""
    people: dict[str, str] = {}

    def person(match: re.Match[str]) -> str:
        return people.setdefault(match[0].casefold(), f"person{len(people) + 1}@example.com")

    def mask(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: mask(value) for key, value in part.items()}
        if isinstance(part, list | tuple):
            return [mask(value) for value in part]
        return _EMAIL.sub(person, _without_keys(part)) if isinstance(part, str) else part

    return mask(data)


def _without_keys(text: str) -> str:
    text, parts, done = _PRIVATE_KEY.sub("[secret]", text), [], 0
    for start, end in sorted(secret_spans(text)):
        parts += [text[done:start], "[secret]"] if start >= done else []
        rest = _REST_OF_A_KEY.match(text, end)
        done = max(done, rest.end() if rest else end)
    return "".join([*parts, text[done:]])
