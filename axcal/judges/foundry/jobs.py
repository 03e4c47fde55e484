"""Foundry's evals API. A job is one eval with one run."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from math import isfinite
from typing import Any

from axcal.core.errors import RunStoppedError
from axcal.core.verdicts import Verdict
from axcal.judges.base import Answer, Call, Json
from axcal.judges.foundry.evaluators import Evaluator, column_type, columns
from axcal.judges.foundry.judge import FoundryJudge
from axcal.judges.jobs import Calls, Finished, JobGoneError, Jobs, checked, ending
from axcal.models.base import Usage
from axcal.models.completions import read_usage

_MOST_ROW_BYTES = 2_000_000
_PAGE = 100

# Foundry reports trouble with the deployment as an error on each row. It is no verdict.
_OUTAGE = re.compile(
    r"(?:^|code\W+|status\W+)(?:40[13489]|429|49\d|5\d\d)\b|rate.?limit|too.?many.?requests"
    r"|timed? ?out|service.?unavailable|internal.?server|connection.?error|insufficient.?quota"
    r"|deployment.?not.?found|permission.?denied|unsupported.(?:parameter|value)",
    re.IGNORECASE,
)


class FoundryJobs(Jobs):
    # Foundry allows 100,000 rows, but documents no limit for rows sent inline, as these are.
    most_calls = 1_000
    most_bytes = 8_000_000
    longest_poll_seconds = 10.0

    def __init__(self, judge: FoundryJudge) -> None:
        self._judge = judge

    def row(self, key: str, call: Call) -> dict[str, Any]:
        inputs = self._judge.inputs(call.criteria, call.item)
        return {"item": {"row_id": key} | columns(call.item, inputs)}

    def split(self, calls: Calls) -> Iterator[dict[str, Call]]:
        """An eval has one mapping, so runs that go as `messages` get jobs of their own."""
        alike: dict[str, dict[str, Call]] = {}
        for key, call in calls.items():
            mappings = [self._judge.evaluators[c.id].inputs_for(call.item) for c in call.criteria]
            alike.setdefault(str(mappings), {})[key] = call
        for part in alike.values():
            yield from super().split(part)

    def refuse(self, call: Call) -> Answer | None:
        if (size := self.size(call)) <= _MOST_ROW_BYTES:
            return None
        reason = f"too long: {size / 1e6:.1f} MB, and Foundry takes 2 MB a row"
        return Answer.for_all(call, Verdict("error", reason=reason))

    async def submit(self, tag: str, calls: Calls) -> str:
        first = next(iter(calls.values()))
        criteria, item = first.criteria, first.item
        types = {name: {"type": column_type(name)} for name in self._judge.inputs(criteria, item)}
        properties = {"row_id": {"type": "string"}} | types
        schema = {"type": "object", "properties": properties, "required": list(properties)}
        definition = {
            "name": tag,
            "data_source_config": {
                "type": "custom",
                "item_schema": schema,
                "include_sample_schema": True,
            },
            "testing_criteria": [self._judge.testing_criterion(c, item) for c in criteria],
        }
        runs = f"evals/{(await self._send('evals', definition))['id']}/runs"
        source = {"type": "file_content", "content": [self.row(*pair) for pair in calls.items()]}
        run = {"name": tag, "data_source": {"type": "jsonl", "source": source}}
        return f"{runs}/{(await self._send(runs, run))['id']}"

    async def find(self, tag: str) -> str | None:
        recent = await self._send("evals", order="desc", limit=_PAGE)
        for runs in (f"evals/{e['id']}/runs" for e in recent["data"] if e.get("name") == tag):
            if started := (await self._send(runs))["data"]:
                return f"{runs}/{started[0]['id']}"
        return None

    async def collect(self, handle: str, calls: Calls) -> Finished | None:
        run = await self._send(handle, of_a_job=True)
        if not (status := ending(run["status"])):
            return None
        try:
            rows = await self._rows(handle)
        except (JobGoneError, RunStoppedError):
            if status == "completed":
                raise
            rows = []  # A run that failed early may have no output to list.
        finished = read_rows(rows, calls, self._judge.evaluators)
        if status != "completed":
            cause = (run.get("error") or {}).get("message") or "no cause given"
            finished.problem = f"the run ended as {status}: {cause}"
            # Its errors may be down to the way it ended, so only whole answers are kept.
            finished.answers = {key: a for key, a in finished.answers.items() if not a.errors}
        elif len(calls) > 1 and not rows:
            finished.last_resort.clear()  # Losing every row is an outage.
        elif not all(map(row_id, rows)):
            finished.problem = "Foundry's rows do not echo `row_id`, so they cannot be matched"
        return finished

    async def _rows(self, handle: str) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = []
        while True:
            params: Any = {"limit": _PAGE} | ({"after": rows[-1]["id"]} if rows else {})
            page = await self._send(f"{handle}/output_items", of_a_job=True, **params)
            rows += page["data"]
            if not (page.get("has_more") and page["data"]):
                return rows

    async def _send(
        self, path: str, body: object = None, of_a_job: bool = False, **query: Any
    ) -> Any:
        token = await self._judge.token()
        auth = {"Authorization": f"Bearer {token}"}
        response = await self._judge.connection.send(f"openai/v1/{path}", auth, body, **query)
        return json.loads(checked(response, "Foundry", token, of_a_job=of_a_job))


def read_rows(rows: Iterable[Json], calls: Calls, evaluators: Mapping[str, Evaluator]) -> Finished:
    """Match rows to calls by the id that they echo, never by their place or their status."""
    finished = Finished()
    by_key = {row_id(row): row for row in rows}
    for key, call in calls.items():
        results = by_key.get(key, {}).get("results") or []
        answer = _answer(results, call, evaluators)
        if outages := [reason for reason in answer.errors.values() if _OUTAGE.search(reason)]:
            finished.withhold(key, answer, answer.errors, outages[0])
        else:
            (finished.answers if results else finished.last_resort)[key] = answer
    finished.shared_errors = _shared_errors(list(finished.answers.values()))
    return finished


def _shared_errors(answers: list[Answer]) -> dict[str, str]:
    """The error of each criterion whose rows all have the same one, apart from ids and figures."""
    shared = {}
    for id, reason in answers[0].errors.items() if answers else ():
        if len({re.sub(r"[\w-]*\d[\w-]*", "", a.errors.get(id, "")) for a in answers}) == 1:
            shared[id] = reason
    return shared


def row_id(row: Json) -> str | None:
    key: str | None = (row.get("datasource_item") or {}).get("row_id")
    return key


def _answer(results: list[Json], call: Call, evaluators: Mapping[str, Evaluator]) -> Answer:
    verdicts = {}
    for criterion in call.criteria:
        own = [result for result in results if result.get("name") == criterion.id]
        verdicts[criterion.id] = _verdict(own, evaluators[criterion.id])
    samples = [result.get("sample") or {} for result in results]
    return Answer(
        verdicts=verdicts,
        model=next(filter(None, (sample.get("model") for sample in samples)), None),
        usage=Usage.total(read_usage(sample.get("usage")) for sample in samples),
    )


def _verdict(results: list[Json], evaluator: Evaluator) -> Verdict:
    if not results:
        return Verdict("error", reason=f"Foundry returned no result from {evaluator.name}")
    metric = evaluator.metric or evaluator.name.partition(".")[2]
    chosen = [result for result in results if result.get("metric") == metric]
    if not chosen and len(results) == 1 and not (evaluator.metric and results[0].get("metric")):
        chosen = results
    if len(chosen) != 1:
        names = ", ".join(str(result.get("metric")) for result in results)
        return Verdict("error", reason=f"{evaluator.name} gave {names}; pick one with `metric`")
    return _read(chosen[0])


def _read(result: Json) -> Verdict:
    reason, status = str(result.get("reason") or ""), result.get("status")
    error = (result.get("sample") or {}).get("error") or {}
    cause = ": ".join(str(error[part]) for part in ("code", "message") if error.get(part))
    if status == "skipped" or result.get("label") == "not_applicable":
        return Verdict("skip", reason=reason)
    if cause or status in ("error", "errored") or not isinstance(result.get("passed"), bool):
        return Verdict("error", reason=cause or reason or "Foundry gave neither pass nor fail")
    score = result.get("score")
    # Some evaluators ignore their own threshold, so `passed` is never worked out from the score.
    return Verdict(
        "pass" if result["passed"] else "fail",
        reason=reason,
        score=float(score) if isinstance(score, int | float) and isfinite(score) else None,
    )
