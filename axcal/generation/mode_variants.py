"""The `modes` and `variants` of a project: which are wanted, and which are missing."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from axcal.certificates.certifying import account_of
from axcal.core.digest import digest
from axcal.core.items import Item
from axcal.core.labels import by_item, truth_of
from axcal.core.messages import as_text
from axcal.core.notes import Note
from axcal.core.policy import Thresholds, attempt_share
from axcal.core.rubric import Criterion
from axcal.decision.plan import Expected, sources_needed
from axcal.degradation.modes import (
    LabelledExample,
    ModeRequest,
    read_modes,
    save_modes,
    with_free_names,
)
from axcal.degradation.planting import RecipeCounts, describe_edit
from axcal.degradation.recipes import Recipe, load_recipes
from axcal.degradation.rewrites import RewriteJob, Rewriter, plan_rewrites, tally
from axcal.degradation.vetting import EXPECTED, job_of
from axcal.generation.tried import WrittenFile
from axcal.generation.variants import rewriting_calls
from axcal.models.asking import within
from axcal.models.base import ChatModel, Prompt
from axcal.project.loading import Project
from axcal.running.runner import Runner, run_sync

_NO_MODES = "the writer's reply is not a list of modes"


def groups_needed(policies: Iterable[Thresholds]) -> int:
    """For a judge with a third of the misses allowed to be provisional four times in five."""
    counts = []
    for policy in policies:
        floors = policy.min_tpr, policy.min_tnr, policy.min_tpr_subtle
        tpr, tnr, subtle = (1 - (1 - floor) / 3 for floor in floors)
        judge = Expected(tpr=tpr, tnr=tnr, tpr_subtle=subtle)
        counts.append(sources_needed(policy, judge, power=0.8, share=attempt_share(1)))
    return max(counts)


class ModeVariants:
    """A variant goes when its source, mode or criterion changes. Rows from elsewhere stay.

    Modes are proposed from the open items alone, so that they tell nothing of the sealed ones.
    """

    def __init__(self, project: Project, path: Path, rewriter: Rewriter) -> None:
        self._project, self._rewriter = project, rewriter
        self._modes_path = project.folder / str(project.config.modes)
        self._others = load_recipes(project.config.degradations, project.folder)
        self._modes = read_modes(self._modes_path, [recipe.name for recipe in self._others])
        self.file = WrittenFile(path, [rewriter.writer, rewriter.checker])
        self.file.tried |= dict.fromkeys(filter(None, map(job_of, self.file.items)))

        config = project.config
        self._cap = config.rewrites.sources if config.rewrites else None
        if not self._cap and "labelled" not in project.sources:
            # With no labels, the variants alone must be enough to decide on.
            self._cap = groups_needed(map(config.policy.of, project.rubric.ids))

        sources = {key: table for key, table in project.sources.items() if key != "variants"}
        account = account_of(replace(project, sources=sources))
        good, self._open = account.data.certification.good, account.split.tuning
        self._sources = [item for item in good if "fail" not in item.labels.values()]
        self._labels = by_item(account.data.labels)
        self._requests = {
            f"modes of {criterion.id} {digest([request.prompt.user])[:12]}": request
            for criterion in project.rubric.criteria
            if self._lacks_modes(criterion)
            for request in [ModeRequest(criterion, self._examples(criterion))]
        }
        stand_ins = [mode for request in self._unasked().values() for mode in request.stand_ins()]
        self._jobs = self._plan([*self._modes, *with_free_names(stand_ins, self._names())])

    @property
    def counts(self) -> dict[str, RecipeCounts]:
        """By recipe, of what has been tried."""
        keys = [key for key in self._jobs if key in self.file.tried]
        return tally(map(self._jobs.__getitem__, keys), map(self.file.tried.get, keys))

    @property
    def notes(self) -> list[Note]:
        failed = [r.criterion.id for key, r in self._requests.items() if self.file.tried.get(key)]
        empty = [name for name, counts in self.counts.items() if not counts.applied]
        notes = [Note("no_modes", ids=failed, file=self._modes_path.name)] if failed else []
        return notes + ([Note("modes_untested", names=empty)] if empty else [])

    def with_stand_ins(self) -> list[Item]:
        """The variants that stay, and one like each that is missing, by which to forecast."""
        variants = self._staying()
        for key, (source, criterion, recipe) in self._missing().items():
            edited = replace(source, response=f"{as_text(source.response)} {digest(key)}")
            variant = replace(edited, id=self._jobs[key].id, origin="planted", metadata={})
            labels = {criterion.id: EXPECTED[recipe.kind]} if self._rewriter.checker else {}
            edit = describe_edit(source, variant, recipe)
            variants.append(replace(variant, labels=labels, edit=edit))
        return variants

    def calls(self) -> Iterator[tuple[ChatModel, Prompt]]:
        """Those that are left, if every reply is usable."""
        yield from ((self._rewriter.writer, request.prompt) for request in self._unasked().values())
        yield from rewriting_calls(self._rewriter, list(self._missing().values()))

    def write(self, new_runner: Callable[[], Runner]) -> list[Path]:
        """Make what is missing. Gives the files that changed."""
        changed = []
        if self._unasked():
            if proposed := run_sync(within(own := new_runner(), self._propose(own))):
                save_modes(self._modes_path, proposed)
                changed.append(self._modes_path)
            self._modes += proposed
            self._jobs = self._plan(self._modes)
        variants = self._staying()
        if missing := self._missing():
            own = new_runner()
            work = self._rewriter.run(list(missing.values()), own.ask, variants)
            for key, outcome in zip(missing, run_sync(within(own, work)), strict=True):
                self.file.tried[key] = outcome if isinstance(outcome, str) else None
                variants += [outcome] if isinstance(outcome, Item) else []
        return changed + self.file.save(variants, {*self._jobs, *self._requests})

    def _lacks_modes(self, criterion: Criterion) -> bool:
        """One that lists its `degradations` wants no others; one with no source can use none."""
        served = any(r.is_mode and r.criterion == criterion.id for r in self._recipes(self._modes))
        editable = any(source.labels.get(criterion.id) == "pass" for source in self._sources)
        wanted = criterion.kind == "pass_fail" and criterion.degradations is None
        return wanted and editable and not served

    def _examples(self, criterion: Criterion) -> list[LabelledExample]:
        examples = []
        for item in sorted(self._open.real, key=Item.fingerprint):
            if (truth := item.labels.get(criterion.id)) in ("pass", "fail"):
                notes = truth_of(item, self._labels[item.id], tuning=True).notes
                examples.append(LabelledExample(item, truth == "fail", notes.get(criterion.id, "")))
        return examples

    def _unasked(self) -> dict[str, ModeRequest]:
        return {key: r for key, r in self._requests.items() if key not in self.file.tried}

    async def _propose(self, runner: Runner) -> list[Recipe]:
        requests, writer = self._unasked(), self._rewriter.writer
        lists = await asyncio.gather(*(r.propose(writer, runner.ask) for r in requests.values()))
        for key, modes in zip(requests, lists, strict=True):
            if modes:
                del self._requests[key]
            else:
                self.file.tried[key] = _NO_MODES
        return with_free_names([mode for modes in lists for mode in modes], self._names())

    def _recipes(self, modes: list[Recipe]) -> list[Recipe]:
        return [*self._others, *modes]

    def _names(self) -> list[str]:
        return [recipe.name for recipe in self._recipes(self._modes)]

    def _plan(self, modes: list[Recipe]) -> dict[str, RewriteJob]:
        jobs = plan_rewrites(
            self._sources,
            self._project.rubric.criteria,
            self._recipes(modes),
            seed=self._rewriter.seed,
            cap=self._cap,
            tried={key.rpartition(" ")[0] for key in self.file.tried},
        )
        return {self._rewriter.key(job): job for job in jobs}

    def _missing(self) -> dict[str, RewriteJob]:
        return {key: job for key, job in self._jobs.items() if key not in self.file.tried}

    def _staying(self) -> list[Item]:
        ids = {job.id for job in self._jobs.values()}
        return [
            variant
            for variant in self.file.items
            if (job_of(variant) in self._jobs if job_of(variant) else variant.id not in ids)
        ]
