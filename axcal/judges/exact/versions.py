"""The versions that the response asks for must lie in allowed ranges."""

import re
from typing import Literal

from packaging.specifiers import SpecifierSet
from packaging.version import Version
from pydantic import Field, field_validator

from axcal.core.items import Item
from axcal.core.verdicts import Verdict
from axcal.judges.exact.base import ExactCheck, failed
from axcal.judges.exact.requirements import PYTHON_RANGE, requirements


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
