"""Changing a few values in a user's YAML or JSON file, and keeping its comments."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import StringIO
from pathlib import Path
from typing import Any

import yaml
from ruamel.yaml import YAML, ScalarNode
from ruamel.yaml.error import YAMLError
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.tokens import CommentToken
from ruamel.yaml.util import load_yaml_guess_indent

from axcal.core.errors import InputError
from axcal.formats.documents import Keys, YamlTree
from axcal.formats.files import read_text, replacing


class SettingsEditor:
    """Makes each change twice: to the document as it is written, and to the data that it means."""

    def __init__(self, text: str, name: str) -> None:
        self._text, self._name, self._before = text, name, YamlTree(name)
        self._meant = self._before.read(text)
        self._is_json = bool(re.match(r'\s*\{\s*"', text))
        self._yaml = YAML()
        self._yaml.Resolver = _AsWritten
        self._yaml.preserve_quotes = self._yaml.brace_single_entry_mapping_in_flow_sequence = True
        self._yaml.explicit_start, self._yaml.width = text.startswith("---"), 2**31
        try:
            source = text.replace("\t", " ") if self._is_json else text
            self._document, indent, offset = load_yaml_guess_indent(source, yaml=self._yaml)
        except YAMLError:
            raise self._refusal() from None
        self._yaml.indent(indent if offset is None else offset or 2, indent, offset)

    def set(self, at: Keys, key: str, value: object, after: Sequence[str] = ()) -> None:
        """Set `key` in the mapping `at`. A new key follows the last of `after`, or comes last."""
        written, meant = self._document, self._meant
        for step in at:
            written, meant = written[step], meant[step]
        meant[key] = value
        self._before.spellings.pop((*at, key), None)
        own = [name for name, _ in written.non_merged_items()]
        earlier = [name for name in after if name in own]
        if key in own or not earlier:
            written[key] = self._written(value)
        else:
            written.insert(own.index(earlier[-1]) + 1, key, self._written(value))
            _move_comments(written, earlier[-1], key)

    def append(self, key: str, value: object) -> None:
        """Add to the list under a key at the top of the file."""
        self._meant[key].append(value)
        written = self._document[key]
        written.append(self._written(value))
        _move_comments(written, len(written) - 2, len(written) - 1)

    def rename(self, old: str, new: str) -> None:
        """Give a key at the top of the file another name."""
        self._meant = {new if key == old else key: value for key, value in self._meant.items()}
        self._document.insert(list(self._document).index(old), new, self._document[old])
        if comments := self._document.ca.items.pop(old, None):
            self._document.ca.items[new] = comments
        del self._document[old]

    def text(self) -> str:
        """The new text. It is refused if it does not read back as meant, or has lost a comment."""
        text, after = self._dump(), YamlTree(self._name)
        if after.read(text) != self._meant:
            raise self._refusal()
        if any(after.spellings.get(k, was) != was for k, was in self._before.spellings.items()):
            raise self._refusal()
        if not self._comments(self._text) <= self._comments(text):
            raise self._refusal()
        return text

    @staticmethod
    def _comments(text: str) -> Counter[str]:
        """A `#` in a value is no comment. The first line of a block of text may have one."""
        text, found, end = text.replace("\t", " "), [], 0
        for token in yaml.scan(text, yaml.SafeLoader):
            if isinstance(token, yaml.ScalarToken):
                start = token.start_mark.index
                stop = (text + "\n").index("\n", start) if token.style in ("|", ">") else start
                found += re.findall("#.*", text[end:stop])
                end = token.end_mark.index
        return Counter(map(str.rstrip, found + re.findall("#.*", text[end:])))

    def _dump(self) -> str:
        if self._is_json:
            indent = re.search(r"\n([ \t]+)", self._text)
            marked = self._numbers_marked(self._meant, ())
            text = json.dumps(marked, ensure_ascii=False, indent=indent and indent[1])
            text = re.sub(r'"\\u0000([-+.\w]+)"', r"\1", text)
            return text + self._text[len(self._text.rstrip()) :]
        self._yaml.dump(self._document, stream := StringIO())
        return stream.getvalue()

    def _numbers_marked(self, value: Any, keys: Keys) -> Any:
        """Each number as it was spelled, such as `0.70`, in text that starts with a NUL."""
        if isinstance(value, dict):
            return {key: self._numbers_marked(part, (*keys, key)) for key, part in value.items()}
        if isinstance(value, list):
            return [self._numbers_marked(part, (*keys, at)) for at, part in enumerate(value)]
        spelled = self._before.spellings.get(keys)
        return f"\0{spelled}" if isinstance(value, float) and spelled else value

    def _written(self, value: object) -> Any:
        return self._yaml.load(json.dumps(value, ensure_ascii=False))

    def _refusal(self) -> InputError:
        return InputError(f"{self._name}: the change would reach another value, or a comment")


@contextmanager
def editing(path: Path) -> Iterator[SettingsEditor]:
    """Edit a file in place, whole or not at all. Its line ends and byte-order mark stay."""
    editor = SettingsEditor(read_text(path), path.name)
    yield editor
    old = path.read_bytes().decode()
    encoding = "utf-8-sig" if old.startswith("\ufeff") else "utf-8"
    with replacing(path) as draft:
        draft.write_text(editor.text(), encoding, newline="\r\n" if "\r" in old else "\n")


class _AsWritten(VersionedResolver):
    """Takes each scalar for text, so that `True`, `null` and `+3` are written back as they were."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        is_text = kind is ScalarNode and value not in ("", "<<")
        return self.DEFAULT_SCALAR_TAG if is_text else super().resolve(kind, value, implicit)


def _move_comments(parent: Any, previous: str | int, new: str | int) -> None:
    """ruamel.yaml keeps the comment lines below an entry with it. They belong below the new one."""
    slot = 0 if isinstance(parent, list) else 2
    if comment := parent.ca.items.get(previous, [None] * 4)[slot]:
        beside, _, below = comment.value.partition("\n")
        comment.value = f"{beside}\n"
        parent.ca.items[new] = [None] * 4
        parent.ca.items[new][slot] = CommentToken(f"\n{below}", comment.start_mark)
