"""The certificate: its format, what it binds, and its place on disk."""

import json
from collections.abc import Collection
from contextlib import nullcontext, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Literal

from pydantic import AwareDatetime, Field, ValidationError

from axcal import migrate
from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.core.policy import Level
from axcal.core.profile import Profile
from axcal.core.rubric import Criterion
from axcal.core.settings import Settings
from axcal.decision.checks import Check
from axcal.decision.levels import GRANTED, Basis, Status
from axcal.degradation.recipes import planting_digest
from axcal.formats.files import read_text, write_text
from axcal.project.loading import Project
from axcal.project.reading import Reading
from axcal.project.tables import TableDigest

FORMAT = 3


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
    def judge_hash(self) -> str:
        """Names what gives the answers, which `drift` may find changed."""
        return digest(self.judge)

    @property
    def pair_hash(self) -> str:
        """Names the rubric and the judge together, which a rejection speaks of."""
        return digest([self.rubric["hash"], self.judge, self.threshold])

    @property
    def rubric_criteria(self) -> dict[str, Criterion]:
        return {c["id"]: Criterion.from_dict(c) for c in self.rubric["criteria"]}

    def wording_hash(self, criterion: str) -> str:
        """Names what is asked, whatever the criterion's id and the rubric's version."""
        return digest(self.rubric_criteria[criterion].wording())[:12]


class Baseline(Settings):
    """For `drift`: the digest of a fixed sample, and a 1 for each item that was judged right.

    Most of those items are sealed, so the digits are scrambled with the digest.
    """

    items: str
    right: dict[str, str]


class CriterionRecord(Settings):
    """How the judge did on one criterion.

    `rates` are the shares of good and of bad human-labelled responses that it passed and did not
    pass, each with its effective sample size: by which a gate doubts labels that it did not draw.
    """

    status: Status
    threshold: float | None
    accuracy: float | None
    rates: dict[str, tuple[float, float]] | None
    notes: list[Note]
    baseline: Baseline
    level: Level | None = None
    attempt: int | None = Field(default=None, description="Which one on these labels it was.")
    risk: float | None = Field(default=None, description="The one that its bounds allow.")
    after_withdrawal: AwareDatetime | None = Field(
        default=None, description="The latest one by spot checks whose labels the judge passed."
    )
    basis: Basis = Field(description="What the status rests on.")


class Attempts(Settings):
    """`made` counts them for the criterion that has had most. `confidence` holds over them all."""

    made: int
    confidence: float


class Certificate(Bindings):
    """A rubric and a judge shown to work together. `digest` covers all but the signature."""

    format: int = Field(ge=1, le=FORMAT)
    name: str
    status: Literal["certified", "provisional"]
    issued: AwareDatetime
    expires: AwareDatetime
    criteria: dict[str, CriterionRecord]
    checks: list[Check]
    models_answered: list[str]
    fields: list[str] = Field(description="The fields that every item had.")
    cost_per_call: float | None
    data: dict[str, TableDigest]
    recorded: dict[str, tuple[str, str]] = Field(
        default_factory=dict,
        description="Hashes of the ids, texts and verdicts of a recorded judge.",
    )
    attempts: Attempts
    notes: list[Note]
    environment: dict[str, str]
    versions: dict[str, int] = Field(description="Of axcal's code for this judge; 1 where absent.")
    operators_version: int
    config: str = Field(description="The name of the config's file.")
    warnings: list[Note] = Field(description="`verify` repeats these.")
    faults: list[Note] = Field(
        default_factory=list, exclude=True, description="Found since it was issued; they void it."
    )
    profile: Profile | None = None
    digest: str = ""
    signature: str | None = None

    @property
    def granted(self) -> list[str]:
        """The criteria that the judge may grade."""
        return [id for id, record in self.criteria.items() if record.status in GRANTED]

    @property
    def verdicts_from(self) -> datetime:
        """When the oldest verdict that it rests on was given."""
        return self.expires - timedelta(days=min(p["valid_days"] for p in self.policy.values()))

    def is_of(self, other: Bindings, criterion: str) -> bool:
        """Whether it grants this criterion to the same judge, in the same words."""
        same_judge = (self.judge_hash, self.threshold) == (other.judge_hash, other.threshold)
        if not same_judge or criterion not in self.granted:
            return False
        return self.wording_hash(criterion) == other.wording_hash(criterion)

    def checks_of(self, criterion: str) -> list[Check]:
        return [check for check in self.checks if check.criterion == criterion]

    def to_dict(self) -> dict[str, Any]:
        """What a reader wants first comes first."""
        data = self.model_dump(mode="json")
        first = ("format", "name", "status", "issued", "expires", "attempts", "warnings", "notes")
        return {key: data[key] for key in (*first, "criteria")} | data


def bindings_of(project: Project, name: str) -> Bindings:
    config, criteria = project.config, project.criteria_of(name)
    keys = {*Reading.model_fields, "repeats", "seed", "variants_per_severity", "waive"}
    if isinstance(config.tuning, float):
        keys.add("tuning")
    return Bindings(
        rubric=project.rubric.to_dict() | {"hash": project.rubric.hash},
        judge=json.loads(json.dumps(project.judges[name].identity())),
        threshold=project.judges[name].threshold,
        asked=[criterion.id for criterion in criteria],
        degradations=planting_digest(config.degradations, project.folder),
        policy={c.id: config.policy.of(c.id).bound() for c in criteria},
        settings=config.model_dump(mode="json", include=keys, exclude_defaults=True),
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


def read_certificate(path: Path, project: Project) -> Certificate:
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
        return Certificate.model_validate(migrate.certificate(data, project))
    except (KeyError, TypeError, AttributeError):
        raise InputError(f"the certificate {path} was edited: a part is missing") from None
    except ValidationError as error:
        field = error.errors()[0]["loc"][0]
        raise InputError(f"the certificate {path} was edited: its {field!r} is not valid") from None


def held_certificate(project: Project, name: str) -> Certificate | None:
    """The judge's own, valid or not; None if there is none that can be read."""
    try:
        path = path_of(project, name)
        certificate = read_certificate(path, project) if path.exists() else None
    except InputError:
        return None
    return None if certificate and is_anothers(project, certificate) else certificate


def is_anothers(project: Project, certificate: Certificate) -> bool:
    """Whether a certificate belongs to another config in the same folder."""
    config = certificate.config
    return config != project.document.name and (project.folder / config).is_file()


def write_certificate(path: Path, certificate: Certificate) -> None:
    """The one that was there stands until the new one is in its place."""
    try:
        if path.exists():
            write_text(_place_in_history(path), read_text(path))
        write_text(path, json.dumps(certificate.to_dict(), indent=2, ensure_ascii=False) + "\n")
    except OSError as error:
        raise InputError(f"{path}: cannot write ({error.strerror})") from None


def retire(path: Path) -> None:
    """Move a certificate, if there is one, to `history`, where it opens no gate."""
    if path.exists():
        (path.parent / "history").mkdir(exist_ok=True)
        path.replace(_place_in_history(path))


def _place_in_history(path: Path) -> Path:
    return path.parent / "history" / f"{path.stem}-{digest(read_text(path))[:8]}.json"
