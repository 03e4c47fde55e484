"""An `openai` judge's calls through the Batch API: half the price, within a day."""

import json
import re
from typing import Any

from axcal.core.errors import RunStoppedError
from axcal.core.text import inert, shorten
from axcal.judges.base import Answer, Call
from axcal.judges.jobs import Calls, Finished, Jobs, QueueFullError, checked, ending
from axcal.judges.llm.judge import OpenAIJudge
from axcal.models.base import Reply
from axcal.models.faults import RefusalError, TransientError
from axcal.models.keys import scrub
from axcal.models.openai import OpenAIModel

_ENDPOINT = "/v1/chat/completions"
_QUEUE_FULL = re.compile(r"(?i)token_limit_exceeded|enqueued.token")


class BatchJobs(Jobs):
    most_calls = 50_000
    most_bytes = 100_000_000
    longest_poll_seconds = 60.0

    def __init__(self, judge: OpenAIJudge) -> None:
        assert isinstance(judge.chat, OpenAIModel)
        self._judge = judge
        self._chat = judge.chat

    def row(self, key: str, call: Call) -> dict[str, Any]:
        body = self._judge.request(call)
        return {"custom_id": key, "method": "POST", "url": _ENDPOINT, "body": body}

    def refuse(self, call: Call) -> Answer | None:
        reply = self._chat.too_long(self._judge.prompt_for(call))
        return self._judge.read(call, reply) if reply else None

    async def submit(self, tag: str, calls: Calls) -> str:
        lines = "".join(json.dumps(self.row(key, call)) + "\n" for key, call in calls.items())
        upload = (f"{tag}.jsonl", lines.encode())
        file = json.loads(await self._send("files", {"purpose": "batch"}, file=upload))
        batch = {"input_file_id": file["id"], "endpoint": _ENDPOINT, "completion_window": "24h"}
        started = await self._send("batches", batch | {"metadata": {"name": tag}})
        return str(json.loads(started)["id"])

    async def find(self, tag: str) -> str | None:
        recent = json.loads(await self._send("batches", limit=100))["data"]
        return next((b["id"] for b in recent if (b.get("metadata") or {}).get("name") == tag), None)

    async def collect(self, handle: str, calls: Calls) -> Finished | None:
        batch = json.loads(await self._send(f"batches/{handle}", of_a_job=True))
        if not (status := ending(batch["status"])):
            return None
        finished = Finished(problem=_problem(status, batch))
        # Expired and cancelled batches keep what they had done, and it has been paid for.
        for file in filter(None, (batch.get("output_file_id"), batch.get("error_file_id"))):
            content = await self._send(f"files/{file}/content", of_a_job=True)
            for line in map(json.loads, filter(str.strip, content.split("\n"))):
                if call := calls.get(key := line["custom_id"]):
                    try:
                        finished.answers[key] = self._judge.read(
                            call, await self._reply(call, line)
                        )
                    except TransientError as fault:
                        finished.faults[key] = str(fault)
                    except RefusalError as refusal:
                        finished.refusals[key] = refusal
                    except RunStoppedError as error:
                        finished.problem = str(error)
        return finished

    async def _reply(self, call: Call, line: dict[str, Any]) -> Reply:
        response, key = line.get("response"), await self._chat.key()
        if not response:
            raise TransientError(str((line.get("error") or {}).get("code", "no response")))
        if response["status_code"] != 200:
            self._chat.fail(response["status_code"], json.dumps(response["body"]), {}, key)
        return self._chat.read(self._judge.prompt_for(call), response["body"], key)

    async def _send(
        self, path: str, body: object = None, of_a_job: bool = False, **more: Any
    ) -> str:
        key = await self._chat.key()
        response = await self._chat.connection.send(path, self._chat.sign(key), body, **more)
        if response.status >= 400:
            response = response._replace(text=self._chat.redact(response.text, key))
            if path == "batches" and _QUEUE_FULL.search(response.text):
                raise QueueFullError(shorten(inert(scrub(response.text)), 400))
        return checked(response, "the Batch API", key, of_a_job=of_a_job)


def _problem(status: str, batch: dict[str, Any]) -> str | None:
    if status in ("completed", "expired"):
        return None
    errors = (batch.get("errors") or {}).get("data") or []
    cause = f": {shorten(inert(scrub(str(errors[0].get('message')))), 400)}" if errors else ""
    if _QUEUE_FULL.search(str(errors)) and not batch.get("output_file_id"):
        raise QueueFullError(cause.removeprefix(": "))
    return f"the batch ended as {status}{cause}"
