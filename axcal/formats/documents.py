"""Settings files, checked against a model, with errors that name the line.

Plain scalars follow YAML 1.2, so `no`, `007`, `1:30` and dates are text.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError

from axcal.core.errors import InputError, unknown
from axcal.core.text import shorten
from axcal.formats import limits
from axcal.formats.files import read_text, refuse_conflict

M = TypeVar("M", bound=BaseModel)

_WANTS_TEXT = {"string_type", "path_type", "literal_error"}
_EXPECTED = {
    "string_type": "text",
    "path_type": "a path",
    **dict.fromkeys(["model_type", "dict_type"], "keys with values"),
    **dict.fromkeys(["list_type", "tuple_type"], "a list, such as [a, b]"),
    **dict.fromkeys(["float_parsing", "float_type"], "a number, such as 0.8"),
    **dict.fromkeys(["int_parsing", "int_type", "int_from_float"], "a whole number"),
}
Keys: TypeAlias = tuple[str | int, ...]

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,30})")
_FLOAT = re.compile(r"[-+]?(([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+)")
_PROSE = {"text", "passes", "fails", "skipped", "instructions", "prompt"}
_HINTS = {
    "mapping values are not allowed": "check the indent, and quote text that holds ': '",
    "cannot start any token": "indent with spaces, not tabs; quote text that starts with a sign",
    "tab character": "indent with spaces, not tabs",
    "nesting depth": f"the limit is {limits.DEPTH} levels",
    "escape": "write a path or pattern with backslashes in single quotes",
    "expected": "check the indent, quotes and brackets here and on the line above",
}


def read_document(path: str | Path) -> "Document":
    """Read a YAML or JSON file. An empty one holds `{}`."""
    path = Path(path)
    text = read_text(path, limit=limits.SETTINGS_BYTES)
    return parse_document(text, path.name, path.absolute().parent)


def parse_document(text: str, name: str, folder: Path) -> "Document":
    tree = YamlTree(name)
    data = tree.read(text)
    return Document({} if data is None else data, name, folder, tree.lines, tree.spellings)


@dataclass(frozen=True)
class Document:
    """Settings, the name to call them by, and the folder that their paths start from."""

    data: Any
    name: str
    folder: Path
    lines: Mapping[Keys, int] = field(default_factory=dict, repr=False)
    spellings: Mapping[Keys, str] = field(default_factory=dict, repr=False)

    def where(self, *keys: str | int) -> str:
        """The file and line of a value, or of the nearest thing around it."""
        while keys and keys not in self.lines:
            keys = keys[:-1]
        return f"{self.name} line {self.lines[keys]}" if keys else self.name

    def parse(self, model: type[M], at: Sequence[str | int] = (), *, omit: Sequence[str] = ()) -> M:
        """Validate the part at these keys, less the keys in `omit`.

        A number or a boolean where the model wants text is taken as it was written.
        """
        data = self.data
        for key in at:
            data = data[key]
        if isinstance(data, Mapping):
            data = {key: value for key, value in data.items() if key not in omit}
        context = {"folder": self.folder, "document": self.data}
        while True:
            try:
                return model.model_validate(data, context=context)
            except ValidationError as error:
                problems = error.errors(include_url=False)
            before = data
            for problem in problems:
                keys, value = _follow(data, problem["loc"])
                if problem["type"] in _WANTS_TEXT and isinstance(value, int | float):
                    data = _replaced(data, keys, self.spellings.get((*at, *keys), str(value)))
            if data is before:
                raise InputError(self._explain(model, tuple(at), data, problems))

    def _explain(self, model: type[BaseModel], at: Keys, data: Any, problems: list[Any]) -> str:
        # A misspelt key explains a missing one; of a union's branches, the deepest was meant.
        problem = max(
            problems,
            key=lambda p: (p["type"] == "extra_forbidden", len(_follow(data, p["loc"])[0])),
        )
        keys, value = _follow(data, problem["loc"])
        place, kind = self.where(*at, *keys), problem["type"]
        if kind == "extra_forbidden":
            keys = keys[:-1]
            cause = unknown("key", problem["loc"][-1], _keys_of(model, keys))
        elif kind == "missing":
            cause = f"the key {problem['loc'][-1]!r} is required"
        elif kind == "value_error":
            cause = problem["msg"].removeprefix("Value error, ")
        else:
            branches = [p for p in problems if _follow(data, p["loc"])[0] == keys]
            cause = " or ".join(dict.fromkeys(map(_expectation, branches)))
            cause = cause.replace(" or expected ", " or ")
            # Text that merely has the wrong shape may be a pasted key, so it is not repeated.
            if not kind.startswith("string_") and not isinstance(value, Mapping | list):
                cause += f", got {'nothing' if value is None else shorten(repr(value), 24)}"
        path = "".join(f"[{k}]" if isinstance(k, int) else f".{k}" for k in (*at, *keys))
        return ": ".join(filter(None, [place, path.removeprefix("."), cause]))


def _expectation(problem: Any) -> str:
    if problem["type"] in _EXPECTED:
        return f"expected {_EXPECTED[problem['type']]}"
    return str(problem["msg"]).replace("Input should be", "expected")


def _follow(data: Any, location: Keys) -> tuple[Keys, Any]:
    """The keys of a pydantic location that are in the data, and the value that they lead to."""
    keys = []
    for key in location:
        in_list = isinstance(data, list | tuple) and isinstance(key, int) and key < len(data)
        if in_list or (isinstance(data, Mapping) and key in data):
            keys.append(key)
            data = data[key]
    return tuple(keys), data


def _replaced(data: Any, keys: Keys, value: str) -> Any:
    if not keys:
        return value
    copy: Any = dict(data) if isinstance(data, Mapping) else list(data)
    copy[keys[0]] = _replaced(data[keys[0]], keys[1:], value)
    return copy


def _keys_of(model: type[BaseModel], keys: Keys) -> set[str]:
    models = [model]
    for key in keys:
        fields = [m.model_fields[key] for m in models if key in m.model_fields]
        models = [inner for f in fields for inner in _models_in(f.annotation)] or models
    return {f.alias or name for m in models for name, f in m.model_fields.items()}


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if hasattr(annotation, "model_fields"):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


@dataclass
class YamlTree:
    """Reads one file, and remembers where each value stood and how it was written."""

    name: str
    lines: dict[Keys, int] = field(default_factory=dict)
    spellings: dict[Keys, str] = field(default_factory=dict)
    _rows: list[str] = field(default_factory=list)
    _values: int = 0
    _characters: int = 0

    def read(self, text: str) -> Any:
        """The data; None for an empty file. Duplicate keys and alias bombs are refused."""
        refuse_conflict(self.name, text)
        loader, self._rows = _LOADER, text.split("\n")
        if self.name.lower().endswith(".json"):
            # JSON is YAML but for tabs, and for the surrogate pairs that libyaml refuses.
            text, loader = text.replace("\t", " "), yaml.SafeLoader
        try:
            self._check_depth(text, loader)
            node = yaml.compose(text, loader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            problem = ", ".join(filter(None, [error.context, error.problem]))
            hint = next((f"; {hint}" for sign, hint in _HINTS.items() if sign in problem), "")
            if odd := re.search("(?m)(:|^[ -]*)\xa0", text):
                line = text.count("\n", 0, odd.start()) + 1
                problem, hint = "a no-break space", "; type an ordinary space in its place"
            raise InputError(f"{self.name} line {line}: {problem}{hint}") from None
        except yaml.YAMLError as error:
            raise InputError(f"{self.name}: {str(error).splitlines()[0]}") from None
        return None if node is None else self._value(node, ())

    def _check_depth(self, text: str, loader: Any) -> None:
        # libyaml composes by recursion in C, where too deep a file would end the process.
        depth = 0
        for count, event in enumerate(yaml.parse(text, loader)):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > limits.DEPTH:
                raise self._error(event, limits.TOO_DEEP)
            if count > 3 * limits.SETTINGS_VALUES:
                raise self._error(event, f"over the limit of {limits.SETTINGS_VALUES:,} values")

    def _value(self, node: yaml.Node, keys: Keys, depth: int = 0) -> Any:
        self._values += 1
        self._characters += len(node.value)
        if self._values > limits.SETTINGS_VALUES or self._characters > limits.ROW_CHARACTERS:
            raise self._error(
                node,
                f"with its aliases written out, the file is over the limit of "
                f"{limits.SETTINGS_VALUES:,} values or {limits.ROW_CHARACTERS:,} characters",
            )
        if depth > limits.DEPTH:
            raise self._error(node, f"{limits.TOO_DEEP}; does an alias refer to itself?")
        if not node.tag.startswith("tag:yaml.org,2002:") or "python/" in node.tag:
            raise self._error(node, "YAML tags are not read; quote text that starts with '!'")
        self.lines.setdefault(keys, node.start_mark.line + 1)
        if isinstance(node, yaml.ScalarNode):
            self.spellings[keys] = node.value
            if keys and keys[-1] in _PROSE and node.value and not node.style:
                self._check_whole(node)
            return _scalar(node)
        if isinstance(node, yaml.SequenceNode):
            return [self._value(n, (*keys, i), depth + 1) for i, n in enumerate(node.value)]
        return self._mapping(node, keys, depth + 1)

    def _check_whole(self, node: yaml.ScalarNode) -> None:
        """YAML ends `Ticket #12 is closed` at the `#`, which nobody who writes that means."""
        end = node.end_mark
        if re.match(r" #\w", "".join(self._rows[end.line : end.line + 1])[end.column :]):
            raise self._error(
                node, "the text would end at '#'; quote it, or put a space after a comment's '#'"
            )

    def _mapping(self, node: yaml.Node, keys: Keys, depth: int) -> dict[str, Any]:
        data: dict[str, Any] = {}
        seen: dict[str, int] = {}
        for key, value in sorted(node.value, key=lambda pair: pair[0].value != "<<"):
            if not isinstance(key, yaml.ScalarNode):
                raise self._error(key, "a key must be text; quote a value that starts with '{'")
            if key.value in seen:
                raise self._error(key, f"key {key.value!r} is also on line {seen[key.value]}")
            seen[key.value] = self.lines[(*keys, key.value)] = key.start_mark.line + 1
            if key.value != "<<":
                data[key.value] = self._value(value, (*keys, key.value), depth)
                continue
            for base in reversed(value.value if isinstance(value, yaml.SequenceNode) else [value]):
                if not isinstance(base, yaml.MappingNode):
                    raise self._error(key, "'<<' takes an alias of a mapping")
                data |= self._value(base, keys, depth)
        return data

    def _error(self, at: Any, problem: str) -> InputError:
        return InputError(f"{self.name} line {at.start_mark.line + 1}: {problem}")


def _scalar(node: yaml.ScalarNode) -> Any:
    text: str = node.value
    if node.style:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) else text
