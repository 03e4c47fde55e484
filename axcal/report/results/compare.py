"""What `experiment` and `compare` return."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from axcal.core.notes import Note
from axcal.core.results import OPTIONAL
from axcal.core.rubric import RubricInfo
from axcal.core.text import in_turn, listing, plural, shorten
from axcal.experiments.contamination import Contamination
from axcal.experiments.results import ConditionRates, CriterionComparison
from axcal.experiments.runs import RecordedRun
from axcal.grading.results import exit_code_of
from axcal.report.html.page import Page, plain_page
from axcal.report.result import Result
from axcal.report.results.grade import dry_run_view, gate_case, gate_view, warning_cases
from axcal.report.view import (
    PROVISIONAL,
    Block,
    GateCase,
    Heading,
    Table,
    Text,
    Tone,
    bounded_rate,
    nearby,
    number,
)
from axcal.running.budget import Spend
from axcal.stats.rate import Rate

_DECISIONS: dict[str, tuple[str, Tone]] = {
    "helps": ("helps", "good"),
    "hurts": ("hurts", "bad"),
    "no_difference": ("no difference", "plain"),
    "cannot_tell": ("cannot tell", "warn"),
}
_MOST_SCENARIOS = 6
_MOST_FINDINGS = 5
_MOST_WORSE, _MOST_WORSE_ON_A_PAGE = 10, 1000


@dataclass(frozen=True, kw_only=True, repr=False)
class ExperimentResult(Result):
    """`to_frame()` has a row for each run. The exit code is 2 when none of them finished."""

    runs: int
    reused: int
    output: str | None
    conditions: dict[str, dict[str, int]]
    contamination: list[Contamination]
    notes: list[Note]
    _runs: list[RecordedRun]
    _next: str

    @property
    def exit_code(self) -> int:
        return 2 if self._runs and all(run.ending != "finished" for run in self._runs) else 0

    def _records(self) -> Sequence[object]:
        return [
            {"id": run.item.id}
            | {key: run.item.metadata[key] for key in ("scenario", "condition", "trial", "ending")}
            | {key: run.manifest[key] for key in ("seconds", "problem")}
            for run in self._runs
        ]

    def _view(self) -> list[Block]:
        due, stored = plural(self.runs - self.reused, "run"), self.reused
        remarks = [
            *_contamination_blocks(self.contamination),
            *(Text(n, "quiet") for n in self.notes),
        ]
        if self.output is None:
            return [Heading(f"Dry run: {due} to make, {stored:,} stored"), *remarks]
        rows = [[name, *map(str, by.values())] for name, by in self.conditions.items()]
        if lost := [run for run in self._runs if run.ending != "finished"]:
            cause = f"{lost[0].manifest['problem']} {lost[0].manifest['stderr'][-200:]}"
            count = plural(len(lost), "unfinished run")
            remarks.insert(
                0, Text(f"{count} will pass nothing. One: {shorten(cause, 240)}", "warn")
            )
        step = "fix the agent, then add --fresh" if self.exit_code else self._next
        return [
            Heading(f"Made {due} and reused {stored:,}", "bad" if self.exit_code else "plain"),
            Table(("condition", "finished", "crashed", "timed out"), rows),
            *remarks,
            Text(f"Next: {step}"),
        ]


@dataclass(frozen=True, kw_only=True, repr=False)
class CompareResult(Result):
    """`to_frame()` has a row for each criterion and scenario.

    `paired_by` says how the items of two files were matched. A dry run has no `criteria`, and its
    `judges` hold what a run would spend.
    """

    baseline: str
    condition: str
    paired_by: str | None = field(default=None, metadata=OPTIONAL)
    margin: float
    n: int
    rubric: RubricInfo
    criteria: dict[str, CriterionComparison]
    contamination: list[Contamination]
    notes: list[Note]
    judges: dict[str, Spend]
    report: str | None = field(default=None, metadata=OPTIONAL)

    @property
    def exit_code(self) -> int:
        """That of the gate under `no_worse`, and else 1 for `hurts` and 3 for `cannot_tell`."""
        if gates := [c.gate for c in self.criteria.values() if c.gate]:
            return exit_code_of(gates)
        decisions = {c.decision for c in self.criteria.values()}
        return 1 if "hurts" in decisions else 3 if "cannot_tell" in decisions else 0

    def _records(self) -> Sequence[object]:
        return [
            {"criterion": id, "scenario": name, "difference": scenario.difference.value}
            | {"low": scenario.difference.low, "high": scenario.difference.high}
            | {
                f"{side}_{outcome}": count
                for side, condition in (("baseline", self.baseline), ("condition", self.condition))
                for outcome, count in scenario.counts[condition].items()
            }
            for id, criterion in self.criteria.items()
            for name, scenario in criterion.scenarios.items()
        ]

    def _cases(self) -> list[GateCase]:
        return _comparison_cases(self)

    def _view(self) -> list[Block]:
        report = [Text(f"Report: {nearby(self.report)}", "quiet")] if self.report else []
        return [*_comparison_blocks(self), *report]

    def _page(self) -> Page:
        return plain_page(_comparison_blocks(self, whole=True))


def _comparison_blocks(found: CompareResult, *, whole: bool = False) -> list[Block]:
    """`whole` lists every scenario, as a page can and a screen cannot."""
    names, criteria = (found.baseline, found.condition), found.criteria
    remarks = [
        *_contamination_blocks(found.contamination),
        *(Text(note, "warn") for note in found.notes),
    ]
    if not criteria:
        return dry_run_view(found.judges, remarks)
    scenarios = plural(len(next(iter(criteria.values())).scenarios), "scenario")
    calls = plural(sum(spend.calls for spend in found.judges.values()), "call")
    rows: list[list[str | Text]] = [
        [
            *(id, Text(*_DECISIONS[c.decision])),
            *(number(_level(c.conditions[name])) for name in names),
            *(_signed(c.difference), _signed(c.beyond_scenarios)),
        ]
        for id, c in criteria.items()
    ]
    if any(c.status == "provisional" for c in criteria.values()):
        remarks.append(Text(PROVISIONAL, "warn"))
    if found.paired_by:
        scenarios += f", paired by {found.paired_by}"
    plain = all(c.kind == "pass_fail" for c in criteria.values())
    return [
        Heading(f"{names[1]} against {names[0]}: {plural(found.n, 'run')} of {scenarios}"),
        Table(("criterion", "decision", *names, "on these scenarios", "on others like them"), rows),
        *(Text(f"{id}: {s}") for id, c in criteria.items() for s in _why(c, found.margin * c.span)),
        *remarks,
        *_details(found, whole),
        Text(
            f"The tables are the judge's. Skips are left out; an error or a crash is "
            f"{'no pass' if plain else 'the worst answer'}. "
            f"{calls} made.",
            "quiet",
        ),
        *gate_view(_demand(found), {id: c.gate for id, c in criteria.items() if c.gate}),
    ]


def _details(found: CompareResult, whole: bool) -> list[Block]:
    names, criteria = (found.baseline, found.condition), found.criteria
    details: list[Block] = []
    plain = {id: c for id, c in criteria.items() if c.kind == "pass_fail"}
    pairs = [pair for c in [*plain.values()][:1] for pair in c.scenarios.values()]
    if any(not found.paired_by or sum(s.counts[names[1]].values()) > 1 for s in pairs):
        details += [Heading(f"Reliability ({' / '.join(names)})"), _reliability(plain, names)]
        details.append(Heading("By scenario"))
        details += _scenarios(plain, names, None if whole else _MOST_SCENARIOS)
    if listed := {id: c for id, c in criteria.items() if found.paired_by or id not in plain}:
        details += _worse(listed, _MOST_WORSE_ON_A_PAGE if whole else _MOST_WORSE)
    return details


def _comparison_cases(found: CompareResult) -> list[GateCase]:
    name, cases = f"{found.condition} against {found.baseline}", []
    for id, c in found.criteria.items():
        words = [f"{_DECISIONS[c.decision][0]}: {_signed(c.difference)}."]
        words += _why(c, found.margin * c.span) + (
            [PROVISIONAL] if c.status == "provisional" else []
        )
        if found.paired_by and c.worse:
            words.append(f"Got worse: {listing(item.id for item in c.worse)}.")
        # Under a gate, that alone decides: a loss within the margin passes.
        passed = c.decision not in ("cannot_tell", "hurts") or bool(c.gate)
        doubtful = c.decision in ("cannot_tell", "hurts") or c.status == "provisional"
        cases.append(GateCase(id, name, passed, " ".join(words), doubtful))
        if c.gate:
            cases.append(gate_case(id, _demand(found), c.gate))
    cases += warning_cases(found.notes) if cases else []
    return cases + [
        GateCase("contamination", finding.kind, True, finding.message, warns=True)
        for finding in found.contamination[:_MOST_FINDINGS]
    ]


def _contamination_blocks(findings: list[Contamination]) -> list[Text]:
    lines = [f"Contamination: {finding.message}." for finding in findings[:_MOST_FINDINGS]]
    if (more := len(findings) - _MOST_FINDINGS) > 0:
        lines.append(f"--json lists {more:,} more.")
    return [Text(line, "warn") for line in lines]


def _demand(found: CompareResult) -> str:
    in_points = any(c.span != 1 for c in found.criteria.values())
    return f"no loss beyond {found.margin:g}{' of the range' * in_points}"


def _level(rates: ConditionRates) -> float | None:
    return rates.score if rates.pass_rate is None else rates.pass_rate


def _worse(criteria: dict[str, CriterionComparison], most: int) -> list[Block]:
    items = in_turn([(id, item) for item in c.worse] for id, c in criteria.items())
    if not items:
        return [Text("By the judge, no item got worse.")]
    rows = [
        [item.id, id, shorten(item.query, 60), item.outcome, shorten(item.reason, 120)]
        for id, item in items[:most]
    ]
    return [
        Heading(f"Got worse: {len(items):,}"),
        Table(("item", "criterion", "query", "now", "reason"), rows),
        *(
            [Text(f"These are the first {most:,}; --json has all.", "quiet")]
            if items[most:]
            else []
        ),
    ]


def _why(criterion: CriterionComparison, margin: float) -> list[str]:
    sentences, people = [], criterion.corrected_difference
    if rate := criterion.win_rate:
        counts = f"wins {criterion.wins:,}, ties {criterion.ties:,} and loses {criterion.losses:,}"
        sentences.append(f"By the judge it {counts}: a win rate of {bounded_rate(rate)}.")
    if criterion.correction and criterion.correction.size and people:
        pairs = plural(criterion.correction.size, "pair")
        sentences.append(f"By people's labels on {pairs}, the difference is {_signed(people)}.")
        if rate := criterion.corrected_win_rate:
            sentences.append(f"That is a win rate of {bounded_rate(rate)}.")
    elif criterion.basis == "judge" and people and people.reason:
        sentences.append(f"This is the judge's word: {people.reason}.")
    if reason := criterion.difference.reason:
        sentences.append(f"{reason.capitalize()}.")
    if criterion.decision == "no_difference":
        sentences.append(f"Any difference is smaller than the margin of {margin:g}.")
    if needed := criterion.trials_needed:
        real = needed.if_real and f"{needed.if_real:,} to show a difference like this one, or "
        sentences.append(
            f"Trials needed for each scenario and condition: about {real or ''}"
            f"{needed.if_none:,} to show that any is within {margin:g}."
        )
    return sentences + list(criterion.notes)


def _reliability(criteria: dict[str, CriterionComparison], names: tuple[str, str]) -> Table:
    rows = []
    for id, c in criteria.items():
        sides = [c.conditions[name] for name in names]
        k = str(min(len(side.pass_k) for side in sides))
        chances = " / ".join(number(side.pass_k.get(k)) for side in sides)
        rows.append(
            [
                id,
                *(
                    " / ".join(f"{side.counts[outcome]:,}" for side in sides)
                    for outcome in ("skip", "error", "crashed")
                ),
                "n/a" if k == "0" else f"{chances} (k={k})",
                " / ".join(number(side.icc) for side in sides),
                *map(number, (c.variance.run_to_run, c.variance.between_conditions)),
            ]
        )
    columns = ("skips", "errors", "crashes", "pass^k", "ICC", "run var.", "condition var.")
    return Table(("criterion", *columns), rows)


def _scenarios(
    criteria: dict[str, CriterionComparison], names: tuple[str, str], most: int | None
) -> list[Block]:
    """Those that fare worst come first, since a mean can hide one that broke."""
    found = [(id, name, s) for id, c in criteria.items() for name, s in c.scenarios.items()]
    found.sort(key=lambda row: row[2].difference.value or 0)
    rows = [
        [id, name, *(_passed(s.counts[side]) for side in names), _signed(s.difference)]
        for id, name, s in found[:most]
    ]
    table = Table(("criterion", "scenario", *names, "difference"), rows)
    rest = f"These are the lowest {len(rows)} of {len(found):,}; --json and --report have all."
    return [table, Text(rest, "quiet")] if len(found) > len(rows) else [table]


def _passed(counts: dict[str, int]) -> str:
    return f"{counts['pass']:,} of {sum(counts.values()) - counts['skip']:,}"


def _signed(rate: Rate) -> str:
    if rate.value is None:
        return "n/a"
    return f"{rate.value:+.2f} ({rate.low:+.2f} to {rate.high:+.2f})"
