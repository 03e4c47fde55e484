"""Foundry's evals API. A job is one eval with one run."""

import json
from collections.abc import Iterator
from typing import Any

from axcal.core.errors import RunStoppedError
from axcal.core.verdicts import Verdict
from axcal.judges.base import Answer, Call
from axcal.judges.foundry.columns import column_type, columns
from axcal.judges.foundry.judge import FoundryJudge
from axcal.judges.foundry.results import read_rows, row_id
from axcal.judges.jobs import Calls, Finished, JobGoneError, Jobs, checked, ending

_MOST_ROW_BYTES = 2_000_000
_PAGE = 100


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
