"""A judge that tests can script, and a short way to run it."""

import asyncio
import inspect
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from pydantic import Field

from axcal.core.items import Item
from axcal.core.rubric import Criterion
from axcal.core.verdicts import Verdict
from axcal.formats.documents import Document
from axcal.judges.base import Answer, Call, Judge
from axcal.judges.registry import read_judges
from axcal.models.base import Usage
from axcal.running import bulk, pacing
from axcal.running.runner import Runner

CRITERION = Criterion(id="c", text="The response is right")


class Scripted(Judge):
    """`script(call)` gives an outcome or a Verdict, and `asked` keeps every attempt."""

    kind: str = "scripted"
    script: Any = Field(default=lambda call: "pass")
    version: str = "1"
    at_once: int = 1
    expected: Usage | None = None
    used: Usage | None = None
    asked: list[Any] = Field(default_factory=list)
    events: list[str] = Field(default_factory=list)

    @property
    def calls_at_once(self):
        return self.at_once

    def identity(self):
        return {"version": self.version, "threshold": self.threshold}

    def prepare(self):
        self.events.append("prepare")

    async def close(self):
        self.events.append("close")

    def expected_usage(self, call):
        return self.expected

    async def answer(self, calls):
        answers = []
        for call in calls:
            self.asked.append(call)
            said = self.script(call)
            said = await said if inspect.isawaitable(said) else said
            verdict = said if isinstance(said, Verdict) else Verdict(said, reason=call.item.text)
            answers.append(Answer(verdicts={c.id: verdict for c in call.criteria}, usage=self.used))
        return answers


def calls_for(responses, criteria=(CRITERION,)):
    """One call for each response, or for each number below a count."""
    texts = map(str, range(responses)) if isinstance(responses, int) else responses
    return [Call(Item(response=text), criteria) for text in texts]


def run(folder, judge, calls, *, max_calls=None, max_cost=None, cluster=None, **options):
    """One whole run on the store in `folder`. Returns the answers and what was spent."""

    async def main():
        caps = {"max_calls": max_calls, "max_cost": max_cost, "cluster": cluster}
        async with Runner(store_in(folder), **caps) as runner:
            return await runner.judge("j", judge, calls, **options), runner.spent["j"]

    return asyncio.run(main())


def run_settings(folder, settings, count):
    """A run from plain data, for another process."""
    run(folder, judge_from(settings), calls_for(count))


def store_in(folder):
    return folder / ".axcal" / "verdicts.sqlite"


def outcomes(answers, criterion="c"):
    return [answer.verdicts[criterion].outcome for answer in answers]


def judge_from(settings, folder=None, **others):
    """A judge as a config gives it. `others` are further judges, for a panel to name."""
    config = {"judges": {"j": settings, **others}}
    return read_judges(Document(config, "axcal.yaml", folder or Path()))["j"]


def hurry(monkeypatch):
    """Shorten the waits between polls and between retries."""
    monkeypatch.setattr(bulk, "FIRST_POLL_SECONDS", 0.001)
    monkeypatch.setattr(pacing, "FIRST_WAIT", 0.001)


def stand_in_for_azure(monkeypatch, get_token):
    """The real default credential would look for a sign-in on the network."""
    credential = SimpleNamespace(get_token=get_token)
    monkeypatch.setattr("azure.identity.DefaultAzureCredential", lambda: credential)
