"""The agent under test: its definition and, if the user gives it, the function that runs it."""

import inspect
import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeAlias

from pydantic import Field

from axcal.core.errors import InputError
from axcal.core.messages import as_json
from axcal.core.settings import RelativePath, Settings
from axcal.core.text import shorten
from axcal.formats import limits
from axcal.formats.documents import Document, read_document
from axcal.formats.files import read_text
from axcal.formats.rubrics import MARKDOWN
from axcal.formats.tables.cells import verbatim
from axcal.formats.transcripts.reading import read_content, read_tools
from axcal.judges.processes import in_thread
from axcal.judges.python.judge import PythonJudge
from axcal.models.base import ChatModel, Price, Prompt, Reply
from axcal.models.faults import TransientError
from axcal.models.keys import scrub

AgentSource: TypeAlias = str | PathLike[str] | Mapping[str, Any]

_PASSAGE_CHARACTERS = 1_500
_HEADING = re.compile(r"#{1,6} [^\n]*")


class AgentFile(Settings):
    """`topics` are names, or names with a line on what each covers."""

    format: int = Field(default=1, ge=1, le=1)
    name: str = "the agent"
    instructions: str = Field(pattern=r"\S")
    topics: list[str] | dict[str, str] = Field(default_factory=list)
    knowledge: list[RelativePath] = Field(default_factory=list)
    tools: list[dict[str, Any]] = Field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Agent:
    """`topics` maps each name to the words that describe it, the name included."""

    name: str
    instructions: str
    topics: dict[str, str]
    passages: list[str]
    tools: tuple[dict[str, Any], ...]
    files: list[Path]

    @property
    def abilities(self) -> list[str]:
        return [tool["description"] or tool["name"].replace("_", " ") for tool in self.tools]

    @property
    def description(self) -> str:
        """What the agent is for, as a judge of queries is told."""
        parts = {"Topics": self.topics.values(), "Tools": self.abilities}
        lists = [f"{title}: {'; '.join(entries)}" for title, entries in parts.items() if entries]
        return "\n".join([f"Instructions of {self.name}: {self.instructions}", *lists])


def read_agent(source: AgentSource) -> Agent:
    """Read a YAML or JSON file, or a mapping of the same keys, and the knowledge that it names."""
    if isinstance(source, Mapping):
        document = Document(source, "agent", Path.cwd())
    else:
        document = read_document(Path(source))
    if isinstance(document.data, Mapping):
        limits.check_format(document.where("format"), document.data.get("format"))
    given = document.parse(AgentFile)
    try:
        tools = read_tools(given.tools)
    except InputError as error:
        raise InputError(f"{document.where('tools')}: {error}") from None
    passages = []
    for index, path in enumerate(given.knowledge):
        place = f"{document.where('knowledge', index)}: {path.name}"
        if path.suffix.lower() not in MARKDOWN:
            raise InputError(f"{place}: expected a Markdown or text file; save it as .md or .txt")
        if not (found := list(_passages(read_text(path, limit=limits.SETTINGS_BYTES)))):
            raise InputError(f"{place} holds no text; fill it or leave it out")
        passages += found
    topics = given.topics if isinstance(given.topics, dict) else dict.fromkeys(given.topics, "")
    return Agent(
        name=given.name,
        instructions=given.instructions.strip(),
        topics={name: f"{name} ({about})" if about else name for name, about in topics.items()},
        passages=list(dict.fromkeys(passages)),
        tools=tools,
        files=given.knowledge,
    )


def _passages(text: str) -> Iterator[str]:
    """Each section under its heading. A long one is cut between paragraphs, or else words."""
    for part in re.split(rf"(?m)^(?={_HEADING.pattern})", text):
        heading = match[0].strip() if (match := _HEADING.match(part)) else ""
        pieces: list[str] = []
        for paragraph in re.split(r"\n\s*\n", part.removeprefix(heading)):
            for piece in textwrap.wrap(
                paragraph.strip(), _PASSAGE_CHARACTERS, expand_tabs=False, replace_whitespace=False
            ):
                if pieces and len(pieces[-1]) + len(piece) <= _PASSAGE_CHARACTERS:
                    pieces[-1] += f"\n\n{piece}"
                else:
                    pieces.append(piece)
        yield from (f"{heading}\n\n{piece}".strip() for piece in pieces)


class OwnAgent(ChatModel):
    """Takes messages as JSON, and replies with `{"response", "context"}` as JSON.

    `code` finds, hashes and loads the function, just as for a judge.
    """

    code: PythonJudge
    concurrency: int = 1  # An agent may not be safe to call from several threads.
    price: Price | None = Price(input=0, output=0)  # What it spends is beyond `max_cost`.

    @classmethod
    def load(cls, function: object, folder: Path) -> Self:
        """A function, or its `module:function`. It is checked now, before any query is paid for."""
        settings = Document({"kind": "python", "function": function}, "respond", folder)
        agent = cls(code=settings.parse(PythonJudge))
        agent.prepare()
        return agent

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
