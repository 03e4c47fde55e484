"""Reading a reply in the format that a team's own prompt asks for."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Self
from unicodedata import normalize

from pydantic import Field, field_validator, model_validator

from axcal.core.errors import InputError, unknown
from axcal.core.scales import PASS_FAIL, Scale
from axcal.core.settings import Settings
from axcal.core.text import folded, listing, several, shorten
from axcal.core.verdicts import TRUTHS, Truth, Verdict
from axcal.formats.tables.cells import cell_text
from axcal.judges.llm import marks
from axcal.judges.llm.reading import is_echo, loose_values, own_objects, unread, values_of
from axcal.judges.outcomes import Regex, ScaledJudge, probability
from axcal.models.replies import Scan, scan

_REASONS = ("reason", "reasoning", "explanation", "rationale", "justification", "critique")
_CONFIDENCE = re.compile(r"(?i)\bconfidence\W{1,6}?(\d*\.?\d+ ?%?)")
_NUMBER = re.compile(marks.NUMBER)
_SHARE = re.compile(rf"({marks.NUMBER}){marks.OUT_OF}\)?")
_NUMBER_OPENS = re.compile(
    r"(?:(?<=[\s:=\[(])[-−]|\d*(?:(?<=\d)[,/]|(?<![^\W\d])\.)|(?<=\d)-)?\d*\Z"
)
_NUMBER_GOES_ON = re.compile(
    r"(?i)\d*(?:[.,·٫]\d+)*(?:e-?\d+|(?:[-–]| to | or | ?→ ?| ?-> ?)\d+| ?%| percent)?"
    rf"(?:{marks.OUT_OF}\)?)?"
)
# A reply that opens with "1. " opens with a list.
_OPENING = re.compile(r"(.*?)((?<!^1)\.\s|[,:;!](?!\d)|$| [-–—=] | ?\()", re.MULTILINE)
_ALTERNATIVE = re.compile(r"(?: ?[/|] ?| or )(\w+)")  # As in PASS/FAIL.
_IN_A_WORD = re.compile(r"[A-Za-z]+\Z")  # As CORRECT is in INCORRECT.
_SHORT = 24  # The characters of a verdict, or of what beside it may belong to it.
_ASPECT = re.compile(
    r"(?i)[^\W\d]{3}[ _](?:score|rating|grade|verdict)|^(?!score|rating|grade|verdict)\w"
)


class VerdictFormat(Settings):
    """Where the verdict stands in a reply, and what its values mean.

    With neither `pattern` nor `field`, it opens the reply or is the last line. In any format, a
    reply with two verdicts that differ has none, unless the last is one that it calls final.
    """

    pattern: Regex | None = Field(
        None, description="A regular expression; its group is the verdict."
    )
    field: str | None = Field(None, description="The JSON key of the verdict, as in `a` or `a.b`.")
    passes: tuple[str, ...] = Field((), alias="pass", description="The values that mean pass.")
    fails: tuple[str, ...] = Field((), alias="fail", description="The values that mean fail.")
    skips: tuple[str, ...] = Field((), alias="skip", description="The values that mean skip.")

    labels: dict[str, tuple[str, ...]] = Field(
        default_factory=dict,
        description="For a scale, classes or a pair: the values that mean a label, where they are "
        "not its name, as in `{tie: [C]}`.",
    )

    _scale: Scale = PASS_FAIL

    @field_validator("labels", mode="before")
    @classmethod
    def _each_has_several(cls, labels: Any) -> Any:
        if not isinstance(labels, dict):
            return labels
        return {str(label): list(map(cell_text, several(said))) for label, said in labels.items()}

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
        if self._scale != PASS_FAIL and truth != "skip":
            return self.labels.get(truth) or (truth,)
        given = {"pass": self.passes, "fail": self.fails, "skip": self.skips}[truth]
        return given or (() if self.passes else (truth,))

    def on(self, scale: Scale) -> "VerdictFormat":
        """This format for a criterion with these labels."""
        if scale == PASS_FAIL and not self.labels:
            return self
        if scale == PASS_FAIL or self.passes:
            raise InputError(
                "under the judge's `verdict`, `pass` and `fail` are for a criterion that passes or "
                "fails, and `labels` is for a scale, classes or a pair"
            )
        for label in self.labels.keys() - set(scale.labels):
            raise InputError(f"the judge's `verdict`: {unknown('label', label, scale.labels)}")
        own = self.model_construct(**{name: getattr(self, name) for name in self.model_fields_set})
        own._scale = scale
        for label in scale.labels:
            if twice := [word for word in own.words(label) if own.meaning(word) != label]:
                raise InputError(f"the judge's `verdict`: {twice[0]!r} would mean two labels")
        return own

    def identity(self) -> dict[str, Any]:
        unset = set() if self.labels else {"labels"}
        return self.model_dump(mode="json", by_alias=True, exclude=unset)

    def meaning(self, said: Any) -> Truth | None:
        word = _plain(said)
        if self._scale.ordered:
            word = _without_total(word, max(self._scale.ends))
        return self._meanings.get(word)

    def read(self, judge: ScaledJudge, reply: str, material: str, examples: str = "") -> Verdict:
        """The one verdict that the reply gives outside its thinking and its quotes."""
        found = scan(reply)
        shown = f"{material}\n{examples}"
        if self.field:
            given = self._in_json(judge, found, material, examples)
            marked = self._marks(judge, marks.plain_text(found.rest), shown)
            if given and (mark := next(marked, None)):
                given.append(self._verdict(judge, mark.said, ""))
        else:
            echo = is_echo(found, reply, material)
            said = [] if echo else self._in_text(judge, found.answer, shown)
            reason = shorten(found.answer, 1000)
            given = [self._verdict(judge, word, reason) for word in dict.fromkeys(said)]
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
        plain = marks.plain_text(answer)
        marked = list(self._marks(judge, plain, shown))
        mark = marked[0] if marked else None
        if not self.pattern:
            quoted = len(plain) > _SHORT and answer.strip() in shown
            return [] if quoted else self._without_a_pattern(judge, plain, marked)
        if not (matches := self._matches(answer, shown)):
            return []
        said = [word for match in matches for word in self._said_at(match)]
        last = matches[-1]
        if not mark or len(plain) - mark.end > len(marks.plain_text(last.string[last.start() :])):
            return said  # The pattern's own match is the last that is marked.
        after_the_match = len(marks.plain_text(last.string[last.end() :]))
        if mark.final and abs(after_the_match - (len(plain) - mark.end)) < 4:
            return [*self._said_at(last), mark.said]
        overall = "overall" in plain[mark.start : mark.end].lower()
        return said if overall and _ASPECT.search(last[0]) else [*said, mark.said]

    def _without_a_pattern(
        self, judge: ScaledJudge, plain: str, marked: list[marks.Mark]
    ) -> list[str]:
        if marked and marked[0].final:
            return [marked[0].said]
        said = self._at_the_ends(judge, plain)
        finals = [mark for mark in marked if marks.FINAL.match(plain, mark.start)]
        return said and [*said, *(mark.said for mark in marked[:1] + finals)]

    def _marks(self, judge: ScaledJudge, plain: str, shown: str) -> Iterator[marks.Mark]:
        anywhere = not (self.pattern or self.field)
        return marks.own_marks(plain, shown, partial(self._reads, judge), any_closing=anywhere)

    def _at_the_ends(self, judge: ScaledJudge, plain: str) -> list[str]:
        """The opening and the last line. Lines that open alike count too: they list the choices."""
        lines = plain.split("\n")
        first, *others = (match.groups() for line in lines if (match := _OPENING.match(line)))
        ends = [lines[-1]]
        if self._reads(judge, first[0]):
            ends += [opening for opening, stop in (first, *others) if stop == first[1]]
            # A word that is not alone on its line may be only prose, as in "Yes, but".
            if not (self._reads(judge, lines[0]) or judge.scale or self._scale.ordered):
                closing = marks.clauses(lines[-1])
                if marks.FINAL.match(lines[-1]) and not any(map(self.meaning, closing)):
                    return []
                ends += marks.clauses(plain)
            elif not first[0][-1].isdigit():
                ends += [opening for opening, _ in others]
        return [end for end in dict.fromkeys(ends) if self._reads(judge, end)]

    def _matches(self, answer: str, shown: str) -> list[re.Match[str]]:
        """Emphasis, odd spaces and wide punctuation must neither hide a verdict nor split one."""
        ways: list[Callable[[str], str]] = [marks.plain_text, marks.without_emphasis, str]
        tidy = max(ways, key=lambda way: len(re.findall(str(self.pattern), way(answer))))
        if re.findall(str(self.pattern), tidy(answer)) == re.findall(str(self.pattern), answer):
            tidy = str  # Which keeps the marks around a quote.
        text, shown = tidy(answer), tidy(shown)
        found = re.finditer(str(self.pattern), text)
        return [match for match in found if not marks.is_quoted(text, *match.span(), shown)]

    def _said_at(self, match: re.Match[str]) -> list[str]:
        """What a match says. Where it is only a part of something, it is the whole of that."""
        group = next((n for n, text in enumerate(match.groups(), 1) if text), 0)
        (start, end), text, said = match.span(group), match.string, match[group]
        before, after = text[max(0, start - _SHORT) : start], text[end : end + 2 * _SHORT]
        if _NUMBER.fullmatch(said):
            opens = _NUMBER_OPENS.search(before)
            goes_on = _NUMBER_GOES_ON.match(
                marks.without_emphasis(normalize("NFKC", f"|{after}")), 1
            )
            return [f"{opens[0] if opens else ''}{said}{goes_on[0] if goes_on else ''}"]
        around = marks.without_emphasis(f"{before}{said}{after[:_SHORT]}")
        longer = [w for w, regex in self._phrases if _plain(said) in w and regex.search(around)]
        if not longer and marks.is_negated(marks.without_emphasis(f"{before}.")[:-1]):
            return [f"{before.split()[-1]} {said}"]
        if start == match.start() and said.isascii() and (head := _IN_A_WORD.search(before)):
            return [f"{head[0]}{said}"]
        other = _ALTERNATIVE.match(text, match.end())
        return [said, *longer, *([other[1]] if other and self.meaning(other[1]) else [])]

    def _reads(self, judge: ScaledJudge, said: str) -> bool:
        if not judge.scale:
            return self.meaning(said) is not None
        return self._verdict(judge, said, "").outcome != "error"

    def _verdict(self, judge: ScaledJudge, said: Any, reason: str) -> Verdict:
        meaning = self.meaning(said)
        if judge.scale:
            score = "skip" if meaning == "skip" else _plain(said)
            return judge.verdict_for(_without_total(score, judge.scale[1]), reason)
        if meaning:
            return Verdict(meaning, reason=reason)
        known = listing([word for truth in self._truths for word in self.words(truth)], 12)
        keys = "`pass`, `fail`" if self._scale == PASS_FAIL else "`labels`"
        problem = f"the reply's verdict {shorten(repr(said), 60)} is none of {known}"
        return Verdict("error", reason=f"{problem}; add it under `verdict` to {keys} or `skip`")

    @property
    def _truths(self) -> tuple[Truth, ...]:
        return (*self._scale.labels, "skip")

    @cached_property
    def _meanings(self) -> dict[str, Truth]:
        return {_plain(word): truth for truth in self._truths for word in self.words(truth)}

    @cached_property
    def _phrases(self) -> list[tuple[str, re.Pattern[str]]]:
        """The values of several words, each with a pattern for them however they are joined."""
        split = {value: re.findall(r"[^\W_]+", value) for value in self._meanings}
        return [
            (value, re.compile(r"(?i)\b" + r"[\s_\"'-]+".join(words)))
            for value, words in split.items()
            if len(words) > 1
        ]


def _plain(said: Any) -> str:
    """A value without its case, emphasis and full stop. 1, 1.0 and "1" are the same."""
    text = marks.plain_text(said) if isinstance(said, str) else json.dumps(said)
    text = folded(text).lstrip("#\"'“「【«[¡✅❌ ").rstrip("\"'”」】»].!✅❌ ")
    return re.sub(r"\.0+$", "", text) if _NUMBER.fullmatch(text) else text


def _follow(data: Any, path: list[str]) -> Iterator[tuple[Any, Any]]:
    """Each value at the path, with the object that holds it."""
    for value in values_of(data, path[0]) if isinstance(data, dict) else ():
        yield from _follow(value, path[1:]) if path[1:] else [(data, value)]


def _without_total(score: str, best: float) -> str:
    """`4/5` is 4 on a scale to 5, and so is `4%` on one to 100. On any other it is no score."""
    share = _SHARE.fullmatch(re.sub(r" ?(%|percent)$", "/100", score))
    total = share and float(marks.TOTALS.get(share["total"], share["total"]))
    return share[1] if share and total == best else score
