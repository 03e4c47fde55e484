"""One judge's part of an evaluation: first the open items, and then, if it may, the sealed ones."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from statistics import fmean, median

from axcal.certification.account import Account
from axcal.certification.attempts import Attempt, Standing
from axcal.certification.evidence import with_first_labels
from axcal.certification.judge_run import JudgeRun, collect_answers, tuned_thresholds
from axcal.certification.mistakes.slicing import Slicer
from axcal.certification.results import Forecast
from axcal.certification.spot_checks import Fall, SpotCheckRun
from axcal.certification.uses import ItemList, Use
from axcal.core.notes import Note
from axcal.core.policy import ATTEMPT_SHARES, Level, attempt_share
from axcal.decision.advice import FEWEST_TO_TUNE, Advisor
from axcal.decision.allowance import allowances, too_few_labels
from axcal.decision.decide import Decision, Terms, decide, rejected_on_open_items
from axcal.decision.gaps import Gap
from axcal.decision.levels import STATUSES, Status, levels_up_to, lowest, preference
from axcal.judges.combined.base import sends_jobs
from axcal.judges.combined.cascade import MemberCost, member_costs
from axcal.running.budget import Spend
from axcal.running.runner import Runner


@dataclass(frozen=True, kw_only=True)
class Cutoffs:
    """Which of a judge's stored verdicts may count, and what it holds, as the ledger has it.

    Attributes:
        since: None that is older counts.
        replaced: The same for it and for each member apart, by the hash of the identity.
        rejected: By criterion, the time before which verdicts can only confirm a rejection.
        fresh: When this run began, if it is a `--fresh` one.
        held: The level of each criterion that its certificate grants under today's policy.
        lowered: By criterion, the level that spot checks left it, where they took one away.
        falls: By criterion, what spot checks withdrew a certificate for.
    """

    since: float
    replaced: Mapping[str, float] = field(default_factory=dict)
    rejected: Mapping[str, float] = field(default_factory=dict)
    fresh: float | None = None
    held: Mapping[str, Level | None] = field(default_factory=dict)
    lowered: Mapping[str, Level | None] = field(default_factory=dict)
    falls: Mapping[str, Fall] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Assessment:
    """One judge's run, and the decision on each of its criteria.

    `run` has what the decisions rest on, and `open_run` the open items, evidence or not. A
    criterion with no entry in `attempts` took no risk.
    """

    run: JudgeRun
    open_run: JudgeRun
    decisions: dict[str, Decision]
    attempts: dict[str, Attempt]
    spend: Spend
    members: list[MemberCost]

    @property
    def status(self) -> Status:
        return max((d.status for d in self.decisions.values()), key=STATUSES.index)

    @property
    def cost_per_call(self) -> float | None:
        """In US dollars, over stored answers too; None when the price is unknown."""
        if self.run.judge.free:
            return 0.0
        costs = [answer.cost for answer in self.run.answers.values() if answer.cost is not None]
        return round(fmean(costs), 9) if costs else None

    @property
    def seconds_per_call(self) -> float | None:
        times = [answer.seconds for answer in self.run.answers.values()]
        return median(times) if times else None

    def accuracy(self, criterion: str) -> float | None:
        """The share judged right, of the human-labelled items or else of the planted ones."""
        table = self.decisions[criterion].observations
        right, human = table.first == table.truth, table.role == "human"
        right = table.right[human] if human.any() else right
        return float(right.mean()) if len(right) else None

    def rank(self, criterion: str) -> tuple[int, float, float]:
        status = self.decisions[criterion].status
        return preference(status, self.cost_per_call, self.accuracy(criterion))


@dataclass(kw_only=True)
class Examination:
    """All that is settled for one judge before its first call.

    Attributes:
        run: On the evidence.
        open_run: On the open items' real responses.
        tuning: For `threshold: tuned`, on the items that the threshold is fitted on.
        spot_checks: On the sealed items that spot checks drew.
        standings: By criterion.
        gaps: By criterion, why the sealed items cannot show anything now.
        exposed: The groups that the judge was shown or tuned on.
        rivals: By criterion, the judges that make a new attempt in this evaluation.
        may_stop: Whether a clear rejection ends the run.
    """

    account: Account
    cutoffs: Cutoffs
    run: JudgeRun
    open_run: JudgeRun
    tuning: JudgeRun | None
    spot_checks: SpotCheckRun
    standings: dict[str, Standing]
    gaps: dict[str, list[Gap]]
    exposed: set[str]
    rivals: Mapping[str, set[str]]
    may_stop: bool

    def __post_init__(self) -> None:
        self.project, self.name = self.account.project, self.run.name
        self.since = self.cutoffs.since

    def recall(self, runner: Runner) -> None:
        """Take the stored verdicts that may count, with no call."""
        self._recall(runner)
        if (
            self.cutoffs.rejected
            and self.run.answers
            and self._set_aside_old(self.as_recalled(runner))
        ):
            self._recall(runner)

    def attempt(self, id: str) -> Attempt | None:
        """What the verdicts at hand make of this run; None where no sealed item is measured."""
        standing = self.standings[id]
        if self.gaps[id] or not standing.has_truths:
            return None
        found = standing.attempt(self.run.said(id), len({*self.rivals[id], self.name}))
        return found if found.share else None

    def is_new(self, id: str) -> bool:
        """Whether the run takes a new attempt, unless the open items reject the judge first."""
        attempt = self.attempt(id)
        return attempt is not None and attempt.is_new

    def terms(self, id: str, attempt: Attempt | None) -> Terms:
        standing, candidates = self.standings[id], len(self.project.candidates(id))
        if not standing.has_truths:
            return Terms(share=1 / candidates, next_share=attempt_share(1) / candidates)
        made = self.made(id, attempt)
        spent = made >= len(ATTEMPT_SHARES) or any(gap.name == "spent" for gap in self.gaps[id])
        next_share = 0.0 if spent else attempt_share(made + 1) / candidates
        if attempt is None:
            return Terms(next_share=next_share, spent=spent, levels=())
        held = self.cutoffs.held[id] if attempt.held else "strict"
        return Terms(
            share=attempt.share,
            next_share=attempt.share if self._goes_on(id, attempt) else next_share,
            spent=spent,
            levels=levels_up_to(lowest([held, self.cutoffs.lowered.get(id, held)])),
        )

    def share_ahead(self, id: str) -> float:
        """The share of the risk that a run of all the config's judges would give this one."""
        attempt, terms = self.attempt(id), self.terms(id, self.attempt(id))
        if attempt and attempt.is_new:
            return attempt_share(attempt.number) / len(self.project.candidates(id))
        return 0.0 if self._is_blocked(id) else terms.share

    def made(self, id: str, attempt: Attempt | None) -> int:
        """How many attempts the evidence has had, with this one."""
        is_new = attempt is not None and attempt.is_new
        return len(self.standings[id].earlier) + (1 if is_new else 0)

    def forecast(self, runner: Runner) -> Forecast:
        """After `recall`."""
        on_open = self._on_open_items()
        slots = {} if on_open == self.standings.keys() else self.run.schedule.calls
        if self._asks_open_items():
            slots = self.open_run.schedule.calls | slots
        calls = [*(self.tuning.schedule.calls.values() if self.tuning else ()), *slots.values()]
        if on_open != self.standings.keys():
            calls += self.spot_checks.run.schedule.calls.values()
        found = []
        for id in self.standings:
            terms, gaps = self.terms(id, self.attempt(id)), self._gaps(id, self.attempt(id))
            planned, policy = self.run.planned_observations(id), self.project.config.policy.of(id)
            found += allowances(id, planned, policy, share=terms.share, gaps=gaps)
        spend = runner.estimate(self.run.judge, calls, not_before=self.since)
        return Forecast(spend=spend, allowances=found)

    async def assess(self, runner: Runner) -> Assessment:
        """After `recall`."""
        while True:
            on_open = await self._collect(runner)
            if on_open != self.standings.keys() and not self.run.stopped_early:
                drawn = self.spot_checks.run
                drawn.thresholds = self.run.thresholds
                await collect_answers(self.project, drawn, runner, not_before=self.since)
            found = self._assessment(runner, on_open)
            if not self._set_aside_old(found):
                stored = partial(runner.stored, not_before=self.since)
                calls = list(self.run.schedule.calls.values())
                return replace(found, members=member_costs(self.run.judge, calls, stored))
            runner.spent[self.name].reused = 0
            self._recall(runner)

    def as_recalled(self, runner: Runner) -> Assessment:
        """On the stored verdicts alone. It takes no attempt, so show nothing sealed of it."""
        return self._assessment(runner, self._on_open_items())

    def _assessment(self, runner: Runner, on_open: set[str]) -> Assessment:
        run = self.run.narrowed(self.open_run, on_open)
        attempts = {id: None if id in on_open else self.attempt(id) for id in self.standings}
        decisions = {id: self._decide(id, run, attempt) for id, attempt in attempts.items()}
        for id in decisions.keys() - on_open:
            decisions[id] = self.spot_checks.evidence(id, decisions[id]).added_to(decisions[id])
        return Assessment(
            run=run,
            open_run=self.open_run,
            decisions=decisions,
            attempts={id: attempt for id, attempt in attempts.items() if attempt},
            spend=runner.spent[self.name],
            members=[],
        )

    def _decide(self, id: str, run: JudgeRun, attempt: Attempt | None) -> Decision:
        project, standing, judge = self.project, self.standings[id], run.judge
        data, table, remarks = self.account.data, run.observations(id), []
        if attempt and (first := standing.first_labels(run.said(id), self._hidden_keys())):
            table = with_first_labels(table, run.suite.keys, first)
            again = project.command("review", "--pick", "second-look")
            remarks.append(Note("first_labels_stay", edits=first, command=again))
        if columns := project.config.policy.of(id).slices:
            table = replace(table, slices=Slicer(table, id, run, self.open_run).names(columns))
        not_counted = standing.left_out | self.exposed
        if project.config.tuning:
            not_counted |= self.account.open_groups | {i.group for i in data.set_apart.items}
        tied = [i for i in data.tied.get(id, ()) if i.group not in not_counted]
        return decide(
            id,
            table,
            project.config.policy.of(id),
            terms=self.terms(id, attempt),
            tied=len(tied) if attempt else 0,
            gaps=self._gaps(id, attempt),
            remarks=remarks,
            advisor=Advisor(
                command=project.command,
                judge=self.name,
                tunable=judge.tunable and not judge.tuned and self._enough_to_tune(id),
                candidates=len(project.candidates(id)),
                sealed=1 - self.account.open_share,
                all_labelled=self._all_labelled(id),
            ),
        )

    def _enough_to_tune(self, id: str) -> bool:
        """`tune` needs a few open groups with each of two labels. Planted defects count as one."""
        sample, groups = self.account.split.tuning, defaultdict(set)
        for item in (*sample.real, *sample.variants):
            if id in item.labels:
                groups[item.labels[id]].add(item.group)
        if sample.good and self.project.rubric[id].dimension and self.project.config.degradations:
            groups["fail"] |= {item.group for item in sample.good}
        return sum(len(own) >= FEWEST_TO_TUNE for own in groups.values()) > 1

    def _all_labelled(self, id: str) -> str | None:
        data, file = self.account.data, self.project.config.labelled or "a file under `labelled`"
        rest = [item for item in data.certification.labelled if id not in item.labels]
        return None if data.unlabelled or rest else file

    def lines(self, assessment: Assessment, at: datetime, unsealed: bool) -> list[Use | ItemList]:
        """What the ledger needs to know of the run."""
        lines: list[Use | ItemList] = []
        opened = self.account.groups.keys() if unsealed else ()
        for id, standing in self.standings.items():
            results = assessment.open_run.results(id) | assessment.run.results(id)
            if not (attempt := assessment.attempts.get(id)):
                lines += self.account.lines(standing.pairing, at, results=results, opened=opened)
                continue
            status = assessment.decisions[id].status
            lines += standing.lines(
                attempt,
                at,
                assessment.run.said(id),
                results=results,
                goes_on=self._goes_on(id, attempt),
                granted=status == ("provisional" if standing.on_sources else "certified"),
                opened=opened,
            )
        return lines

    async def _collect(self, runner: Runner) -> set[str]:
        """Make the calls. Returns the criteria that are decided on the open items alone."""
        run, open_run = self.run, self.open_run
        collect = partial(collect_answers, self.project, runner=runner, not_before=self.since)
        asks_open_items = self._asks_open_items()
        if self.tuning:
            await collect(self.tuning)
            run.thresholds = open_run.thresholds = tuned_thresholds(self.project, self.tuning)
        new = {id for id in self.standings if self.is_new(id)}
        sealed_are_asked = any(not self._is_blocked(id) for id in self.standings)
        if sends_jobs(run.judge) and sealed_are_asked:
            # A job can take a day, so the sealed items do not wait for the open ones.
            await collect(run)
            if asks_open_items:
                await collect(open_run, known=run.answers)
            return self._on_open_items(new)
        if asks_open_items:
            await collect(open_run)
        on_open = self._on_open_items(new)
        if on_open != self.standings.keys():
            shares = {id: self.terms(id, self.attempt(id)).share for id in self.standings}
            known = open_run.answers if asks_open_items else {}
            await collect(run, known=known, stop_at=shares if self.may_stop else None)
        return on_open | set(filter(self._is_blocked, self.standings))

    def _asks_open_items(self) -> bool:
        """A run that repeats an earlier one pays for no item that is not evidence."""
        return any(self.is_new(id) or self._is_blocked(id) for id in self.standings)

    def _is_blocked(self, id: str) -> bool:
        return self.standings[id].has_truths and self.attempt(id) is None

    def _on_open_items(self, new: set[str] | None = None) -> set[str]:
        """The criteria that are blocked, and those that the open items reject at no risk."""
        found = set(filter(self._is_blocked, self.standings))
        # A `tuning` file may hold the hard cases, and so cannot stand for the rest.
        if self.may_stop and self.account.open_share and not self.open_run.stopped_early:
            for id in filter(self.is_new, self.standings) if new is None else new:
                policy = self.project.config.policy.of(id)
                if rejected_on_open_items(self.open_run.observations(id), policy):
                    found.add(id)
        return found

    def _gaps(self, id: str, attempt: Attempt | None) -> list[Gap]:
        if attempt or self.gaps[id] or not self.standings[id].has_truths:
            return self.gaps[id]
        return [Gap.spent()] if self._is_blocked(id) else []

    def _goes_on(self, id: str, attempt: Attempt) -> bool:
        """Whether more labels would take no new chance, as this run took none or allows for it."""
        policy = self.project.config.policy.of(id)
        too_few = too_few_labels(self.run.planned_observations(id), policy, attempt.share)
        return not attempt.renewal and (policy.anytime or too_few)

    def _hidden_keys(self) -> set[str]:
        return {key for key, group in self.account.groups.items() if group in self.exposed}

    def _recall(self, runner: Runner) -> None:
        for run in filter(None, (self.tuning, self.open_run, self.run, self.spot_checks.run)):
            run.recall(runner, not_before=self.since)
        if self.tuning and not self.tuning.stopped_early:
            thresholds = tuned_thresholds(self.project, self.tuning)
            for run in (self.run, self.open_run, self.spot_checks.run):
                run.thresholds = thresholds
        elif self.tuning:
            self.run.answers = self.open_run.answers = self.spot_checks.run.answers = {}

    def _set_aside_old(self, found: Assessment) -> bool:
        """Whether verdicts from before a rejection would overturn it, and so must be replaced."""
        rejected, decisions = self.cutoffs.rejected, found.decisions
        since = max(
            (at for id, at in rejected.items() if decisions[id].status != "rejected"), default=0
        )
        if since <= max(found.run.oldest, self.since):
            return False
        self.since = since
        return True
