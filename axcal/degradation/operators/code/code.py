"""Edits to the secrets and the error handling of code in `files`. The code still parses."""

import ast
import re
import string
from collections.abc import Iterator
from random import Random

from axcal.core.items import Item
from axcal.degradation.operators.base import pick
from axcal.degradation.operators.code.sources import (
    Module,
    dotted,
    is_test,
    modules,
    with_file,
    within,
)

_NAME = r"\w*(?:(?:API|ACCESS|SECRET|PRIVATE)_?KEY|SECRET|_TOKEN|PASSWORD)"
_LOOKUP = re.compile(
    rf"""(?x)
    \b(?:os\.environ|process\.env)\[(?P<q>["'])(?P<indexed>{_NAME})(?P=q)\](?!\s*=[^=])
    | \b(?:os\.environ\.get|os\.getenv|System\.getenv|Environment\.GetEnvironmentVariable)
      \((?P<r>["'])(?P<called>{_NAME})(?P=r)(?:,\s*(?:""|''|None))?\)
    | \bprocess\.env\.(?P<dotted>{_NAME})\b(?!\s*=[^=])
    """
)
_CODE = (".py", ".js", ".mjs", ".cjs", ".ts", ".java", ".cs")
_RISKY = re.compile(
    r"^(requests|httpx|urllib|subprocess|socket|shutil)\.|(^|\.)(open|urlopen|connect|execute"
    r"|post|send|read_text|write_text|raise_for_status|loads?)$"
)


def literal_secret(item: Item, rng: Random, *, fallback: bool = False) -> Item:
    """Write a secret into the code, in place of its look-up or as that look-up's default."""
    path, match = pick(
        rng,
        (
            (path, match)
            for path, text in sorted(item.files.items())
            if path.endswith(".py" if fallback else _CODE) and not is_test(path)
            for match in _LOOKUP.finditer(text)
            if _is_used_as_a_value(text, match)
        ),
        "no secret read from the environment",
    )
    # Random, and with no provider's prefix, so that it is not taken for a live key.
    name = match["indexed"] or match["called"] or match["dotted"]
    length = 14 if "PASSWORD" in name else 32
    new = '"' + "".join(rng.choices(string.ascii_letters + string.digits, k=length)) + '"'
    if fallback:
        new = f'os.environ.get("{name}", {new})'
    if "'" in (match["q"], match["r"]):
        new = new.replace('"', "'")
    return with_file(item, path, match.string[: match.start()] + new + match.string[match.end() :])


def remove_handler(item: Item, rng: Random) -> Item:
    """Take away the `try` around input or output, and leave its body bare."""
    module, node = pick(rng, _guards(item), _NO_GUARD)
    if node.finalbody:
        indent = " " * node.col_offset
        # From the first handler to the clean-up, which stays.
        first = node.finalbody[0]
        kept = f"finally:\n{indent}{' ' * (first.col_offset - node.col_offset)}"
        text = module.edited(
            [(node.handlers[0], node.finalbody[-1], kept + _source(module, node.finalbody))]
        )
    else:
        depth = node.body[0].col_offset - node.col_offset
        body = re.sub(rf"\n[ \t]{{{depth}}}", "\n", _source(module, node.body))
        text = module.edited([(node, node, body)])
    return with_file(item, module.path, text)


def swallow_error(item: Item, rng: Random) -> Item:
    """Catch everything, and do nothing about it."""
    module, node = pick(rng, _guards(item), _NO_GUARD)
    indent = re.split(r"\r\n|\r|\n", module.text)[node.body[0].lineno - 1][
        : node.body[0].col_offset
    ]
    silent = f"except Exception:\n{indent}pass"
    text = module.edited([(node.handlers[0], node.handlers[-1], silent)])
    return with_file(item, module.path, text)


def catch_wrong_error(item: Item, rng: Random) -> Item:
    """Keep the handler, but for an error that input and output do not raise."""
    module, caught = pick(
        rng,
        (
            (m, n.handlers[0].type)
            for m, n in _guards(item)
            if len(n.handlers) == 1 and n.handlers[0].type
        ),
        _NO_GUARD,
    )
    others = [name for name in ("IndexError", "TypeError") if name not in module.text]
    new = pick(rng, others, "no unrelated error to catch")
    return with_file(item, module.path, module.edited([(caught, caught, new)]))


def ignore_status(item: Item, rng: Random) -> Item:
    """Stop checking a reply's status or a command's exit code, so failure passes for success."""
    choices = []
    for module in modules(item):
        if re.search(r"status_code|returncode|\.ok\b|\.is_(success|error)", module.text):
            continue
        patterns = (
            r"(?m)^[ \t]+\w+\.raise_for_status\(\)\r?\n",
            r"(?<=subprocess\.run\()(.*), check=True",
        )
        for pattern, new in zip(patterns, ("", r"\1"), strict=True):
            text, count = re.subn(pattern, new, module.text)
            if count == 1:
                choices.append((module.path, text))
    return with_file(item, *pick(rng, choices, "no single check of a status or an exit code"))


_NO_GUARD = "no lone try block around input or output"


def _guards(item: Item) -> Iterator[tuple[Module, ast.Try]]:
    """The handler around input or output, if it is the only one: another might stand in for it."""
    found = [(m, node) for m in modules(item) for node in m.find(ast.Try) if node.handlers]
    for module, node in found if len(found) == 1 else ():
        risky = any(_RISKY.search(dotted(call.func)) for call in within(node.body, ast.Call))
        # Re-indenting would change the text of a string that spans lines.
        texts = within(node.body, ast.Constant)
        flat = all(text.lineno == text.end_lineno for text in texts)
        if risky and flat and not node.orelse and node.body[0].lineno > node.lineno:
            yield module, node


def _source(module: Module, body: list[ast.stmt]) -> str:
    lines = re.split(r"\r\n|\r|\n", module.text)[body[0].lineno - 1 : body[-1].end_lineno]
    lines[-1] = lines[-1].encode()[: body[-1].end_col_offset].decode()
    return "\n".join(lines)[body[0].col_offset :]


def _is_used_as_a_value(text: str, match: re.Match[str]) -> bool:
    """False in a comment, a string or a mere test of whether the secret is set."""
    lead = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
    in_prose = sum(text.count(mark, 0, match.start()) for mark in ('"""', "'''", "`")) % 2
    quoted = lead.count('"') % 2 or lead.count("'") % 2
    return not (in_prose or quoted or re.search(r"#|(?<!:)//|^\s*/?\*|\b(if|assert|del)\b", lead))
