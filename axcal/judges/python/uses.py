"""What compiled code reaches for outside itself, found without running it."""

import dis
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from types import CodeType

from axcal.models.keys import names_a_secret

SECRET_NAME = re.compile(
    r"(?i)(^|_)((api|access)?_?key(_id)?|token|secret|password|passwd|credentials?|proxy)$"
)
"""Names of an object's fields that give access to a service, and so cannot change its verdicts."""
UNNAMED = {"os.environ", "BaseSettings"}
"""What stands in `Uses.variables` for those whose names the code does not spell out."""

_ENVIRONMENT = {"environ", "environb", "getenv", "dotenv_values"}
IMPORTERS = {"import_module", "__import__", "run_module"}
_LOADERS = {"spec_from_file_location", "SourceFileLoader", "run_path", "exec"}
_GETTERS = {"get", "setdefault"}
_READERS = {"read", "read_text", "readlines", "load", "safe_load", "get_template"}
_OF_THE_MACHINE = {"HOME", "PATH", "USER", "USERPROFILE", "TMP", "TEMP", "TMPDIR"}
_WRITING = re.compile(r"[wax][bt+]{0,2}|write_text|write_bytes")
_MODE_LOADS = ("LOAD_CONST", "LOAD_ATTR", "LOAD_METHOD")
_VARIABLE = re.compile(r"[A-Z][A-Z0-9]*(_[A-Z0-9]+)+")


@dataclass(kw_only=True)
class Uses:
    """`loaders` are functions that load code by a path, or by a name that is computed.

    `written` are the strings that name a file which the code writes, such as a log or a cache.
    """

    variables: set[str] = field(default_factory=set)
    imports: set[str] = field(default_factory=set)
    loaders: set[str] = field(default_factory=set)
    strings: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    reads_dotenv: bool = False
    changes_import_path: bool = False
    reads_files: bool = False


def uses_of(codes: Iterable[CodeType], strings: Iterable[str] = ()) -> Uses:
    """`strings` are values that the code reads besides its own constants."""
    uses = Uses(strings=set(strings))
    computed = False
    steps = {inner: _steps(inner) for outer in codes for inner in nested(outer)}
    constants = _named_constants(steps.values())
    for code in steps:
        uses.strings.update(_strings(code.co_consts))
        uses.reads_files |= not _READERS.isdisjoint(code.co_names)
        uses.changes_import_path |= "addsitedir" in code.co_names
        uses.reads_dotenv |= not {"load_dotenv", "dotenv_values"}.isdisjoint(code.co_names)
        computed |= _note_calls(steps[code], constants, uses)
        if "BaseSettings" in code.co_names:  # Its fields are read from the environment.
            uses.variables.add("BaseSettings")
    uses.written = set(_written(step for code in steps.values() for step in code))
    if computed:
        uses.variables |= set(filter(_VARIABLE.fullmatch, uses.strings)) or {"os.environ"}
    uses.variables = {name for name in uses.variables - _OF_THE_MACHINE if not names_a_secret(name)}
    return uses


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def _steps(code: CodeType) -> list[dis.Instruction]:
    """So that `environ.get("A")`, `environ["A"]` and `getenv("A")` are each a name and a string."""
    return [
        step
        for step in dis.get_instructions(code)
        if step.opname not in ("PUSH_NULL", "EXTENDED_ARG", "COPY")
        and not (step.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.argval in _GETTERS)
    ]


def _named_constants(codes: Iterable[list[dis.Instruction]]) -> dict[str, str]:
    """The modules' variables that are set once, to a string."""
    assigned = defaultdict(list)
    for value, store in (pair for steps in codes for pair in pairwise(steps)):
        if store.opname in ("STORE_NAME", "STORE_GLOBAL"):
            assigned[store.argval].append(value.opname == "LOAD_CONST" and value.argval)
    return {
        name: text for name, (text, *more) in assigned.items() if type(text) is str and not more
    }


def _note_calls(steps: list[dis.Instruction], constants: dict[str, str], uses: Uses) -> bool:
    """True if the code reads an environment variable whose name it does not spell out there."""
    computed = False
    for index, (step, following) in enumerate(pairwise(steps)):
        if step.opname == "LOAD_CONST" or not isinstance(name := step.argval, str):
            continue
        then = steps[min(index + 2, len(steps) - 1)].opname
        argument = following.argval if following.opname == "LOAD_CONST" else None
        if following.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
            argument = constants.get(following.argval)
        whole = isinstance(argument, str) and not _is_joined(steps[index + 2 : index + 12])
        spelled = str(argument) if whole else ""
        if step.opname == "IMPORT_NAME":
            uses.imports.add(name)
        elif step.opname == "IMPORT_FROM":
            computed |= name in _ENVIRONMENT and following.argval != name
        elif not step.opname.startswith("LOAD_"):
            continue
        elif name in _ENVIRONMENT and then != "STORE_SUBSCR":
            uses.variables.update([spelled] if spelled else [])
            computed |= not spelled
        elif name in IMPORTERS and spelled and not spelled.startswith("."):
            uses.imports.add(spelled)
        elif name in IMPORTERS | _LOADERS:
            uses.loaders.add(name)
        uses.changes_import_path |= name.strip("_") == "sys" and following.argval == "path"
    return computed


def _written(steps: Iterable[dis.Instruction]) -> Iterator[str]:
    """The names in calls such as `open("log.txt", "a")`, or `LOG.write_text(…)` for a path."""
    named = [step for step in steps if isinstance(step.argval, str) and step.argval != "open"]
    paths = {}
    for step, following in pairwise(named):
        if following.opname.startswith("STORE_") and step.opname == "LOAD_CONST":
            paths[following.argval] = step.argval
        elif following.opname.startswith(_MODE_LOADS) and _WRITING.fullmatch(following.argval):
            yield paths.get(step.argval, step.argval)


def _is_joined(steps: list[dis.Instruction]) -> bool:
    """Whether more is joined to an argument before it is used, as in "A_" + name."""
    for step in steps:
        if "CALL" in step.opname or "SUBSCR" in step.opname or step.argrepr == "[]":
            return False
        if step.opname.startswith(("FORMAT_", "BINARY_OP")):
            return True
    return False


def _strings(constants: Iterable[object]) -> Iterator[str]:
    for constant in constants:
        if isinstance(constant, str):
            yield constant
        elif isinstance(constant, tuple | frozenset):
            yield from _strings(constant)
