"""Text files in, and files out, whole or not at all."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from axcal.core.errors import InputError
from axcal.formats import limits

_DATA = (".csv", ".tsv", ".json", ".jsonl", ".yaml", ".yml")
# Windows-1252 is valid UTF-8 by chance where a closing mark follows an accent, as in „Gruß“.
_MARK = "[\xa0“”‘’«»‹›…–—•®™´]"
_CONFLICT_MARKER = re.compile(r"(?:<{7}|>{7})(?: .*|\r)?")
_LOOKALIKE = re.compile(f"(?:(?<=[A-Z])[ÄÅ]|(?!È[™›])[Æ-ÍÒ-ß]|[àáã-ï]{_MARK}){_MARK}")


class TextFile:
    """A UTF-8 file, with or without a byte-order mark.

    A `table` may also be in the encodings that Excel saves: UTF-16 and Windows-1252.
    """

    def __init__(self, path: Path, *, table: bool = False) -> None:
        self.path, self.name = path, path.name
        size = check_file(path, limits.STREAMED_BYTES)
        may_differ = table and size <= limits.ANY_ENCODING_BYTES
        self._encoding = _table_encoding(path) if may_differ else "utf_8_sig"

    @contextmanager
    def open(self, newline: str | None = "") -> Iterator[TextIO]:
        try:
            with self.path.open(encoding=self._encoding, newline=newline) as file:
                if self.path.suffix.lower() in _DATA and file.read(3) == "```":
                    raise InputError(f"{self.name} line 1: remove the Markdown code fence (```)")
                file.seek(0)
                yield file
        except UnicodeDecodeError:
            raise _not_utf8(self.path) from None

    def read(self, limit: int = limits.WHOLE_BYTES) -> str:
        """All the text, with LF line ends, if the file has at most `limit` bytes."""
        check_file(self.path, limit)
        with self.open(newline=None) as file:
            return file.read()

    def lines(self) -> Iterator[str]:
        """Each line with its own ending, never holding more of one than the limit."""
        with self.open() as file:
            number = 0
            while line := file.readline(limits.ROW_CHARACTERS + 1):
                number += 1
                if len(line) > limits.ROW_CHARACTERS:
                    raise InputError(f"{self.name} line {number}: {limits.TOO_LONG}")
                yield line


def read_text(path: str | Path, *, limit: int = limits.WHOLE_BYTES) -> str:
    """The text of a UTF-8 file of at most `limit` bytes, with LF line ends."""
    return TextFile(Path(path)).read(limit)


def refuse_conflict(name: str, text: str, first_line: int = 1) -> None:
    """Refuse text that holds both sides of a merge. Markers in a code fence are an example."""
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return
    fenced = False
    for number, line in enumerate(text.split("\n"), first_line):
        fenced ^= line.startswith(("```", "~~~"))
        if not fenced and _CONFLICT_MARKER.fullmatch(line):
            raise InputError(
                f"{name} line {number}: a merge conflict is not resolved; keep the lines that are "
                "meant, and remove the markers (<<<<<<<, ======= and >>>>>>>)"
            )


def write_text(path: str | Path, text: str) -> None:
    """Write UTF-8 with LF line ends, making folders as needed."""
    with replacing(Path(path)) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")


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
    """Give a draft to write, which takes the place of `path` only if the block succeeds.

    The draft is in a folder of its own that git ignores, since a kill leaves it behind.
    """
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: cannot write over a folder or device; name a file")
    target = path.resolve()
    folder = target.with_name(f".axcal-{os.urandom(6).hex()}")
    draft = folder / "draft"
    try:
        try:
            folder.mkdir(parents=True)
            (folder / ".gitignore").write_bytes(b"*\n")
            draft.touch()
        except OSError as error:
            raise InputError(f"{path}: cannot write here ({error.strerror})") from None
        yield draft
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        if error.filename and Path(error.filename).parent != folder:
            raise  # About another file, such as the one that the rows come from.
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(f"{path}: cannot write ({cause}); the file is as it was") from None
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _table_encoding(path: Path) -> str:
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
    if match is None or (match.encoding == "cp1252" and _holds_utf8(str(match))):
        raise _not_utf8(path)
    return match.encoding.replace("utf_8", "utf_8_sig")


def _holds_utf8(text: str) -> bool:
    """UTF-8 with one stray byte is also valid Windows-1252, in which `ä` would read as `Ã¤`."""
    return not _LOOKALIKE.sub(" ", text).encode("cp1252").decode(errors="ignore").isascii()


def _not_utf8(path: Path) -> InputError:
    with path.open(encoding="utf-8", errors="surrogateescape") as file:
        for number, line in enumerate(iter(lambda: file.readline(limits.ROW_CHARACTERS), ""), 1):
            if stray := re.search("[\udc80-\udcff]", line):
                return InputError(
                    f"{path.name} line {number}: the byte 0x{ord(stray[0]) % 256:02X} is not "
                    "UTF-8; save the file as UTF-8, or retype that character"
                )
    return InputError(f"{path.name}: save the file as UTF-8")
