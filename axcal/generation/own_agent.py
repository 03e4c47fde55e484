"""The user's own agent, dressed as a model so that its replies are stored, paced and capped."""

import inspect
import json
from collections.abc import Mapping
from typing import Any

from axcal.core.errors import InputError
from axcal.core.messages import as_json
from axcal.core.text import shorten
from axcal.formats.tables.cells import verbatim
from axcal.formats.transcripts.reading import read_content
from axcal.judges.python.judge import PythonJudge
from axcal.judges.threads import in_thread
from axcal.models.base import ChatModel, Price, Prompt, Reply, TransientError
from axcal.models.keys import scrub


class OwnAgent(ChatModel):
    """Takes messages as JSON, and replies with `{"response", "context"}` as JSON.

    `code` finds, hashes and loads the function, just as for a judge.
    """

    code: PythonJudge
    concurrency: int = 1  # An agent may not be safe to call from several threads.
    price: Price | None = Price(input=0, output=0)  # What it spends is beyond `max_cost`.

    def identity(self) -> dict[str, Any]:
        code = self.code.identity()
        return code | {"model": code["function"]}

    def prepare(self) -> None:
        function = self.code.load()
        try:
            inspect.signature(function).bind("messages")
        except (TypeError, ValueError):
            name = self.identity()["model"]
            raise InputError(f"{name} must be a function of (messages)") from None

    def request(self, prompt: Prompt) -> dict[str, Any]:
        return {"messages": json.loads(prompt.user)}

    async def complete(self, prompt: Prompt) -> Reply:
        try:
            said = await in_thread(self.code.load(), json.loads(prompt.user))
            said = await said if inspect.isawaitable(said) else said
            if not (isinstance(said, Mapping) and "response" in said):
                said = {"response": said}
            response, context = read_content(said["response"]), said.get("context") or []
            if isinstance(response, str) and not isinstance(said["response"], str):
                return Reply(text="", problem="the agent returned neither text nor messages")
        except (Exception, SystemExit) as error:
            cause = f"the agent raised {type(error).__name__}: {shorten(scrub(str(error)))}"
            if isinstance(error, ConnectionError | TimeoutError):
                raise TransientError(cause) from None
            return Reply(text="", problem=cause)
        passages = [verbatim(p) for p in (context if isinstance(context, list) else [context])]
        return Reply(text=json.dumps({"response": as_json(response), "context": passages}))
