"""The built-in operators, by name. A name is that of the function, whichever file it is in."""

from functools import cache
from importlib import import_module
from inspect import getmembers, isfunction, signature

from axcal.core.errors import InputError, unknown
from axcal.degradation.operators.base import Operator

FILES = (
    "agent.calls",
    "agent.conduct",
    "agent.outcomes",
    "code.code",
    "code.libraries",
    "text.claims",
    "text.constraints",
    "text.coverage",
    "text.figures",
    "text.flow",
    "text.form",
    "text.relations",
    "text.scope",
    "text.terms",
    "text.wording",
)
"""Each public function of these files whose parameters begin `item, rng` is an operator."""


def find_operator(name: str) -> Operator:
    """The operator of that name. Older recipes put a prefix before it, as in `wording:add`."""
    name = name.rpartition(":")[2]
    if name not in operators():
        raise InputError(unknown("operator", name, operators()))
    return operators()[name]


@cache
def operators() -> dict[str, Operator]:
    return {
        name: function
        for file in FILES
        for name, function in getmembers(import_module(f"{__package__}.{file}"), isfunction)
        if not name.startswith("_") and [*signature(function).parameters][:2] == ["item", "rng"]
    }
