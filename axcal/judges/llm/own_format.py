"""Reading a reply in the format that a team's own prompt asks for."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from axcal.core.settings import Settings
from axcal.core.text import folded, listing, shorten
from axcal.core.verdicts import TRUTHS, Truth, Verdict
from axcal.judges.llm.reading import is_echo, loose_values, own_objects, unread, values_of
from axcal.judges.outcomes import Regex, ScaledJudge, probability
from axcal.models.replies import Scan, scan

_REASONS = ("reason", "reasoning", "explanation", "rationale", "justification", "critique")
_CONFIDENCE = re.compile(r"(?i)\bconfidence\W{1,6}?(\d*\.?\d+ ?%?)")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_ALTERNATIVE = re.compile(r"(?: ?[/|] ?| or )(\w+)")  # As in PASS/FAIL.
_AROUND = 24  # Characters beside a match that show it to be part of a quote.


class VerdictFormat(Settings):
    """Where the verdict stands in a reply, and what its values mean.

    With neither `pattern` nor `field`, it opens the reply or is the last line.
    """

    pattern: Regex | None = Field(
        None, description="A regular expression; its group is the verdict."
    )
    field: str | None = Field(None, description="The JSON key of the verdict, as in `a` or `a.b`.")
    passes: tuple[str, ...] = Field((), alias="pass", description="The values that mean pass.")
    fails: tuple[str, ...] = Field((), alias="fail", description="The values that mean fail.")
    skips: tuple[str, ...] = Field((), alias="skip", description="The values that mean skip.")

    @field_validator("passes", "fails", "skips", mode="before")
    @classmethod
    def _one_or_several(cls, values: Any) -> Any:
        return [values] if isinstance(values, str | int | float) else values

    @model_validator(mode="after")
    def _is_unambiguous(self) -> Self:
        if self.pattern and self.field:
            raise ValueError("give `pattern` or `field`, not both")
        if self.pattern and "|" not in self.pattern and re.compile(self.pattern).groups > 1:
            raise ValueError("put only the verdict in a group; write the others as (?:…)")
        if bool(self.passes) != bool(self.fails):
            raise ValueError("give both `pass` and `fail`: a value in neither is an error")
        for truth in TRUTHS:
            if twice := [w for w in self.words(truth) if self.meaning(w) != truth]:
                raise ValueError(
                    f"{twice[0]!r} cannot mean both {truth} and {self.meaning(twice[0])}"
                )
        return self

    def words(self, truth: Truth) -> tuple[str, ...]:
        """The values for an outcome. With no `pass` and `fail`, its own name is one."""
        given = {"pass": self.passes, "fail": self.fails, "skip": self.skips}[truth]
        return given or (() if self.passes else (truth,))

    def meaning(self, said: Any) -> Truth | None:
        return self._meanings.get(_plain(said))

    def read(self, judge: ScaledJudge, reply: str, material: str, examples: str = "") -> Verdict:
        """The one verdict that the reply gives outside its thinking and its quotes."""
        found = scan(reply)
        if self.field:
            given = self._in_json(judge, found, material, examples)
        else:
            said = self._in_text(judge, found.answer, f"{material}\n{examples}")
            if is_echo(found, reply, material):
                said = []
            given = [self._verdict(judge, word, shorten(found.answer, 1000)) for word in said]
        if len({(verdict.outcome, verdict.score) for verdict in given}) > 1:
            reason = f"the reply gives different verdicts: `{shorten(found.answer)}`"
            return Verdict("error", reason=reason)
        if not given:
            return unread("the reply has no verdict of its own in the `verdict` format", found)
        stated = _CONFIDENCE.findall(found.answer)
        return replace(given[0], confidence=probability(stated[-1]) if stated else None)

    def _in_json(
        self, judge: ScaledJudge, found: Scan, material: str, examples: str
    ) -> list[Verdict]:
        path = str(self.field).split(".")
        given = []
        for data in own_objects(found, [str(self.field), *path], material, examples):
            for holder, said in _follow(data, [str(self.field)] if self.field in data else path):
                reasons = (part[k] for part in (holder, data) for k in _REASONS if part.get(k))
                given.append(self._verdict(judge, said, str(next(reasons, ""))))
        loose = {
            self._verdict(judge, v, "").outcome for v in loose_values(found, path[-1], material)
        }
        return given if loose <= {"error", *(verdict.outcome for verdict in given)} else []

    def _in_text(self, judge: ScaledJudge, answer: str, shown: str) -> list[str]:
        plain = re.sub("[*`]", "", answer).strip()  # As in **Verdict:** PASS.
        if not self.pattern:
            if len(plain) > _AROUND and answer.strip() in shown:
                return []
            # A reply that opens with "1. " opens with a list.
            opening = re.split(r"(?<!^1)\.\s|[,:;!]\s|\n| [-–—] ", plain, maxsplit=1)[0]
            ends = [opening, plain.rpartition("\n")[2]]
            return [end for end in ends if self._verdict(judge, end, "").outcome != "error"]
        # Emphasis or a second space must not hide one verdict while another shows.
        texts = (answer, re.sub(r"[ \t]+", " ", plain))
        matches = max((list(re.finditer(self.pattern, text)) for text in texts), key=len)
        said = []
        for match in (m for m in matches if not _is_quoted(m, shown)):
            said.append(next(filter(None, match.groups()), match[0]))
            other = _ALTERNATIVE.match(match.string, match.end())
            said += [other[1]] if other and self.meaning(other[1]) else []
        return said

    def _verdict(self, judge: ScaledJudge, said: Any, reason: str) -> Verdict:
        meaning = self.meaning(said)
        if judge.scale:
            return judge.verdict_for("skip" if meaning == "skip" else _plain(said), reason)
        if meaning:
            return Verdict(meaning, reason=reason)
        known = listing([word for truth in TRUTHS for word in self.words(truth)], 12)
        problem = f"the reply's verdict {shorten(repr(said), 60)} is none of {known}"
        return Verdict(
            "error", reason=f"{problem}; add it under `verdict` to `pass`, `fail` or `skip`"
        )

    @cached_property
    def _meanings(self) -> dict[str, Truth]:
        return {_plain(word): truth for truth in TRUTHS for word in self.words(truth)}


def _plain(said: Any) -> str:
    """A value without its case, emphasis and full stop. 1, 1.0 and "1" are the same."""
    text = folded(said if isinstance(said, str) else json.dumps(said)).strip("*`\"' ").rstrip(".!")
    return re.sub(r"\.0+$", "", text) if _NUMBER.fullmatch(text) else text


def _follow(data: Any, path: list[str]) -> Iterator[tuple[Any, Any]]:
    """Each value at the path, with the object that holds it."""
    for value in values_of(data, path[0]) if isinstance(data, dict) else ():
        yield from _follow(value, path[1:]) if path[1:] else [(data, value)]


def _is_quoted(match: re.Match[str], shown: str) -> bool:
    """Whether a match stands in what the judge was shown, and is in quotes or amid its words."""
    if match[0] not in shown:
        return False
    text, (start, end) = match.string, match.span()
    before, after = text[max(0, start - _AROUND) : start], text[end : end + _AROUND]
    line = text[max(0, start - 300) : start].rpartition("\n")[2]
    in_quotes = line.count('"') % 2 and not line.endswith('": "')  # Not a JSON value itself.
    if line.startswith(">") or in_quotes or line.endswith(("'", "“", "‘", "`")):
        return True
    sides = [(before, before + match[0]), (after, match[0] + after)]
    return any(re.search(r"\w{3}", side) and whole in shown for side, whole in sides)
