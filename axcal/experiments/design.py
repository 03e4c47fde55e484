"""The experiment file: an agent, its scenarios, and the conditions that it runs under."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, StringConstraints, field_validator

from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.settings import RelativePath, Settings
from axcal.formats.documents import read_document
from axcal.formats.limits import check_format
from axcal.judges.paths import ExistingPath, digest_files, leaves_its_folder
from axcal.judges.processes import command_words

FORMAT = 1
PROMPT = "{prompt}"
NOT_WORK = {".git", ".axcal", "__pycache__"}
"""Folders that are neither copied into a workspace nor read back. A history names its authors."""

_MOST_RUNS = 100_000


def _block(value: Any) -> Any:
    return {"prompt": value} if isinstance(value, str) else value


Command = Annotated[tuple[str, ...], Field(min_length=1), BeforeValidator(command_words)]
Variable = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_]\w*$")]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Layer(Settings):
    """What the agent, a scenario or a condition adds to a run, in that order.

    `files` maps a place in the workspace to a file or folder, or lists those that keep their name.
    `inherit` names variables to take from the caller, and `tools` the commands that print versions.
    """

    files: dict[str, ExistingPath] = Field(default_factory=dict)
    setup: Command | None = None
    env: dict[Variable, str] = Field(default_factory=dict)
    inherit: tuple[Variable, ...] = ()
    tools: dict[str, Command] = Field(default_factory=dict)

    @field_validator("files", mode="before")
    @classmethod
    def _placed(cls, files: Any) -> Any:
        if isinstance(files, list):
            names = [Path(str(source)).name for source in files]
            if len(set(names)) < len(names):
                raise ValueError("two files have one name; write `PLACE: SOURCE` for each")
            files = dict(zip(names, files, strict=True))
        for place in files if isinstance(files, dict) else ():
            if leaves_its_folder(str(place)):
                raise ValueError(f"{place!r} is outside the workspace; write `PLACE: SOURCE`")
        return files

    def layout(self) -> dict[str, Path]:
        """Each file to copy, by its path in the workspace. Hidden files count: agents read them."""
        found = {}
        for place, source in self.files.items():
            if not source.is_dir():
                found[Path(place, "" if Path(place).name else source.name).as_posix()] = source
            for folder, below, names in os.walk(source, followlinks=True):
                below[:] = sorted(set(below) - NOT_WORK)
                for file in (Path(folder, name) for name in sorted(set(names) - NOT_WORK)):
                    if file.is_file():
                        found[Path(place, file.relative_to(source)).as_posix()] = file
        return found

    def digest(self) -> str:
        """Changes with all that a run depends on, but for the values of inherited variables."""
        layout = self.layout()
        hashes = [content for _, content in digest_files(layout.values())]
        settings = self.model_dump(mode="json", exclude={"files"})
        return digest([settings, dict(zip(layout, hashes, strict=True))])


class AgentLayer(Layer):
    """`model` and `harness` are recorded as they are declared; axcal cannot see them."""

    command: Command
    model: str | None = None
    harness: str | None = None
    timeout: float = Field(default=600, gt=0)

    @field_validator("command")
    @classmethod
    def _prompt_stands_alone(cls, command: tuple[str, ...]) -> tuple[str, ...]:
        if any(PROMPT in word and word != PROMPT for word in command):
            raise ValueError(f"{PROMPT} must be a whole argument, so that no shell can run it")
        return command


class Scenario(Layer):
    """Only `prompt` reaches the agent. `context` and `reference` are for the judge."""

    prompt: str = Field(pattern=r"^[^\x00]*[^\s\x00][^\x00]*$")
    context: str | None = None
    reference: str | None = None


class Design(Settings):
    """Paths are relative to the file."""

    format: int = Field(default=FORMAT, ge=1, le=FORMAT)
    agent: AgentLayer
    scenarios: dict[Name, Annotated[Scenario, BeforeValidator(_block)]] = Field(min_length=1)
    conditions: dict[Name, Annotated[Layer, BeforeValidator(lambda v: v or {})]] = Field(
        min_length=2
    )
    trials: int = Field(default=5, ge=1)
    seed: int = 0
    concurrency: int = Field(default=1, ge=1, le=256)
    workspaces: RelativePath | None = None
    allow_rubric_wording: bool = False

    @property
    def layers(self) -> list[Layer]:
        return [self.agent, *self.scenarios.values(), *self.conditions.values()]

    @property
    def files(self) -> list[Path]:
        return [file for layer in self.layers for file in layer.layout().values()]


@dataclass(frozen=True)
class Trial:
    """One trial of one scenario under one condition. `digests` are those of its three layers."""

    scenario: str
    condition: str
    trial: int
    layers: tuple[AgentLayer, Scenario, Layer]
    digests: tuple[str, str, str]

    @property
    def key(self) -> str:
        return digest([self.scenario, self.condition, self.trial, self.digests])[:24]


def read_design(path: Path) -> Design:
    if not path.is_file():
        raise InputError(f"{path}: no such experiment file; docs/how-to/experiments.md shows one")
    document = read_document(path)
    if isinstance(document.data, dict):
        check_format(document.where("format"), document.data.get("format"), FORMAT)
    design = document.parse(Design)
    if unset := sorted({n for layer in design.layers for n in layer.inherit} - set(os.environ)):
        raise InputError(f"{document.name}: `inherit` names {unset[0]}, which is not set here")
    placed = {name for layer in design.layers for name in layer.layout()}
    for word in design.agent.command:
        relative = re.fullmatch(r"[\w.][\w./-]{0,200}", word)
        if relative and (path.parent / word).is_file() and Path(word).as_posix() not in placed:
            raise InputError(
                f"{document.where('agent', 'command')}: the agent starts in a new workspace, "
                f"which has no {word}; add it under `files`"
            )
    return design


def schedule(design: Design, trials: int) -> list[Trial]:
    """Every run, a trial at a time, with a scenario's conditions side by side in a random order.

    A model or a service that changes during the experiment then touches all conditions alike.
    """
    count = trials * len(design.scenarios) * len(design.conditions)
    if not 0 < count <= _MOST_RUNS:
        raise InputError(f"{trials:,} trials make {count:,} runs; expected 1 to {_MOST_RUNS:,}")
    agent, rng, runs = design.agent.digest(), Random(design.seed), []
    tasks = {name: layer.digest() for name, layer in design.scenarios.items()}
    surfaces = {name: layer.digest() for name, layer in design.conditions.items()}
    for trial in range(1, trials + 1):
        for name, scenario in design.scenarios.items():
            for condition in rng.sample(list(surfaces), len(surfaces)):
                layers = (design.agent, scenario, design.conditions[condition])
                digests = (agent, tasks[name], surfaces[condition])
                runs.append(Trial(name, condition, trial, layers, digests))
    return runs
