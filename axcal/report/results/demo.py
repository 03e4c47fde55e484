"""What `demo` returns."""

from dataclasses import dataclass
from pathlib import Path

from axcal.core.text import shorten
from axcal.report.results.certificates import VerifyResult
from axcal.report.results.certify import CertifyResult
from axcal.report.results.grade import GradeResult
from axcal.report.results.tune import TuneResult, judge_view
from axcal.report.view import TONES, Block, GateCase, Heading, Text, nearby

TUNED_PROJECT = "on-topic"
"""The starter's second project, whose judge is tuned."""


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
        here, own = nearby(self._folder), nearby(self._folder / TUNED_PROJECT)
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
        blocks += [
            Text(f"$ axcal verify {own} --require provisional", "quiet"),
            self.verify._view()[0],
        ]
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
                spots = [reason for reason in found.reasons if reason.code == "blind_spots"]
                blocks += [
                    Text(f"Why: {shorten(why, 200)}") for why in (spots or found.reasons)[:1]
                ]
    return blocks
