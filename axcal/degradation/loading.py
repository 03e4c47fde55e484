"""Turn a recipe into a function that gives a changed item or declines."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial, wraps
from importlib import import_module
from inspect import getmembers, isfunction, signature
from pkgutil import resolve_name, walk_packages
from random import Random
from typing import Any

from axcal import migrate
from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.core.messages import Content, Message, as_text
from axcal.degradation import operators as built_in
from axcal.degradation.operators.base import Declined, Operator
from axcal.degradation.operators.text.vocabulary import lexicon
from axcal.degradation.recipes import Recipe


def load_operator(recipe: Recipe) -> Callable[[Item, Random], Item]:
    """The recipe's operator with its options bound. A fault in it is an error, never a decline."""
    operator = _find(recipe)

    def apply(item: Item, rng: Random) -> Item:
        try:
            # A user's function gets its own copy of the files, so it cannot spoil the source.
            given = replace(item, files=dict(item.files)) if recipe.function else item
            edited = operator(given, rng, **recipe.options)
        except Declined:
            raise
        except Exception as error:
            raise InputError(
                f"recipe {recipe.name!r} failed on item {item.id!r}: {error!r}"
            ) from error
        if edited is None:
            raise Declined("the function returned None")
        if isinstance(edited, str) or _is_transcript(edited):
            edited = replace(item, response=edited)  # type: ignore[arg-type]
        if not isinstance(edited, Item):
            raise InputError(
                f"recipe {recipe.name!r} returned {type(edited).__name__} for item {item.id!r}; "
                "return the new response, an Item, or None to decline"
            )
        if edited.blind() == item.blind():
            raise Declined("the edit changed nothing")
        if recipe.kind == "defect" and _reads_the_same(item, edited):
            raise Declined("the edit only respells the text")
        return edited

    return apply


def _find(recipe: Recipe) -> Operator:
    reference = recipe.operator or str(recipe.function)
    try:
        code = recipe.code
        operator: Operator = resolve_name(code.install()) if code else find_operator(reference)
        signature(operator).bind("item", "rng", **recipe.options)
    except Exception as error:
        raise InputError(
            f"recipe {recipe.name!r}: cannot call {reference} as f(item, rng, **options): {error}"
        ) from error
    return operator


def _is_transcript(value: object) -> bool:
    return isinstance(value, tuple) and all(isinstance(part, Message) for part in value)


def _reads_the_same(item: Item, edited: Item) -> bool:
    """Whether only the response's spacing or the spelling of its numbers differs."""
    if replace(edited, response=item.response).blind() != item.blind():
        return False
    old, new = as_text(item.response).split(), as_text(edited.response).split()
    spelled = {(row[0], row[1]) for row in lexicon("numbers")}
    return len(old) == len(new) and all(
        tuple(sorted(word.lower().rstrip(".,") for word in pair)) in spelled
        for pair in zip(old, new, strict=True)
        if pair[0] != pair[1]
    )


def find_operator(name: str) -> Operator:
    """The operator of that name, or its successor."""
    today = migrate.operator_name(name)
    if today != name.rpartition(":")[2]:
        return partial(_apply_successor, today)
    if today not in operators():
        raise InputError(unknown("operator", today, operators()))
    return operators()[today]


@cache
def operators() -> dict[str, Operator]:
    """The built-in ones: the public functions under `operators/` that take `item, rng` first.

    One that takes `run, rng` is given the item as a `Transcript`.
    """
    found: dict[str, Operator] = {}
    for module in walk_packages(built_in.__path__, f"{built_in.__name__}."):
        for name, function in getmembers(import_module(module.name), isfunction):
            leading = [] if name.startswith("_") else list(signature(function).parameters)[:2]
            if leading == ["item", "rng"]:
                found[name] = function
            elif leading == ["run", "rng"]:
                found[name] = _on_transcript(function)
    return found


def _on_transcript(function: Operator) -> Operator:
    from axcal.degradation.operators.agent.transcript import Transcript

    @wraps(function)
    def operator(item: Item, rng: Random, **options: object) -> Item | Content | None:
        return function(Transcript(item, rng), rng, **options)

    return operator


def _apply_successor(name: str | None, item: Item, rng: Random, **options: object) -> Any:
    """A retired operator's successor gets those of the options that it takes."""
    if name is None:
        raise Declined("its operator is retired")
    taken = options.keys() & signature(operators()[name]).parameters
    return operators()[name](item, rng, **{key: options[key] for key in taken})
