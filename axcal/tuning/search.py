"""Each method is tried on groups that it did not learn from, and the best is kept if it helps."""

import asyncio
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, cast

from axcal.certificates.freshness import fresh_starts, reusable_since
from axcal.certification.judge_run import JudgedItem, JudgeRun, collect_answers
from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.judges.base import Call, Judge
from axcal.judges.combined.tuned import TunableJudge, TunedJudge
from axcal.judges.jobs import jobs_of
from axcal.judges.llm.judge import LLMJudge
from axcal.judges.tuned_file import Learned, TunedFile, TunedLocation
from axcal.models.base import ChatModel
from axcal.running.runner import Runner
from axcal.tuning.bands import fit_bands
from axcal.tuning.fitting import fit_stack, fit_threshold
from axcal.tuning.teaching import choose_examples, misjudged, write_guidance
from axcal.tuning.training import Training

LearnedBySplit = list[dict[str, Learned]]
"""What is learned from each of `Training.splits`, by criterion."""

TEACHING: tuple[str, ...] = ("guidance", "examples", "both")


@dataclass(frozen=True)
class Candidate:
    """`run` has verdicts from judges that never learned from the item's group."""

    run: JudgeRun
    learned: dict[str, Learned]

    @property
    def method(self) -> str:
        return self.run.name


def untuned(judge: Judge) -> Judge:
    return judge.untuned if isinstance(judge, TunedJudge) else judge


def methods_for(judge: Judge) -> list[str]:
    """The methods that apply to a judge, simplest first."""
    judge = untuned(judge)
    if isinstance(judge, TunableJudge):
        return [judge.kind]
    return [
        *(["threshold"] if judge.threshold is not None else []),
        *(TEACHING if isinstance(judge, LLMJudge) else ()),
    ]


@dataclass(kw_only=True)
class Search:
    """`baselines` are the judge as it is without a tuned file or, if it has members, each one."""

    training: Training
    runner: Runner
    methods: Collection[str]
    fresh: bool
    writer: ChatModel | None
    example_tokens: int
    candidates: list[Candidate] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    def __post_init__(self) -> None:
        project, name = self.training.project, self.training.name
        self.criteria = project.criteria_of(name)
        self.base = untuned(project.judges[name])
        if isinstance(self.base, TunableJudge):
            self.judge = self.base
        else:
            self.judge = TunedJudge.around(self.base, TunedLocation(project.document, name))
        members = zip(self.judge.judges, self.judge.names, strict=True)
        self.baselines = [self.training.run_of(*member) for member in members]
        # A stack or cascade has no identity until it has a file.
        blank = self.with_learned({}) if self.judge is self.base else self.base
        self.untuned_project = replace(project, judges=project.judges | {name: blank})
        self.starts = fresh_starts(self.untuned_project, [name], "tune", self.fresh)
        self.not_before = max(reusable_since(self.untuned_project, name), *self.starts.values(), 0)
        short = list(filter(None, (self.training.shortage(c.id) for c in self.criteria)))
        if short and (self.must_be_tuned or len(short) == len(self.criteria)):
            raise InputError(f"{project.document.where('tuning')}: for {name}, {short[0]}")
        self.notes += [Note("too_little_tuning_data", cause=cause) for cause in short]

    @property
    def must_be_tuned(self) -> bool:
        return self.judge is self.base or self.base.threshold == "tuned"

    @property
    def baseline(self) -> JudgeRun:
        """What tuning has to beat: for a stack its best member, and for a cascade its last."""
        if self.judge.kind == "cascade":
            return self.baselines[-1]
        return min(self.baselines, key=self.training.loss)

    async def run(self) -> Candidate | None:
        """The candidate to keep; None to keep the judge as it is."""
        training = self.training
        for run in self.baselines:
            await self._collect(run)
        if self.judge.kind == "cascade":
            await self._fit("cascade", lambda id, s: fit_bands(training, id, self.baselines, s))
        elif self.judge.kind == "stack":
            await self._fit("stack", self._stack)
        elif self._fits_thresholds:
            await self._fit("threshold", partial(self._threshold, self.baseline))
        for method, by_split in (await self.teaching()).items():
            if by_split:
                await self._teach(method, by_split)
        before, forced = self.baseline, self.must_be_tuned
        helpful = [c for c in self.candidates if forced or training.improves(before, c.run)]
        return min(helpful, key=lambda c: round(training.loss(c.run), 9), default=None)

    @property
    def writing_model(self) -> ChatModel:
        return self.writer or cast(LLMJudge, self.base).chat

    async def _collect(self, run: JudgeRun) -> None:
        # Members' calls are counted as their judge's.
        name, run.name = run.name, self.training.name
        await collect_answers(self.training.project, run, self.runner, not_before=self.not_before)
        run.name = name
        outcomes = [row.verdicts[0].outcome for row in run.rows()]
        if outcomes.count("error") > len(outcomes) / 2:
            raise InputError(
                f"judge {name!r}: most of its replies are unusable, which no tuning can fix: "
                f"{run.commonest_error()}"
            )

    @property
    def _fits_thresholds(self) -> bool:
        return "threshold" in self.methods or self.base.threshold == "tuned"

    def _threshold(self, run: JudgeRun, criterion: str, split: frozenset[int]) -> Learned:
        if self.training.shortage(criterion):
            return Learned()
        learned = fit_threshold(self.training, criterion, _rows(run, split, criterion))
        if learned.threshold is None and self.base.threshold == "tuned":
            raise InputError(
                f"judge {self.training.name!r}: no threshold for {criterion} can be tuned, as its "
                "scores on the tuning data do not vary; give `threshold` a number"
            )
        return learned

    def _stack(self, criterion: str, split: frozenset[int]) -> Learned:
        members = {run.name: _rows(run, split, criterion) for run in self.baselines}
        return fit_stack(self.training, {c.id: c for c in self.criteria}[criterion], members)

    async def _fit(
        self,
        method: str,
        fit: Callable[[str, frozenset[int]], Learned],
        taught: LearnedBySplit | None = None,
    ) -> None:
        """Try a method that needs no further call."""
        by_split = [
            {c.id: fit(c.id, split) for c in self.criteria} for split in self.training.splits
        ]
        by_split = _merged(taught, by_split) if taught else by_split
        run = self.training.run_of(self.judge, method)
        for fold, learned in zip(self.training.folds, by_split, strict=False):
            answers = self.runner.stored(
                self.with_learned(learned), self.calls(fold), not_before=self.not_before
            )
            run.answers |= {(i, 0): a for i, a in zip(sorted(fold), answers, strict=True) if a}
        self.candidates.append(Candidate(run, by_split[-1]))

    async def _teach(self, method: str, by_split: LearnedBySplit) -> None:
        name, folds = self.training.name, self.training.folds
        run = self.training.run_of(self.base, method)

        async def ask(fold: frozenset[int], learned: dict[str, Learned]) -> None:
            judge = cast(TunedJudge, self.with_learned(learned)).taught
            answers = await self.runner.judge(
                name, judge, self.calls(fold), not_before=self.not_before
            )
            run.answers |= {(i, 0): a for i, a in zip(sorted(fold), answers, strict=True)}

        # Each fold's judge has limits of its own, so they take turns; but a job can take a day.
        if jobs_of(self.base):
            await asyncio.gather(*map(ask, folds, by_split))
        else:
            for fold, learned in zip(folds, by_split, strict=False):
                await ask(fold, learned)
        if self._fits_thresholds:
            await self._fit(method, partial(self._threshold, run), by_split)
        else:
            self.candidates.append(Candidate(run, by_split[-1]))

    async def teaching(self) -> dict[str, LearnedBySplit | None]:
        """By method, what the judge would be taught; None where there is nothing."""
        wanted = [method for method in TEACHING if method in self.methods]
        if not wanted or not any(map(misjudged, self.baseline.rows())):
            return {}
        examples = self.examples() if wanted != ["guidance"] else None
        guidance = await self._guidance() if wanted != ["examples"] else None
        both = _merged(guidance, examples) if guidance and examples else None
        found = {"guidance": guidance, "examples": examples, "both": both}
        return {method: found[method] for method in wanted}

    def examples(self) -> LearnedBySplit | None:
        chosen = [
            choose_examples(self.training, _rows(self.baseline, split), self.example_tokens)
            for split in self.training.splits
        ]
        if not chosen[-1]:
            self.notes.append(Note("no_example_fits", tokens=self.example_tokens))
            return None
        return [{id: Learned(examples=tuple(x)) for id, x in own.items()} for own in chosen]

    async def _guidance(self) -> LearnedBySplit | None:
        by_split = []
        for split in self.training.splits:
            rows, tokens = _rows(self.baseline, split), self.example_tokens
            rules = await write_guidance(
                self.training, self.criteria, rows, tokens, self.writing_model, self.runner.ask
            )
            if rules is None:
                self.notes.append(Note("no_usable_guidance"))
                return None
            by_split.append({id: Learned(guidance=text) for id, text in rules.items()})
        return by_split if by_split[-1] else None

    def with_learned(self, learned: dict[str, Learned]) -> TunableJudge:
        return self.judge.with_learned(TunedFile.of(learned))

    def calls(self, items: frozenset[int]) -> list[Call]:
        return [self.training.schedule.calls[item, 0] for item in sorted(items)]


def _rows(run: JudgeRun, split: frozenset[int], criterion: str | None = None) -> list[JudgedItem]:
    return [r for r in run.rows() if r.case.item in split and criterion in (None, r.criterion)]


def _merged(some: LearnedBySplit, others: LearnedBySplit) -> LearnedBySplit:
    def parts(learned: Learned | None) -> dict[str, Any]:
        return {key: getattr(learned, key) for key in learned.model_fields_set} if learned else {}

    return [
        {id: Learned(**parts(a.get(id)) | parts(b.get(id))) for id in a | b}
        for a, b in zip(some, others, strict=True)
    ]
