"""What compiled code reaches for outside itself, found without running it."""

import dis
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from types import CodeType

SECRET_NAME = re.compile(
    r"(?i)(^|_)((api|access)?_?key(_id)?|token|secret|password|passwd|credentials?|proxy)$"
)
"""Names of variables that give access to a service, and so cannot change its verdicts."""

_ENVIRONMENT = {"environ", "environb", "getenv", "dotenv_values"}
_IMPORTERS = {"import_module", "__import__", "run_module"}
_LOADERS = {"spec_from_file_location", "SourceFileLoader", "run_path", "exec"}
_READERS = {"read", "read_text", "readlines", "load", "safe_load", "get_template"}
_VARIABLE = re.compile(r"[A-Z][A-Z0-9]*(_[A-Z0-9]+)+")


@dataclass(kw_only=True)
class Uses:
    """`loaders` are functions that load code by a path, or by a name that is computed."""

    variables: set[str] = field(default_factory=set)
    imports: set[str] = field(default_factory=set)
    loaders: set[str] = field(default_factory=set)
    strings: set[str] = field(default_factory=set)
    changes_import_path: bool = False
    reads_files: bool = False


def uses_of(codes: Iterable[CodeType], strings: Iterable[str] = ()) -> Uses:
    """`strings` are values that the code reads besides its own constants."""
    uses = Uses(strings=set(strings))
    computed = False
    for code in (inner for outer in codes for inner in nested(outer)):
        uses.strings.update(_strings(code.co_consts))
        uses.reads_files |= not _READERS.isdisjoint(code.co_names)
        uses.changes_import_path |= "addsitedir" in code.co_names
        computed |= _note_calls(code, uses)
        if "BaseSettings" in code.co_names:  # Its fields are read from the environment.
            uses.variables.add("BaseSettings")
    if computed:
        uses.variables |= set(filter(_VARIABLE.fullmatch, uses.strings)) or {"os.environ"}
    uses.variables = {name for name in uses.variables if not SECRET_NAME.search(name)}
    return uses


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def _note_calls(code: CodeType, uses: Uses) -> bool:
    """True if the code reads an environment variable whose name it does not spell out there."""
    steps = [
        step
        for step in dis.get_instructions(code)
        if step.opname not in ("PUSH_NULL", "EXTENDED_ARG", "COPY")
        and not (
            step.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.argval in ("get", "setdefault")
        )
    ]
    computed = False
    for index, (step, following) in enumerate(pairwise(steps)):
        if step.opname == "LOAD_CONST" or not isinstance(name := step.argval, str):
            continue
        then = steps[min(index + 2, len(steps) - 1)].opname
        # A constant is the whole argument unless more is joined to it, as in "A_" + name.
        whole = then == "LOAD_CONST" or not _is_joined(steps[index + 2 : index + 5])
        spelled = following.opname == "LOAD_CONST" and isinstance(following.argval, str) and whole
        if step.opname == "IMPORT_NAME":
            uses.imports.add(name)
        elif step.opname == "IMPORT_FROM":
            computed |= name in _ENVIRONMENT and following.argval != name
        elif not step.opname.startswith("LOAD_"):
            continue
        elif name in _ENVIRONMENT and then != "STORE_SUBSCR":
            uses.variables.update([following.argval] if spelled else [])
            computed |= not spelled
        elif name in _IMPORTERS and spelled and not following.argval.startswith("."):
            uses.imports.add(following.argval)
        elif name in _IMPORTERS | _LOADERS:
            uses.loaders.add(name)
        uses.changes_import_path |= name == "sys" and following.argval == "path"
    return computed


def _is_joined(steps: list[dis.Instruction]) -> bool:
    if not steps or not steps[0].opname.startswith("LOAD_"):
        return False
    return any(step.opname.startswith(("FORMAT_", "BINARY_OP")) for step in steps[1:2])


def _strings(constants: Iterable[object]) -> Iterator[str]:
    for constant in constants:
        if isinstance(constant, str):
            yield constant
        elif isinstance(constant, tuple | frozenset):
            yield from _strings(constant)
