"""An `openai` judge's calls through the Batch API: half the price, within a day."""

import asyncio
import json
import re
from contextlib import suppress
from typing import Any

from axcal.core.errors import RunStoppedError
from axcal.core.text import inert, shorten
from axcal.judges.base import Answer, Call, Json
from axcal.judges.jobs import Calls, Finished, Jobs, QueueFullError, checked, ending
from axcal.judges.llm.judge import OpenAIJudge
from axcal.models.faults import RefusalError, TransientError
from axcal.models.keys import scrub
from axcal.models.openai import OpenAIModel

_ENDPOINT = "/v1/chat/completions"
_FORM = {"purpose": "batch", "expires_after": {"anchor": "created_at", "seconds": 30 * 86_400}}
_FILE_POLLS = (0.05, 0.25, 1, 2, *[5] * 120)
_QUEUE_FULL = re.compile(r"(?i)token_limit_exceeded|enqueued.token")


class BatchJobs(Jobs):
    most_calls = 50_000
    most_bytes = 100_000_000
    longest_poll_seconds = 60.0

    def __init__(self, judge: OpenAIJudge) -> None:
        assert isinstance(judge.chat, OpenAIModel)
        self._judge = judge
        self._chat = judge.chat
        self._uploads: dict[str, Json] = {}

    def row(self, key: str, call: Call) -> dict[str, Any]:
        body = self._chat.body(self._judge.prompt_for(call))
        return {"custom_id": key, "method": "POST", "url": _ENDPOINT, "body": body}

    def refuse(self, call: Call) -> Answer | None:
        reply = self._chat.too_long(self._judge.prompt_for(call))
        return self._judge.read(call, reply) if reply else None

    async def submit(self, tag: str, calls: Calls) -> str:
        file = await self._upload(tag, calls)
        batch = {"input_file_id": file, "endpoint": _ENDPOINT, "completion_window": "24h"}
        started = await self._send("batches", batch | {"metadata": {"name": tag}})
        return str(json.loads(started)["id"])

    async def _upload(self, tag: str, calls: Calls) -> str:
        """The id of the job's file, once the service has taken it in. A retry sends no other."""
        if tag not in self._uploads:
            lines = "".join(json.dumps(self.row(key, call)) + "\n" for key, call in calls.items())
            sent = await self._send("files", _FORM, file=(f"{tag}.jsonl", lines.encode()))
            self._uploads[tag] = json.loads(sent)
        file = self._uploads[tag]
        for seconds in _FILE_POLLS:
            if file.get("status") not in ("pending", "running"):
                return str(file["id"])
            await asyncio.sleep(seconds)
            file = json.loads(await self._send(f"files/{file['id']}"))
        raise RunStoppedError(f"the batch's file {file['id']} is still pending after ten minutes")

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
            for line in _lines(content):
                if call := calls.get(key := str(line.get("custom_id"))):
                    try:
                        finished.answers[key] = await self._answer(call, line)
                    except TransientError as fault:
                        finished.faults[key] = str(fault)
                    except RefusalError as refusal:
                        finished.refusals[key] = refusal
                    except RunStoppedError as error:
                        finished.problem = str(error)
        return finished

    async def _answer(self, call: Call, line: Json) -> Answer:
        """A line that failed has its cause in `response.body`, or else in `error`."""
        response, key = line.get("response"), await self._chat.key()
        response = response if isinstance(response, dict) else {}
        body = response.get("body") or {"error": line.get("error") or "no response"}
        status = str(response.get("status_code"))
        if status.isdecimal() and int(status) not in (0, 200):
            self._chat.fail(int(status), json.dumps(body), {}, key)
        return self._judge.read(call, self._chat.read(self._judge.prompt_for(call), body, key))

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


def _lines(content: str) -> list[Json]:
    """A line that cannot be read costs only its own call. If none can, the download is retried."""
    lines = []
    for text in content.split("\n"):
        with suppress(ValueError, RecursionError):
            lines.append(json.loads(text))
    if content.strip() and not lines:
        raise TransientError("the batch's results came as something other than JSON lines")
    return [line for line in lines if isinstance(line, dict)]


def _problem(status: str, batch: dict[str, Any]) -> str | None:
    if status in ("completed", "expired"):
        return None
    errors = (batch.get("errors") or {}).get("data") or []
    cause = f": {shorten(inert(scrub(str(errors[0].get('message')))), 400)}" if errors else ""
    if _QUEUE_FULL.search(str(errors)) and not batch.get("output_file_id"):
        raise QueueFullError(cause.removeprefix(": "))
    return f"the batch ended as {status}{cause}"
