"""Items as runs of an experiment, whether axcal made them or they come from elsewhere."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from axcal.core.digest import digest
from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.core.text import listing
from axcal.experiments.comparison import Pair
from axcal.formats.limits import check_format
from axcal.formats.tables.cells import cell_text, name_key
from axcal.formats.tables.json import parse_json
from axcal.grading.grader import Grader
from axcal.judges.base import Call
from axcal.project.loading import Project
from axcal.running.runner import Runner

MANIFEST_FORMAT = 1
ENDINGS = ("finished", "crashed", "timed_out")

_MANIFEST_COLUMNS = ("os", "model", "harness", "user", "workspace")
_STAMPS = ("rubric_version", "rubric", "pair")


@dataclass(frozen=True, kw_only=True)
class Recorded:
    """`stamps` say what an earlier score of this run was made under."""

    item: Item
    scenario: str
    condition: str
    ending: str
    manifest: Mapping[str, Any]
    stamps: Mapping[str, str]


def as_run(item: Item) -> Recorded:
    """Raises InputError for an item that names no scenario or no condition."""
    fields = {name_key(str(name)): value for name, value in item.metadata.items()}

    def text(name: str) -> str:
        return cell_text(fields.get(name_key(name)))

    place = f"item {item.id!r}"
    for name in ("scenario", "condition"):
        if not text(name):
            raise InputError(f"{place} has no `{name}`; every run needs a scenario and a condition")
    ending = text("ending").lower().replace(" ", "_") or "finished"
    if ending not in ENDINGS:
        raise InputError(f"{place}: {unknown('ending', text('ending'), ENDINGS)}")
    manifest = fields.get("manifest") or {}
    if isinstance(manifest, str):
        with suppress(InputError):
            manifest = parse_json(manifest, place)
    if not isinstance(manifest, dict):
        raise InputError(f"{place}: expected `manifest` as a JSON object")
    check_format(f"{place}, manifest", manifest.get("format"), MANIFEST_FORMAT)
    return Recorded(
        item=item,
        scenario=text("scenario"),
        condition=text("condition"),
        ending=ending,
        manifest={name: text(name) for name in _MANIFEST_COLUMNS if text(name)} | manifest,
        stamps={name: text(name) for name in _STAMPS if text(name)},
    )


def choose(runs: Sequence[Recorded], baseline: str, condition: str | None) -> tuple[str, str]:
    """The two conditions to compare, the baseline first."""
    names = list(dict.fromkeys(run.condition for run in runs))
    if baseline not in names:
        raise InputError(f"no run has the baseline: {unknown('condition', baseline, names)}")
    others = [name for name in names if name != baseline]
    if not others:
        raise InputError(f"every run has the baseline {baseline!r}; add those of another condition")
    if condition is None and len(others) > 1:
        raise InputError(
            f"the runs have the conditions {listing(others)}; pick one with --condition"
        )
    if condition is not None and condition not in others:
        raise InputError(f"--condition: {unknown('condition', condition, others)}")
    return baseline, condition or others[0]


def refuse_mixed_stamps(runs: Iterable[Recorded]) -> None:
    first: dict[str, Recorded] = {}
    for run in runs:
        for name, stamp in run.stamps.items():
            other = first.setdefault(name, run)
            if other.stamps[name] != stamp:
                what = "rubric and judge pairs" if name == "pair" else "rubric versions"
                raise InputError(
                    f"these runs were scored under different {what}: `{name}` is "
                    f"{other.stamps[name]!r} on item {other.item.id!r} and {stamp!r} on item "
                    f"{run.item.id!r}. Regrade both sets under one certified pair: remove the old "
                    f"scores with their `{name}` column, and `compare` grades every run afresh"
                )


def paired(runs: Sequence[Recorded], names: tuple[str, str]) -> tuple[list[Recorded], list[str]]:
    """The runs of the scenarios that both conditions have, and the names of the other scenarios."""
    chosen = [run for run in runs if run.condition in names]
    base, other = ({r.scenario for r in chosen if r.condition == name} for name in names)
    shared = base & other
    if not shared:
        raise InputError(
            f"no scenario was run under both {names[0]!r} ({listing(sorted(base), 3)}) and "
            f"{names[1]!r} ({listing(sorted(other), 3)}); run the same scenarios under each"
        )
    return [run for run in chosen if run.scenario in shared], sorted(base ^ other)


class RunGrader(Grader):
    """Grades runs in an order that says nothing of their condition, each by a call of its own.

    Agents often repeat themselves. If equal outputs shared one verdict, one slip of a noisy judge
    would count as many independent runs, and could pass for a difference.
    """

    def __init__(self, project: Project, judge: str | None, *, require: str):
        super().__init__(project, judge, require=require)
        self._repeats: dict[str, int] = {}

    def queue(self, runs: Iterable[Recorded]) -> list[Item]:
        """The items to grade. A run that did not finish passes nothing, and needs no judge."""
        items = sorted((r.item for r in runs if r.ending == "finished"), key=lambda i: digest(i.id))
        seen: Counter[str] = Counter()
        for item in items:
            self._repeats[item.id] = seen[fingerprint := item.fingerprint()]
            seen[fingerprint] += 1
        return items

    async def tally(
        self, runs: Sequence[Recorded], names: tuple[str, str], runner: Runner
    ) -> dict[str, dict[str, Pair]]:
        """For each criterion and scenario, both conditions' runs by outcome."""
        items, outcomes = self.queue(runs), {}
        for name in self.judges.values():
            runner.expect(name, len(items))
        async with runner:
            async for item, verdicts in self.grade(items, runner):
                outcomes[item.id] = {id: verdict.outcome for id, verdict in verdicts.items()}
        tallies: dict[str, dict[str, Pair]] = {}
        for id in self.judges:
            tallies[id] = defaultdict(lambda: (Counter(), Counter()))
            for run in runs:
                outcome = outcomes[run.item.id][id] if run.ending == "finished" else "crashed"
                tallies[id][run.scenario][names.index(run.condition)][outcome] += 1
        return tallies

    def _calls(self, name: str, items: list[Item]) -> list[Call]:
        calls, judge = super()._calls(name, items), self.project.judges[name]
        if judge.deterministic or judge.sees_ids:
            return calls
        return [replace(call, repeat=self._repeats[call.item.id]) for call in calls]
