"""OpenAI Chat Completions: what a message or a response holds beside the common form."""

from typing import Any

from axcal.formats.tables.cells import Row
from axcal.formats.transcripts.shape import Shape, first, left_out, listed, named, system, text

_BESIDE_CONTENT = {"audio", "refusal", "reasoning", "reasoning_content", "images", "attachments"}


def _request(data: Row) -> list[Any] | None:
    """Other APIs also keep their `messages` beside a system prompt."""
    if "role" in data:
        return [data] if {"content", "parts", "tool_calls", "function_call"} & data.keys() else None
    asked = data["messages"] if isinstance(data.get("messages"), list) else []
    choices = data["choices"] if isinstance(data.get("choices"), list) else []
    replies = [c["message"] for c in choices if isinstance(c, dict) and "message" in c]
    if not any(isinstance(message, dict) for message in asked + replies):
        return None
    prompt = system(first(data, "system", "instructions"))
    return [*prompt, *asked, *replies[:1], *(left_out("further choice") for _ in replies[1:])]


def _messages(messages: list[Row]) -> list[Row]:
    return [_whole(m) if "role" in m and any(map(m.get, _BESIDE_CONTENT)) else m for m in messages]


def _whole(message: Row) -> Row:
    parts = [*listed(first(message, "content", "parts") or None)]
    if message.get("refusal"):
        parts.append(text(message["refusal"]))
    if audio := message.get("audio"):
        said = audio.get("transcript") if isinstance(audio, dict) else None
        parts += [named("audio"), *([text(said)] if said else [])]
    for key in ("images", "attachments"):
        parts += [named(key.removesuffix("s")) for _ in listed(message.get(key))]
    if parts and first(message, "reasoning", "reasoning_content"):
        parts.append(left_out("reasoning"))
    return message | {"content": parts}


SHAPE = Shape(request=_request, messages=_messages)
