"""The built-in operators, by name. A name is that of the function, whichever file it is in."""

from functools import cache, partial
from importlib import import_module
from inspect import getmembers, isfunction, signature
from random import Random

from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.core.messages import Content
from axcal.degradation.operators.base import Declined, Operator, table

FILES = (
    "agent.calls",
    "agent.conduct",
    "agent.outcomes",
    "agent.records",
    "code.code",
    "code.libraries",
    "code.work",
    "text.claims",
    "text.constraints",
    "text.counts",
    "text.coverage",
    "text.figures",
    "text.flow",
    "text.form",
    "text.mirror",
    "text.relations",
    "text.terms",
    "text.wording",
)
"""Each public function of these files whose parameters begin `item, rng` is an operator."""


def find_operator(name: str) -> Operator:
    """The operator of that name. Older recipes put a prefix before it, as in `wording:add`."""
    name = name.rpartition(":")[2]
    if name in table("retired")["operators"]:
        return partial(_succeeding, table("retired")["operators"][name])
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


def _succeeding(
    name: str | None, item: Item, rng: Random, **options: object
) -> Item | Content | None:
    """Apply a retired operator's successor, with those of the options that it takes."""
    if name is None:
        raise Declined("its operator is retired")
    taken = options.keys() & signature(operators()[name]).parameters
    return operators()[name](item, rng, **{key: options[key] for key in taken})
