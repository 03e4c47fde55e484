"""Setting one value in a YAML or JSON file's text, and leaving the rest as it was written."""

import json
import re
from collections.abc import Sequence
from typing import Any

import yaml


def set_value(
    text: str, at: Sequence[str | int], key: str, value: object, after: Sequence[str]
) -> str:
    """Set `key` in the mapping `at`. A new key follows the last of `after` that is there.

    Where an anchor is involved the edit may reach further, so read the result back.
    """
    node: Any = yaml.compose(text.replace("\t", " "), yaml.SafeLoader)
    for step in at:
        parts = node.value if isinstance(step, int) else {k.value: v for k, v in node.value}
        node = parts[step]
    spans = {}
    for name, given in node.value:
        start = name.end_mark.index
        # An alias has the place of its anchor, and a block of text ends after its blank lines.
        alias = re.match(r"\s*:\s*\*[\w-]+", text[start:])
        end = start + alias.end() if alias else len(text[: given.end_mark.index].rstrip())
        spans[name.value] = (start, end)
    written = f": {json.dumps(value, ensure_ascii=False)}"
    if key in spans:
        return text[: spans[key][0]] + written + text[spans[key][1] :]
    first = node.value[0][0]
    entry = f'"{key}"' if node.flow_style and first.style else key
    gap = ", " if node.flow_style else "\n" + " " * first.start_mark.column
    if not (ends := [spans[name][1] for name in after if name in spans]):
        start = first.start_mark.index
        return text[:start] + entry + written + gap + text[start:]
    end = ends[-1] if node.flow_style else (text + "\n").index("\n", ends[-1])
    return text[:end] + gap + entry + written + text[end:]
