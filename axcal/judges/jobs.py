"""The protocol for judges whose work is submitted in bulk and fetched later."""

import json
from abc import ABC, abstractmethod
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name
from typing import Any, ClassVar, TypeAlias

from axcal.core.text import shorten
from axcal.judges.base import Answer, Call
from axcal.models.base import Service
from axcal.models.faults import RefusalError, TransientError, fault
from axcal.models.http import Response

Calls: TypeAlias = Mapping[str, Call]
"""Calls by an opaque key, which goes to the service as the row's id."""

_KINDS = {
    "batch": "axcal.judges.llm.batch:BatchJobs",
    "foundry": "axcal.judges.foundry.jobs:FoundryJobs",
}
_ANY_KEY = "0" * 64
_RUNNING = ("validating", "queued", "pending", "running", "inprogress", "finalizing")
_ENDING = ("cancelling", "canceling")
_ENDED = ("completed", "expired", "failed", "cancelled", "canceled")


class JobGoneError(Exception):
    """The service has deleted a job, so its calls can only be made again."""


class QueueFullError(Exception):
    """The service took no call of a job: it would pass the limit on tokens that wait there."""


@dataclass(slots=True, kw_only=True)
class Finished:
    """What a job left. Calls with no answer are sent again, unless `problem` ends the run.

    `last_resort` holds answers to use only when sending the call again has not helped.
    `faults` says why a call has no answer, where that is known, and `partial` holds the
    verdicts that it got all the same. `refusals` may be down to the item or to the set-up,
    and so may `shared_errors`, which all answers have for a criterion.
    """

    answers: dict[str, Answer] = field(default_factory=dict)
    last_resort: dict[str, Answer] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    partial: dict[str, Answer] = field(default_factory=dict)
    refusals: dict[str, RefusalError] = field(default_factory=dict)
    shared_errors: dict[str, str] = field(default_factory=dict)
    problem: str | None = None

    def withhold(self, key: str, answer: Answer, criteria: Container[str], fault: str) -> None:
        """Keep an answer's verdicts for these criteria from the store, and keep the others."""
        self.answers.pop(key, None)
        self.faults[key] = fault
        if sound := {id: v for id, v in answer.verdicts.items() if id not in criteria}:
            self.partial[key] = replace(answer, verdicts=sound)


class Jobs(ABC):
    """Each async method makes one attempt, and raises faults as `Judge.answer` does."""

    most_calls: ClassVar[int]
    most_bytes: ClassVar[int]
    longest_poll_seconds: ClassVar[float]

    @abstractmethod
    def row(self, key: str, call: Call) -> dict[str, Any]:
        """The call as a job holds it."""

    def size(self, call: Call) -> int:
        return len(json.dumps(self.row(_ANY_KEY, call))) + 2

    def refuse(self, call: Call) -> Answer | None:
        """Error verdicts for a call that cannot be sent."""
        return None

    @abstractmethod
    async def submit(self, tag: str, calls: Calls) -> str:
        """Start a job under the name `tag`, and return the handle to fetch it by."""

    @abstractmethod
    async def find(self, tag: str) -> str | None:
        """The handle of a recent job, for when `submit` was cut off and may have got through."""

    @abstractmethod
    async def collect(self, handle: str, calls: Calls) -> Finished | None:
        """None while the job runs. `calls` may be only some of those that were submitted."""

    def split(self, calls: Calls) -> Iterator[dict[str, Call]]:
        """Divide calls into jobs within the service's limits, each for one set of criteria."""
        parts: dict[object, tuple[dict[str, Call], int]] = {}
        for key, call in calls.items():
            part, used = parts.get(call.criteria, ({}, 0))
            size = self.size(call)
            if part and (len(part) == self.most_calls or used + size > self.most_bytes):
                yield part
                part, used = {}, 0
            part[key] = call
            parts[call.criteria] = (part, used + size)
        yield from (part for part, _ in parts.values())


def jobs_of(service: Service) -> Jobs | None:
    """How this judge's calls are sent in bulk, or None if they are answered on the spot."""
    kind = "batch" if getattr(service, "batch", False) else getattr(service, "kind", "")
    return resolve_name(_KINDS[kind])(service) if kind in _KINDS else None


def ending(status: object) -> str | None:
    """How a job ended, in lower case, or None while it runs.

    A status that is not known is a transient fault, so the job is asked about again and kept.
    """
    word = "".join(filter(str.isalpha, str(status).lower()))
    if word in _ENDED:
        return word
    if word in _RUNNING + _ENDING:
        return None
    raise TransientError(f"the job has the unknown status {shorten(str(status))!r}")


def checked(response: Response, who: str, key: str, *, of_a_job: bool = False) -> str:
    """The text of a successful response. `of_a_job` says that a 404 means the job is gone."""
    if response.status == 404 and of_a_job:
        raise JobGoneError(f"{who} no longer has this job or its results")
    if not 200 <= response.status < 300:
        raise fault(*response, who=who, key=key)
    return response.text
