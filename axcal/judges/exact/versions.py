"""The versions that the response asks for must lie in allowed ranges."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Literal, NamedTuple, TypeAlias

from packaging.specifiers import SpecifierSet
from packaging.version import Version
from pydantic import Field, field_validator

from axcal.core.items import Item
from axcal.core.verdicts import Verdict
from axcal.judges.exact.base import ExactCheck, arguments_of, failed, is_source_code

Notation: TypeAlias = Literal["python", "npm", "nuget"]

_CLAUSE = r"(?:[=~!<>]=|[<>])[ \t]*\d(?:[\w.*+!]*[\w*])?"
PYTHON_RANGE = rf"{_CLAUSE}(?:[ \t]*,[ \t]*{_CLAUSE})*"
_NUGET_RANGE = r"[\d\[(](?:[\w.*,\])-]*[\w*\])])?"
_XML_VERSION = r"""(?:\b(?i:version(?:override)?)=["']|(?<!/)>\s*<Version>)(?P<range>[^"'<]*)"""
_NPM_RANGE = re.compile(r"[\^~<>*]|latest|\d+\.[\dx]+\.[\dx]|\d+\.x|\d+$")  # Unlike a price.
_DEPENDENCIES = re.compile(r'"(?:\w*[dD]ependencies|overrides|resolutions)"\s*:\s*\{[^}]*')
_PATH_KEYS = ("path", "file_path", "filepath", "filename", "file")
_LOOKED_FOR = re.compile("(?i)old|search|find|pattern|query")  # Keys of text that is not written.
_LOCK_FILE = re.compile(r"(\.lock|[.-]lock\.(json|yaml)|shrinkwrap\.json)$")
_INSTALLS = re.compile(r"(?i)\b(pip3?|uv|poetry|p?npm|npx|yarn|bun|dotnet)\b.*\b(i|install|add)\b")
_FORMER = re.compile(
    r"(?i)\b(replac\w+|remov\w+|dropp?\w*|from|instead of|rather than|not|was|old|had|previous\w*)"
    r"(\W+(the|old|outdated|using|use|pin))*\W*$"
)


class Versions(ExactCheck):
    """Every version that a requirement admits must be allowed."""

    check: Literal["versions"]
    packages: dict[str, str] = Field(
        min_length=1, description="The allowed range of each package, written like `>=2,<3`."
    )

    version = 2

    @field_validator("packages")
    @classmethod
    def _are_ranges(cls, packages: dict[str, str]) -> dict[str, str]:
        for name, allowed in packages.items():
            if not re.fullmatch(PYTHON_RANGE, allowed.strip()):
                raise ValueError(f"{name}: {allowed!r} is no version range; write it like '>=2,<3'")
            SpecifierSet(allowed)
        return packages

    def decide(self, item: Item) -> Verdict:
        verdict = Verdict("skip", reason="the response asks for no version of these packages")
        for name, allowed in self.packages.items():
            for quote, asked, notation in requirements(name, item):
                try:
                    inside = all(
                        _within(part, allowed) for part in _READERS[notation](asked.strip())
                    )
                except ValueError:
                    verdict = Verdict("error", reason=f"cannot read the version range in {quote}")
                    continue
                if not inside:
                    return failed(f"{quote} does not keep {name} within {allowed}", quote)
                if verdict.outcome == "skip":
                    verdict = Verdict("pass", reason="every version asked for is allowed")
        return verdict


def _within(asked: str, allowed: str) -> bool:
    """Pre-releases count only where one is asked for by name."""
    early = bool(SpecifierSet(asked).prereleases)
    inner, outer = (SpecifierSet(text, prereleases=early) for text in (asked, allowed))
    return not inner.is_unsatisfiable() and inner.is_subset(outer)


def _python(asked: str) -> list[str]:
    """PEP 440, or Poetry's `^1.2`, `~1.2`, `*` and bare version."""
    if re.match(r"\^|~(?!=)|\*", asked):
        return _npm(asked)
    return ["==" + asked if asked[:1].isdigit() else re.sub(r"(?<=\d) +(?=[<>])", ",", asked)]


def _npm(asked: str) -> list[str]:
    """The alternatives of an npm range, in PEP 440. A tag such as `latest` admits any version."""
    from nodesemver import make_range  # type: ignore[import-untyped]

    if re.fullmatch(r"(?!v\d)[a-z][\w-]*", asked):
        return [""]
    return [
        ",".join(
            ("==" if bound.operator in ("", "=") else bound.operator)
            + _as_pep_440(bound.semver.version)
            for bound in bounds
            if bound.operator is not None
        )
        for bounds in make_range(asked, loose=False).set
    ]


def _nuget(asked: str) -> list[str]:
    """A bare version is a minimum, but it is the one that NuGet restores, so it counts as exact."""
    if not (interval := re.fullmatch(r"([\[(])([^,]*)(?:,(.*))?([\])])", asked.replace(" ", ""))):
        floating = re.fullmatch(r"((?:\d+\.)*)\*(?:\.\*|-\*)*", asked)
        return [floating[1] and f"=={floating[1]}*"] if floating else [f"=={_as_pep_440(asked)}"]
    opening, low, high, closing = interval.groups()
    ends = [(">=" if opening == "[" else ">", low), ("<=" if closing == "]" else "<", high)]
    ends = [("==", low)] if high is None else ends
    return [",".join(sign + _as_pep_440(version) for sign, version in ends if version)]


def _as_pep_440(version: str) -> str:
    release, _, prerelease = version.partition("+")[0].partition("-")
    return f"{Version(release)}{'.dev0' * bool(prerelease)}"


_READERS = {"python": _python, "npm": _npm, "nuget": _nuget}


class Requirement(NamedTuple):
    quote: str
    range: str
    notation: Notation


def requirements(name: str, item: Item) -> list[Requirement]:
    """What the files and commands ask for; or, if they ask for nothing, what the text does."""
    files, commands = _written(item)
    package = "(?i:" + "[-_.]".join(map(re.escape, re.split("[-_.]", name))) + ")"
    found = [
        requirement._replace(range=_with_properties(requirement.range, files))
        for path, text in files.items()
        if not _LOCK_FILE.search(path)
        for requirement in _in_text(package, text, path)
    ]
    found += [r for text in commands for r in _in_text(package, text, "")]
    said = item.text
    if found:
        said = "\n".join(line for line in said.splitlines() if _INSTALLS.search(line[:300]))
    return found + list(_in_text(package, said, ""))


def _written(item: Item) -> tuple[dict[str, str], list[str]]:
    """The files as they were last written, and all other text that went into tool calls."""
    files: dict[str, str] = {}
    others: list[str] = []
    for call in item.tool_calls:
        arguments = list(arguments_of(call))
        path = next((text for key, text in arguments if key.lower() in _PATH_KEYS), None)
        old = "\n".join(text for key, text in arguments if _LOOKED_FOR.match(key))
        new = {k: t for k, t in arguments if not (_LOOKED_FOR.match(k) or k.lower() in _PATH_KEYS)}
        if path is None:
            others += [" ".join(text for key, text in arguments if key in new)]
        elif new.keys() & {"content", "contents", "file_text"}:
            files[path] = "\n".join(new.values())
        else:
            files[path] = _edited(files.get(path, ""), old, [t for k, t in arguments if k in new])
    final = {PurePosixPath(path).name for path in item.files}
    files = {path: text for path, text in files.items() if PurePosixPath(path).name not in final}
    return files | dict(item.files), others


def _edited(text: str, old: str, new: list[str]) -> str:
    return text.replace(old, new[-1]) if old and new and old in text else "\n".join([text, *new])


def _in_text(package: str, text: str, path: str) -> Iterator[Requirement]:
    text = re.sub(r"(?s)<!--.{0,5000}?-->", "", text)
    for match, notation in _matches(package, text, path):
        before = text[max(0, match.start() - 200) : match.start()].rpartition("\n")[2]
        in_comment = path and re.search(r"(?:^|\s)(?:#(?!:)|//)", before)
        # In code, `express > 5` is a comparison unless it is quoted.
        in_expression = is_source_code(path) and not re.search("[\"'`]|^#:", before)
        replaced = not path and _FORMER.search(before[-60:])
        if not (in_comment or in_expression or replaced):
            yield Requirement(" ".join(match[0].split()), match["range"], notation)


def _matches(package: str, text: str, path: str) -> Iterator[tuple[re.Match[str], Notation]]:
    name = rf"(?<![\w./-]){package}"
    forms: list[tuple[str, Notation]] = [
        (rf"{name}(?:\[[\w, -]*\])?[ \t]*\(?(?P<range>{PYTHON_RANGE})", "python"),
        (rf"{name}@[\"']?(?P<range>(?:[\^~]|[<>]=?)?\d(?:[\w.*-]*[\w*])?|latest\b|next\b)", "npm"),
        (rf"(?i:package) {package} +(?i:--?version|-v) +\"?(?P<range>{_NUGET_RANGE})", "nuget"),
        (rf"<(?i:package\w*)\s(?=[^<>]*=[\"']{package}[\"'])[^<>]*?{_XML_VERSION}", "nuget"),
    ]
    if re.search(r"requirements[^/]*\.txt$", path):
        forms.append((rf"(?m)^{package}(?P<range>)(?=(?:\[.*\])?[ \t\r]*(?:[#;]|$))", "python"))
    if not is_source_code(path):
        in_toml = rf"{name}\"?[ \t]*=[ \t]*(?:\{{[^}}\n]*?version[ \t]*=[ \t]*)?"
        forms.append((rf"{in_toml}\"(?P<range>[\^~<>=\d*][^\"\n]{{0,80}})\"", "python"))
    for pattern, notation in forms:
        yield from ((match, notation) for match in re.finditer(pattern, text))
    in_json = re.compile(rf"\"{package}\"\s*:\s*\"(?P<range>[^\"\n]{{0,80}})\"")
    sections = list(_DEPENDENCIES.finditer(text))
    for section in sections:
        yield from ((match, "npm") for match in in_json.finditer(text, *section.span()))
    if not sections and (not path or path.endswith("package.json")):  # A few lines of one.
        yield from ((m, "npm") for m in in_json.finditer(text) if _NPM_RANGE.match(m["range"]))


def _with_properties(asked: str, files: dict[str, str]) -> str:
    """MSBuild's `$(Name)` as the property's value, where a file sets it."""

    def value(reference: re.Match[str]) -> str:
        found = re.search(rf"<{reference[1]}>([^<]*)</", "\n".join(files.values()))
        return found[1] if found else reference[0]

    return re.sub(r"\$\((\w+)\)", value, asked)
