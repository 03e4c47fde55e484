"""The definition of the agent under test: its instructions, topics, knowledge and tools."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import Field

from axcal.core.errors import InputError
from axcal.core.settings import RelativePath, Settings
from axcal.formats import limits
from axcal.formats.checklists import MARKDOWN
from axcal.formats.documents import Document, read_document
from axcal.formats.files import read_text
from axcal.formats.transcripts.reading import read_tools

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
