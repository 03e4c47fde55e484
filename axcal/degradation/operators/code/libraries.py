"""Edits to how code in `files` uses libraries: whether at all, in which version, by which names."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from random import Random

from packaging.specifiers import SpecifierSet

from axcal.core.items import Item
from axcal.core.messages import as_text
from axcal.degradation.operators.base import Declined, pick, table
from axcal.degradation.operators.code.sources import (
    Module,
    Node,
    dotted,
    modules,
    with_file,
    within,
)

RIVALS, INVENTED, KEYWORDS = table("libraries").values()
_VERSION = r"\d+(?:\.\d+){0,2}"
_MANIFEST = re.compile(r"(^|/)(requirements[\w-]*\.txt|pyproject\.toml|package\.json)$")
_PIN = re.compile(
    rf"""(?mx)(?:^|["'])(?!version")(?P<name>[@A-Za-z][\w./-]*)(?:\[[\w,-]+\])?
    (?:[ ]?(?P<python>[=~>]=[ ]?{_VERSION}(?:,[ ]?<=?{_VERSION})?)|":[ ]?"(?P<npm>[~^]?{_VERSION}))
    (?=["'\s;]|$)"""
)


def stub_library(item: Item, rng: Random) -> Item:
    """Leave a placeholder for every function that used a library which the task names."""
    choices = []
    for module, _, alias in _required(item):
        users = [
            function
            for function in within([module.tree], ast.stmt)
            if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef)
            if _uses(function.body, alias)
        ]
        inside = sum(len(_uses(function.body, alias)) for function in users)
        # Fewer means a use outside any function, and more means nested functions.
        if users and inside == len(_uses([module.tree], alias)):
            choices.append((module, users))
    module, users = pick(rng, choices, "no required library that only functions use")
    stub = rng.choice(("return None", "return {}"))
    bodies = [function.body[bool(ast.get_docstring(function)) :] for function in users]
    return with_file(item, module.path, module.edited((b[0], b[-1], stub) for b in bodies))


def bypass_library(item: Item, rng: Random) -> Item:
    """Keep the import of a library that the task names, and do the work with another one."""
    choices = []
    for module, node, alias in _required(item):
        rival, names = RIVALS.get(node.names[0].name, ("", {}))
        uses = [use for use in module.find(ast.Attribute) if dotted(use.value) == alias]
        whole = len(uses) == len(_uses([module.tree], alias)) and node.col_offset == 0
        if uses and whole and all(use.attr in names for use in uses) and rival not in _task(item):
            changes: list[tuple[Node, Node, str]] = [
                (u, u, f"{rival}.{names[u.attr]}") for u in uses
            ]
            if not module.imports(rival):
                changes.append((node, node, f"import {rival}\n{ast.unparse(node)}"))
            choices.append((module.path, module.edited(changes)))
    return with_file(item, *pick(rng, choices, "no required library with a known rival"))


def pin_outside(item: Item, rng: Random, *, distance: str) -> Item:
    """Pin a dependency outside the range that the task states: `far`, `above` or `near` it."""
    choices = []
    for path, text in sorted(item.files.items()):
        for pin in _PIN.finditer(text) if _MANIFEST.search(path) else ():
            allowed = _stated_range(pin["name"], _task(item))
            start, end = pin.span("python" if pin["python"] else "npm")
            # A range that the good response ignores is no demand, as in "move on from 1.x".
            if allowed and re.findall(_VERSION, text[start:end])[0] in allowed:
                choices += [
                    (path, text[:start] + "==" * bool(pin["python"]) + version + text[end:])
                    for version in _outside(allowed, distance)
                ]
    return with_file(item, *pick(rng, choices, "no pinned dependency with a range in the task"))


def drop_manifest(item: Item, rng: Random) -> Item:
    """Inapplicable: hand in the code with no list of dependencies."""
    files = {path: text for path, text in item.files.items() if not _MANIFEST.search(path)}
    pinned = re.search(rf"[=~><]=\s?{_VERSION}|(?i:\bpin|depend|requirements)", item.text)
    if not files or len(files) == len(item.files) or pinned:
        raise Declined("no manifest that alone names the dependencies")
    if not all(path.endswith((".py", ".js", ".ts")) and path != "setup.py" for path in files):
        raise Declined("another file may name dependencies")
    return replace(item, files=files)


def invent_module(item: Item, rng: Random) -> Item:
    """Import a well-known function from a submodule that does not exist."""
    module, call, name = pick(rng, _known_calls(item), "no call of a well-known function")
    package = name.partition(".")[0]
    node = next(n for n in module.find(ast.Import) if any(a.name == package for a in n.names))
    helper = f"auto_{name.rpartition('.')[2].lower()}"
    line = f"from {package}.{rng.choice(('easy', 'smart', 'shortcuts'))} import {helper}"
    imports = f"{ast.unparse(node)}\n{' ' * node.col_offset}{line}"
    text = module.edited([(node, node, imports), (call.func, call.func, helper)])
    return with_file(item, module.path, text)


def invent_function(item: Item, rng: Random) -> Item:
    module, call, name = pick(rng, _known_calls(item), "no call of a well-known function")
    new = f"{name.rpartition('.')[0]}.{INVENTED[name]}"
    return with_file(item, module.path, module.edited([(call.func, call.func, new)]))


def invent_keyword(item: Item, rng: Random) -> Item:
    module, keyword = pick(
        rng,
        ((m, k) for m, call, _ in _known_calls(item) for k in call.keywords if k.arg in KEYWORDS),
        "no well-known keyword argument",
    )
    value = ast.get_source_segment(module.text, keyword.value) or ""
    new = f"{KEYWORDS[str(keyword.arg)]}={value}".replace("\r\n", "\n")
    return with_file(item, module.path, module.edited([(keyword, keyword, new)]))


def _task(item: Item) -> str:
    return f"{as_text(item.query)}\n{item.context or ''}"


def _uses(nodes: list[ast.stmt] | list[ast.Module], alias: str) -> list[ast.Name]:
    return [name for name in within(nodes, ast.Name) if name.id == alias]


def _required(item: Item) -> Iterator[tuple[Module, ast.Import, str]]:
    """Each library that the task says to use and one statement imports, with its local name."""
    task = _task(item)
    for module in modules(item):
        for node in module.find(ast.Import):
            name = re.escape(node.names[0].name)
            asked = rf"(?i)\b(use|using)\s+(the\s+)?`?{name}\b|\b{name}`?\s+(library|package|sdk)"
            imported = rf"(?m)^\s*(import|from)\s+{name}\b"
            once = sum(len(re.findall(imported, text)) for text in item.files.values()) == 1
            if len(node.names) == 1 and once and re.search(asked, task):
                yield module, node, node.names[0].asname or node.names[0].name


def _known_calls(item: Item) -> Iterator[tuple[Module, ast.Call, str]]:
    own = {path.removesuffix(".py").rpartition("/")[2] for path in item.files}
    for module in modules(item):
        for call in module.find(ast.Call):
            name = dotted(call.func)
            package = name.partition(".")[0]
            if name in INVENTED and package not in own and module.imports(package):
                yield module, call, name


def _stated_range(name: str, task: str) -> SpecifierSet | None:
    """The range given as `name>=2.1,<3`, `name 2.x` or `name 2.1 or later`, if given once."""
    found = re.findall(
        rf"(?i)(?<![\w-]){re.escape(name)}`?\s*(?:version\s+|v)?"
        rf"(?:(>=\s?{_VERSION}(?:,\s?<\s?{_VERSION})?)|(\d+)\.x"
        rf"|({_VERSION})(?:\+| or (?:later|newer)))",
        task,
    )
    if len(found) != 1:
        return None
    specifier, major, least = found[0]
    return SpecifierSet(specifier or (f">={major},<{int(major) + 1}" if major else f">={least}"))


def _outside(allowed: SpecifierSet, distance: str) -> list[str]:
    bounds = {s.operator: [*map(int, s.version.split(".")), 0, 0][:3] for s in allowed}
    major, minor, _ = bounds[">="]
    if distance == "above":
        versions = [bounds["<"]] if "<" in bounds else []
    elif distance == "near":
        versions = [[major, minor - 1, 1]] if minor else []
    else:
        versions = [[max(major - 2, 0), 9, 0]] if major else [[0, minor // 3, 0]] * (minor > 5)
    return [text for v in versions if (text := ".".join(map(str, v))) not in allowed]
