"""What is kept of graded runs in `monitoring/`: totals and hashes, and none of the graded text.

A file is written once and whole, and is named by its content. So a kill, two runs at once and a
merge in git can lose none of them.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

from pydantic import AwareDatetime, ValidationError

from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.settings import Settings
from axcal.formats.files import read_text, write_text
from axcal.project.loading import Project
from axcal.stats.rate import Rate


class CheckedVerdict(NamedTuple):
    """A drawn item that people have labelled. Labels are codes of the criterion's scale.

    Attributes:
        text: The item's hash.
        group: The hash of its group.
        truth: People's label.
        scrambled: The judge's verdict, in a form that nobody reads by accident: it may be sealed.
    """

    text: str
    group: str
    truth: int
    scrambled: int

    @classmethod
    def of(cls, text: str, group: str, *, truth: int, verdict: int) -> Self:
        return cls(text, group, truth, verdict ^ _noise(text))

    @property
    def verdict(self) -> int:
        return self.scrambled ^ _noise(self.text)


class RunTotals(Settings):
    """What `grade` found. A corrected figure is what people would say, from this run's labels."""

    items: int
    pass_rate: Rate
    corrected_pass_rate: Rate
    score: Rate | None = None
    corrected_score: Rate | None = None
    shares: dict[str, Rate] | None = None
    corrected_shares: dict[str, Rate] | None = None

    @property
    def figures(self) -> dict[str, tuple[Rate, Rate]]:
        """The judge's and people's: each class's share, or under "" the score or the pass rate."""
        if self.shares and self.corrected_shares:
            return {name: (own, self.corrected_shares[name]) for name, own in self.shares.items()}
        return {
            "": (self.score or self.pass_rate, self.corrected_score or self.corrected_pass_rate)
        }


class RunRecord(Settings):
    """One criterion in one run of `grade`, `compare` or `review`: a line of a file.

    Attributes:
        name: What `grade --name` gave it.
        release: The hash of the items that were graded.
        wording: The hash of the criterion.
        judge_hash: Of what gave the verdicts, its threshold included.
        totals: None for a comparison of two releases.
        checked: In the order of the draw.
        unbroken: How many of those can speak for the judge: they cannot have shaped it,
            and came before the first drawn item that has no label.
    """

    format: Literal[1] = 1
    at: AwareDatetime
    name: str | None = None
    release: str
    criterion: str
    wording: str
    judge: str
    judge_hash: str
    totals: RunTotals | None = None
    checked: tuple[CheckedVerdict, ...] = ()
    unbroken: int = 0


def read_records(project: Project) -> list[RunRecord]:
    """Oldest first."""
    records = []
    for path in sorted(project.monitoring.glob("*.jsonl")):
        for number, line in enumerate(read_text(path).splitlines(), 1):
            try:
                records += [RunRecord.model_validate_json(line)] if line.strip() else []
            except ValidationError as error:
                first = error.errors()[0]
                cause = ": ".join([*map(str, first["loc"][:1]), first["msg"]])
                raise InputError(
                    f"{path} line {number}: not a run that this axcal can read ({cause}); "
                    "restore the file from git"
                ) from None
    return sorted(records, key=lambda record: record.at)


def write_records(project: Project, records: Sequence[RunRecord]) -> None:
    """Keep the records of one run in a file of their own."""
    text = "".join(f"{record.model_dump_json()}\n" for record in records)
    write_text(project.monitoring / f"{records[0].at:%Y-%m-%d}-{digest(text)[:12]}.jsonl", text)


def _noise(text: str) -> int:
    return sum(text.encode()) % 256
