"""The errors that axcal raises on purpose. Each says where, what, and what to do."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib import import_module
from typing import Any


class AxcalError(Exception):
    """Base of all errors that the command line prints without a traceback."""

    exit_code = 2


class InputError(AxcalError, ValueError):
    """A file, an argument or the set-up is wrong."""


class RunStoppedError(AxcalError):
    """An outage, a refused key or a cap ended a run. Finished calls are stored; rerun to resume."""


class ModelChangedError(RunStoppedError):
    """Verdicts came from several models under one name."""


class NotCertifiedError(AxcalError):
    """No valid certificate covers this rubric and judge."""

    exit_code = 1


def unknown(what: str, value: object, choices: Iterable[str]) -> str:
    """Word a complaint about a name, with the nearest valid one or else all of them."""
    names = sorted(choices)
    if near := get_close_matches(str(value).lower(), names, n=1):
        return f"unknown {what} {value!r}; did you mean {near[0]!r}?"
    return f"unknown {what} {value!r}; expected one of: {', '.join(names) or '(none)'}"


def import_extra(module: str, extra: str) -> Any:
    """Import a module that an extra brings, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"{module} could not be imported ({error}); "
            f'in a clone of axcal, run: pip install ".[{extra}]"'
        ) from error
