"""Files that are part of a judge, and the saved workspaces that a judge builds or runs."""

import hashlib
import os
import shutil
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, ValidationError

from axcal.core.errors import InputError
from axcal.core.settings import RelativePath, Settings

_LARGEST_TEXT = 2**24


def _must_exist(path: Path) -> Path:
    if not path.exists():
        raise ValueError(f"{path} does not exist")
    return path


ExistingPath = Annotated[RelativePath, AfterValidator(_must_exist)]


def leaves_its_folder(name: str) -> bool:
    path = PureWindowsPath(name)  # It knows both kinds of slash, and drives.
    return bool(path.anchor) or ".." in path.parts


def files_in(path: Path) -> dict[str, Path]:
    """A file, or the files below a folder but for hidden ones and caches, by their short names."""
    if not path.is_dir():
        return {path.name: path}
    return {
        file.relative_to(path.parent).as_posix(): file
        for file in sorted(path.rglob("*"))
        if file.is_file()
        and not any(p.startswith((".", "__pycache__")) for p in file.relative_to(path).parts)
    }


def digest_files(paths: Iterable[Path]) -> list[list[str]]:
    """The name and hash of each file, the same in any clone and with either kind of line end."""
    return [[name, _digest(file)] for path in paths for name, file in files_in(path).items()]


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            if path.stat().st_size > _LARGEST_TEXT:
                return hashlib.file_digest(file, "sha256").hexdigest()
            return hashlib.sha256(file.read().replace(b"\r\n", b"\n")).hexdigest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


class _Listing(Settings):
    """`files` have their hash and their permissions, and `links` their target."""

    format: Literal[1] = 1
    folders: list[str] = Field(default_factory=list)
    files: dict[str, tuple[str, int]] = Field(default_factory=dict)
    links: dict[str, str] = Field(default_factory=dict)


def save_workspace(
    folder: Path, store: Path, leave_out: Collection[str], mask: Callable[[bytes], bytes]
) -> str:
    """Store all below `folder`, as `mask` gives it, and return the name of its listing.

    Files are stored once under their hash, so runs share what they have in common.
    """
    store.mkdir(parents=True, exist_ok=True)
    listing = _Listing()
    for parent, below, names in os.walk(folder):
        below[:] = sorted(set(below) - set(leave_out))
        for path in (Path(parent, name) for name in [*below, *sorted(names)]):
            name = path.relative_to(folder).as_posix()
            if not name.isprintable():
                continue
            if path.is_symlink():
                target = path.readlink()
                inside = target.is_relative_to(folder)
                listing.links[name] = os.path.relpath(target, parent) if inside else str(target)
            elif path.is_dir():
                listing.folders.append(name)
            elif path.is_file() and os.access(path, os.R_OK):
                content = _stored(store, mask(path.read_bytes()))
                listing.files[name] = content, path.stat().st_mode & 0o777
    return _stored(store, listing.model_dump_json().encode())


def restore_workspace(saved: Path, folder: Path) -> None:
    """Lay a saved workspace under what `folder` already holds, replacing nothing.

    Links come last, so that no file is written through one.
    """
    try:
        listing = _Listing.model_validate_json(saved.read_bytes())
        if any(map(leaves_its_folder, [*listing.folders, *listing.files, *listing.links])):
            raise InputError(f"{saved}: a path in this saved workspace leaves its folder")
        for name in listing.folders:
            (folder / name).mkdir(parents=True, exist_ok=True)
        for name, (content, mode) in listing.files.items():
            if not (folder / name).exists():
                shutil.copyfile(saved.with_name(content), folder / name)
            (folder / name).chmod(mode | 0o600)
    except (FileNotFoundError, ValidationError):
        raise InputError(
            f"{saved}: a run's saved workspace is missing or damaged. If the experiment's folder "
            "was moved, run `axcal experiment` there again, which reuses its runs; else add --fresh"
        ) from None
    for name, target in listing.links.items():
        with suppress(FileExistsError):
            (folder / name).symlink_to(target)


def _stored(store: Path, content: bytes) -> str:
    path = store / hashlib.sha256(content).hexdigest()
    if not path.exists() or path.stat().st_size != len(content):
        path.write_bytes(content)
    return path.name
