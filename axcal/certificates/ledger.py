"""The record of runs, attempts and withdrawals, kept beside the certificates and meant for git.

Items are known by short hashes, so it holds none of their text. Nothing depends on the order of
its lines, so two branches' ledgers are merged by keeping the lines of both.
"""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Literal, TypeAlias

from pydantic import AwareDatetime, Field, ValidationError

import axcal
from axcal import migrate
from axcal.certificates.certificate import Bindings, Certificate
from axcal.certificates.findings import SpotCheckFinding, unanswered
from axcal.certification.uses import ItemList, Use
from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.core.settings import Settings
from axcal.decision.levels import GRANTED
from axcal.formats.files import read_text
from axcal.project.loading import Project

_ROUNDING = 1e-5


class CriterionEntry(Settings):
    """One criterion in one run.

    Attributes:
        wording: The hash of what was asked.
        fall: How the judge did clearly worse than its certificate says, if it did.
    """

    wording: str
    fall: str = ""


class Entry(Settings):
    """The ledger's line for one judge's run of `certify`, or for a withdrawal by `drift`.

    Attributes:
        judge_hash: Of what gives the answers.
        pair_hash: Of the rubric and the judge together.
        fresh: When a `--fresh` run began.
        asked: When the newest verdicts were asked for.
        reason: Why a certificate was withdrawn.
        shown: False for a run during `review`, of which nobody saw a verdict.
    """

    format: Literal[3] = 3
    release: str = axcal.__version__
    at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    event: Literal["certify", "drift"]
    config: str = ""
    judge: str
    threshold: float | str | None = None
    statuses: dict[str, str] = Field(default_factory=dict)
    outcomes: dict[str, CriterionEntry] = Field(default_factory=dict)
    judge_hash: str
    pair_hash: str = ""
    fresh: AwareDatetime | None = None
    asked: AwareDatetime | None = None
    reason: str = ""
    shown: bool = True

    @property
    def asked_at(self) -> float:
        """Verdicts from before this time are older than those that decided the run."""
        return self.asked.timestamp() if self.asked else 0.0

    def repeats(self, earlier: "Entry") -> bool:
        """Whether it would tell the ledger nothing new."""
        new_verdicts = self.asked and self.asked > earlier.at
        told = ("event", "judge", "statuses", "pair_hash")
        same = all(getattr(self, key) == getattr(earlier, key) for key in told)
        return same and not (self.reason or new_verdicts)

    def refutes(self, id: str) -> bool:
        """Whether it speaks against a certificate for this criterion."""
        return self.statuses[id] == "rejected" or bool(self.outcomes[id].fall)

    def id_of(self, bindings: Bindings, criterion: str) -> str | None:
        """The id under which this run measured that judge on that criterion, if it did."""
        if (self.judge_hash, self.threshold) != (bindings.judge_hash, bindings.threshold):
            return None
        wording = bindings.wording_hash(criterion)
        same = [id for id, outcome in self.outcomes.items() if outcome.wording == wording]
        return criterion if criterion in same else next(iter(same), None)


Line: TypeAlias = Entry | Use | ItemList | SpotCheckFinding

_KINDS: Mapping[str, type[Line]] = {"use": Use, "items": ItemList, "spot_check": SpotCheckFinding}


class Ledger:
    """A project's `certificates/ledger.jsonl`."""

    def __init__(self, project: Project):
        self.path = project.certificates / "ledger.jsonl"
        self._project = project

    @cached_property
    def stored(self) -> dict[int, dict[str, Any]]:
        """Each line as it stands, by its number."""
        stored = {}
        for number, line in enumerate(self._whole_lines().splitlines(), 1):
            with self._reading(number):
                if line.strip():
                    stored[number] = {**json.loads(line)}
        return stored

    @cached_property
    def lines(self) -> list[Line]:
        lines, upgrade = [], migrate.LedgerUpgrade(self.stored.values(), self._project)
        for number, stored in self.stored.items():
            with self._reading(number):
                if (data := upgrade.line(stored)) is not None:
                    lines.append(_KINDS.get(data["event"], Entry).model_validate(data))
        return lines

    @property
    def entries(self) -> list[Entry]:
        """Oldest first."""
        return sorted((x for x in self.lines if isinstance(x, Entry)), key=lambda entry: entry.at)

    @property
    def uses(self) -> list[Use | ItemList]:
        return [line for line in self.lines if isinstance(line, Use | ItemList)]

    @property
    def findings(self) -> list[SpotCheckFinding]:
        """Oldest first."""
        found = (line for line in self.lines if isinstance(line, SpotCheckFinding))
        return sorted(found, key=lambda finding: finding.at)

    def add(self, *lines: Line, always: Iterable[Line] = ()) -> None:
        """Append those that tell something new, and those in `always`: all of them or none."""
        known, new = list(self.lines), []
        for line, needed in [*((x, True) for x in always), *((x, False) for x in lines)]:
            if not _is_among(line, known) and (needed or not _repeats(line, known)):
                known.append(line)
                new.append(line)
        if new:
            self._append("".join(f"{_as_json(line)}\n" for line in new))
            self.lines.extend(new)

    def _append(self, text: str) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a+b", buffering=0) as file:
                file.seek(0)
                before = file.read()
                end = len(before) - len(_torn_end(before))
                # An editor may have taken the last line's end away.
                rest = (b"" if before[:end][-1:] in (b"", b"\n") else b"\n") + text.encode()
                try:
                    if end < len(before):
                        file.truncate(end)
                    while rest:
                        rest = rest[os.write(file.fileno(), rest) :]
                except BaseException:
                    file.truncate(end)
                    raise
        except OSError as error:
            raise InputError(f"{self.path}: cannot write ({error.strerror})") from None

    def _whole_lines(self) -> str:
        text = read_text(self.path) if self.path.exists() else ""
        return text.removesuffix(_torn_end(text.encode()).decode())

    @contextmanager
    def _reading(self, number: int) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
            raise InputError(
                f"{self.path} line {number}: not a ledger entry that this axcal can read "
                f"({cause}); after a merge, keep both sides' lines"
            ) from None

    def runs(self, bindings: Bindings, criterion: str) -> list[tuple[Entry, str]]:
        """The runs of this judge on this criterion, each with the criterion's id in it."""
        return [(entry, id) for entry in self.entries if (id := entry.id_of(bindings, criterion))]

    def rejections(self, bindings: Bindings, criterion: str) -> list[Entry]:
        runs = self.runs(bindings, criterion)
        return [entry for entry, id in runs if entry.refutes(id)]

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
            if entry.refutes(id) and once_passed(entry, id)
        ]
        return [*self.rejections(bindings, criterion), *fallen]

    def withdrawal(
        self, certificate: Certificate, criterion: str, *, spot_checks: bool = True
    ) -> str | None:
        """Why a certificate no longer stands for a criterion, if it does not."""
        if spot_checks and (found := unanswered(self.findings, certificate, criterion)):
            return Note("withdrawn_by_spot_checks", found=found)
        oldest = certificate.verdicts_from.timestamp() + _ROUNDING
        for entry in self.drifts(certificate.judge):
            if entry.at.timestamp() > oldest:
                return f"withdrawn on {entry.at:%Y-%m-%d} by `axcal drift`: {entry.reason}"
        for entry in self.refutations(certificate, criterion):
            # Another config may hold the same verdicts to a stricter policy.
            ours = entry.id_of(certificate, criterion) and entry.config in ("", certificate.config)
            if (ours and entry.at > certificate.issued) or entry.asked_at > oldest:
                falls = [outcome.fall for outcome in entry.outcomes.values() if outcome.fall]
                why = falls[0] if falls else f"it was rejected for {criterion}"
                return f"withdrawn on {entry.at:%Y-%m-%d}, when {why}"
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


def _is_among(line: Line, others: Sequence[Line]) -> bool:
    return any(vars(line) == vars(other) for other in others)


def _repeats(line: Line, known: Sequence[Line]) -> bool:
    """Whether a line says no more than the latest one about its judge."""
    if isinstance(line, Entry):
        entries = [
            entry
            for entry in known
            if isinstance(entry, Entry)
            and entry.judge_hash == line.judge_hash
            and entry.event in (line.event, "drift")
            and (entry.judge == line.judge or entry.reason)
        ]
        return bool(entries) and line.repeats(sorted(entries, key=lambda entry: entry.at)[-1])
    if isinstance(line, Use):
        place = line.config, line.judge, line.criterion
        uses = [
            u for u in known if isinstance(u, Use) and (u.config, u.judge, u.criterion) == place
        ]
        latest = sorted(uses, key=lambda use: use.at)[-1:]
        return _is_among(line, [use.model_copy(update={"at": line.at}) for use in latest])
    return False


def _as_json(line: Line) -> str:
    """The format, the event and the time come first, and empty fields are left out."""
    data, kept = line.model_dump(mode="json"), line.model_dump(mode="json", exclude_defaults=True)
    first = {key: data[key] for key in ("format", "event", "at", "release") if key in data}
    return json.dumps(first | kept, separators=(",", ":"))


def _torn_end(text: bytes) -> bytes:
    """What a kill left of a last line. Its command showed nothing, so nothing is lost with it."""
    last = text.rpartition(b"\n")[2]
    if not last.startswith(b'{"format":'):
        return b""
    try:
        json.loads(last)
    except (ValueError, RecursionError):
        return last
    return b""
