"""The protocol between the scheduler and every kind of judge."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, TypeAlias

from pydantic import Field

from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.notes import Note
from axcal.core.rubric import Criterion
from axcal.core.verdicts import Verdict
from axcal.models.base import Service, Token, Usage

Json: TypeAlias = dict[str, Any]
"""A JSON object: an identity, or the body of a request or a reply."""

TEXT_SEPARATOR = "\0"
"""Stands between separate texts in `Judge.prompt_text`."""


@dataclass(frozen=True, slots=True)
class Call:
    """One item for one judge. The scheduler blinds the item before the judge sees it.

    With `swapped`, a pair is shown the other way round, and the verdict is on what is shown.
    """

    item: Item
    criteria: tuple[Criterion, ...]
    repeat: int = 0
    swapped: bool = False

    def blind(self) -> "Call":
        """The call as a judge gets it."""
        item = self.item.swapped() if self.swapped else self.item
        return Call(item.blind(), self.criteria, self.repeat)


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    """One verdict for each criterion of a call.

    `model` is the one that answered, `raw` its reply, and `problem` why that was unusable, as when
    it was cut off. `crashed` says that the user's code raised an exception. The scheduler fills in
    `at` (seconds since the epoch), `seconds`, `cost` (None when unknown) and the `versions`.
    """

    verdicts: dict[str, Verdict]
    model: str | None = None
    raw: str | None = None
    problem: str | None = None
    crashed: bool = False
    logprobs: tuple[Token, ...] = ()
    usage: Usage | None = None
    at: float = 0.0
    seconds: float = 0.0
    cost: float | None = None
    versions: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def for_all(cls, call: Call, verdict: Verdict) -> "Answer":
        """The same verdict for each criterion of the call."""
        return cls(verdicts={criterion.id: verdict for criterion in call.criteria})

    @classmethod
    def refused(cls, call: Call, reason: str) -> "Answer":
        """What stands in for the answer to a call that cannot be made, or is turned down."""
        verdicts = {criterion.id: Verdict("error", reason=reason) for criterion in call.criteria}
        return cls(verdicts=verdicts, problem=reason, usage=Usage())

    @classmethod
    def joined(cls, parts: Sequence["Answer"]) -> "Answer":
        """What several answers say and took together. It is as old as the oldest."""
        costs = [part.cost for part in parts]
        return replace(
            min(parts, key=lambda part: part.at),
            verdicts={id: verdict for part in parts for id, verdict in part.verdicts.items()},
            crashed=all(part.crashed for part in parts),
            usage=Usage.total(part.usage for part in parts),
            seconds=sum(part.seconds for part in parts),
            cost=None if None in costs else sum(filter(None, costs)),
        )

    @property
    def errors(self) -> dict[str, str]:
        """The reason of each verdict that is an error, by criterion."""
        return {id: v.reason for id, v in self.verdicts.items() if v.status == "error"}


class Judge(Service):
    """A kind of judge: its fields are its settings in `axcal.yaml`.

    A judge that gives scores sets `Verdict.score`, higher for better, and `cut` turns it into
    pass or fail afterwards. So the threshold is no part of a request, and tuning it costs no call.
    """

    kind: str = Field(description="The kind of judge.")
    criteria: tuple[str, ...] | None = Field(
        default=None, description="The ids of the criteria that the judge is given; all by default."
    )
    threshold: float | Literal["tuned"] | None = Field(
        default=None,
        description="The lowest score that passes, or `tuned` to fit it on tuning items.",
    )
    tuned: bool = Field(
        default=False, description="Use what `axcal tune` wrote to `tuned/NAME.yaml`."
    )

    exact: ClassVar[bool] = False
    """True for code that decides its criteria exactly: these never reach a model."""

    @property
    def per_criterion(self) -> bool:
        """True when each criterion is judged without seeing the others."""
        return False

    @property
    def takes_any_kind(self) -> bool:
        """True when it can be given scales, classes, pairs and checklists."""
        return False

    @property
    def tunable(self) -> bool:
        """True when `axcal tune` has a method for this judge."""
        return False

    @property
    def deterministic(self) -> bool:
        """True when the same call cannot give another answer, so repeats would show nothing."""
        return False

    @property
    def free(self) -> bool:
        """True when calls cost no money."""
        return False

    @property
    def sees_ids(self) -> bool:
        """True only for a judge that looks verdicts up by id."""
        return False

    @property
    def calls_at_once(self) -> int:
        """The most calls that `answer` takes together."""
        return 1

    def cost_of(self, usage: Usage | None) -> float | None:
        cost = super().cost_of(usage)
        return 0.0 if cost is None and self.free else cost

    def covers(self, criteria: Sequence[Criterion]) -> tuple[Criterion, ...]:
        """The criteria of a rubric that this judge is given."""
        given = [c for c in criteria if self.criteria is None or c.id in self.criteria]
        able = tuple(c for c in given if c.kind == "pass_fail" or self.takes_any_kind)
        if len(able) < len(given) and (self.criteria or not able):
            other = next(c for c in given if c not in able)
            why, fix = f"is of the kind {self.kind}", "use an openai, litellm or python judge"
            if getattr(self, "scale", None):
                why, fix = "has a `scale` of its own", "remove its `scale` and `threshold`"
            raise InputError(
                f"a judge that {why} decides only pass or fail, so it cannot be given "
                f"{other.id!r} (`{other.kind}`); {fix}"
            )
        return able

    def request_identity(self) -> Json:
        """The part of `identity` that keys the store: less what is applied to stored answers."""
        return {name: value for name, value in self.identity().items() if name != "threshold"}

    def prepare_for_images(self) -> None:
        """Raise `InputError` if it would judge an item without seeing its images."""
        if not (self.exact or self.sees_ids):
            raise InputError(
                f"a judge of the kind {self.kind} cannot see images, which the items have; use an "
                'openai, litellm or python judge, or set `columns: {images: ""}` to leave them out'
            )

    def caveats(self) -> list[Note]:
        """What can change this judge's verdicts although no certificate binds it."""
        return []

    def prompt_text(self) -> str:
        """All fixed text that the judge is shown or holds. Items found in it are no evidence."""
        return ""

    def learned_from(self) -> frozenset[str]:
        """The `Item.hashes` of the items that tuning saw. They are no evidence."""
        return frozenset()

    def take_name(self, name: str) -> None:
        """Learn its name in the config, which matters only where nothing else identifies it."""

    def recorded_rows(self) -> Mapping[str, object]:
        """For a judge that `sees_ids`: by id, all that it has for the item, as JSON data."""
        return {}

    def versions(self) -> dict[str, int]:
        """Versions of axcal's own code that bear on the verdicts, such as the reply parser's.

        They are no part of `identity`, so raising one voids no certificate. One that is absent
        is 1.
        """
        return {}

    def outdated(self, call: Call, stored: Answer) -> bool:
        """True when a stored answer needs `reread` although its `versions` are today's."""
        return False

    def reread(self, call: Call, stored: Answer) -> Answer | None:
        """An outdated answer, or one from other `versions`, as it is today; None to ask again."""
        return None if self.free else stored

    def can_answer(self, call: Call) -> bool:
        """False when the judge has no way to be asked this, as with a row never recorded."""
        return True

    def request(self, call: Call) -> Any:
        """All that the judge is asked, as JSON data. With `identity`, it keys the store."""
        return [call.item.content(), [criterion.to_dict() for criterion in call.criteria]]

    def expected_usage(self, call: Call) -> Usage | None:
        """An estimate for dry runs, caps and rate limits; None when tokens do not apply."""
        return None

    @abstractmethod
    async def answer(self, calls: Sequence[Call]) -> list[Answer]:
        """Make one attempt. An unusable reply is an `error` verdict; an outage is raised."""


class ComputedJudge(Judge):
    """A judge that works its verdicts out in this process: the same each time, and for free."""

    per_criterion: ClassVar[bool] = True
    deterministic: ClassVar[bool] = True
    free: ClassVar[bool] = True
    calls_at_once: ClassVar[int] = 64


def cut(verdict: Verdict, threshold: float | None) -> Verdict:
    """Pass a scored verdict at or above the threshold, and fail it below."""
    if threshold is None or verdict.score is None or verdict.status != "answered":
        return verdict
    value = "pass" if verdict.score >= threshold else "fail"
    return verdict if verdict.value == value else replace(verdict, value=value)
