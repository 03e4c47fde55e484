"""The one message model that every transcript format is read into, and images."""

import hashlib
import json
import re
from base64 import b64decode, b64encode
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path
from typing import Any, Literal, TypeAlias

from axcal.core.errors import InputError

Role: TypeAlias = Literal["system", "user", "assistant", "tool"]

IMAGE_NAME = re.compile(r"\[image [a-p]{12}\]")
_LETTERS = str.maketrans("0123456789abcdef", "abcdefghijklmnop")  # A digit would be a figure.
_PATCH = 28
_FEWEST_TOKENS = 85


@dataclass(frozen=True, slots=True)
class ToolCall:
    """`arguments` is an object, or the agent's own text where that was not a JSON object."""

    id: str
    name: str
    arguments: dict[str, Any] | str

    @property
    def arguments_text(self) -> str:
        if isinstance(self.arguments, str):
            return self.arguments
        return json.dumps(self.arguments, ensure_ascii=False)


@dataclass(frozen=True, slots=True)
class Message:
    """One turn. A tool's result has the role `tool` and the id of the call that it answers.

    `images` is filled only until its row has been read: the type and the source of each image part,
    for which `[TYPE]` stands in the `content`.
    """

    role: Role
    content: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None
    is_error: bool = False
    images: tuple[tuple[str, str], ...] = field(default=(), repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The message in Chat Completions form, plus `is_error` where it is set."""
        data: dict[str, Any] = {"role": self.role, "content": self.content}
        if self.images:
            data["content"] = list(self._parts())
        if self.tool_calls:
            data["tool_calls"] = [
                {
                    "id": call.id,
                    "type": "function",
                    "function": {"name": call.name, "arguments": call.arguments_text},
                }
                for call in self.tool_calls
            ]
        if self.tool_call_id is not None:
            data["tool_call_id"] = self.tool_call_id
        if self.is_error:
            data["is_error"] = True
        return data

    def _parts(self) -> Iterator[dict[str, Any]]:
        rest = self.content
        for kind, source in self.images:
            before, _, rest = rest.partition(f"[{kind}]")
            if before:
                yield {"type": "text", "text": before.removesuffix("\n")}
            yield {"type": kind, "url": source}
            rest = rest.removeprefix("\n")
        if rest:
            yield {"type": "text", "text": rest}


Content: TypeAlias = str | tuple[Message, ...]


def as_json(content: Content) -> str | list[dict[str, Any]]:
    return content if isinstance(content, str) else [message.to_dict() for message in content]


def as_messages(content: Content | None, role: Role) -> tuple[Message, ...]:
    """A transcript as it is, or plain text as one message from `role`."""
    if isinstance(content, str):
        return (Message(role, content),)
    return content or ()


def as_text(content: Content | None) -> str:
    """Everything in the content, tool calls and results included, for a reader or a model."""
    if isinstance(content, str):
        return content
    lines = []
    names: dict[str | None, str] = {}
    for message in content or ():
        if message.role == "tool":
            ending = "failed" if message.is_error else "returned"
            lines.append(f"[{names.get(message.tool_call_id, 'tool')} {ending}] {message.content}")
        elif message.content or not message.tool_calls:
            lines.append(f"[{message.role}] {message.content}")
        for call in message.tool_calls:
            names[call.id] = call.name
            lines.append(f"[{message.role} calls {call.name}] {call.arguments_text}")
    return "\n".join(lines)


@dataclass(frozen=True, slots=True, kw_only=True)
class Image:
    """A PNG, JPEG, WebP or GIF image. It is known by its bytes, wherever they are kept.

    Attributes:
        sha256: The hash of its bytes.
        media_type: Such as `image/png`.
        width: In pixels.
        height: In pixels.
        inline: Whether it is part of a message, in whose text its `name` stands for it.
    """

    sha256: str
    media_type: str
    width: int
    height: int
    inline: bool = False
    source: bytes | Path = field(repr=False, compare=False)

    @property
    def name(self) -> str:
        """What a text calls it."""
        return f"[image {self.sha256[:12].translate(_LETTERS)}]"

    @property
    def data(self) -> bytes:
        """Its bytes. Those of a file are read only now, so that many items fit in memory."""
        if isinstance(self.source, bytes):
            return self.source
        try:
            data = self.source.read_bytes()
        except OSError as error:
            raise InputError(f"{self.source}: {error.strerror}") from None
        if hashlib.sha256(data).hexdigest() != self.sha256:
            raise InputError(f"{self.source} changed after its item was read; run this again")
        return data

    @property
    def data_url(self) -> str:
        return f"data:{self.media_type};base64,{b64encode(self.data).decode()}"

    @property
    def tokens(self) -> int:
        """A guess on the high side: the smallest patch that providers use, with no scaling down."""
        return max(_FEWEST_TOKENS, ceil(self.width / _PATCH) * ceil(self.height / _PATCH))

    def __str__(self) -> str:
        return self.data_url


_WHITE = b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAEAAAABAAQAAAACCEkxzAAAAFElEQVR42mP8zwAB"
    "TAyjjFEGyQwAzx8Bf7QK4E8AAAAASUVORK5CYII="
)
BLANK = Image(
    sha256=hashlib.sha256(_WHITE).hexdigest(),
    media_type="image/png",
    width=64,
    height=64,
    source=_WHITE,
)
"""A white square, for test requests."""
