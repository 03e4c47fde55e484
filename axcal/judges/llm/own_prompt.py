"""Filling in a prompt that a team already has, whichever way it writes its placeholders."""

import ast
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from string import Formatter

from axcal.core.errors import InputError
from axcal.formats.layouts import PAIR_COLUMNS
from axcal.formats.tables.cells import name_key
from axcal.formats.tables.headers import ITEM_COLUMNS
from axcal.judges.llm.prompting import compile_template, fence, fenced_item, render
from axcal.judges.outcomes import FIELDS, PAIR_FIELDS

_NAME = r"[^\W\d]\w*"
_PATH = rf"{_NAME}(?:\.{_NAME})*"
_JINJA = re.compile(rf"\{{%|\{{\{{-?\s*{_PATH}\s*[|\[(]")
_BRACES = re.compile(rf"\{{({_PATH})\}}")
_FORMAT = re.compile(rf"\{{\{{|\}}\}}|\{{({_PATH})\}}")
_STYLES = (
    re.compile(rf"\{{\{{\{{\s*({_PATH})\s*\}}\}}\}}|\{{\{{\s*({_PATH})\s*\}}\}}"),
    re.compile(rf"\$\{{({_PATH})\}}|\$({_NAME})"),
    _BRACES,
)
_JINJA_PART = re.compile(r"(?s)\{%-? *raw.*?endraw *-?%\}|\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}")
# After a backslash and a word, braces are LaTeX.
_LEFT = re.compile(
    rf"\\[a-z]+\{{|[{{｛]([^{{}}｝]{{1,200}})[}}｝]|\$({_NAME})|%\(({_NAME})\)[\d.]*[sr]"
)
_CONVERSION = re.compile(r"(?:![rsa])?(?::[<>^]?\d*\.\d+s?|:[<>^]\d+|:s)?$")
_WORDS = re.compile(rf"[#$.]?{_NAME}(?: {_NAME})?=?")  # As other template languages write a name.
_DELIMITER = re.compile(r'(?m)</[\w-]+>|"""|```|^[^\w\s{$][^{$\n]{2,}$')
_ALIASES = {name_key(alias): field for field in FIELDS for alias in ITEM_COLUMNS[field]}
_ALIASES |= {name_key(alias): field for field in PAIR_FIELDS for alias in PAIR_COLUMNS[field]}
_SHOW_THE_RESPONSE = {"response", "files", "item", *PAIR_FIELDS}


class OwnPrompt:
    """One message. Its text and the item's arrive as they are, with nothing around them.

    Only a value that holds one of the message's own delimiters is fenced, so that it cannot end
    its part. `placeholders` maps names to fields, or to None for text that only looks like one.
    """

    def __init__(
        self, setting: str, text: str, placeholders: Mapping[str, str | None], extra: Sequence[str]
    ):
        self._setting, self._text, self._placeholders = setting, text, placeholders
        self._known = {
            name_key(name): name
            for name in (*PAIR_FIELDS, *extra, *FIELDS, "images", "item", "rubric")
        }
        self._delimiters = set(_DELIMITER.findall(text))
        self._style = None if _JINJA.search(text) else max(_STYLES, key=self._fit)
        if self._style is _BRACES and _is_format_string(text):
            self._style = _FORMAT
        names = self._names(self._style) if self._style else compile_template(setting, text)[1]
        self._fields = {name: self._field(name) for name in sorted(names)}
        self._check()
        left = (self._style or _JINJA_PART).sub(lambda m: m[0][0] * (len(m[0]) == 2), text)
        _refuse_unfilled(setting, left, self._field, self._fields.values(), placeholders)

    @property
    def fields(self) -> set[str | None]:
        """What its placeholders take."""
        return set(self._fields.values())

    def fill(self, shown: Mapping[str, str], rubric: str) -> str:
        values = {name: self._value(f, shown, rubric) for name, f in self._fields.items() if f}
        if not self._style:
            last_line_end = "\n" * self._text.endswith("\n")  # Jinja drops it.
            return render(self._setting, self._text, values) + last_line_end

        def value(match: re.Match[str]) -> str:
            return values.get(match[match.lastindex], match[0]) if match.lastindex else match[0][0]

        return self._style.sub(value, self._text)

    def _value(self, field: str, shown: Mapping[str, str], rubric: str) -> str:
        if field in ("item", "rubric"):
            return fenced_item(shown) if field == "item" else rubric
        text = shown.get(field, "")
        return fence(field, text) if any(mark in text for mark in self._delimiters) else text

    def _names(self, style: re.Pattern[str]) -> set[str]:
        return {m[m.lastindex] for m in style.finditer(self._text) if m.lastindex}

    def _fit(self, style: re.Pattern[str]) -> tuple[bool, bool, bool]:
        fields = {self._field(name) for name in self._names(style)}
        in_braces = bool(fields) and style is not _STYLES[1]  # A "$" is often only a dollar sign.
        return bool(_SHOW_THE_RESPONSE & fields), any(fields), in_braces

    def _field(self, name: str) -> str | None:
        if name in self._placeholders:
            return self._known.get(name_key(self._placeholders[name] or ""))
        key = name_key(name.rpartition(".")[2])
        return self._known.get(key) or _ALIASES.get(key)

    def _check(self) -> None:
        choices = ", ".join(self._known.values())
        for name, field in self._fields.items():
            others = [other for other, same in self._fields.items() if same == field]
            if name in self._placeholders and (field or self._placeholders[name] is None):
                continue
            if not field:
                problem = f"nothing is known to go in its placeholder {name!r}"
            elif len({name_key(other) for other in others}) > 1 and name_key(name) in _ALIASES:
                problem = f"{' and '.join(map(repr, others))} would both get the {field}"
            else:
                continue
            raise InputError(
                f"the `{self._setting}` template: {problem}. Give the judge `placeholders: "
                f"{{{name}: FIELD}}`, with one of {choices}, or null to leave it as text; "
                "any other column must be listed under `extra_fields`"
            )


def check_jinja(setting: str, text: str, extra: Sequence[str]) -> None:
    """Refuse a Jinja template that also has a placeholder of another kind."""
    known = {name_key(name): name for name in (*extra, *FIELDS)}
    used = {known.get(name_key(name), name) for name in compile_template(setting, text)[1]}
    filled = known.values() if "item" in used else used
    _refuse_unfilled(
        setting, _JINJA_PART.sub("", text), lambda n: known.get(name_key(n)), filled, ()
    )


def _refuse_unfilled(
    setting: str,
    left: str,
    field_of: Callable[[str], str | None],
    filled: Collection[str | None],
    as_text: Collection[str],
) -> None:
    """`left` is the text that is sent as it is. None of it may be meant as a placeholder.

    That is code in braces, such as a slice, or the name of a field that is shown nowhere else.
    """
    for match in _LEFT.finditer(left):
        inside = match[match.lastindex].strip() if match.lastindex else ""
        code = _CONVERSION.sub("", inside)
        try:
            tree = None if _WORDS.fullmatch(code) else ast.parse(code, mode="eval").body
        except (SyntaxError, ValueError):
            continue
        if inside in as_text or isinstance(tree, ast.Constant | ast.Tuple):
            continue
        fields = set(filter(None, map(field_of, re.findall(_NAME, inside))))
        if fields - set(filled) or code != inside or isinstance(tree, ast.Subscript | ast.Call):
            raise InputError(
                f"the `{setting}` template: {match[0]} would be sent as it is. Write all "
                "placeholders one way: as plain names, or in Jinja, as in {{ context[:1500] }}. "
                f'With `verdict`, `placeholders: {{"{inside}": null}}` leaves it as text'
            )


def _is_format_string(text: str) -> bool:
    """Whether `str.format` could fill it in, in which case doubled braces stand for single ones."""
    with suppress(ValueError):
        fields = [(name, spec) for _, name, spec, _ in Formatter().parse(text) if name is not None]
        return all(re.fullmatch(_PATH, name) and not spec for name, spec in fields)
    return False
