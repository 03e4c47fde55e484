"""The record of attempts and withdrawals, kept beside the certificates and meant for git.

Items are known by short hashes, so it holds none of their text. Nothing depends on the order of
its lines, so two branches' ledgers are merged by keeping the lines of both.
"""

import json
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Literal

from pydantic import AwareDatetime, Field, ValidationError

import axcal
from axcal import migrate
from axcal.certificates.certificate import Bindings, Certificate
from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.settings import Settings
from axcal.decision.levels import GRANTED
from axcal.formats.files import read_text
from axcal.project.loading import Project

_SAMPLE_SIZE = 24
_ROUNDING = 1e-5


class CriterionEntry(Settings):
    """One criterion in one run.

    Attributes:
        wording: The hash of what was asked.
        truths: A letter for each item of `item_sample`, by which a renamed criterion is known.
        labels: How many labels the decision rested on.
        figures: The value of each check on them.
        added: Under `looks: any`, the items that are new at this look.
        seen: Under `looks: any`, the hash of all the labels and verdicts so far.
    """

    wording: str
    truths: str = ""
    labels: int = 0
    figures: dict[str, float] = Field(default_factory=dict)
    added: str = ""
    seen: str = ""


class Entry(Settings):
    """One line of the ledger.

    Attributes:
        release: The version of axcal that wrote it.
        judge_hash: Of what gives the answers.
        pair_hash: Of the rubric and the judge together.
        bindings_hash: Of all that a certificate would bind, but for the data.
        project_hash: Of every judge's bindings, and the data.
        config_hash: Under `looks: any`, the same without the labels.
        verdicts_hash: Of the verdicts.
        item_sample: Hashes of some of the items.
        response_sample: Hashes of some of their responses.
        continues: The `attempt` of an earlier run, when this one is no new attempt.
        fresh: When a `--fresh` run began.
        asked: When the newest verdicts were asked for.
        reason: Why a certificate was withdrawn.
    """

    format: Literal[3] = 3
    release: str = axcal.__version__
    at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    event: Literal["certify", "calibrate", "drift"]
    config: str = ""
    judge: str
    threshold: float | str | None = None
    statuses: dict[str, str] = Field(default_factory=dict)
    outcomes: dict[str, CriterionEntry] = Field(default_factory=dict)
    judge_hash: str
    pair_hash: str = ""
    bindings_hash: str = ""
    project_hash: str = ""
    config_hash: str = ""
    verdicts_hash: str = ""
    item_sample: str = ""
    response_sample: str = ""
    continues: tuple[str, str] | None = None
    fresh: AwareDatetime | None = None
    asked: AwareDatetime | None = None
    reason: str = ""

    @property
    def attempt(self) -> tuple[str, str]:
        """The same for all the runs that are one attempt."""
        return self.continues or (self.project_hash, self.verdicts_hash)

    @property
    def asked_at(self) -> float:
        """Verdicts from before this time are older than those that decided the run."""
        return self.asked.timestamp() if self.asked else 0.0

    def repeats(self, earlier: "Entry") -> bool:
        """Whether it would tell the ledger nothing new."""
        new_verdicts = self.asked and self.asked > earlier.at
        told = {"event", "judge", "statuses", "pair_hash", "project_hash", "verdicts_hash"}
        same = all(getattr(self, key) == getattr(earlier, key) for key in (*told, "item_sample"))
        return same and not (self.reason or new_verdicts)

    def id_of(self, bindings: Bindings, criterion: str) -> str | None:
        """The id under which this run measured that judge on that criterion, if it did."""
        if (self.judge_hash, self.threshold) != (bindings.judge_hash, bindings.threshold):
            return None
        wording = bindings.wording_hash(criterion)
        same = [id for id, outcome in self.outcomes.items() if outcome.wording == wording]
        return criterion if criterion in same else next(iter(same), None)


class Ledger:
    """A project's `certificates/ledger.jsonl`."""

    def __init__(self, project: Project):
        self.path = project.certificates / "ledger.jsonl"
        self._project = project

    @cached_property
    def entries(self) -> list[Entry]:
        """Oldest first."""
        lines = read_text(self.path).splitlines() if self.path.exists() else []
        stored, number = {}, 0
        try:
            for number, line in enumerate(lines, 1):
                if line.strip():
                    stored[number] = {**json.loads(line)}
            entries = []
            upgraded = migrate.ledger(list(stored.values()), self._project)
            for number, data in zip(stored, upgraded, strict=True):  # noqa: B007
                entries.append(Entry.model_validate(data))
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
            raise InputError(
                f"{self.path} line {number}: not a ledger entry that this axcal can read "
                f"({cause}); after a merge, keep both sides' lines"
            ) from None
        return sorted(entries, key=lambda entry: entry.at)

    def add(self, entry: Entry) -> None:
        """Append an entry, unless it only repeats the latest one about that judge."""
        about_the_judge = [
            e
            for e in self.entries
            if e.judge_hash == entry.judge_hash
            and e.event in (entry.event, "drift")
            and (e.judge == entry.judge or e.reason)
        ]
        if about_the_judge and entry.repeats(about_the_judge[-1]):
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
        shown = (e.item_sample.split() for e in self.entries if e.event == "calibrate")
        return any(map(hashes.intersection, shown))

    def runs(self, bindings: Bindings, criterion: str) -> list[tuple[Entry, str]]:
        """The runs of this judge on this criterion, each with the criterion's id in it."""
        return [(entry, id) for entry in self.entries if (id := entry.id_of(bindings, criterion))]

    def rejections(self, bindings: Bindings, criterion: str) -> list[Entry]:
        runs = self.runs(bindings, criterion)
        return [entry for entry, id in runs if entry.statuses[id] == "rejected"]

    def sharing_verdicts(self, bindings: Bindings, criterion: str) -> list[tuple[Entry, str]]:
        """Like `runs`, but at any threshold, and with those of the judge's members."""
        judges, wording = judge_hashes(bindings.judge), bindings.wording_hash(criterion)
        return [
            (entry, id)
            for entry in self.entries
            if entry.judge_hash in judges
            for id, outcome in entry.outcomes.items()
            if outcome.wording == wording
        ]

    def refutations(self, bindings: Bindings, criterion: str) -> list[Entry]:
        """The judge's rejections, and those of a member or another threshold that had passed.

        A member that was never good enough alone says nothing against the whole. One that passed
        and then failed may have changed, so its older verdicts are in doubt everywhere.
        """

        def once_passed(rejection: Entry, id: str) -> bool:
            same_pair = (e for e in self.entries if e.pair_hash == rejection.pair_hash)
            return any(entry.statuses.get(id) in GRANTED for entry in same_pair)

        fallen = [
            entry
            for entry, id in self.sharing_verdicts(bindings, criterion)
            if entry.statuses[id] == "rejected" and once_passed(entry, id)
        ]
        return [*self.rejections(bindings, criterion), *fallen]

    def withdrawal(self, certificate: Certificate, criterion: str) -> str | None:
        """Why a certificate no longer stands for a criterion, if it does not."""
        oldest = certificate.verdicts_from.timestamp() + _ROUNDING
        for entry in self.drifts(certificate.judge):
            if entry.at.timestamp() > oldest:
                return f"withdrawn on {entry.at:%Y-%m-%d} by `axcal drift`: {entry.reason}"
        for entry in self.refutations(certificate, criterion):
            # Another config may hold the same verdicts to a stricter policy.
            ours = entry.id_of(certificate, criterion) and entry.config in ("", certificate.config)
            if (ours and entry.at > certificate.issued) or entry.asked_at > oldest:
                return f"withdrawn on {entry.at:%Y-%m-%d}, when it was rejected for {criterion}"
        return None

    def add_drift(self, certificate: Certificate, reason: str) -> None:
        """Any member of a panel may be the one that changed, so all are marked."""
        for judge in judge_hashes(certificate.judge):
            self.add(Entry(event="drift", judge=certificate.name, judge_hash=judge, reason=reason))

    def drifts(self, identity: Mapping[str, Any]) -> list[Entry]:
        """Each time that a judge of this identity, or a member of it, was found changed."""
        judges = judge_hashes(identity)
        return [e for e in self.entries if e.event == "drift" and e.judge_hash in judges]


def judge_hashes(identity: Mapping[str, Any]) -> list[str]:
    """The hash of a judge's identity and, for a panel, those of its members."""
    members = identity.get("members", ())
    own = ({key: value for key, value in m.items() if key != "threshold"} for m in members)
    return list(dict.fromkeys(map(digest, (identity, *own))))


def sample_of(hashes: Iterable[str]) -> str:
    """The smallest hashes: a random sample of the items that later data can be searched for."""
    return " ".join(sorted(set(hashes))[:_SAMPLE_SIZE])
