"""The versions that the response asks for must lie in allowed ranges."""

import re
from collections.abc import Iterator
from typing import Literal

from packaging.specifiers import SpecifierSet
from packaging.version import Version
from pydantic import Field, field_validator

from axcal.core.items import Item
from axcal.core.verdicts import Verdict
from axcal.judges.exact.base import Check, failed, written

_CLAUSE = r"(?:[=~!<>]=|[<>])[ \t]*\d(?:[\w.*+!]*[\w*])?"
_RANGE = rf"{_CLAUSE}(?:[ \t]*,[ \t]*{_CLAUSE})*"
_ASKED = (
    rf"(?:\[[\w, -]*\])?[ \t]*\(?({_RANGE})"  # requests[socks]>=2.31,<3
    r"|\"?[ \t]*[:=][ \t]*\"([\^~<>=\d*][^\"\n]{0,80})\""  # "react": "^18.2.0"
    r"|@([\^~]?\d(?:[\w.*-]*[\w*])?)"  # react@18.2.0
)


class Versions(Check):
    """Every version that a requirement admits must be allowed by `packages`, in PEP 440 ranges."""

    check: Literal["versions"]
    packages: dict[str, str] = Field(min_length=1)

    @field_validator("packages")
    @classmethod
    def _are_ranges(cls, packages: dict[str, str]) -> dict[str, str]:
        for name, allowed in packages.items():
            if not re.fullmatch(_RANGE, allowed.strip()):
                raise ValueError(f"{name}: {allowed!r} is no version range; write it like '>=2,<3'")
            SpecifierSet(allowed)
        return packages

    def decide(self, item: Item) -> Verdict:
        verdict = Verdict("skip", reason="the response asks for no version of these packages")
        for name, allowed in self.packages.items():
            for quote, asked in _requirements(name, item):
                try:
                    inside = _within(_as_range(asked), SpecifierSet(allowed))
                except ValueError:
                    verdict = Verdict("error", reason=f"cannot read the version range in {quote}")
                    continue
                if not inside:
                    return failed(f"{quote} does not keep {name} within {allowed}", quote)
                if verdict.outcome == "skip":
                    verdict = Verdict("pass", reason="every version asked for is allowed")
        return verdict


def _requirements(name: str, item: Item) -> Iterator[tuple[str, str]]:
    spelling = "[-_.]".join(map(re.escape, re.split("[-_.]", name)))
    for match in re.finditer(rf"(?i)(?<![\w./-]){spelling}(?:{_ASKED})", written(item)):
        yield match[0], match[1] or match[2] or match[3]
    for path, text in item.files.items():
        if re.search(r"requirements[^/]*\.txt$", path):
            for match in re.finditer(rf"(?im)^{spelling}(?=(?:\[.*\])?[ \t\r]*(?:[#;]|$))", text):
                yield match[0], "*"


def _as_range(asked: str) -> SpecifierSet:
    """A PEP 440 range, or npm's and Poetry's `^1.2`, `~1.2`, `1.x` and `1.2.3` as one."""
    if asked == "*":
        return SpecifierSet()
    if short := re.fullmatch(r"([\^~])(\d.*)", asked):
        release = Version(short[2]).release
        first = next((i for i, part in enumerate(release) if part), len(release) - 1)
        fixed = release[: first + 1 if short[1] == "^" else 2]
        return SpecifierSet(f">={short[2]},=={'.'.join(map(str, fixed))}.*")
    if asked[0].isdigit():
        return SpecifierSet("==" + asked.replace(".x", ".*"))
    return SpecifierSet(re.sub(r"(?<=\d) +(?=[<>])", ",", asked))


def _within(asked: SpecifierSet, allowed: SpecifierSet) -> bool:
    """Pre-releases count only where one is asked for by name."""
    asked.prereleases = allowed.prereleases = bool(asked.prereleases)
    return not asked.is_unsatisfiable() and asked.is_subset(allowed)
