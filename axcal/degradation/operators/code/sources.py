"""The code of an item, in its files or in the calls that wrote it, parsed with tree-sitter."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pkgutil import resolve_name
from textwrap import dedent

from tree_sitter import Language, Node, Parser

from axcal.core.items import Item
from axcal.core.messages import ToolCall, as_messages
from axcal.degradation.operators.base import Declined

GRAMMARS = {
    "py": "tree_sitter_python:language",
    "ts": "tree_sitter_typescript:language_typescript",
    "tsx": "tree_sitter_typescript:language_tsx",
    "cs": "tree_sitter_c_sharp:language",
}
_ALIASES = {"js": "tsx", "jsx": "tsx", "mjs": "ts", "cjs": "ts", "mts": "ts"}
_PATH = re.compile(r"(?i)(?:target_?|relative_?)?(?:file_?)?(?:path|file|file_?name)")
_WRITTEN = re.compile(r"(?i)(?:file_?)?(?:contents?|text)|code")
_INSERTED = re.compile(r"(?i)new(?:_?(?:str|string|text))?|replace(?:ment)?")


@dataclass(frozen=True)
class Source:
    """A file, or the part of one that the call in the response's message `at` wrote as `key`."""

    path: str
    text: str
    at: int = -1
    key: str = ""

    @property
    def language(self) -> str:
        suffix = self.path.rpartition(".")[2]
        return _ALIASES.get(suffix, suffix)

    @property
    def is_test(self) -> bool:
        return bool(re.search(r"(?i:(?:^|[\W_])(?:(?:conf)?tests?|spec)[\W_])|Tests?\.", self.path))

    @cached_property
    def root(self) -> Node | None:
        """The syntax tree; None for another language, or for code that does not parse."""
        if self.language not in GRAMMARS:
            return None
        parser = Parser(Language(resolve_name(GRAMMARS[self.language])()))
        root = parser.parse(self.text.encode(errors="surrogatepass")).root_node
        # The grammar lets wrong indentation pass.
        sound = not root.has_error and (self.language != "py" or _is_python(dedent(self.text)))
        return root if sound else None

    def find(self, *types: str) -> list[Node]:
        return list(within(self.root, *types)) if self.root else []

    def edited(self, start: int, end: int, new: str) -> str:
        """The text with a range of bytes replaced, in the file's own line ends."""
        data = self.text.encode(errors="surrogatepass")
        new = re.sub(r"\r?\n", "\r\n" if "\r\n" in self.text else "\n", new)
        changed = data[:start] + new.encode(errors="surrogatepass") + data[end:]
        return changed.decode(errors="surrogatepass")


def sources(item: Item, *, tests: bool = False) -> list[Source]:
    """What was written last to each path. Tests stand apart: other standards hold for them."""
    found = {path: [Source(path, text)] for path, text in sorted(item.files.items())}
    for at, message in enumerate(as_messages(item.response, "assistant")):
        for call in message.tool_calls:
            for key, text in _texts(call).items() if (path := path_of(call)) else ():
                if _WRITTEN.fullmatch(key):
                    found[path] = [Source(path, text, at, key)]
                elif _INSERTED.fullmatch(key):
                    found.setdefault(path, []).append(Source(path, text, at, key))
    return [source for parts in found.values() for source in parts if source.is_test == tests]


def with_source(item: Item, source: Source, text: str) -> Item:
    """The item with a source changed, and with the same change wherever its lines are shown."""
    if source.root and not replace(source, text=text).root:
        raise Declined("the edited code would not parse")
    old, new = _changed_lines(source.text, text)
    messages = list(as_messages(item.response, "assistant"))
    for at, message in enumerate(messages):
        calls = []
        for call in message.tool_calls:
            texts = _texts(call) if path_of(call) == source.path else {}
            if at == source.at and texts.get(source.key) == source.text:
                changes = {source.key: text}
            elif at < source.at:
                changes = {}
            else:
                changes = {key: part.replace(old, new) for key, part in texts.items()}
                if any(texts[k] in source.text and part not in text for k, part in changes.items()):
                    raise Declined("a later edit rests on the changed lines")
            arguments = {**call.arguments, **changes} if changes else call.arguments  # type: ignore[dict-item]
            calls.append(replace(call, arguments=arguments))
        shown = (
            message.content
            if at < source.at or message.role == "user"
            else message.content.replace(old, new)
        )
        messages[at] = replace(message, content=shown, tool_calls=tuple(calls))
    files = dict(item.files)
    if source.path in files:
        files[source.path] = text if source.at < 0 else files[source.path].replace(old, new)
        if files == item.files:
            raise Declined("the file no longer holds what the call wrote")
    plain = isinstance(item.response, str)
    return replace(item, response=messages[0].content if plain else tuple(messages), files=files)


def path_of(call: ToolCall) -> str:
    return next((text for key, text in _texts(call).items() if _PATH.fullmatch(key)), "")


def within(node: Node, *types: str) -> Iterator[Node]:
    """The nodes of some types at or under a node, in the order of the text."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        waiting += node.children[::-1]
        if node.type in types:
            yield node


def text_of(node: Node | None) -> str:
    return ((node and node.text) or b"").decode(errors="surrogatepass")


def _texts(call: ToolCall) -> dict[str, str]:
    arguments = call.arguments if isinstance(call.arguments, dict) else {}
    return {key: value for key, value in arguments.items() if isinstance(value, str)}


def _changed_lines(before: str, after: str) -> tuple[str, str]:
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    for end in (0, -1):
        while min(len(old), len(new)) > 1 and old[end] == new[end]:
            del old[end], new[end]
    return "".join(old).strip(), "".join(new).strip()


def _is_python(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            return bool(ast.parse(text))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
