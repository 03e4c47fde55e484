"""What identifies a function that has no module of its own, as in a notebook.

It is described by its compiled code, since a source file may have changed since it was run, and by
the values and functions that it reads. State that it writes to, such as a counter, is left out.
"""

import dis
import re
import sys
from argparse import Namespace
from collections import ChainMap, UserList, UserString, defaultdict, deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from datetime import date, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import partial
from io import StringIO
from pathlib import Path, PurePath
from string import Template
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from pydantic import BaseModel

from axcal.core.digest import digest
from axcal.core.items import Item
from axcal.judges.base import Json
from axcal.judges.python.modules import is_installed
from axcal.judges.python.uses import SECRET_NAME, nested

_PLAIN = (str, bytes, int, float, complex, Decimal, Enum, PurePath, date, timedelta, range)
_MUTATORS = {"add", "append", "appendleft", "extend", "insert", "pop", "popleft", "remove"}
_MUTATORS |= {"clear", "discard", "setdefault", "update"}
_STORES = ("STORE_GLOBAL", "STORE_ATTR", "STORE_SUBSCR", "DELETE_SUBSCR")

_PLUMBING = {"_io", "_thread", "asyncio", "concurrent", "contextvars", "_contextvars", "logging"}
_PLUMBING |= {"itertools", "os", "queue", "socket", "ssl", "threading", "typing", "types"}
_PLUMBING |= {"datetime", "multiprocessing", "random", "rich", "tempfile", "tqdm"}
_CLIENT = re.compile(r"(Client|Session|Credential|Resource|Connection|Logger|SecretStr)$")


@dataclass(frozen=True, kw_only=True)
class Description:
    """`digest` changes when the function's behaviour may have, and knows library objects by class.

    `objects` has digests of what these hold, and `unbound` names those whose state is not known.
    """

    digest: str
    objects: dict[str, str]
    unbound: frozenset[str]
    codes: tuple[CodeType, ...]
    strings: frozenset[str]


def describe(function: Any) -> Description:
    survey = _Walk(set())
    survey.value(function)  # One function may write what an earlier one reads.
    called = survey.named | {"__call__", getattr(function, "__name__", "")}
    # What a constructor, or a method that the judge never calls, assigns is a setting.
    running = [method for method in survey.writes if not method or method in called - {"__init__"}]
    walk = _Walk(set().union(*(survey.writes[method] for method in running)))
    whole, inside = digest(walk.value(function)), _ObjectWalk(walk.written)
    objects = {}
    for name, held in walk.objects.items():
        inside.name = name
        if states := [state for state in map(inside.library_object, held) if state is not None]:
            objects[name] = digest(states)
    return Description(
        digest=whole,
        objects=objects,
        unbound=frozenset(inside.objects),
        codes=(*walk.codes, *inside.codes),
        strings=frozenset(walk.strings | inside.strings),
    )


class _Walk:
    def __init__(self, written: set[str]):
        self.written = written
        self.named: set[str] = set()
        self.writes: dict[str, set[str]] = defaultdict(set)  # By method; "" for plain functions.
        self.seen: dict[int, tuple[int, Any]] = {}
        self.name = "function"  # The variable whose value is being described.
        self.objects: dict[str, list[Any]] = defaultdict(list)
        self.codes: list[CodeType] = []
        self.strings: set[str] = set()

    def library_object(self, value: Any) -> Any:
        self.objects[self.name].append(value)
        return getattr(value, "__qualname__", type(value).__qualname__)

    def value(self, value: Any) -> Any:
        if isinstance(value, str | PurePath | Template | Item):
            self.strings.update(_texts(value))
        if value is None or isinstance(value, _PLAIN):
            return repr(value)
        if isinstance(value, tuple | frozenset | CodeType):  # Python shares these as it likes.
            return self._compound(value)
        if id(value) in self.seen:
            return self.seen[id(value)][0]
        self.seen[id(value)] = (len(self.seen), value)  # Kept alive, so its id is not used again.
        return self._compound(value)

    def _compound(self, value: Any) -> Any:
        match value:
            case re.Pattern():
                return [repr(value.pattern), value.flags]
            case Template():
                return value.template
            case list() | tuple():
                return [self.value(part) for part in value]
            case set() | frozenset():
                return sorted((self.value(part) for part in value), key=repr)
            case dict():
                return [[self.value(key), self.value(part)] for key, part in value.items()]
        return self._code(value)

    def _code(self, value: Any) -> Any:
        match value:
            case partial():
                return self.value([value.func, value.args, value.keywords])
            case MethodType():
                return self.value([value.__func__, value.__self__])
            case staticmethod() | classmethod():
                return self.value(value.__func__)
            case property():
                return self.value(value.fget)
            case CodeType():
                return [value.co_code.hex(), value.co_names, self.value(value.co_consts)]
            case FunctionType() if not is_installed(Path(value.__code__.co_filename)):
                return self._function(value)
            case type() if _is_users(value.__module__):
                return [self.value(value.__bases__), self._named(vars(value))]
            case type() | ModuleType():
                return value.__name__
        return self._object(value)

    def _object(self, value: Any) -> Any:
        if hasattr(type(value), "__array__"):  # NumPy's arrays and pandas' tables.
            array = value.__array__()
            self.strings.update(cell for cell in array.flat if isinstance(cell, str))
            return repr([array.tolist(), [*map(list, getattr(value, "axes", ()))]])
        state = getattr(value, "__dict__", {})
        if "__wrapped__" in state:
            return self.value(state["__wrapped__"])
        if isinstance(value, SimpleNamespace) or _is_users(type(value).__module__):
            slots = {n: getattr(value, n, None) for n in getattr(value, "__slots__", ())}
            return [self.value(type(value)), self._named(state | slots)]
        if type(value).__module__.startswith("axcal.core") and is_dataclass(value):
            return _whole_repr(value)
        return self.library_object(value)

    def _function(self, function: FunctionType) -> Any:
        code = function.__code__
        self.codes.append(code)
        codes = list(nested(code))
        steps = [step for inner in codes for step in dis.get_instructions(inner)]
        owner = code.co_qualname.rpartition(".")[0]
        method = code.co_name if owner and not owner.endswith("<locals>") else ""
        self.writes[method].update(_written(steps, code.co_freevars))
        names = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        read = {name: function.__globals__[name] for name in names & function.__globals__.keys()}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # The variable has no value yet.
                read[name] = cell.cell_contents
        attributes = {name for inner in codes for name in inner.co_names}
        self.named |= attributes
        for name, module in list(read.items()):
            if isinstance(module, ModuleType) and _is_users(module.__name__):
                read |= {f"{name}.{a}": vars(module)[a] for a in attributes & vars(module).keys()}
        defaults = [function.__defaults__, function.__kwdefaults__]
        return [self.value(code), self.value(defaults), self._named(read)]

    def _named(self, values: Mapping[str, Any]) -> Json:
        described, outer = {}, self.name
        for name, value in sorted(values.items()):
            hidden = name.startswith("__") and not isinstance(value, FunctionType)
            if not hidden and name.rpartition(".")[2] not in self.written:
                self.name = name
                described[name] = self.value(value)
        self.name = outer
        return described


class _ObjectWalk(_Walk):
    """Describes library objects by what they hold, and collects those of which it cannot tell."""

    def library_object(self, value: Any) -> Any:
        if (state := state_of(value)) is not None:
            return [self.value(state)]
        if may_hold_a_prompt(value):
            self.objects[self.name].append(value)
        return None


def _whole_repr(value: Any) -> str:
    """One of axcal's own values, with any field that is set although its `repr` leaves it out."""
    text = repr(value)
    for field in fields(value):
        part = getattr(value, field.name)
        if not field.repr and part and part != field.default:
            text += f" {field.name}={part!r}"
    return text


def _texts(value: str | PurePath | Template | Item) -> list[str]:
    if isinstance(value, Item):
        return [value.text, value.source]
    return [value.template if isinstance(value, Template) else str(value)]


def _written(steps: list[dis.Instruction], enclosed: tuple[str, ...]) -> Iterator[str]:
    """Outer names and attributes that the code assigns to or changes in place."""

    def start(step: dis.Instruction) -> Any:
        return step.positions and (step.positions.lineno, step.positions.col_offset)

    # In `log["a"].append(x)`, the steps for `log` and for `append` start at the same column.
    changes = {
        start(step)
        for step in steps
        if step.opname in _STORES
        or (step.opname == "STORE_DEREF" and step.argval in enclosed)
        or (step.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.argval in _MUTATORS)
    }
    for step in steps:
        if step.opname.endswith(("_GLOBAL", "_DEREF", "_ATTR")) and start(step) in changes:
            yield step.argval


def _is_users(module: str) -> bool:
    file = getattr(sys.modules.get(module), "__file__", None)
    if module.partition(".")[0] in (*sys.stdlib_module_names, "axcal"):
        return False
    return module == "__main__" or not file or not is_installed(Path(file))


def state_of(value: Any) -> Any:
    """All that an object holds, less any key, as plain containers; None if that is not known."""
    classes = {f"{kind.__module__}.{kind.__name__}" for kind in type(value).__mro__}
    if "jinja2.environment.Template" in classes:  # It keeps its text only as compiled code.
        return [part.__code__ for part in (value.root_render_func, *value.blocks.values())]
    match value:
        case UserString() | Fraction():
            return str(value)
        case StringIO() if not value.closed:
            return value.getvalue()
        case UserList() | deque():
            return list(value)
        case ChainMap():
            return value.maps
        case BuiltinMethodType() if not isinstance(value.__self__, ModuleType | None):
            return [value.__self__]
        case Namespace():
            state = vars(value)
        case BaseModel():
            state = {name: getattr(value, name, None) for name in type(value).model_fields}
        case Mapping() if "os._Environ" not in classes:
            state = dict(value)
        case _ if is_dataclass(value):
            state = {field.name: getattr(value, field.name, None) for field in fields(value)}
        case _:
            return None
    return {name: part for name, part in state.items() if not SECRET_NAME.search(str(name))}


def may_hold_a_prompt(value: Any) -> bool:
    """False for clients, locks, loggers and a library's plain functions."""
    if isinstance(value, FunctionType):
        return bool(value.__closure__)
    kind = type(value)
    if kind.__module__ == "builtins" or kind.__module__.partition(".")[0] in _PLUMBING:
        return False
    return kind.__name__ != "ufunc" and not any(_CLIENT.search(c.__name__) for c in kind.__mro__)
