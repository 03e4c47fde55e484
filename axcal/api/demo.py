"""`axcal demo`."""

import shutil
from os import PathLike
from pathlib import Path

from axcal.api.certify import certify
from axcal.api.grade import grade
from axcal.api.tune import tune
from axcal.api.verify import verify
from axcal.core.errors import InputError
from axcal.formats.bundled import bundled
from axcal.project.loading import load_project
from axcal.report.results.demo import TUNED_PROJECT, DemoResult


def demo(folder: str | PathLike[str] = "axcal-demo") -> DemoResult:
    """Copy the starter project to a folder, and take a judge from rejected to grading.

    It needs no key or download.

    Args:
        folder: Where to. Files that an earlier demo left there are kept, with any edits.
    """
    target, starter = Path(folder), bundled("datasets") / "starter"
    files = [file.name for file in starter.iterdir() if file.is_file()]
    present = [name for name in files if (target / name).exists()]
    if present and len(present) < len(files):
        raise InputError(f"{target} already has a {present[0]}; name a new folder for the demo")

    def copy(source: str, copied: str) -> None:
        if not Path(copied).exists():
            shutil.copyfile(source, copied)

    shutil.copytree(starter, target, copy_function=copy, dirs_exist_ok=True)
    own = target / TUNED_PROJECT
    tuned = any(judge.tuned for judge in load_project(own).judges.values())
    before = None if tuned else certify(own, quiet=True)
    tuning = tune(own, apply=True)
    after, gate = certify(own, quiet=True), verify(own, require="provisional")
    return DemoResult(
        **vars(certify(target, quiet=True)),
        before=before,
        tune=tuning,
        after=after,
        verify=gate,
        grade=grade(own / "new.jsonl", own) if gate else None,
        _folder=target,
    )
