"""Text files in, whatever saved them, and files out, whole or not at all."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from axcal.core.errors import InputError
from axcal.formats import limits

_DATA = (".csv", ".tsv", ".json", ".jsonl", ".yaml", ".yml")


def read_text(path: str | Path, *, limit: int = limits.WHOLE_BYTES) -> str:
    """The text of a file of at most `limit` bytes, with LF line ends."""
    with open_text(Path(path), limit=limit, newline=None) as file:
        text = file.read()
    if not text.isascii():
        try:
            check_encoding(Path(path))
        except InputError as error:  # Refusing a rubric or a prompt would void its certificates.
            logging.getLogger(__name__).warning("%s. For now it is read as Windows-1252.", error)
    return text


def write_text(path: str | Path, text: str) -> None:
    """Write UTF-8 with LF line ends, making folders as needed."""
    with replacing(Path(path)) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")


@contextmanager
def open_text(path: Path, *, limit: int, newline: str | None = "") -> Iterator[TextIO]:
    """Open UTF-8, UTF-16 with its byte-order mark, or Windows-1252."""
    encoding = _encoding(path) if check_file(path, limit) <= limits.ANY_ENCODING_BYTES else "utf_8"
    try:
        with path.open(encoding=encoding.replace("utf_8", "utf_8_sig"), newline=newline) as file:
            if path.suffix.lower() in _DATA and file.read(3) == "```":
                raise InputError(f"{path.name} line 1: remove the Markdown code fence (```)")
            file.seek(0)
            yield file
    except UnicodeDecodeError:
        raise _not_utf8(path) from None


def check_encoding(path: Path) -> None:
    """Refuse UTF-8 with a few stray bytes, which Windows-1252 would garble without a word."""
    if path.stat().st_size <= limits.ANY_ENCODING_BYTES and _encoding(path) == "cp1252":
        from ftfy import fix_encoding

        lines = path.read_text("cp1252").split("\n")
        if any(fix_encoding(line) != line for line in lines if not line.isascii()):
            raise _not_utf8(path)


def check_file(path: Path, limit: int) -> int:
    """The size of a file that exists, can be read and is within `limit` bytes."""
    if not path.is_file():
        cause = "expected a file, not a folder or device" if path.exists() else "no such file"
        raise InputError(f"{path}: {cause}")
    if not os.access(path, os.R_OK):
        raise InputError(f"{path}: no permission to read it")
    size = path.stat().st_size
    limits.check_bytes(path.name, size, limit)
    return size


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write, which takes the place of `path` only if the block succeeds."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: cannot write over a folder or device; name a file")
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch()
    except OSError as error:
        raise InputError(f"{path}: cannot write here ({error.strerror})") from None
    try:
        yield draft
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _encoding(path: Path) -> str:
    from charset_normalizer import from_bytes

    # So small a sample turns off guessing by how the text looks: valid UTF-8 is always UTF-8.
    match = from_bytes(
        path.read_bytes(),
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=100,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise _not_utf8(path)
    return match.encoding


def _not_utf8(path: Path) -> InputError:
    with path.open(encoding="utf-8", errors="surrogateescape") as file:
        lines = enumerate(iter(lambda: file.readline(limits.ROW_CHARACTERS), ""), 1)
        found = ((n, stray) for n, line in lines if (stray := re.search("[\udc80-\udcff]", line)))
        for number, stray in found:
            return InputError(
                f"{path.name} line {number}: the byte 0x{ord(stray[0]) % 256:02X} is not UTF-8; "
                "retype that character, or save the file as UTF-8"
            )
    return InputError(f"{path.name}: not UTF-8, UTF-16 or Windows-1252 text; save it as UTF-8")
