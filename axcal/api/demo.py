"""`axcal demo`."""

import shutil
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from axcal.api.certify import CertifyResult, certify
from axcal.core.errors import InputError
from axcal.formats.bundled import bundled
from axcal.report.view import Block, GateCase, Text, nearby


def demo(folder: str | PathLike[str] = "axcal-demo") -> "DemoResult":
    """Copy the starter project to a folder and certify its judges. It needs no key or download.

    Files that an earlier demo left are kept, with any edits.
    """
    target, starter = Path(folder), bundled("datasets") / "starter"
    files = [file.relative_to(starter) for file in starter.rglob("*") if file.is_file()]
    present = [file for file in files if (target / file).exists()]
    if present and len(present) < len(files):
        raise InputError(f"{target} already has a {present[0]}; name a new folder for the demo")
    if not present:
        shutil.copytree(starter, target, copy_function=shutil.copyfile, dirs_exist_ok=True)
    return DemoResult(**vars(certify(target, quiet=True)), _folder=target)


@dataclass(frozen=True, repr=False, kw_only=True)
class DemoResult(CertifyResult):
    """The demo has done its job when it ran, whatever it decided."""

    _folder: Path

    @property
    def exit_code(self) -> int:
        return 0

    def _cases(self) -> list[GateCase]:
        return []

    def _view(self) -> list[Block]:
        here = nearby(self._folder)
        return [
            *super()._view(),
            Text(f"The starter's items are model-written. Try: axcal verify {here} --judge exact"),
        ]
