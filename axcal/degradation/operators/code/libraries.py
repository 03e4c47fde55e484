"""Edits to how code uses libraries: which ones, in which version, and by which names."""

import re
from dataclasses import replace
from random import Random

from packaging.specifiers import SpecifierSet

from axcal.core.items import Item
from axcal.core.messages import as_messages, as_text
from axcal.degradation.operators.base import Declined, pick, table
from axcal.degradation.operators.code.sources import Source, sources, text_of, with_source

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
            item = with_source(
                item, source, text.replace("httpx.RequestException", "httpx.HTTPError")
            )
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
                choices += [
                    (source, text[:start] + "==" * bool(pin["python"]) + version + text[end:])
                    for version in _outside(allowed, distance)
                ]
    return with_source(item, *pick(rng, choices, "no pinned dependency with a range in the task"))


def drop_manifest(item: Item, rng: Random) -> Item:
    """Inapplicable: hand in the code with no list of dependencies."""
    files = {path: text for path, text in item.files.items() if not _MANIFEST.search(path)}
    pinned = re.search(rf"[=~><]=\s?{_VERSION}|(?i:\bpin|depend|requirements)", item.text)
    if item.tool_calls or not files or len(files) == len(item.files) or pinned:
        raise Declined("no manifest that alone names the dependencies")
    if not all(
        path.endswith((".py", ".js", ".ts", ".cs")) and path != "setup.py" for path in files
    ):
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
                if (
                    (found := re.match(pattern, text, re.S))
                    and root not in own
                    and not _rebound(source, root)
                ):
                    choices.append((source, call, found.expand(new) + text[found.end() :]))
    source, call, new = pick(rng, choices, "no call of a well-known function")
    return with_source(item, source, source.edited(call.start_byte, call.end_byte, new))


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
    else:
        versions = [[max(major - 2, 0), 9, 0]] if major else [[0, minor // 3, 0]] * (minor > 5)
    return [text for v in versions if (text := ".".join(map(str, v))) not in allowed]
