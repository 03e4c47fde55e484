"""Settings files, checked against a model, with errors that name the line."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from axcal.core.errors import InputError, unknown
from axcal.core.text import shorten
from axcal.formats import limits
from axcal.formats.files import read_text
from axcal.formats.yaml_tree import Keys, YamlTree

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
