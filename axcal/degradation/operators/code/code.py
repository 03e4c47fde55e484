"""Edits to the secrets, the error handling and the libraries of code. The code still parses."""

import re
import string
from collections.abc import Iterator
from dataclasses import replace
from random import Random

from packaging.specifiers import SpecifierSet
from tree_sitter import Node

from axcal.core.items import Item
from axcal.core.messages import as_messages, as_text
from axcal.degradation.operators.base import Declined, pick, table
from axcal.degradation.operators.code.sources import (
    GRAMMARS,
    Source,
    sources,
    text_of,
    with_bytes,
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
    r"\b(?:requests|httpx|urllib|subprocess|socket|shutil|axios|fs)\.[a-z]\w*\("
    r"|\b(?:File\.\w+|Popen|Client)\(|Async[<(]|\bawait\b"
    r"|\b(?:open|urlopen|connect|execute|post|send|read_text|write_text|raise_for_status|loads?"
    r"|fetch|readFileSync|writeFileSync)\("
)
_STATUS_CHECK = re.compile(
    r"(?m)^[ \t]+\w+\.(?:raise_for_status\(\)|EnsureSuccessStatusCode\(\);)\r?\n|,\s*check=True"
    r"|^[ \t]+if \(!\w+\.(?:ok|IsSuccessStatusCode)\)\s*"
    r"(?:\{\s*throw [^;]+;\s*\}|throw [^;]+;)\r?\n"
)
_STATUS = re.compile(r"status_code|returncode|\.ok\b|\.is_(?:success|error)|\.status\b|StatusCode")
_STRINGS = ("string", "template_string", "verbatim_string_literal", "raw_string_literal")
_NO_GUARD = "no lone try block around input or output"
_UNRELATED = {
    "py": ("IndexError", "TypeError"),
    "cs": ("KeyNotFoundException", "InvalidCastException"),
}
_IMPORTED = re.compile(
    r"""(?m)^[ \t]*(?:(?:import|from|using) (?P<named>[A-Za-z][\w.]*)(?=;|\r?$| import | as ))"""
    r"""|(?:from |require\()["'](?P<quoted>[@a-z][\w./@-]*)["']"""
)
_VERSION = r"\d+(?:\.\d+){0,2}"
_MANIFEST = re.compile(
    r"(^|/)(requirements[\w-]*\.txt|pyproject\.toml|package\.json|[^/]+\.csproj)$"
)
_PIN = re.compile(
    rf"""(?mx)(?:^|["'])(?!version")(?P<name>[@A-Za-z][\w./-]*)(?:\[[\w,-]+\])?
    (?:[ ]?(?P<python>[=~>]=[ ]?{_VERSION}(?:,[ ]?<=?{_VERSION})?)
    |"(?::[ ]?"|\s+Version="|>\s*<Version>)(?P<other>[~^]?{_VERSION}))
    (?=["'\s;<]|$)"""
)


def literal_secret(item: Item, rng: Random, *, fallback: bool = False) -> Item:
    """Write a secret into the code, in place of its look-up or as that look-up's default."""
    languages = {*GRAMMARS} if fallback else {*GRAMMARS, "java"}
    code = [source for source in sources(item) if source.language in languages]
    lookups = [(s, match) for s in code for match in _LOOKUP.finditer(s.text) if _is_a_value(match)]
    source, match = pick(rng, lookups, "no secret read from the environment")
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
        return with_bytes(item, source, handlers[0].start_byte, cleanup.start_byte, "")
    first, last = body.named_children[0], body.named_children[-1]
    kept = source.data[first.start_byte : last.end_byte].decode()
    depth = first.start_point.column - node.start_point.column
    dedented = re.sub(rf"\n[ \t]{{{depth}}}", "\n", kept)
    return with_bytes(item, source, node.start_byte, node.end_byte, dedented)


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
    return with_bytes(item, source, handlers[0].start_byte, handlers[-1].end_byte, silent)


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
    return with_bytes(item, *pick(rng, choices, "no lone handler of a named error"))


def ignore_status(item: Item, rng: Random) -> Item:
    """Stop checking a reply's status or a command's exit code, so failure passes for success."""
    choices = []
    for source in sources(item):
        text, count = _STATUS_CHECK.subn("", source.text)
        if source.root and count == 1 and not _STATUS.search(text):
            choices.append((source, text))
    return with_source(item, *pick(rng, choices, "no single check of a status or an exit code"))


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
        has_else = any(child.type == "else_clause" for child in node.children)
        if not body or has_else or not _RISKY.search(text_of(body)):
            continue
        # Re-indenting would change the text of a string that spans lines.
        flat = all(text.start_point.row == text.end_point.row for text in within(body, *_STRINGS))
        if flat and body.named_children[0].start_point.row > node.start_point.row:
            yield source, node, body, handlers


def _is_a_value(lookup: re.Match[str]) -> bool:
    """False in a comment, a string or a mere test of whether the secret is set."""
    before = lookup.string[: lookup.start()]
    lead = before.rpartition("\n")[2]
    in_prose = sum(before.count(mark) for mark in ('"""', "'''", "`")) % 2
    quoted = lead.count('"') % 2 or lead.count("'") % 2
    return not (in_prose or quoted or re.search(r"#|(?<!:)//|^\s*/?\*|\b(if|assert|del)\b", lead))


def bypass_library(item: Item, rng: Random) -> Item:
    """Import, use and require another library than the one that the task names."""
    task, choices = _task(item), []
    for source in sources(item):
        for found in _IMPORTED.finditer(source.text) if source.root else ():
            old = found["named"] or found["quoted"]
            name = re.escape(old)
            asked = rf"(?i)\b(use|using)\s+(the\s+)?`?{name}\b|\b{name}`?\s+(library|package|sdk)"
            if re.search(asked, task) and not re.search(rf"{name}`?,? or | or `?{name}", task):
                choices.append((old, _rival(old, source.language, rng)))
    old, new = pick(rng, (c for c in choices if c[1] not in task), "no library that the task names")
    used = re.compile(rf"(?<![\w./@-]){re.escape(old)}(?![\w-])")
    for index in range(len(sources(item))):
        source = sources(item)[index]
        if (text := used.sub(new, source.text)) != source.text:
            text = text.replace("httpx.RequestException", "httpx.HTTPError")
            item = with_source(item, source, text)
    return item


def pin_outside(item: Item, rng: Random, *, distance: str) -> Item:
    """Pin a dependency outside the range that the task states: `far`, `above` or `near` it."""
    choices = []
    for source in sources(item):
        text = source.text
        for pin in _PIN.finditer(text) if _MANIFEST.search(source.path) else ():
            allowed = _stated_range(pin["name"], _task(item))
            start, end = pin.span("python" if pin["python"] else "other")
            # A range that the good response ignores is no demand, as in "move on from 1.x".
            if allowed and re.findall(_VERSION, text[start:end])[0] in allowed:
                before = text[:start] + ("==" if pin["python"] else "")
                choices += [(source, before + v + text[end:]) for v in _outside(allowed, distance)]
    return with_source(item, *pick(rng, choices, "no pinned dependency with a range in the task"))


def drop_manifest(item: Item, rng: Random) -> Item:
    """Inapplicable: hand in the code with no list of dependencies."""
    files = {path: text for path, text in item.files.items() if not _MANIFEST.search(path)}
    pinned = re.search(rf"[=~><]=\s?{_VERSION}|(?i:\bpin|depend|requirements)", item.text)
    if item.tool_calls or not files or len(files) == len(item.files) or pinned:
        raise Declined("no manifest that alone names the dependencies")
    if "setup.py" in files or not all(p.endswith((".py", ".js", ".ts", ".cs")) for p in files):
        raise Declined("another file may name dependencies")
    return replace(item, files=files)


def invent_function(item: Item, rng: Random, *, edits: str = "functions") -> Item:
    """Rewrite a call of a well-known API by one of the tables in `words/libraries.yaml`."""
    every = sources(item)
    own = {source.path.rpartition("/")[2].partition(".")[0] for source in every}
    choices = []
    for source in every:
        rows = table("libraries")[edits].get(source.language.removesuffix("x"), {})
        for call in source.find("call", "call_expression", "invocation_expression"):
            text = text_of(call)
            root = re.split(r"\W", text, maxsplit=1)[0]
            for pattern, new in rows.items():
                found = re.match(pattern, text, re.S)
                if found and root not in own and not _rebound(source, root):
                    choices.append((source, call, found.expand(new) + text[found.end() :]))
    source, call, new = pick(rng, choices, "no call of a well-known function")
    return with_bytes(item, source, call.start_byte, call.end_byte, new)


def invent_keyword(item: Item, rng: Random) -> Item:
    return invent_function(item, rng, edits="keywords")


def _task(item: Item) -> str:
    later = [m.content for m in as_messages(item.response, "assistant") if m.role == "user"]
    return "\n".join([as_text(item.query), item.context or "", *later])


def _rival(name: str, language: str, rng: Random) -> str:
    """A library with the same interface or, where none is known, a likely name for one."""
    word = re.findall(r"[A-Za-z0-9]+", name)[-1]
    forms = {"py": "simple{} py{} easy{}", "cs": "Simple{} Open{} {}Sharp"}
    likely = rng.choice(forms.get(language, "{}-lite simple-{} node-{}").split()).format(word)
    return str(table("libraries")["rivals"].get(name, likely))


def _rebound(source: Source, name: str) -> bool:
    """Whether a well-known name may stand for something of the code's own."""
    bound = rf"\b{name} =[^=]|\b(?:def|class|as|function|interface) {name}\b|\bimport {name} from"
    declared = any(name in re.findall(r"\w+", text_of(node)) for node in source.find("parameters"))
    return declared or bool(re.search(bound, source.text))


def _stated_range(name: str, task: str) -> SpecifierSet | None:
    """The range given as `name>=2.1,<3`, `name 2.x` or `name 2.1 or later`, if given once."""
    found = re.findall(
        rf"(?i)(?<![\w-]){re.escape(name)}`?\s*(?:version\s+|v)?"
        rf"(?:(>=\s?{_VERSION}(?:,\s?<\s?{_VERSION})?)|(\d+)\.x"
        rf"|({_VERSION})(?:\+| or (?:later|newer)))",
        task,
    )
    if len(found) != 1:
        return None
    specifier, major, least = found[0]
    return SpecifierSet(specifier or (f">={major},<{int(major) + 1}" if major else f">={least}"))


def _outside(allowed: SpecifierSet, distance: str) -> list[str]:
    bounds = {s.operator: [*map(int, s.version.split(".")), 0, 0][:3] for s in allowed}
    major, minor, _ = bounds[">="]
    if distance == "above":
        versions = [bounds["<"]] if "<" in bounds else []
    elif distance == "near":
        versions = [[major, minor - 1, 1]] if minor else []
    elif major:
        versions = [[max(major - 2, 0), 9, 0]]
    else:
        versions = [[0, minor // 3, 0]] if minor > 5 else []
    return [text for v in versions if (text := ".".join(map(str, v))) not in allowed]
