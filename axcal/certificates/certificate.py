"""The certificate: its format, what it binds, and its place on disk."""

import json
from collections.abc import Collection, Iterator
from contextlib import nullcontext, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Literal

from pydantic import AwareDatetime, Field, ValidationError

from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.profile import Profile
from axcal.core.rubric import Criterion
from axcal.core.settings import Settings
from axcal.core.text import plural
from axcal.decision.checks import Check
from axcal.decision.levels import Basis, stored_level
from axcal.decision.status import GRANTED
from axcal.degradation.binding import planting_digest
from axcal.formats.files import read_text, write_text
from axcal.project.loading import Project
from axcal.project.policy import Level
from axcal.project.reading import Reading
from axcal.project.tables import TableDigest

FORMAT = 2


class Bindings(Settings):
    """What must stay as it was, apart from the data."""

    rubric: dict[str, Any]
    judge: dict[str, Any]
    threshold: float | Literal["tuned"] | None
    asked: list[str] = Field(description="The criteria that the judge answers in each call.")
    degradations: str
    policy: dict[str, dict[str, Any]]
    settings: dict[str, Any]

    @property
    def identity(self) -> str:
        """Names what gives the answers, which `drift` may find changed."""
        return digest(self.judge)

    @property
    def pair(self) -> str:
        """Names the rubric and the judge together, which a rejection speaks of."""
        return digest([self.rubric["hash"], self.judge, self.threshold])

    @property
    def rubric_criteria(self) -> dict[str, Criterion]:
        return {
            c["id"]: Criterion(**c | {"degradations": tuple(c["degradations"])})
            if "degradations" in c
            else Criterion(**c)
            for c in self.rubric["criteria"]
        }

    def wording(self, criterion: str) -> str:
        """Names what is asked, whatever the criterion's id and the rubric's version."""
        return digest(self.rubric_criteria[criterion].wording())[:12]


class Baseline(Settings):
    """For `drift`: the digest of a fixed sample, and a 1 for each item that was judged right."""

    items: str
    right: dict[str, str]


class Standing(Settings):
    """How the judge did on one criterion.

    `rates` are the shares of good and of bad human-labelled responses that it passed and did not
    pass, each with its effective sample size: what `grade` needs to correct a pass rate.
    """

    status: Literal["certified", "provisional", "inconclusive", "rejected"]
    threshold: float | None
    accuracy: float | None
    rates: dict[str, tuple[float, float]] | None
    notes: list[str]
    baseline: Baseline
    level: Level | None = None
    basis: Basis | None = Field(default=None, description="What the status rests on.")


class Attempts(Settings):
    """`confidence` is what holds over all the tries that the ledger knows of on this data."""

    made: int
    planned: int
    confidence: float
    tuned_on_this_data: bool
    rejections: int = Field(description="Earlier rejections of this pair, on any data.")

    def warnings(self) -> Iterator[str]:
        if self.made > self.planned:
            yield (
                f"This data has had {self.made} attempts, of {self.planned} planned "
                f"(`looks`), so overall confidence is only {self.confidence:.0%}."
            )
        if count := self.rejections:
            yield f"This rubric and judge were rejected before, {plural(count, 'time')}."
        if self.tuned_on_this_data:
            yield "`calibrate` has shown some of these items, so the figures may flatter the judge."


class Certificate(Bindings):
    """A rubric and a judge shown to work together. `digest` covers all but the signature."""

    format: Literal[1, 2]
    name: str
    status: Literal["certified", "provisional"]
    issued: AwareDatetime
    expires: AwareDatetime
    criteria: dict[str, Standing]
    checks: list[dict[str, Any]]
    models_answered: list[str]
    fields: list[str] = Field(description="The fields that every item had.")
    cost_per_call: float | None
    data: dict[str, TableDigest]
    attempts: Attempts
    notes: list[str]
    environment: dict[str, str]
    # The defaults below are what format 1 stood for.
    versions: dict[str, int] = Field(
        default_factory=dict, description="Of axcal's code for this judge; 1 where absent."
    )
    operators_version: int = 1
    reader_version: int = 1
    config: str = Field(default="", description="The name of the config's file.")
    also_bound: dict[str, str] | None = Field(
        default=None, description="Digests of what the judge's code reaches beyond its own files."
    )
    warnings: list[str] = Field(default_factory=list, description="`verify` repeats these.")
    profile: Profile | None = None
    digest: str = ""
    signature: str | None = None

    @property
    def granted(self) -> list[str]:
        """The criteria that the judge may grade."""
        return [id for id, standing in self.criteria.items() if standing.status in GRANTED]

    @property
    def verdicts_from(self) -> datetime:
        """When the oldest verdict that it rests on was given."""
        return self.expires - timedelta(days=min(p["valid_days"] for p in self.policy.values()))

    def level(self, criterion: str) -> Level | None:
        if self.format > 1:
            return self.criteria[criterion].level
        checks = (check for check in self.checks if check["criterion"] == criterion)
        return stored_level(checks, self.policy[criterion])

    def basis(self, criterion: str) -> Basis:
        standing = self.criteria[criterion]
        return standing.basis or ("human" if standing.status == "certified" else "planted")

    def measured(self, criterion: str | None = None) -> list[Check]:
        """Its checks, or those of one criterion."""
        checks = (c for c in self.checks if criterion in (None, c["criterion"]))
        return [Check(**{k: v for k, v in c.items() if k != "sides"}) for c in checks]

    def to_dict(self) -> dict[str, Any]:
        """What a reader wants first comes first."""
        data = self.model_dump(mode="json", exclude_unset=True)
        first = ("format", "name", "status", "issued", "expires", "attempts", "warnings", "notes")
        return {key: data[key] for key in (*first, "criteria") if key in data} | data


def bindings_of(project: Project, name: str) -> Bindings:
    config, criteria = project.config, project.criteria_of(name)
    keys = {"columns", "fail_label", "repeats", "seed", "variants_per_severity"}
    settings = config.model_dump(mode="json", include=keys)
    # A key that came later is bound only where it is set.
    later = {*Reading.model_fields, "waive"} - keys
    settings |= config.model_dump(mode="json", include=later, exclude_defaults=True)
    return Bindings(
        rubric=project.rubric.to_dict() | {"hash": project.rubric.hash},
        judge=json.loads(json.dumps(project.judges[name].identity())),
        threshold=project.judges[name].threshold,
        asked=[criterion.id for criterion in criteria],
        degradations=planting_digest(config.degradations, project.folder, project.rubric.criteria),
        policy={c.id: config.policy.of(c.id).bound() for c in criteria},
        settings=settings | {"tuning": config.tuning if isinstance(config.tuning, float) else None},
    )


def all_bindings(project: Project, in_play: Collection[str]) -> dict[str, Bindings]:
    """Those of every judge, but for others that are still to be tuned."""
    found = {}
    for name in project.judges:
        with nullcontext() if name in in_play else suppress(InputError):
            found[name] = bindings_of(project, name)
    return found


def digest_of(data: dict[str, Any]) -> str:
    return digest({key: value for key, value in data.items() if key not in ("digest", "signature")})


def path_of(project: Project, name: str) -> Path:
    """The judge's certificate: `NAME.json`, unless another config in the folder had that first."""
    own = own_path_of(project, name)
    return own if own.exists() else project.certificates / f"{name}.json"


def own_path_of(project: Project, name: str) -> Path:
    return project.certificates / f"{name}@{Path(project.document.name).stem}.json"


def read_certificate(path: Path) -> Certificate:
    """Raises InputError unless the file is a whole certificate, as it was issued."""
    try:
        data = json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"the certificate {path} was edited: it is not JSON ({error})") from None
    if not isinstance(data, dict) or data.get("digest") != digest_of(data):
        raise InputError(f"the certificate {path} was edited: it does not match its digest")
    if data.get("format") not in range(1, FORMAT + 1):
        raise InputError(f"the certificate {path} has format {data.get('format')}; upgrade axcal")
    try:
        return Certificate.model_validate(data)
    except ValidationError as error:
        field = error.errors()[0]["loc"][0]
        raise InputError(f"the certificate {path} was edited: its {field!r} is not valid") from None


def write_certificate(path: Path, certificate: Certificate) -> None:
    retire(path)
    write_text(path, json.dumps(certificate.to_dict(), indent=2, ensure_ascii=False) + "\n")


def retire(path: Path) -> None:
    """Move a certificate, if there is one, to `history`, where it opens no gate."""
    if path.exists():
        history = path.parent / "history"
        history.mkdir(exist_ok=True)
        path.replace(history / f"{path.stem}-{digest(read_text(path))[:8]}.json")
