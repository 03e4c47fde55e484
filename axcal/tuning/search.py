"""Methods are tried, the cheapest first, on groups that they did not learn from."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal, cast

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
from axcal.tuning.doubts import SuspectLabel, suspect_labels
from axcal.tuning.fitting import fit_stack, fit_threshold
from axcal.tuning.teaching import Key, Teacher, key_of
from axcal.tuning.training import Training

Lessons = Sequence[dict[str, Learned]]
"""What the judge of each fold learns from the other folds, by criterion."""

Stop = Literal["good_enough", "few_mistakes"]

TEACHING: tuple[str, ...] = ("guidance", "examples", "both")

_RISK = 0.1
"""The chance, over all methods, of changing a judge that none of them improves."""

_ROOM_TO_SPARE = 0.5
"""An untuned judge looks good already with this share of the mistakes that the policy allows."""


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
    """The methods that apply to a judge, cheapest first."""
    judge = untuned(judge)
    if isinstance(judge, TunableJudge):
        return [judge.kind]
    return [
        *(["threshold"] if judge.threshold is not None else []),
        *(TEACHING if isinstance(judge, LLMJudge) else ()),
    ]


@dataclass(kw_only=True)
class Search:
    """`baselines` are the judge as it is without a tuned file or, if it has members, each one.

    `named` says that the user chose the `methods`, and `stopped` why some were not tried.
    """

    training: Training
    runner: Runner
    methods: Collection[str]
    named: bool
    fresh: bool
    writer: ChatModel | None
    example_tokens: int | None
    candidates: list[Candidate] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    stopped: Stop | None = None
    _kept: list[Candidate] = field(default_factory=list)
    _lessons: dict[str, Lessons] = field(default_factory=dict)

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

    @property
    def best(self) -> JudgeRun:
        """What a further method has to beat."""
        return self._kept[-1].run if self._kept else self.baseline

    @property
    def teaching_methods(self) -> list[str]:
        return [method for method in TEACHING if method in self.methods]

    @property
    def risk(self) -> float:
        """The chance of keeping one method that is no better."""
        return min(_RISK / max(len(self.methods), 1), _RISK / 2)

    async def run(self) -> Candidate | None:
        """The candidate to keep; None to keep the judge as it is."""
        await self.start()
        for method in self.teaching_methods:
            if self.is_worth_trying(method) and (lessons := await self.lessons(method)):
                await self.teach(method, lessons)
        return await self.finish()

    async def start(self) -> None:
        """Ask the judge as it is, and try what needs no further call."""
        training = self.training
        for run in self.baselines:
            await self._collect(run)
        if self.judge.kind == "cascade":
            self._fit("cascade", lambda id, s: fit_bands(training, id, self.baselines, s))
        elif self.judge.kind == "stack":
            self._fit("stack", self._stack)
        elif self._fits_thresholds:
            self._fit("threshold", partial(self._threshold, self.baseline))
        self._taught_from = self.best

    def is_worth_trying(self, method: str) -> bool:
        """A method that the user named is tried if any gain at all could be shown."""
        training = self.training
        if not training.improves(self.best, None, self.risk):
            self.stopped = "good_enough" if training.meets_policy(self.best) else "few_mistakes"
        elif self.named:
            return True
        elif training.meets_policy(self.best, 1 if self._kept else _ROOM_TO_SPARE):
            self.stopped = "good_enough"
        elif method == "both":
            before = training.loss(self._taught_from)
            helped = {c.method for c in self.candidates if training.loss(c.run) < before}
            return {"guidance", "examples"} <= helped
        return not self.stopped

    async def lessons(self, method: str) -> Lessons:
        """What the judge of each fold would be taught; empty where there is nothing."""
        if method == "both":
            parts = await self.lessons("guidance"), await self.lessons("examples")
            return list(map(_merged, *parts))
        if method not in self._lessons:
            found = []
            for split in self.training.splits[:-1]:
                if (learned := await self._learn(method, _rows(self._taught_from, split))) is None:
                    break
                found.append(learned)
            whole = len(found) == len(self.training.folds) and any(found)
            self._lessons[method] = found if whole else []
        return self._lessons[method]

    async def finish(self) -> Candidate | None:
        """The last candidate that was kept, taught from all the labels that are not in doubt."""
        rows = [row for row in self._taught_from.rows() if key_of(row) not in self.suspects]
        reasons = {
            key_of(row): row.verdicts[0].reason
            for candidate in self.candidates
            for row in candidate.run.rows()
            if not row.wrong
        }
        for kept in reversed(self._kept):
            parts = [part for part in TEACHING[:2] if kept.method in (part, "both")]
            learned = [await self._learn(part, rows, reasons) for part in parts]
            if all(learned):
                return replace(kept, learned=_merged(kept.learned, *filter(None, learned)))
        return None

    @cached_property
    def suspects(self) -> dict[Key, SuspectLabel]:
        """After all methods were tried."""
        return suspect_labels(self.training, [self.baseline, *(c.run for c in self.candidates)])

    @cached_property
    def teacher(self) -> Teacher:
        return Teacher(self.training, cast(LLMJudge, self.base), self.example_tokens)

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

    def _fit(
        self, method: str, fit: Callable[[str, frozenset[int]], Learned], taught: Lessons = ()
    ) -> None:
        """Try a method that needs no further call."""
        *by_fold, final = (
            {c.id: fit(c.id, split) for c in self.criteria} for split in self.training.splits
        )
        by_fold = list(map(_merged, taught, by_fold)) if taught else by_fold
        run = self.training.run_of(self.judge, method)
        for fold, learned in zip(self.training.folds, by_fold, strict=True):
            answers = self.runner.stored(
                self.with_learned(learned), self.calls(fold), not_before=self.not_before
            )
            run.answers |= {(i, 0): a for i, a in zip(sorted(fold), answers, strict=True) if a}
        self._weigh(Candidate(run, final))

    def _weigh(self, candidate: Candidate) -> None:
        self.candidates.append(candidate)
        needed = self.must_be_tuned and not self._kept
        if needed or self.training.improves(self.best, candidate.run, self.risk):
            self._kept.append(candidate)

    async def teach(self, method: str, lessons: Lessons) -> None:
        """Try a method on each fold."""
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
            await asyncio.gather(*map(ask, folds, lessons))
        else:
            for fold, learned in zip(folds, lessons, strict=True):
                await ask(fold, learned)
        if self._fits_thresholds:
            self._fit(method, partial(self._threshold, run), lessons)
        else:
            self._weigh(Candidate(run, {}))

    async def _learn(
        self, method: str, rows: list[JudgedItem], reasons: Mapping[Key, str] | None = None
    ) -> dict[str, Learned] | None:
        """None, with a note, where the method cannot be used."""
        if method == "examples":
            learned = self.teacher.examples(rows, reasons) or None
            note = Note("no_example_fits", tokens=self.teacher.tokens)
        else:
            model, note = self.writing_model, Note("no_usable_guidance")
            learned = await self.teacher.guidance(rows, self.criteria, model, self.runner.ask)
        self.notes += [note] if learned is None else []
        return learned

    def with_learned(self, learned: dict[str, Learned]) -> TunableJudge:
        return self.judge.with_learned(TunedFile.of(learned))

    def calls(self, items: frozenset[int]) -> list[Call]:
        return [self.training.schedule.calls[item, 0] for item in sorted(items)]


def _rows(run: JudgeRun, split: frozenset[int], criterion: str | None = None) -> list[JudgedItem]:
    return [r for r in run.rows() if r.case.item in split and criterion in (None, r.criterion)]


def _merged(*parts: dict[str, Learned]) -> dict[str, Learned]:
    fields: dict[str, dict[str, Any]] = defaultdict(dict)
    for part in parts:
        for id, learned in part.items():
            fields[id] |= {key: getattr(learned, key) for key in learned.model_fields_set}
    return {id: Learned(**own) for id, own in fields.items()}
