"""A user's module and the local modules that it imports: read once, then hashed and run.

The code that runs is the very text that was hashed. It is imported below a package named for that
text, so an edited file is never served from a cache, and two projects' modules never mix.
"""

import ast
import builtins
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from importlib.util import decode_source, resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

from axcal.core.digest import digest


@dataclass(frozen=True)
class Snapshot(Loader):
    """`sources` maps paths below `root` to their text. It is also their finder and loader."""

    module: str
    name: str
    root: Path
    sources: dict[str, str]
    also: str = ""  # A digest of the other modules that it imports.

    @classmethod
    def take(cls, module: str, name: str, folder: Path) -> "Snapshot":
        """Read a module from the folder, or else from the import path, without running it."""
        top = module.partition(".")[0]
        root = next((r for r in (folder, *roots(top)) if file_of(module, r)), None)
        if root is None:
            raise ValueError(f"no module {module!r} in {folder} or on the import path")
        sources: dict[str, str] = {}
        waiting = [module]
        while waiting:
            current = waiting.pop()
            parent = current.rpartition(".")[0]
            waiting += [parent] if parent else []
            path = file_of(current, root)
            # A judge's own package is part of it. The libraries installed beside that are not.
            foreign = current.partition(".")[0] != top and is_installed(root)
            if path and path not in sources and not foreign:
                try:
                    sources[path] = decode_source((root / path).read_bytes())
                    tree = ast.parse(sources[path], path)
                except (OSError, SyntaxError, ValueError) as error:
                    raise ValueError(f"cannot read {path}: {error}") from None
                waiting += imports(tree, current if path.endswith("/__init__.py") else parent)
        return cls(module, name, root.resolve(), dict(sorted(sources.items())))

    @cached_property
    def package(self) -> str:
        return f"_axcal_{digest([str(self.root), self.sources, self.also])[:16]}"

    def install(self) -> str:
        """Make the snapshot importable, and return the name to import its function by."""
        if is_installed(self.root):
            return f"{self.module}:{self.name}"
        if self.package not in sys.modules:
            sys.meta_path.insert(0, self)
        return f"{self.package}.{self.module}:{self.name}"

    def unbound_imports(self) -> list[Path]:
        """Files below the root that the loaded code reached by another way, as `sys.path`."""
        names = {n for text in self.sources.values() for n in imports(ast.parse(text), "")}
        names |= {name.rpartition(".")[0] for name in names}
        loaded = (sys.modules.get(name) for name in names if name.partition(".")[0] != "axcal")
        files = {Path(f).resolve() for m in loaded if (f := getattr(m, "__file__", None))}
        files -= {self.root / path for path in self.sources}
        return sorted(f for f in files if f.is_relative_to(self.root) and not is_installed(f))

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, _, module = name.partition(".")
        if package != self.package:
            return None
        stem = module.replace(".", "/")
        is_package = not module or any(file.startswith(f"{stem}/") for file in self.sources)
        file = next((f for f in (f"{stem}/__init__.py", f"{stem}.py") if f in self.sources), None)
        if not (file or is_package):
            return None
        return ModuleSpec(name, self, loader_state=file, is_package=is_package)

    def exec_module(self, module: ModuleType) -> None:
        if module.__spec__ and (file := module.__spec__.loader_state):
            module.__file__ = str(self.root / file)
            vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
            exec(compile(self.sources[file], module.__file__, "exec"), vars(module))

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        top = name.partition(".")[0]
        if level or not any(file.startswith((f"{top}.py", f"{top}/")) for file in self.sources):
            return __import__(name, globals, locals, fromlist, level)
        module = __import__(f"{self.package}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{self.package}.{top}"]


def is_installed(path: Path) -> bool:
    """True for the standard library's and installed packages' files."""
    in_a_package = bool({"site-packages", "dist-packages"} & set(path.parts))
    return in_a_package or path.is_relative_to(Path(ast.__file__).parent)


def roots(top: str) -> Iterator[Path]:
    """Folders that hold a top-level module, an editable install's included."""
    for finder in sys.meta_path:
        if spec := finder.find_spec(top, None):
            for place in spec.submodule_search_locations or [spec.origin or ""]:
                yield Path(place).parent


def file_of(module: str, root: Path) -> str | None:
    stem = module.replace(".", "/")
    if stem.partition("/")[0] == "axcal":
        return None
    return next((f for f in (f"{stem}/__init__.py", f"{stem}.py") if (root / f).is_file()), None)


def imports(tree: ast.AST, package: str) -> Iterator[str]:
    """Every name that may be a module, wherever in the file it is imported."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            try:
                base = resolve_name("." * node.level + (node.module or ""), package)
            except ImportError:  # Running the module reports this, with its line.
                continue
            yield from (f"{base}.{alias.name}" for alias in node.names)
