"""The words in a label column, as pass, fail or skip. Polarity is never guessed."""

import re
import unicodedata
from functools import lru_cache
from typing import cast, get_args

from axcal.core.errors import InputError
from axcal.core.items import Origin
from axcal.core.text import shorten
from axcal.core.verdicts import Truth
from axcal.formats.tables.cells import cell_text

TRUTH_WORDS: dict[str, Truth] = {
    **dict.fromkeys(["pass", "passed", "passes"], "pass"),
    **dict.fromkeys(["fail", "failed", "fails"], "fail"),
    **dict.fromkeys(["skip", "skipped", "not applicable", "not_applicable"], "skip"),
}
# Spreadsheets and YAML turn these into one another, so each set counts as one value.
_BINARY = dict.fromkeys(["1", "true", "yes", "y"], "1") | dict.fromkeys(
    ["0", "false", "no", "n"], "0"
)


def label_word(value: object) -> str:
    """A label without its case and spaces; `1` for true and yes, and `0` for false and no."""
    return _word(cell_text(value))


@lru_cache(maxsize=1024)
def _word(text: str) -> str:
    word = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    word = re.sub(r"^(\d+)[.,]0+$|^(\w+)\.$", r"\1\2", word)
    return _BINARY.get(word, word)


class TruthReader:
    """Reads the labels of one file. Given the value that means fail, one other means pass."""

    def __init__(self, fail: object = None) -> None:
        self._fail = label_word(fail)
        self._passing: dict[str, str] = {}
        if TRUTH_WORDS.get(self._fail, "fail") != "fail":
            raise InputError(f"fail_label cannot be {fail!r}, which has a meaning of its own")

    def is_label(self, value: object) -> bool:
        word = label_word(value)
        return bool(word) and (word in TRUTH_WORDS or word in ("0", "1", self._fail))

    def read(self, value: object, criterion: str, place: str) -> Truth | None:
        """None for a blank cell."""
        word = label_word(value)
        if not word or word in TRUTH_WORDS:
            return TRUTH_WORDS.get(word)
        if word == self._fail:
            return "fail"
        found = f"{place}: label {shorten(cell_text(value), 40)!r} for {criterion!r}"
        if not self._fail and word in ("0", "1"):
            raise InputError(
                f"{found} could mean pass or fail; say which value means fail "
                "(`fail_label` in axcal.yaml, or --fail), or write pass and fail"
            )
        if not self._fail or self._fail in TRUTH_WORDS:
            raise InputError(
                f"{found}; expected pass, fail or skip, or a blank cell. For two other words, "
                "say which means fail (`fail_label` in axcal.yaml, or --fail)"
            )
        passing = self._passing.setdefault(criterion, word)
        if word != passing or word.isdecimal() != self._fail.isdecimal():
            other = f", {passing!r} (pass)" if word != passing else ", its opposite (pass)"
            raise InputError(f"{found}; expected {self._fail!r} (fail){other} or skip")
        return "pass"


def read_origin(value: object, place: str) -> Origin:
    """Who gave a label. A blank cell means a person."""
    word = cell_text(value).lower() or "human"
    if word in get_args(Origin):
        return cast(Origin, word)
    raise InputError(
        f"{place}: origin {shorten(word, 40)!r}; expected human, model or planted. "
        "If the column does not say who gave the labels, rename it"
    )
