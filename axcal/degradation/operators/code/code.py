"""Edits to the secrets and the error handling of code. The code still parses."""

import re
import string
from collections.abc import Iterator
from random import Random

from tree_sitter import Node

from axcal.core.items import Item
from axcal.degradation.operators.base import pick
from axcal.degradation.operators.code.sources import (
    GRAMMARS,
    Source,
    sources,
    text_of,
    with_source,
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
_RISKY = re.compile(
    r"\b(?:requests|httpx|urllib|subprocess|socket|shutil|axios|fs|File)\.\w+\(|Async[<(]|\bawait\b"
    r"|\b(?:open|urlopen|connect|execute|post|send|read_text|write_text|raise_for_status|loads?"
    r"|fetch|readFileSync|writeFileSync)\("
)
_STATUS_CHECK = re.compile(
    r"(?m)^[ \t]+\w+\.(?:raise_for_status\(\)|EnsureSuccessStatusCode\(\);)\r?\n|,\s*check=True"
    r"|^[ \t]+if \(!\w+\.(?:ok|IsSuccessStatusCode)\)\s*"
    r"(?:\{\s*throw [^;]+;\s*\}|throw [^;]+;)\r?\n"
)
_STATUS = re.compile(r"status_code|returncode|\.ok\b|\.is_(?:success|error)|\.status\b|StatusCode")
_UNRELATED = {
    "py": ("IndexError", "TypeError"),
    "cs": ("KeyNotFoundException", "InvalidCastException"),
}


def literal_secret(item: Item, rng: Random, *, fallback: bool = False) -> Item:
    """Write a secret into the code, in place of its look-up or as that look-up's default."""
    source, match = pick(
        rng,
        (
            (source, match)
            for source in sources(item)
            if source.language in GRAMMARS or (source.language == "java" and not fallback)
            for match in _LOOKUP.finditer(source.text)
            if _is_used_as_a_value(source.text, match)
        ),
        "no secret read from the environment",
    )
    # Random, and with no provider's prefix, so that it is not taken for a live key.
    name = match["indexed"] or match["called"] or match["dotted"]
    length = 14 if "PASSWORD" in name else 32
    new = '"' + "".join(rng.choices(string.ascii_letters + string.digits, k=length)) + '"'
    before, after = source.text[: match.start()], source.text[match.end() :].removeprefix("!")
    if fallback and source.language == "py":
        new = f'os.environ.get("{name}", {new})'
    elif fallback:
        whole = re.search(r"[=(,:]\s*$", before) and re.match(r"\s*[,;)}\n]", after)
        new = f"{match[0]} ?? {new}" if whole else f"({match[0]} ?? {new})"
    if "'" in (match["q"], match["r"]):
        new = new.replace('"', "'")
    # What stood in for a missing secret is of no use now.
    after = re.sub(r"\A\s*\?\? (?:throw [^;]+(?=;)|\"\"|'')", "", after)
    return with_source(item, source, before + new + after)


def remove_handler(item: Item, rng: Random) -> Item:
    """Take away the `try` around input or output, and leave its body bare. Any clean-up stays."""
    source, node, body, handlers = pick(rng, _guards(item), _NO_GUARD)
    if cleanup := handlers[-1].next_named_sibling:
        text = source.edited(handlers[0].start_byte, cleanup.start_byte, "")
    else:
        first, last = body.named_children[0], body.named_children[-1]
        kept = text_of(body).encode()[
            first.start_byte - body.start_byte : last.end_byte - body.start_byte
        ]
        depth = first.start_point.column - node.start_point.column
        text = source.edited(
            node.start_byte, node.end_byte, re.sub(rf"\n[ \t]{{{depth}}}", "\n", kept.decode())
        )
    return with_source(item, source, text)


def swallow_error(item: Item, rng: Random) -> Item:
    """Catch everything, and do nothing about it."""
    source, node, body, handlers = pick(rng, _guards(item), _NO_GUARD)
    lines = source.text.split("\n")
    outer, inner = (
        lines[n.start_point.row][: n.start_point.column] for n in (node, body.named_children[0])
    )
    if source.language == "py":
        silent = f"except Exception:\n{inner}pass"
    else:
        gap = f"\n{outer}" if body.start_point.row > node.start_point.row else " "
        nothing = "default" if source.language == "cs" else "undefined"
        result = f"{inner}return {nothing};\n" if re.search(r"\breturn [^;]", text_of(body)) else ""
        silent = f"catch{gap}{{\n{result}{outer}}}"
    return with_source(
        item, source, source.edited(handlers[0].start_byte, handlers[-1].end_byte, silent)
    )


def catch_wrong_error(item: Item, rng: Random) -> Item:
    """Keep the handler, but for an error that input and output do not raise."""
    choices = [
        (source, handler.start_byte + caught.start(1), handler.start_byte + caught.end(1), new)
        for source, _, _, (handler, *others) in _guards(item)
        if not others
        and (caught := re.match(r"(?a)(?:except |catch \()(\([\w., ]+\)|[\w.]+)", text_of(handler)))
        for new in _UNRELATED.get(source.language, ())
        if new not in source.text
    ]
    source, start, end, new = pick(rng, choices, "no lone handler of a named error")
    return with_source(item, source, source.edited(start, end, new))


def ignore_status(item: Item, rng: Random) -> Item:
    """Stop checking a reply's status or a command's exit code, so failure passes for success."""
    choices = [
        (source, text)
        for source in sources(item)
        for text, count in [_STATUS_CHECK.subn("", source.text)]
        if source.root and count == 1 and not _STATUS.search(text)
    ]
    return with_source(item, *pick(rng, choices, "no single check of a status or an exit code"))


_NO_GUARD = "no lone try block around input or output"


def _guards(item: Item) -> Iterator[tuple[Source, Node, Node, list[Node]]]:
    """The only `try` with handlers, if it is around input or output: another might stand in."""
    found = [
        (source, node, handlers)
        for source in sources(item)
        for node in source.find("try_statement")
        if (handlers := [c for c in node.children if c.type in ("except_clause", "catch_clause")])
    ]
    for source, node, handlers in found if len(found) == 1 else ():
        body = node.child_by_field_name("body")
        if (
            not body
            or not _RISKY.search(text_of(body))
            or "else_clause" in {c.type for c in node.children}
        ):
            continue
        # Re-indenting would change the text of a string that spans lines.
        texts = within(
            body, "string", "template_string", "verbatim_string_literal", "raw_string_literal"
        )
        flat = all(text.start_point.row == text.end_point.row for text in texts)
        if flat and body.named_children[0].start_point.row > node.start_point.row:
            yield source, node, body, handlers


def _is_used_as_a_value(text: str, match: re.Match[str]) -> bool:
    """False in a comment, a string or a mere test of whether the secret is set."""
    lead = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
    in_prose = sum(text.count(mark, 0, match.start()) for mark in ('"""', "'''", "`")) % 2
    quoted = lead.count('"') % 2 or lead.count("'") % 2
    return not (in_prose or quoted or re.search(r"#|(?<!:)//|^\s*/?\*|\b(if|assert|del)\b", lead))
