"""`axcal demo`."""

import shutil
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from axcal.api.certify import CertifyResult, certify
from axcal.api.grade import GradeResult, grade
from axcal.api.tune import TuneResult, tune
from axcal.api.verify import VerifyResult, verify
from axcal.core.errors import InputError
from axcal.core.text import shorten
from axcal.formats.bundled import bundled
from axcal.project.loading import load_project
from axcal.report.terminal.tuning import judge_view
from axcal.report.view import TONES, Block, GateCase, Heading, Text, nearby

_TUNED = "on-topic"
"""The starter's second project, whose judge is tuned."""


def demo(folder: str | PathLike[str] = "axcal-demo") -> "DemoResult":
    """Copy the starter project to a folder, and take a judge from rejected to grading.

    It needs no key or download. Files that an earlier demo left are kept, with any edits.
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
    own = target / _TUNED
    tuned = any(judge.tuned for judge in load_project(own).judges.values())
    before = None if tuned else certify(own, quiet=True)
    tuning = tune(own, apply=True)
    after, gate = certify(own, quiet=True), verify(own)
    return DemoResult(
        **vars(certify(target, quiet=True)),
        before=before,
        tune=tuning,
        after=after,
        verify=gate,
        grade=grade(own / "new.jsonl", own) if gate else None,
        _folder=target,
    )


@dataclass(frozen=True, repr=False, kw_only=True)
class DemoResult(CertifyResult):
    """The starter project's certification, and each step on its `on-topic` project.

    `before` is None once that judge is tuned. The demo exits 0 whatever was decided.
    """

    before: CertifyResult | None
    tune: TuneResult
    after: CertifyResult
    verify: VerifyResult
    grade: GradeResult | None
    _folder: Path

    @property
    def exit_code(self) -> int:
        return 0

    def _cases(self) -> list[GateCase]:
        return []

    def _view(self) -> list[Block]:
        here, own = nearby(self._folder), nearby(self._folder / _TUNED)
        blocks = (
            [Text(f"$ axcal certify {own}", "quiet"), *_statuses(self.before)]
            if self.before is not None
            else []
        )
        blocks.append(Text(f"$ axcal tune {own} --apply", "quiet"))
        for name, judge in self.tune.judges.items():
            blocks += judge_view(name, judge)
        blocks += [Text(f"$ axcal certify {own}", "quiet"), *_statuses(self.after)]
        if self.after.status == "provisional":
            why = "a model wrote these responses, and only people's labels can show real accuracy"
            blocks.append(Text(f"Provisional, not certified: {why}.", "warn"))
        blocks += [Text(f"$ axcal verify {own}", "quiet"), self.verify._view()[0]]
        if self.grade is not None:
            blocks.append(Text(f"$ axcal grade {own}/new.jsonl --config {own}", "quiet"))
            for id, graded in self.grade.criteria.items():
                counts = ", ".join(f"{n} {outcome}" for outcome, n in graded.counts.items() if n)
                blocks.append(Text(f"{id}: {counts}."))
        blocks += [Text(f"$ axcal certify {here}", "quiet"), *_statuses(self)]
        report = f" Report: {nearby(self.report)}" if self.report else ""
        return [*blocks, Text(f"Next: add a judge that can read to {here}/axcal.yaml.{report}")]


def _statuses(result: CertifyResult) -> list[Block]:
    """Each judge's status, with the first reason against it."""
    blocks: list[Block] = []
    for name, judge in result.judges.items():
        for id, found in judge.criteria.items():
            blocks.append(Heading(f"{name}: {found.status} for {id}", TONES[found.status]))
            if found.status in ("rejected", "inconclusive"):
                spots = [reason for reason in found.reasons if reason.startswith("Blind spot")]
                blocks += [
                    Text(f"Why: {shorten(why, 200)}") for why in (spots or found.reasons)[:1]
                ]
    return blocks
