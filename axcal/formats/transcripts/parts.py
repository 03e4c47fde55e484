"""The common form of a message: Chat Completions, whose content may also hold these parts."""

from axcal.formats.tables.cells import Row

LEFT_OUT = "left_out"


def text(words: object) -> Row:
    return {"type": "text", "text": words}


def call(id: object, name: object, arguments: object) -> Row:
    return {"type": "tool_call", "id": id, "name": name, "arguments": arguments}


def result(id: object, content: object, *, failed: object = False) -> Row:
    return {"type": "tool_result", "id": id, "content": content, "is_error": bool(failed)}


def named(kind: object) -> Row:
    """A part that is not text. Judges see its name, and the user is told how many there were."""
    return {"type": str(kind)}


def left_out(kind: str) -> Row:
    """A part that is not for judges. The user is told how many there were."""
    return {"type": LEFT_OUT, "name": kind}


def system(prompt: object) -> list[Row]:
    return [{"role": "system", "content": prompt}] if prompt else []
