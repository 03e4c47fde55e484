"""Objects of library classes that a judge holds: which can be bound, and which need not be."""

import re
from argparse import Namespace
from collections import ChainMap, UserList, UserString, deque
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from fractions import Fraction
from io import StringIO
from types import BuiltinMethodType, FunctionType, ModuleType
from typing import Any

from pydantic import BaseModel

from axcal.judges.python.uses import SECRET_NAME

_PLUMBING = {"_io", "_thread", "asyncio", "concurrent", "contextvars", "_contextvars", "logging"}
_PLUMBING |= {"itertools", "os", "queue", "socket", "ssl", "threading", "typing", "types"}
_PLUMBING |= {"datetime", "multiprocessing", "random", "rich", "tempfile", "tqdm"}
_CLIENT = re.compile(r"(Client|Session|Credential|Resource|Connection|Logger|SecretStr)$")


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
