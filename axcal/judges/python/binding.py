"""What a Python judge depends on beyond its own files. Each such thing is bound, or is named."""

import ast
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.util import decode_source
from pathlib import Path
from types import CodeType

from axcal.core.digest import digest
from axcal.core.notes import Note
from axcal.judges.base import TEXT_SEPARATOR
from axcal.judges.paths import digest_files, files_in
from axcal.judges.python.callables import Description
from axcal.judges.python.modules import Snapshot, file_of, imports, is_installed, roots
from axcal.judges.python.uses import IMPORTERS, UNNAMED, uses_of
from axcal.models.keys import names_a_secret, salted_hash

_FOLDER = re.compile(r"(?:\./)?\w[\w-]{1,40}(?:/[\w-]{1,40}){0,3}/?")
_TEXT_FILE = re.compile(r"[\w ./-]{1,200}\.(?:txt|md|prompt\w*|j2|jinja2?|ya?ml|json|toml)")
_LARGEST_PROMPT = 2**24
_imported_as: dict[Path, str] = {}
_set_on_import: dict[tuple[str, str], str | None] = {}
"""What a variable was before a judge's module gave it this value."""


class Binding:
    """Found from the code alone, so that `verify` comes to the same result without running it."""

    def __init__(self, code: Snapshot | Description, folder: Path, depends_on: Sequence[Path]):
        self._code, self._folder = code, folder
        self._listed = [file.resolve() for path in depends_on for file in files_in(path).values()]
        self._listed_code = [file for file in self._listed if file.suffix == ".py"]
        self._sources = {file: _text(file) for file in self._listed_code}
        self._outside: dict[Path, str] = {}  # Modules found here, with their short paths.
        self._unfound: set[str] = set()
        if isinstance(code, Snapshot):
            self._sources |= {code.root / path: text for path, text in code.sources.items()}
        self._follow_imports()

    def digests(self) -> dict[str, str]:
        modules = {f"module {n}": digest(self._sources[f]) for f, n in self._outside.items()}
        objects = self._code.objects if isinstance(self._code, Description) else {}
        return dict(sorted((modules | {f"object {n}": d for n, d in objects.items()}).items()))

    def reads(self, ignore: set[str], salt: str) -> dict[str, str]:
        """Hashes of the variables and text files that the code names, less those to `ignore`."""
        hashes = {
            f"variable {name}": salted_hash(self._value_of(name), f"{salt} {name}")
            for name in sorted(self._uses.variables - UNNAMED - ignore)
        }
        files: dict[str, list[str]] = {}
        for name, content in digest_files(self._named_files(ignore)):
            files.setdefault(f"file {name}", []).append(content)
        return hashes | {name: digest(sorted(files[name])) for name in sorted(files)}

    def text(self, ignore: set[str]) -> str:
        """The judge's string values, and the text files that it depends on."""
        files = (*self._listed, *self._named_files(ignore))
        listed = [_text(file) for file in files if file not in self._sources]
        return TEXT_SEPARATOR.join(["", *sorted(self._uses.strings), *listed, ""])

    def caveats(self, function: str, ignore: set[str]) -> list[Note]:
        """What the code reaches for that is not bound, less the names to `ignore`."""
        uses, notes = self._uses, []
        bound = {name for file in self._sources for name in (file.stem, file.parent.name)}
        scripts = [Path(text).name for text in uses.strings if re.fullmatch(r".{1,200}\.py", text)]
        loaders = {*uses.loaders, *scripts} if uses.loaders and not self._listed_code else set()
        objects = self._code.unbound if isinstance(self._code, Description) else frozenset()
        if names := sorted(self._unfound - bound - ignore):
            notes.append(Note("unbound_imports", function=function, names=names))
        if names := sorted(loaders - ignore):
            notes.append(Note("unbound_loaders", function=function, names=names))
        if names := sorted(uses.variables & UNNAMED - ignore):
            notes.append(Note("unbound_variables", function=function, names=names))
        if names := sorted(objects - ignore):
            notes.append(Note("unbound_objects", function=function, names=names))
        return notes

    def drop_stale_modules(self) -> None:
        """Have Python import bound modules anew if one was edited since, as in a notebook."""
        now = {file: digest(self._sources[file]) for file in (*self._outside, *self._listed_code)}
        if any(_imported_as.get(file, text) != text for file, text in now.items()):
            for name, module in list(sys.modules.items()):
                if Path(str(getattr(module, "__dict__", {}).get("__file__"))) in now:
                    del sys.modules[name]
        _imported_as.update(now)

    def _follow_imports(self) -> None:
        held = self._code if isinstance(self._code, Description) else None
        codes, names, read = list(held.codes) if held else [], set[str](), set[Path]()
        while True:
            for file in self._sources.keys() - read:
                read.add(file)
                with suppress(SyntaxError, ValueError):  # Running it reports this, with its line.
                    tree = ast.parse(self._sources[file])
                    names.update(imports(tree, ""))
                    codes.append(_compiled(tree))
            self._uses = uses_of(codes, held.strings if held else ())
            for name in sorted(names | self._uses.imports | self._likely_imports()):
                self._look_for(name)
            if read == self._sources.keys():
                return

    def _likely_imports(self) -> set[str]:
        """Where a module's name is computed, the project's modules that a string opens."""
        if self._uses.loaders.isdisjoint(IMPORTERS) or not isinstance(self._code, Snapshot):
            return set()
        root = self._code.root
        stems = [text for text in self._uses.strings if re.fullmatch(r"\w[\w.]{2,80}", text)]
        files = (file for stem in stems for file in root.glob(stem.replace(".", "/") + "*.py"))
        return {".".join(file.relative_to(root).with_suffix("").parts) for file in files}

    def _look_for(self, module: str) -> None:
        top = module.partition(".")[0]
        if not top or top in sys.stdlib_module_names or top == "axcal":
            return
        own = [self._code.root] if isinstance(self._code, Snapshot) else []
        places = list(roots(top))
        installed = any(map(is_installed, places))
        # What a changed import path reaches depends on whether the judge has run yet.
        for root in own + ([] if self._uses.changes_import_path else places):
            if (path := file_of(module, root)) and not is_installed(root):
                if root.resolve() / path not in self._sources:
                    with suppress(ValueError):
                        self._add(Snapshot.take(module, "", root))
                return
        local = any((root / top).is_dir() or file_of(top, root) for root in own)
        if self._uses.changes_import_path and not (installed or local):
            self._unfound.add(top)

    def _add(self, found: Snapshot) -> None:
        for path, text in found.sources.items():
            if (file := found.root / path) not in self._sources:
                self._sources[file], self._outside[file] = text, path

    def _value_of(self, variable: str) -> str | None:
        """The same before the judge has been imported, as in `verify`, and after."""
        value = os.environ.get(variable)
        if value is not None:
            value = _set_on_import.get((variable, value), value)
        if value is None and self._uses.reads_dotenv:
            start = self._code.root if isinstance(self._code, Snapshot) else self._folder
            files = (folder / ".env" for folder in (start, *start.parents))
            with suppress(ImportError, StopIteration):  # Running it reports a missing package.
                read = import_module("dotenv").dotenv_values
                value = read(next(filter(Path.is_file, files))).get(variable)
        return value

    def _named_files(self, ignore: set[str]) -> list[Path]:
        """Prompts and settings whose names the code spells out, and so may read."""
        if isinstance(self._code, Snapshot):
            folders = {self._code.root, *(file.parent for file in self._sources)}
        else:
            folders = {self._folder} if self._uses.reads_files else set()
        names = filter(_TEXT_FILE.fullmatch, self._uses.strings - self._uses.written)
        files = {(folder / name).resolve() for name in names for folder in folders}
        if self._uses.reads_files:
            # A loader's folder, or one in which the name of the file is computed.
            stems = (text.strip("/") for text in self._uses.strings if _FOLDER.fullmatch(text))
            inside = (file for stem in stems for at in folders for file in at.glob(f"{stem}/*"))
            files |= {file.resolve() for file in inside if _TEXT_FILE.fullmatch(file.name)}
        left_out = ignore | {Path(name).name for name in self._uses.written}
        return sorted(
            file
            for file in files - set(self._listed)
            if file.is_file()
            and not (is_installed(file) or file.name in left_out or names_a_secret(file.stem))
        )


@contextmanager
def noting_the_environment() -> Iterator[None]:
    """Remember the variables that an import sets, which are the code's doing and not the user's."""
    before = dict(os.environ)
    yield
    for name, value in os.environ.items() - before.items():
        _set_on_import[name, value] = before.get(name)


def _compiled(tree: ast.Module) -> CodeType:
    """Without the block that runs only as a script, which is no part of the judge."""
    tree.body = [
        node
        for node in tree.body
        if not (isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'")
        or node.orelse
    ]
    return compile(tree, "<judge>", "exec", dont_inherit=True)


def _text(file: Path) -> str:
    with suppress(OSError, SyntaxError, ValueError):
        if file.stat().st_size <= _LARGEST_PROMPT:
            data = file.read_bytes()
            return decode_source(data) if file.suffix == ".py" else data.decode(errors="replace")
    return ""
