"""A fresh folder and a plain environment for one run. It hides who is asking; it is no sandbox."""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from axcal.core.digest import digest
from axcal.core.errors import RunStoppedError
from axcal.experiments.contamination import SECRET_NAME
from axcal.experiments.design import NOT_WORK, Layer
from axcal.formats.limits import MB
from axcal.judges.paths import save_workspace
from axcal.judges.processes import size_of, wait_for_exit

USER = "user"
MOST_OUTPUT = 4 * MB
"""For what a command prints, and again for the files it changes, so that an item fits a row."""

_INHERITED = ("PATHEXT", "SYSTEMROOT", "COMSPEC", "LANG", "LC_ALL")
_INSTALLED = {"node_modules", ".venv", "venv", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
_SHORTEST_SECRET = 8


@dataclass(frozen=True)
class Exit:
    """`problem` is empty after success."""

    ending: str
    problem: str
    stdout: str
    stderr: str


def split_path(folder: Path) -> tuple[list[str], list[str]]:
    """The caller's PATH as the agent gets it, and the entries that name them or the project."""
    homes = [home for home in (Path.home(), folder) if home != Path(home.anchor)]
    entries = [entry for entry in dict.fromkeys(os.get_exec_path()) if Path(entry).is_absolute()]
    revealing = [entry for entry in entries if any(map(Path(entry).is_relative_to, homes))]
    return [entry for entry in entries if entry not in revealing], revealing


class Workspace:
    """`root` holds the working folder, and an empty home and temporary folder beside it."""

    def __init__(self, root: Path, layers: Sequence[Layer], path: Sequence[str]):
        self.folder, home, temporary = root / "project", root / "home", root / "tmp"
        for folder in (self.folder, home, temporary):
            folder.mkdir()
        self.env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self.env |= {"PATH": os.pathsep.join(path), "PWD": str(self.folder)}
        self.env |= dict.fromkeys(("HOME", "USERPROFILE"), str(home))
        self.env |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temporary))
        self.env |= dict.fromkeys(("USER", "LOGNAME", "USERNAME"), USER)
        for role in ("AUTHOR", "COMMITTER"):
            self.env |= {f"GIT_{role}_NAME": USER, f"GIT_{role}_EMAIL": f"{USER}@localhost"}
        self._secrets: dict[str, str] = {}
        for layer in layers:
            named = {name: os.environ[name] for name in layer.inherit} | layer.env
            self.env |= named
            self._secrets |= {
                value: name
                for name, value in named.items()
                if len(value) >= _SHORTEST_SECRET
                and (name in layer.inherit or SECRET_NAME.search(name))
            }
            for place, source in layer.layout().items():
                (self.folder / place).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, self.folder / place)
        self.withheld: set[str] = set()

    async def run(self, command: Sequence[str], timeout: float, stdin: str = "") -> Exit:
        """Run a command to its end or its limit, and then stop whatever it left running."""
        with TemporaryFile() as given, TemporaryFile() as out, TemporaryFile() as err:
            given.write(stdin.encode(errors="replace"))
            given.seek(0)
            try:
                process = subprocess.Popen(
                    command,
                    cwd=self.folder,
                    env=self.env,
                    stdin=given,
                    stdout=out,
                    stderr=err,
                    start_new_session=True,
                )
            except (OSError, ValueError) as error:
                raise RunStoppedError(
                    f"{command[0]} could not be started ({error}); if it is in your home or "
                    "project folder, give its full path or add PATH to `inherit`"
                ) from None
            status = await wait_for_exit(process, timeout, out, MOST_OUTPUT)
            ending, problem = ("crashed", f"exit status {status}") if status else ("finished", "")
            if size_of(out) > MOST_OUTPUT:
                ending, problem = "crashed", f"printed over {MOST_OUTPUT // MB} MB"
            elif status is None:
                ending, problem = "timed_out", f"not finished after {timeout:g} s"
            out.seek(0)
            err.seek(max(0, err.seek(0, os.SEEK_END) - MOST_OUTPUT))
            texts = (self._masked(f.read(MOST_OUTPUT)).decode(errors="replace") for f in (out, err))
            return Exit(ending, problem, *texts)

    def snapshot(self) -> dict[str, str]:
        """A hash of each file, by its path. A link is never followed: it may lead anywhere."""
        return {name: _hash(self.folder / name) for name in self._names()}

    def read(self, name: str, most: int = MOST_OUTPUT) -> str | None:
        """A file's text, or None if it is not a plain UTF-8 file of at most `most` bytes."""
        file = self.folder / name
        with suppress(OSError, UnicodeDecodeError):
            if file.is_file() and not file.is_symlink() and file.stat().st_size <= most:
                text = self._masked(file.read_bytes()).decode()
                return None if "\0" in text else text
        return None

    def _names(self) -> Iterator[str]:
        for folder, below, names in os.walk(self.folder):
            below[:] = sorted(set(below) - NOT_WORK - _INSTALLED)
            for name in sorted(names):
                yield Path(folder, name).relative_to(self.folder).as_posix()

    def save(self, store: Path) -> str:
        """Keep the whole working folder, and return the name that it has in `store`."""
        return save_workspace(self.folder, store, NOT_WORK, self._masked)

    def _masked(self, content: bytes) -> bytes:
        # The stand-in looks like a key, so that a judge still sees that the agent wrote one out.
        for value in sorted(self._secrets, key=len, reverse=True):
            if (secret := os.fsencode(value)) in content:
                self.withheld.add(self._secrets[value])
                content = content.replace(secret, digest(self._secrets[value])[:32].encode())
        return content


def _hash(file: Path) -> str:
    if file.is_file() and not file.is_symlink():
        with suppress(OSError), file.open("rb") as opened:
            return hashlib.file_digest(opened, "sha256").hexdigest()
    return "unread"
