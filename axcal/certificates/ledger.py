"""The record of attempts and withdrawals, kept beside the certificates and meant for git.

It lets a certificate say how often this data was tried, and whether it was tuned on. Items are
known by a sketch, a few short hashes, so the ledger holds none of their text.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import AwareDatetime, Field, ValidationError

from axcal.certificates.certificate import Certificate
from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.settings import Settings
from axcal.formats.files import read_text

_SKETCH_SIZE = 24
_HASH_LENGTH = 10


class Entry(Settings):
    """One line of the ledger.

    `identity` and `pair` are those of `Bindings`. `setup` is the digest of the whole project and
    `result` that of the verdicts, so that replaying stored verdicts is no new attempt.
    """

    format: int = Field(default=1, ge=1, le=1)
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

    def substance(self) -> dict[str, object]:
        return self.model_dump(exclude={"at", "reason"})


class Ledger:
    def __init__(self, folder: Path):
        self.path = folder / "ledger.jsonl"
        self.entries: list[Entry] = []
        lines = read_text(self.path).splitlines() if self.path.exists() else []
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    self.entries.append(Entry.model_validate_json(line))
            except ValidationError as error:
                raise InputError(
                    f"{self.path} line {number}: not a ledger entry that this axcal can read "
                    f"({error.errors()[0]['msg']}); after a merge, keep both sides' lines"
                ) from None

    def add(self, entry: Entry) -> None:
        """Append an entry, unless it only repeats the latest one about that judge."""
        events = (entry.event, "drift")
        same = [e for e in self.entries if e.identity == entry.identity and e.event in events]
        if same and not entry.reason and same[-1].substance() == entry.substance():
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a+b") as file:
            # An editor may have taken the last line's end away.
            file.seek(max(0, file.tell() - 1))
            start = b"" if file.read(1) in (b"", b"\n") else b"\n"
            file.write(start + entry.model_dump_json().encode() + b"\n")
        self.entries.append(entry)

    def attempts(self, hashes: set[str], criteria: Iterable[str]) -> int:
        """How often these criteria were tried on any of these items.

        The judges of one set-up count as one attempt, as their bounds allow for the picking.
        """
        ids = set(criteria)
        results: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for entry in self._touching("certify", hashes):
            if ids & entry.statuses.keys():
                results[entry.setup][entry.judge].add(entry.result)
        return sum(max(map(len, judges.values())) for judges in results.values())

    def tuned_on(self, hashes: set[str]) -> bool:
        """Whether `calibrate` has shown any of these items."""
        return bool(self._touching("calibrate", hashes))

    def withdrawal(self, held: Certificate) -> str | None:
        """Why a certificate no longer stands, if it does not."""
        identities, pair = identities_in(held.judge), held.pair
        for entry in self.entries:
            if entry.at <= held.issued:
                continue
            if entry.event == "drift" and entry.identity in identities:
                return f"withdrawn on {entry.at:%Y-%m-%d} by `axcal drift`: {entry.reason}"
            lost = [id for id in held.granted if entry.statuses.get(id) == "rejected"]
            if lost and entry.pair == pair:
                return f"withdrawn on {entry.at:%Y-%m-%d}, when it was rejected for {lost[0]}"
        return None

    def rejections(self, pair: str, criteria: Iterable[str]) -> int:
        """How often this very pair was rejected for one of these criteria, on any data."""
        ids = set(criteria)
        lost = (e for e in self.entries if "rejected" in map(e.statuses.get, ids))
        return len({(entry.setup, entry.result) for entry in lost if entry.pair == pair})

    def add_drift(self, held: Certificate, reason: str) -> None:
        """Any member of a panel may be the one that changed, so all are marked."""
        for identity in identities_in(held.judge):
            self.add(Entry(event="drift", judge=held.name, identity=identity, reason=reason))

    def last_drift(self, judge: Mapping[str, Any]) -> float:
        """When a judge of this identity was last found changed, as a timestamp; 0 if never."""
        identities = identities_in(judge)
        found = (e for e in self.entries if e.event == "drift" and e.identity in identities)
        return max((entry.at.timestamp() for entry in found), default=0.0)

    def _touching(self, event: str, hashes: set[str]) -> list[Entry]:
        return [e for e in self.entries if e.event == event and hashes & set(e.sketch.split())]


def identities_in(judge: Mapping[str, Any]) -> list[str]:
    """The digest of a judge's identity and, for a panel, those of its members."""
    members = ({k: v for k, v in m.items() if k != "threshold"} for m in judge.get("members", ()))
    return list(dict.fromkeys(map(digest, (judge, *members))))


def hashes_of(items: Iterable[Item]) -> set[str]:
    return {item.fingerprint()[:_HASH_LENGTH] for item in items}


def sketch_of(hashes: set[str]) -> str:
    """The smallest hashes: a random sample of the items that later data can be searched for."""
    return " ".join(sorted(hashes)[:_SKETCH_SIZE])
