"""One judge run over one suite: its answers, and the evidence that they make."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from axcal.certification.attempts import Said
from axcal.certification.cases import Case, Suite
from axcal.certification.results import ItemResult
from axcal.certification.schedule import REAL, FirstLooks, Schedule, Slot, make_schedule
from axcal.certification.uses import RIGHT, WRONG
from axcal.core.errors import InputError, ModelChangedError
from axcal.core.items import Item
from axcal.core.messages import as_text
from axcal.core.rubric import Criterion
from axcal.core.scales import PASS_FAIL, Scale
from axcal.core.text import listing
from axcal.core.verdicts import TRUTHS, Verdict
from axcal.decision.decide import clearly_rejected
from axcal.formats.tables.cells import cell_text, name_key
from axcal.judges.base import Answer, Call, Judge, cut
from axcal.judges.combined.base import sends_jobs
from axcal.judges.combined.cascade import distinct
from axcal.judges.combined.tuned import TunableJudge
from axcal.measuring.observations import NOT_RUN, Observations, code_of
from axcal.project.loading import Project
from axcal.running.runner import Runner
from axcal.stats.scores import best_threshold

_LOOKS = (0.1, 0.2)
"""Shares of the planned calls after which a clearly rejected judge is dropped."""

_WORTH_STOPPING = 1000
"""Below this many planned calls, the full picture is worth more than the saving."""


@dataclass(frozen=True, slots=True)
class JudgedItem:
    """One item's truth for one criterion, and the verdict of each repeat that was run."""

    criterion: str
    item: Item
    case: Case
    verdicts: list[Verdict]
    raw: str | None
    scale: Scale = PASS_FAIL

    @property
    def wrong(self) -> bool:
        return not all(map(self.is_right, self.verdicts))

    def is_right(self, verdict: Verdict) -> bool:
        return self.scale.agrees(verdict.outcome, self.case.truth)

    @property
    def flipped(self) -> bool:
        return len({verdict.outcome for verdict in self.verdicts} - {"error"}) > 1

    @property
    def telling_verdict(self) -> Verdict:
        """The one whose grounds are worth reading: the first that is wrong, if any is."""
        return next((v for v in self.verdicts if not self.is_right(v)), self.verdicts[0])

    def as_result(self, judge: str) -> ItemResult:
        item, first = self.item, self.verdicts[0]
        return ItemResult(
            judge=judge,
            id=item.id,
            group=item.group,
            criterion=self.criterion,
            role=self.case.role,
            degradation=item.edit.name if item.edit else None,
            truth=self.case.truth,
            verdict=first.outcome,
            verdicts=[verdict.outcome for verdict in self.verdicts],
            score=first.score,
            confidence=first.confidence,
            reason=first.reason,
            evidence=first.evidence,
            response=item.response_text,
        )

    def to_dict(self) -> dict[str, Any]:
        telling = self.telling_verdict
        return {
            "id": self.item.id,
            "criterion": self.criterion,
            "role": self.case.role,
            "truth": self.case.truth,
            "verdicts": [verdict.outcome for verdict in self.verdicts],
            "reason": telling.reason,
            "evidence": telling.evidence,
            "evidence_found": telling.evidence_found,
            "raw": self.raw,
            "response": self.item.response_text,
            "edit": asdict(self.item.edit) if self.item.edit else None,
        }


@dataclass(kw_only=True)
class JudgeRun:
    """`thresholds` cut the scores of a judge that gives them, for each criterion."""

    name: str
    judge: Judge
    suite: Suite
    schedule: Schedule
    thresholds: dict[str, float | None]
    answers: dict[Slot, Answer] = field(default_factory=dict)
    _said: dict[str, tuple[object, dict[str, Said]]] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    @property
    def stopped_early(self) -> bool:
        return not self.schedule.calls.keys() <= self.answers.keys()

    @property
    def models(self) -> list[str]:
        """The models that answered."""
        return distinct([answer.model for answer in self.answers.values() if answer.model])

    @property
    def versions(self) -> dict[str, int]:
        """The oldest version of each part of axcal's code that these verdicts rest on."""
        answers = self.answers.values()
        return {
            part: min((answer.versions.get(part, 1) for answer in answers), default=version)
            for part, version in self.judge.versions().items()
        }

    @property
    def oldest(self) -> float:
        """When the oldest of these verdicts was given."""
        return min((answer.at for answer in self.answers.values()), default=time.time())

    def recall(self, runner: Runner, *, not_before: float = 0.0) -> None:
        """Take the answers that the store holds, with no call."""
        calls = self.schedule.calls
        stored = runner.stored(self.judge, list(calls.values()), not_before=not_before)
        self.answers = {slot: answer for slot, answer in zip(calls, stored, strict=True) if answer}

    def narrowed(self, open_run: "JudgeRun", criteria: set[str]) -> "JudgeRun":
        """This run with only the open items for these criteria."""
        if not criteria:
            return self
        cases = self.schedule.cases | {id: open_run.schedule.cases[id] for id in criteria}
        kept = {} if criteria == cases.keys() else self.answers
        schedule = replace(self.schedule, cases=cases)
        return replace(
            self, suite=open_run.suite, schedule=schedule, answers=open_run.answers | kept
        )

    def said(self, criterion: str) -> dict[str, Said]:
        """By key, each item's first verdict. It is read often, so it is kept until one changes."""
        basis = self.answers, self.thresholds[criterion]
        if criterion not in self._said or self._said[criterion][0] != basis:
            slots = ((case.item, 0) for case in self.schedule.cases[criterion])
            said = {
                self.suite.keys[slot[0]]: Said(self.verdict(criterion, slot).outcome, answer.at)
                for slot in slots
                if (answer := self.answers.get(slot))
            }
            self._said[criterion] = (dict(self.answers), self.thresholds[criterion]), said
        return self._said[criterion][1]

    def results(self, criterion: str) -> dict[str, str]:
        """By key, whether the judge was right about each real response that it gave a verdict."""
        said, found, scale = self.said(criterion), {}, self.schedule.scales[criterion]
        for case in self.schedule.cases[criterion]:
            key = self.suite.keys[case.item]
            if case.role in REAL and key in said and said[key].outcome != "error":
                found[key] = RIGHT if scale.agrees(said[key].outcome, case.truth) else WRONG
        return found

    def commonest_error(self, shown: Iterable["JudgedItem"] | None = None) -> str | None:
        """The cause that most unusable replies have. Its details are only ever from `shown`."""
        verdicts = (v for answer in self.answers.values() for v in answer.verdicts.values())
        reasons = [verdict.reason for verdict in verdicts if verdict.outcome == "error"]
        if not reasons:
            return None
        cause, _ = Counter(reason.partition(": ")[0] for reason in reasons).most_common(1)[0]
        if shown is not None:
            reasons = [v.reason for row in shown for v in row.verdicts if v.outcome == "error"]
        return next((reason for reason in reasons if reason.partition(": ")[0] == cause), cause)

    def threshold(self, criterion: str) -> float | None:
        """The cut in force: the run's own, or the one that the judge's tuned file applies."""
        if isinstance(self.judge, TunableJudge):
            return self.judge.learned(criterion).threshold
        return self.thresholds[criterion]

    def verdict(self, criterion: str, slot: Slot) -> Verdict:
        return cut(self.answers[slot].verdicts[criterion], self.thresholds[criterion])

    def rows(self) -> Iterator[JudgedItem]:
        """Each judged item once for each criterion."""
        for criterion, cases in self.schedule.cases.items():
            for case in {case.item: case for case in reversed(cases)}.values():
                slots = [(case.item, repeat) for repeat in range(self.schedule.repeats)]
                if made := [slot for slot in slots if slot in self.answers]:
                    verdicts = [self.verdict(criterion, slot) for slot in made]
                    unread = zip(made, verdicts, strict=True)
                    raw = next(
                        (self.answers[s].raw for s, v in unread if v.outcome == "error"), None
                    )
                    item, scale = self.suite.items[case.item], self.schedule.scales[criterion]
                    yield JudgedItem(criterion, item, case, verdicts, raw, scale)

    def observations(self, criterion: str) -> Observations:
        scale = self.schedule.scales[criterion]

        def code(slot: Slot) -> int:
            if slot not in self.answers:
                return NOT_RUN
            return code_of(self.verdict(criterion, slot), scale)

        return self._tabulate(criterion, code)

    def planned_observations(self, criterion: str) -> Observations:
        """The shape that the evidence will have, before any call."""
        return self._tabulate(criterion, lambda slot: 0 if slot in self.schedule.calls else NOT_RUN)

    def _tabulate(self, criterion: str, code: Callable[[Slot], int]) -> Observations:
        cases = [c for c in self.schedule.cases[criterion] if code((c.item, 0)) != NOT_RUN]
        edits = [self.suite.items[case.item].edit for case in cases]
        repeats, scale = self.schedule.repeats, self.schedule.scales[criterion]
        codes = [code((case.item, repeat)) for case in cases for repeat in range(repeats)]
        votes = np.array([case.votes for case in cases], np.int64).reshape(-1, len(TRUTHS))
        table = Observations(
            scale=scale,
            item=np.array([case.item for case in cases], np.int64),
            group=np.array([self.suite.groups[case.item] for case in cases], np.int64),
            role=np.array([case.role for case in cases], np.str_),
            degradation=np.array([edit.name if edit else "" for edit in edits], np.str_),
            severity=np.array([(edit and edit.severity) or "" for edit in edits], np.str_),
            truth=np.array([_truth_code(case, scale) for case in cases], np.int8),
            verdicts=np.array(codes, np.int8).reshape(len(cases), repeats),
            source=np.array([case.source for case in cases], np.int64),
            presumed=np.array([case.presumed for case in cases], np.bool_),
            votes=votes if scale.is_binary else None,
            tolerance=scale.tolerance,
            deterministic=self.judge.deterministic,
        )
        return self._with_pairs(table, criterion) if scale.pairwise else table

    def _with_pairs(self, table: Observations, criterion: str) -> Observations:
        pairs = [self.suite.items[item] for item in table.item]
        sizes = [len(as_text(side)) for pair in pairs for side in pair.responses.values()]
        names = [self.name, str(self.judge.identity().get("model", "")), *self.models]
        asked = (Criterion(id=criterion, text="", scale=table.scale),)
        return replace(
            table,
            lengths=np.array(sizes, np.int64).reshape(-1, 2),
            own=np.array([_written_by(names, pair) for pair in pairs], np.int8),
            both_orders=all(
                self.judge.can_answer(Call(pair, asked, swapped=True)) for pair in pairs
            ),
        )


def _truth_code(case: Case, scale: Scale) -> int:
    """A defect on a scale has no label, and stands at the worst."""
    return 0 if case.role == "defect" and scale.ordered else code_of(case.truth, scale)


def _written_by(names: Sequence[str], pair: Item) -> int:
    """The code of the one response whose author has one of these names, and else -1."""

    def model(name: object) -> str:
        return name_key(cell_text(name).rpartition("/")[2])

    about = {name_key(header): cell for header, cell in pair.metadata.items()}
    authors = (about.get(f"author{side}") or about.get(f"model{side}") for side in "ab")
    is_own = [bool(author) and model(author) in map(model, names) for author in authors]
    return is_own.index(True) if sum(is_own) == 1 else -1


def new_judge_run(
    project: Project,
    name: str,
    suite: Suite,
    *,
    tuning: bool = False,
    looks: FirstLooks | None = None,
) -> JudgeRun:
    judge = project.judges[name]
    schedule = make_schedule(project, name, suite, tuning=tuning, looks=looks)
    fixed = None if judge.threshold == "tuned" else judge.threshold
    thresholds: dict[str, float | None] = dict.fromkeys(schedule.cases, fixed)
    return JudgeRun(name=name, judge=judge, suite=suite, schedule=schedule, thresholds=thresholds)


async def collect_answers(
    project: Project,
    run: JudgeRun,
    runner: Runner,
    *,
    not_before: float,
    known: Mapping[Slot, Answer] | None = None,
    stop_at: Mapping[str, float] | None = None,
) -> None:
    """Collect the answers, but for those that are `known` from this same command.

    With `stop_at`, each criterion's share of the risk, a clear rejection ends the run. That cannot
    certify a poor judge.
    """
    slots, policy = list(run.schedule.calls), project.config.policy
    known, run.answers, done = known or {}, {}, 0
    runner.expect(run.name, len(known.keys() | slots))
    for stop in [*(_stops(run, slots) if stop_at else ()), len(slots)]:
        asked = [slot for slot in slots[done:stop] if slot not in known]
        calls = [run.schedule.calls[slot] for slot in asked]
        answers = await runner.judge(run.name, run.judge, calls, not_before=not_before)
        run.answers |= {slot: known[slot] for slot in slots[done:stop] if slot in known}
        run.answers.update(zip(asked, answers, strict=True))
        done = stop
        if stop_at and done < len(slots):
            tables = ((run.observations(id), id) for id in run.schedule.cases)
            if all(clearly_rejected(t, policy.of(id), share=stop_at[id]) for t, id in tables):
                break
    _refuse_a_change_of_model(run)


def tuned_thresholds(project: Project, run: JudgeRun) -> dict[str, float | None]:
    """For each criterion, the cut that `tune` would choose from this run on the tuning data."""
    thresholds: dict[str, float | None] = {}
    for criterion in run.schedule.cases:
        rows = [row for row in run.rows() if row.criterion == criterion]
        scores, good = scores_to_cut(rows)
        allowed = project.config.policy.of(criterion).misses_allowed
        thresholds[criterion] = best_threshold(scores, good, *allowed)
        if thresholds[criterion] is None:
            raise InputError(
                f"judge {run.name!r}: no threshold for {criterion} can be tuned on the "
                f"{len(scores)} scores of the open items: they must vary, and be of both good "
                "and defective items"
            )
    return thresholds


def scores_to_cut(rows: Sequence[JudgedItem]) -> tuple[list[float], list[bool]]:
    """Each first score, and whether its item is good. Real responses alone, if both kinds occur."""
    rows = [row for row in rows if row.case.truth != "skip"]
    real = [row for row in rows if not row.item.edit]
    if len({row.case.truth for row in real}) == 2:
        rows = real
    scored = [(score, row) for row in rows if (score := row.verdicts[0].score) is not None]
    return [score for score, _ in scored], [row.case.truth == "pass" for _, row in scored]


def _stops(run: JudgeRun, slots: list[Slot]) -> list[int]:
    """Where to look at the evidence so far: at the end of a group, and before the repeats."""
    # A batch job can take a day, so it is sent whole.
    if run.judge.free or sends_jobs(run.judge) or len(slots) < _WORTH_STOPPING:
        return []
    groups = [run.suite.groups[item] for item, repeat in slots if not repeat]
    ends = [n for n in range(1, len(groups)) if groups[n] != groups[n - 1]]
    looks = {max((n for n in ends if n <= share * len(slots)), default=0) for share in _LOOKS}
    return sorted((looks | {len(groups)}) - {0, len(slots)})


def _refuse_a_change_of_model(run: JudgeRun) -> None:
    """A certificate for two models would let either grade alone, though neither was measured."""
    if len(run.models) > 1:
        raise ModelChangedError(
            f"judge {run.name!r}: verdicts came from several models ({listing(run.models)}), "
            "so they measure no one judge; pin the model, and rerun with --fresh"
        )
