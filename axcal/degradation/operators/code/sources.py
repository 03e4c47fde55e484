"""The code of an item, in its files or in the calls that wrote it, parsed with tree-sitter."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pkgutil import resolve_name
from textwrap import dedent
from typing import Any

from tree_sitter import Language, Node, Parser

from axcal.core.items import Item
from axcal.core.messages import ToolCall, as_messages
from axcal.degradation.operators.base import Declined, in_form_of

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

    @property
    def data(self) -> bytes:
        return self.text.encode(errors="surrogatepass")

    @cached_property
    def root(self) -> Node | None:
        """The syntax tree; None for another language, or for code that does not parse."""
        if self.language not in GRAMMARS:
            return None
        parser = Parser(Language(resolve_name(GRAMMARS[self.language])()))
        root = parser.parse(self.data).root_node
        # The grammar lets wrong indentation pass.
        sound = not root.has_error and (self.language != "py" or _is_python(dedent(self.text)))
        return root if sound else None

    def find(self, *types: str) -> list[Node]:
        return list(within(self.root, *types)) if self.root else []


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

    def carried_into(call: ToolCall, at: int) -> ToolCall:
        texts = _texts(call) if path_of(call) == source.path else {}
        if at == source.at and texts.get(source.key) == source.text:
            changes = {source.key: text}
        else:
            changes = {key: part.replace(old, new) for key, part in texts.items()}
            if any(texts[key] in source.text and changes[key] not in text for key in texts):
                raise Declined("a later edit rests on the changed lines")
        return replace(call, arguments=_arguments(call) | changes) if changes else call

    messages = list(as_messages(item.response, "assistant"))
    for at, message in enumerate(messages):
        if at >= source.at:
            said = message.content if message.role == "user" else message.content.replace(old, new)
            calls = tuple(carried_into(call, at) for call in message.tool_calls)
            messages[at] = replace(message, content=said, tool_calls=calls)
    files = dict(item.files)
    if source.path in files:
        files[source.path] = text if source.at < 0 else files[source.path].replace(old, new)
        if files == item.files:
            raise Declined("the file no longer holds what the call wrote")
    return replace(item, response=in_form_of(item.response, messages), files=files)


def with_bytes(item: Item, source: Source, start: int, end: int, new: str) -> Item:
    """`with_source`, for a range of bytes that is replaced in the file's own line ends."""
    new = re.sub(r"\r?\n", "\r\n" if "\r\n" in source.text else "\n", new)
    changed = source.data[:start] + new.encode(errors="surrogatepass") + source.data[end:]
    return with_source(item, source, changed.decode(errors="surrogatepass"))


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


def _arguments(call: ToolCall) -> dict[str, Any]:
    return call.arguments if isinstance(call.arguments, dict) else {}


def _texts(call: ToolCall) -> dict[str, str]:
    return {key: value for key, value in _arguments(call).items() if isinstance(value, str)}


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
