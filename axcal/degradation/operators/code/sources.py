"""Finding and replacing parts of the Python files of an item, with their layout kept."""

import ast
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias, TypeVar

from axcal.core.items import Item
from axcal.degradation.operators.base import Declined

Node: TypeAlias = ast.stmt | ast.expr | ast.ExceptHandler | ast.keyword
N = TypeVar("N", bound=ast.AST)


@dataclass(frozen=True, slots=True)
class Module:
    path: str
    text: str
    tree: ast.Module

    def find(self, kind: type[N]) -> list[N]:
        return within([self.tree], kind)

    def imports(self, name: str) -> bool:
        """True when a plain `import` binds this name, and nothing else does."""
        aliases = [alias for node in self.find(ast.Import) for alias in node.names]
        bound = [n.id for n in self.find(ast.Name) if isinstance(n.ctx, ast.Store)]
        bound += [argument.arg for argument in self.find(ast.arg)]
        return name not in bound and any(a.name == name and not a.asname for a in aliases)

    def edited(self, changes: Iterable[tuple[Node, Node, str]]) -> str:
        """The text with each stretch, from one node's start to another's end, replaced."""
        data = self.text.encode()  # Python counts columns in bytes.
        starts = [0]
        for line in data.splitlines(keepends=True):
            starts.append(starts[-1] + len(line))
        newline = "\r\n" if "\r\n" in self.text else "\n"
        for first, last, new in sorted(changes, key=lambda c: (-c[0].lineno, -c[0].col_offset)):
            start = starts[first.lineno - 1] + first.col_offset
            end = starts[(last.end_lineno or 0) - 1] + (last.end_col_offset or 0)
            data = data[:start] + new.replace("\n", newline).encode() + data[end:]
        return data.decode()


def modules(item: Item) -> Iterator[Module]:
    """The item's Python files that parse. Tests are left out: other standards hold for them."""
    for path, text in sorted(item.files.items()):
        if path.endswith(".py") and not is_test(path) and (tree := parsed(text)):
            yield Module(path, text, tree)


def is_test(path: str) -> bool:
    words = path.lower().replace(".", "/").replace("_", "/").split("/")
    return not {"test", "tests", "conftest", "spec"}.isdisjoint(words)


def within(nodes: Iterable[ast.AST], kind: type[N]) -> list[N]:
    return [inner for node in nodes for inner in ast.walk(node) if isinstance(inner, kind)]


def dotted(node: ast.AST) -> str:
    """`os.path.join` for that expression; a part that is not a name is left empty."""
    if isinstance(node, ast.Attribute):
        return f"{dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def with_file(item: Item, path: str, text: str) -> Item:
    """The item with one file changed, also where the response shows that file whole."""
    if path.endswith(".py") and not parsed(text):
        raise Declined("the edited file would not parse")
    response = item.response
    if isinstance(response, str):
        response = response.replace(item.files[path].strip(), text.strip())
    return replace(item, response=response, files={**item.files, path: text})


def parsed(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
