"""The record of attempts and withdrawals, kept beside the certificates and meant for git.

Items are known by short hashes, so it holds none of their text. Nothing depends on the order of
its lines, so two branches' ledgers are merged by keeping the lines of both.
"""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pydantic import AwareDatetime, Field, ValidationError

from axcal.certificates.certificate import Bindings, Certificate
from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.settings import Settings
from axcal.decision.status import GRANTED
from axcal.formats.files import read_text

_SKETCH_SIZE = 24
_ROUNDING = 1e-5


class Outcome(Settings):
    """One criterion in one run.

    `truths` has a letter for each item of the sketch, by which a renamed criterion is known. Under
    `looks: any`, `added` are the items that are new at this look, and `seen` is the digest of all
    the labels and verdicts so far.
    """

    wording: str
    truths: str = ""
    labels: int = 0
    figures: dict[str, float] = Field(default_factory=dict)
    added: str = ""
    seen: str = ""


class Entry(Settings):
    """One line of the ledger.

    `identity` and `pair` are those of `Bindings`, and `terms` is the digest of all of them.
    `setup` is the digest of the whole project, `design` the same without the labels, and `result`
    that of the verdicts. `continues` has the set-up and result of an earlier run, when this one is
    no new attempt. `sketch` and `responses` sample the hashes of the items and of their responses.
    `fresh` is when a `--fresh` run began, and `asked` when the newest verdicts were asked for.
    """

    format: int = Field(default=1, ge=1, le=2)
    at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    event: Literal["certify", "calibrate", "drift"]
    judge: str
    identity: str
    pair: str = ""
    statuses: dict[str, str] = Field(default_factory=dict)
    setup: str = ""
    result: str = ""
    sketch: str = ""
    reason: str = ""
    threshold: float | str | None = None
    outcomes: dict[str, Outcome] = Field(default_factory=dict)
    continues: tuple[str, str] | None = None
    design: str = ""
    terms: str = ""
    config: str = ""
    responses: str = ""
    fresh: AwareDatetime | None = None
    asked: AwareDatetime | None = None
    operators_version: int = 1

    @property
    def attempt(self) -> tuple[str, str]:
        return self.continues or (self.setup, self.result)

    def substance(self) -> object:
        return (
            self.event,
            self.judge,
            self.pair,
            self.statuses,
            self.setup,
            self.result,
            self.sketch,
        )

    def about(self, bindings: Bindings, criterion: str) -> str | None:
        """The id under which this run measured that judge on that criterion, if it did."""
        if not self.outcomes:
            return criterion if self.pair == bindings.pair and criterion in self.statuses else None
        if (self.identity, self.threshold) != (bindings.identity, bindings.threshold):
            return None
        wording = bindings.wording(criterion)
        same = [id for id, outcome in self.outcomes.items() if outcome.wording == wording]
        return criterion if criterion in same else next(iter(same), None)


class Ledger:
    def __init__(self, folder: Path):
        self.path = folder / "ledger.jsonl"

    @cached_property
    def entries(self) -> list[Entry]:
        """Oldest first."""
        entries = []
        lines = read_text(self.path).splitlines() if self.path.exists() else []
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    entries.append(Entry.model_validate_json(line))
            except ValidationError as error:
                raise InputError(
                    f"{self.path} line {number}: not a ledger entry that this axcal can read "
                    f"({error.errors()[0]['msg']}); after a merge, keep both sides' lines"
                ) from None
        return sorted(entries, key=lambda entry: entry.at)

    def add(self, entry: Entry) -> None:
        """Append an entry, unless it only repeats the latest one about that judge."""
        events = (entry.event, "drift")
        same = [e for e in self.entries if e.identity == entry.identity and e.event in events]
        latest = next((e for e in reversed(same) if e.judge == entry.judge or e.reason), None)
        new_verdicts = latest and entry.asked and entry.asked > latest.at
        if (
            latest
            and latest.substance() == entry.substance()
            and not (entry.reason or new_verdicts)
        ):
            return
        unused = {name for name, value in entry if not value}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a+b") as file:
            # An editor may have taken the last line's end away.
            file.seek(max(0, file.tell() - 1))
            start = b"" if file.read(1) in (b"", b"\n") else b"\n"
            file.write(start + entry.model_dump_json(exclude=unused).encode() + b"\n")
        self.entries.append(entry)

    def tuned_on(self, hashes: set[str]) -> bool:
        """Whether `calibrate` has shown any of these items."""
        return any(e.event == "calibrate" and hashes & set(e.sketch.split()) for e in self.entries)

    def runs(self, bindings: Bindings, criterion: str) -> list[tuple[Entry, str]]:
        """The runs of this judge on this criterion, each with the criterion's id in it."""
        return [(entry, id) for entry in self.entries if (id := entry.about(bindings, criterion))]

    def rejections(self, bindings: Bindings, criterion: str) -> list[Entry]:
        runs = self.runs(bindings, criterion)
        return [entry for entry, id in runs if entry.statuses[id] == "rejected"]

    def sharing_verdicts(self, bindings: Bindings, criterion: str) -> list[tuple[Entry, str]]:
        """Like `runs`, but at any threshold, and with those of the judge's members."""
        identities, wording = identities_in(bindings.judge), bindings.wording(criterion)
        return [
            (entry, id)
            for entry in self.entries
            if entry.identity in identities
            for id, outcome in entry.outcomes.items()
            if outcome.wording == wording
        ]

    def refutations(self, bindings: Bindings, criterion: str) -> list[Entry]:
        """The judge's rejections, and those of a member or another threshold that had passed.

        A member that was never good enough alone says nothing against the whole. One that passed
        and then failed may have changed, so its older verdicts are in doubt everywhere.
        """
        turned = [
            entry
            for entry, id in self.sharing_verdicts(bindings, criterion)
            if entry.statuses[id] == "rejected"
            and any(e.pair == entry.pair and e.statuses.get(id) in GRANTED for e in self.entries)
        ]
        return [*self.rejections(bindings, criterion), *turned]

    def refutes_before(self, rejection: Entry) -> float:
        """The time before which verdicts are older than those that rejected the judge."""
        if rejection.format > 1:
            return rejection.asked.timestamp() if rejection.asked else 0.0
        earlier = (
            e.at.timestamp()
            for e in self.entries
            if e.pair == rejection.pair and e.at < rejection.at and e.result != rejection.result
        )
        return max(earlier, default=0.0)

    def withdrawal(self, held: Certificate, criterion: str) -> str | None:
        """Why a certificate no longer stands for a criterion, if it does not."""
        oldest = held.verdicts_from.timestamp() + _ROUNDING
        for entry in self.drifts(held.judge):
            if entry.at.timestamp() > oldest:
                return f"withdrawn on {entry.at:%Y-%m-%d} by `axcal drift`: {entry.reason}"
        for entry in self.refutations(held, criterion):
            # Another config may hold the same verdicts to a stricter policy.
            ours = entry.about(held, criterion) and held.config in ("", entry.config or held.config)
            if (ours and entry.at > held.issued) or self.refutes_before(entry) > oldest:
                return f"withdrawn on {entry.at:%Y-%m-%d}, when it was rejected for {criterion}"
        return None

    def add_drift(self, held: Certificate, reason: str) -> None:
        """Any member of a panel may be the one that changed, so all are marked."""
        for identity in identities_in(held.judge):
            self.add(Entry(event="drift", judge=held.name, identity=identity, reason=reason))

    def drifts(self, judge: Mapping[str, Any]) -> list[Entry]:
        """Each time that a judge of this identity, or a member of it, was found changed."""
        identities = identities_in(judge)
        return [e for e in self.entries if e.event == "drift" and e.identity in identities]


def identities_in(judge: Mapping[str, Any]) -> list[str]:
    """The digest of a judge's identity and, for a panel, those of its members."""
    members = ({k: v for k, v in m.items() if k != "threshold"} for m in judge.get("members", ()))
    return list(dict.fromkeys(map(digest, (judge, *members))))


def hashes_of(items: Iterable[Item]) -> set[str]:
    return {item.short_hash() for item in items}


def sketch_of(hashes: set[str]) -> str:
    """The smallest hashes: a random sample of the items that later data can be searched for."""
    return " ".join(sorted(hashes)[:_SKETCH_SIZE])
