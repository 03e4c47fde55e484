"""A judge that builds or runs an item's files. It is no sandbox."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any, ClassVar, Self

from pydantic import Field, field_validator, model_validator

from axcal.core.digest import digest
from axcal.core.errors import InputError, RunStoppedError
from axcal.core.items import SAVED_WORKSPACE, Item
from axcal.core.text import printable, shorten
from axcal.core.verdicts import Verdict
from axcal.judges.base import Answer, Call, Json, Judge
from axcal.judges.paths import (
    ExistingPath,
    digest_files,
    files_in,
    leaves_its_folder,
    restore_workspace,
)
from axcal.judges.processes import command_words, size_of, wait_for_exit

_INHERITED = ("PATH", "PATHEXT", "SYSTEMROOT", "LANG", "LC_ALL")
_OUTPUT_LIMIT = 2**24
_OUTPUT_KEPT = 1000


class CommandJudge(Judge):
    """Exit status 0 passes and any other fails. An item without files is skipped."""

    command: tuple[str, ...] = Field(min_length=1, description="Run without a shell.")
    run_untrusted_code: bool = Field(False, description="Must be true: this is no sandbox.")
    fixtures: tuple[ExistingPath, ...] = Field(
        (), description="Files or folders, such as tests, that are copied over the item's own."
    )
    env: dict[str, str] = Field(default_factory=dict, description="Environment variables to set.")
    timeout: float = Field(60, gt=0, description="Seconds until the command is killed.")
    concurrency: int = Field(2, ge=1, description="Commands that run at once.")
    threshold: None = Field(None, description="Not for this kind: it gives no scores.")

    exact = True
    per_criterion: ClassVar[bool] = True
    free: ClassVar[bool] = True

    @field_validator("command", mode="before")
    @classmethod
    def _split(cls, command: Any) -> Any:
        return command_words(command) or command

    @model_validator(mode="after")
    def _opted_in(self) -> Self:
        if not self.run_untrusted_code:
            raise ValueError(
                "a command judge runs the items' code with your rights, and is no sandbox; "
                "set `run_untrusted_code: true` to allow that"
            )
        return self

    def identity(self) -> Json:
        return {
            "kind": self.kind,
            "command": list(self.command),
            "fixtures": self._fixture_digests,
            "env": digest(self.env),
        }

    def request(self, call: Call) -> Any:
        # Items that differ only in their prose share a run; one that timed out is run again
        # when it is given longer.
        request = [dict(call.item.files), [c.id for c in call.criteria], self.timeout]
        return [*request, saved.name] if (saved := _saved_workspace(call.item)) else request

    def prepare(self) -> None:
        program = self.command[0]
        if not program.startswith("./") and not shutil.which(program, path=self.env.get("PATH")):
            raise InputError(f"the command judge's program {program!r} is not on the PATH")

    async def answer(self, calls: Sequence[Call]) -> list[Answer]:
        return [Answer.for_all(call, await self._verdict(call.item)) for call in calls]

    async def _verdict(self, item: Item) -> Verdict:
        files, saved = item.files, _saved_workspace(item)
        if not (files or saved):
            return Verdict("skip", reason="the item has no files")
        for name in files:
            if leaves_its_folder(name):
                return Verdict("error", reason=f"the path {shorten(name)!r} leaves the folder")
        with TemporaryDirectory(prefix="axcal-", ignore_cleanup_errors=True) as folder:
            try:
                self._lay_out(Path(folder), files)
                if saved:
                    restore_workspace(saved, Path(folder))
            except InputError:
                raise
            except (OSError, ValueError) as error:
                cause = getattr(error, "strerror", None) or error
                return Verdict("error", reason=f"the item's files cannot be written: {cause}")
            with TemporaryFile() as output:
                ending = await self._run(folder, output)
                output.seek(max(0, output.seek(0, os.SEEK_END) - _OUTPUT_KEPT))
                tail = output.read(_OUTPUT_KEPT).decode(errors="replace").replace(folder, ".")
        if isinstance(ending, str):
            return Verdict("error", reason=ending)
        reason = f"exit status {ending}\n{printable(tail)}".strip()
        return Verdict("fail" if ending else "pass", reason=reason)

    def _lay_out(self, folder: Path, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.encode())
            if text.startswith("#!"):
                (folder / name).chmod(0o700)
        for fixture in self.fixtures:
            for name, file in files_in(fixture).items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, folder / name)

    async def _run(self, folder: str, output: IO[bytes]) -> int | str:
        """The exit status, or why there is none."""
        env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        env |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), folder) | self.env
        try:
            process = subprocess.Popen(
                self.command,
                cwd=folder,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        except OSError as error:
            cause = f"{self.command[0]} could not be started: {error.strerror}"
            if self.command[0].startswith("./"):
                return cause
            raise RunStoppedError(cause) from None
        status = await wait_for_exit(process, self.timeout, output, _OUTPUT_LIMIT)
        if status is not None:
            return status
        if size_of(output) > _OUTPUT_LIMIT:
            return f"stopped after printing over {_OUTPUT_LIMIT >> 20} MB"
        return f"not finished after {self.timeout:g} s (`timeout`)"

    @cached_property
    def _fixture_digests(self) -> list[list[str]]:
        return digest_files(self.fixtures)


def _saved_workspace(item: Item) -> Path | None:
    """Where an experiment kept the rest of the folder that the agent worked in."""
    saved = item.metadata.get(SAVED_WORKSPACE)
    return Path(str(saved)) if saved else None
