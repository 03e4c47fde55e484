"""Reading the images of a table's rows. No address is fetched, and no path leaves the folder."""

import hashlib
import io
import re
import warnings
from base64 import b64decode
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.messages import IMAGE_NAME, Content, Image, Message
from axcal.core.text import shorten
from axcal.formats import limits
from axcal.formats.layouts import column_setting
from axcal.formats.transcripts.parts import image_source, is_image

_TYPES = {"PNG": "image/png", "JPEG": "image/jpeg", "WEBP": "image/webp", "GIF": "image/gif"}
_ADDRESS = re.compile(r"(?i)[a-z][a-z0-9+.-]+://|//")
_LIKE_AN_IMAGE = re.compile(r"(?i)^data:image/|\.(?:png|jpe?g|webp|gif)$")


class ImageReader:
    """Gathers the images of one row after another.

    Args:
        folder: Where paths start. With None, no image is read, and each is only named.
        strict: Otherwise an image in a message that cannot be read is only named.
    """

    def __init__(self, folder: Path | None, *, strict: bool = True) -> None:
        self.folder, self.strict = folder and folder.resolve(), strict
        self._found: dict[str, Image] = {}

    def begin(self, cell: object) -> None:
        """Start a row, with the images that its `images` cell lists."""
        self._found = {}
        for source in _listed(cell) if cell else ():
            self._read(image_source(source), inline=False)

    def named_in(self, content: Content, unread: Counter[str]) -> Content:
        """Messages with each image's name in its place. `unread` counts those not read."""
        if isinstance(content, str):
            return content
        return tuple(self._named(m, unread) if m.images else m for m in content)

    def in_list(self, cell: object) -> object:
        """A list of passages, with the name of each image part in its place."""
        if not (self.folder and isinstance(cell, list)):
            return cell
        return [self._read(image_source(p), inline=True) if is_image(p) else p for p in cell]

    def attach(self, item: Item) -> Item:
        """The item with the row's images. A listed one is a message's if a text has its name."""
        if not self._found:
            return item
        named = IMAGE_NAME.findall(str(item.content()))
        found = (replace(i, inline=i.inline or i.name in named) for i in self._found.values())
        return replace(item, images=tuple(found))

    def _named(self, message: Message, unread: Counter[str]) -> Message:
        done, rest = "", message.content
        for kind, source in message.images:
            before, name, rest = rest.partition(f"[{kind}]")
            with suppress(*(() if self.strict else (InputError,))):
                name = self._read(source, inline=True) if self.folder else name
            unread.update([kind] if name == f"[{kind}]" else [])
            done += before + name
        return replace(message, content=done + rest, images=())

    def _read(self, source: str, *, inline: bool) -> str:
        """Take in an image, and return its name."""
        assert self.folder
        try:
            image = replace(_image_at(source.strip(), self.folder), inline=inline)
        except InputError as error:
            which = f"the image {shorten(source[:200], 60)!r}" if source else "an image"
            without = column_setting("images", "")
            raise InputError(f"{which} {error}. To judge without images, set {without}") from None
        self._found.setdefault(image.name, image)
        if len(self._found) > limits.IMAGES_AN_ITEM:
            raise InputError(f"it has more images than the limit of {limits.IMAGES_AN_ITEM}")
        return image.name


def looks_like_an_image(cell: object) -> bool:
    return isinstance(cell, str) and bool(_LIKE_AN_IMAGE.search(cell.strip()))


def _listed(cell: object) -> list[object]:
    """A spreadsheet's cell has several paths on lines of their own, or between semicolons."""
    if isinstance(cell, str) and not cell.startswith("data:"):
        cell = re.split(r"[\n;]", cell)
    entries = cell if isinstance(cell, list) else [cell]
    return [entry for entry in entries if entry is not None and str(entry).strip()]


def _image_at(source: str, folder: Path) -> Image:
    if not source:
        raise InputError("is not in the row, which must give a path or a data URL")
    if source[:5].lower() == "data:":
        try:
            data = b64decode(source.partition(",")[2] + "==", altchars=b"-_")
        except ValueError:
            raise InputError("is damaged: it is not base64") from None
        return _checked(data)
    if _ADDRESS.match(source):
        raise InputError("is an address, and axcal fetches none; save it beside the items")
    try:
        path = (folder / source.replace("\\", "/")).resolve()
    except (OSError, ValueError, RuntimeError):
        raise InputError("is neither a path nor a data URL") from None
    if not path.is_relative_to(folder):
        raise InputError(f"is outside the items' folder, {folder}; move it inside")
    try:
        if not path.is_file():
            raise InputError(f"is no file in {folder}")
        found = path.stat()
        return _in_file(path, found.st_size, found.st_ctime_ns)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None


@lru_cache(maxsize=2**16)
def _in_file(path: Path, size: int, changed: int) -> Image:
    """Kept until the file has `changed`, as rows share images and a table may be read twice."""
    if size > limits.IMAGE_BYTES:
        most = limits.IMAGE_BYTES // limits.MB
        raise InputError(f"has {size / limits.MB:,.1f} MB, which is over the limit of {most} MB")
    return replace(_checked(path.read_bytes()), source=path)


def _checked(data: bytes) -> Image:
    """Its size is checked before it is decoded, which shows that it is whole."""
    from PIL import Image as pillow
    from PIL import UnidentifiedImageError

    too_large = InputError(f"is over the limit of {limits.IMAGE_SIDE:,} pixels a side")
    try:
        with warnings.catch_warnings(action="ignore"):
            opened = pillow.open(io.BytesIO(data), formats=list(_TYPES))
            width, height = opened.size
            if max(width, height) > limits.IMAGE_SIDE:
                raise too_large
            kind = "JPEG" if opened.format == "MPO" else str(opened.format)  # As phones write it.
            if kind != "JPEG" and getattr(opened, "is_animated", False):
                raise InputError("is animated, and models see only one frame; save that frame")
            opened.draft("L", (1, 1))
            opened.load()
    except pillow.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise InputError("is damaged, or is not PNG, JPEG, WebP or GIF") from None
    except InputError:
        raise
    except Exception as error:  # Each of its decoders raises its own kinds.
        raise InputError(f"is damaged: {error}") from None
    sha256 = hashlib.sha256(data).hexdigest()
    return Image(sha256=sha256, media_type=_TYPES[kind], width=width, height=height, source=data)
