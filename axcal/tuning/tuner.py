"""Tuning a project's judges, from the first call to their files."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from axcal.certificates.certifying import record_showing
from axcal.certificates.freshness import fresh_run
from axcal.certification.account import Account
from axcal.core.errors import InputError, unknown
from axcal.core.notes import Note
from axcal.core.text import listing
from axcal.judges.base import Judge
from axcal.judges.combined.base import CombinedJudge
from axcal.judges.tuned_file import TunedFile
from axcal.models.base import ChatModel
from axcal.project.loading import Project
from axcal.running.runner import Runner
from axcal.tuning.dry_run import most_spent
from axcal.tuning.results import JudgeTuning, summarise, tuned_file
from axcal.tuning.saving import set_tuned, write_tuned
from axcal.tuning.search import TEACHING, Candidate, Search, methods_for, untuned
from axcal.tuning.training import training_for

METHODS = (*TEACHING, "threshold", "stack", "cascade")


@dataclass(frozen=True, kw_only=True)
class Tuner:
    """`load` reads the project anew, as a judge's members may just have been tuned.

    The other fields are as in `axcal.tune`.
    """

    load: Callable[[], Project]
    account: Account
    runner: Runner
    methods: Sequence[str]
    writer: ChatModel | None
    example_tokens: int | None
    fresh: bool

    async def tune(self, names: Sequence[str], *, apply: bool) -> dict[str, JudgeTuning]:
        async with self.runner:
            return {name: await self._tune(name, apply=apply) for name in names}

    async def estimate(self, names: Sequence[str]) -> dict[str, JudgeTuning]:
        async with self.runner:
            return {name: JudgeTuning(spend=await most_spent(self._search(name))) for name in names}

    async def _tune(self, name: str, *, apply: bool) -> JudgeTuning:
        search = self._search(name)
        with fresh_run(search.untuned_project, search.starts, "tune", search.runner):
            kept = await search.run()
        record_showing(self.account, [name], compares=bool(search.candidates))
        return _keep(search, kept, apply=apply)

    def _search(self, name: str) -> Search:
        project = self.load()
        own = methods_for(project.judges[name])
        methods = [method for method in own if method in self.methods or not self.methods]
        taught = not set(methods).isdisjoint(TEACHING)
        return Search(
            training=training_for(project, self.account.split, name, taught=taught),
            runner=self.runner,
            methods=methods,
            named=bool(self.methods),
            fresh=self.fresh,
            writer=self.writer,
            example_tokens=self.example_tokens,
        )


def choose_judges(project: Project, judge: str | None, methods: Sequence[str]) -> list[str]:
    """Those that some method applies to, each after its members."""
    if strange := [name for name in methods if name not in METHODS]:
        raise InputError(unknown("method", strange[0], METHODS))
    names, _ = project.select(judge)
    apply = {name: methods_for(project.judges[name]) for name in names}
    if chosen := [n for n in names if set(apply[n]) & set(methods or apply[n])]:
        return sorted(chosen, key=lambda name: _depth(project.judges[name]))
    where = project.document.where("judges", *([judge] if judge else []))
    if others := dict.fromkeys(method for own in apply.values() for method in own):
        raise InputError(
            f"{where}: --method {listing(methods)} does not apply to {listing(names)}; "
            f"expected {listing(others)}"
        )
    raise InputError(
        f"{where}: {listing(names)} gives no score and has no prompt, so there is nothing to tune. "
        "Give it a `scale`, tune a panel's members, or combine it with others in a `stack`; "
        f"`{project.command('calibrate')}` shows where it is wrong"
    )


def _keep(search: Search, kept: Candidate | None, *, apply: bool) -> JudgeTuning:
    """When nothing helps, the config and any earlier tuned file stay as they are."""
    training, place = search.training, search.judge.place
    name, project = training.name, training.as_configured
    earlier = place.read() if place.path.exists() else None
    # What an earlier run saw has shaped the choices made since.
    hashes = training.hashes() | (earlier.hashes() if earlier else frozenset())
    result = (
        search.judge.with_learned(TunedFile.of(kept.learned, learned_from=hashes))
        if kept
        else search.base
    )
    found = summarise(replace(project, judges=project.judges | {name: result}), search, kept)

    notes, applied = [*found.notes, *_caveats(search, kept)], project.judges[name].tuned
    if not kept and (earlier or not applied):
        if earlier:
            notes.append(Note("earlier_file_stays", judge=name))
        return replace(found, applied=applied, notes=notes)
    file = tuned_file(found, kept, hashes)
    if aside := write_tuned(place, file):
        notes.append(Note("edited_file_kept", file=aside.name))
    if any(learned.examples or learned.guidance for learned in file.criteria.values()):
        notes.append(Note("file_holds_text", judge=name))
    if apply and not applied:
        set_tuned(project.document, name)
    return replace(found, file=place.path, applied=applied or apply, notes=notes)


def _caveats(search: Search, kept: Candidate | None) -> Iterator[Note]:
    training, baseline = search.training, search.baseline
    if kept and kept.method == "stack" and not training.improves(baseline, kept.run, search.risk):
        yield Note("stack_no_better", member=baseline.name)
    if taught := [r.name for r in search.baselines if r.judge.learned_from() & training.hashes()]:
        yield Note("members_learned_here", members=taught)


def _depth(judge: Judge) -> int:
    judge = untuned(judge)
    return 1 + max(map(_depth, judge.judges)) if isinstance(judge, CombinedJudge) else 0
