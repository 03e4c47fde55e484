"""What `experiment` and `compare` return."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from axcal.core.notes import Note
from axcal.core.results import OPTIONAL
from axcal.core.rubric import RubricInfo
from axcal.core.text import in_turn, listing, plural, shorten
from axcal.experiments.changes import ChangedRun
from axcal.experiments.contamination import Contamination
from axcal.experiments.results import ConditionRates, CriterionComparison
from axcal.experiments.runs import RecordedRun
from axcal.grading.results import exit_code_of
from axcal.report.html.charts import Link
from axcal.report.html.comparison import changes_listing
from axcal.report.html.page import FindingCard, Page, Section, plain_page, sections_of
from axcal.report.result import Result
from axcal.report.results.grade import (
    dry_run_view,
    gate_case,
    gate_result,
    gate_view,
    warning_cases,
)
from axcal.report.view import (
    PROVISIONAL,
    TONES,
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
_WORST_FIRST = ("hurts", "cannot_tell", "helps", "no_difference")
_WAYS = ("worse", "better", "same")
_MOST_SCENARIOS = 6
_MOST_FINDINGS = 5
_MOST_WORSE = 10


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
    _changes: Callable[[], Iterable[ChangedRun]]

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
        return _comparison_page(self) if self.criteria else plain_page(self._view())


def _comparison_blocks(found: CompareResult) -> list[Block]:
    criteria, remarks = found.criteria, _remarks(found)
    if not criteria:
        return dry_run_view(found.judges, remarks)
    listed = {id: c for id, c in criteria.items() if found.paired_by or c.kind != "pass_fail"}
    return [
        Heading(_title(found)),
        _figures(found),
        *(Text(f"{id}: {s}") for id, c in criteria.items() for s in _why(c, found.margin * c.span)),
        *remarks,
        *_trials(found, _MOST_SCENARIOS),
        *(_worse(listed, _MOST_WORSE) if listed else []),
        _counting(found),
        *gate_view(_demand(found), {id: c.gate for id, c in criteria.items() if c.gate}),
    ]


def _comparison_page(found: CompareResult) -> Page:
    """It opens with what sets the exit code: the gate if there is one, and else the decisions."""
    criteria, rubric = found.criteria, found.rubric
    changes = changes_listing(found._changes(), (found.baseline, found.condition))
    gates = [c.gate for c in criteria.values() if c.gate]
    if gates:
        headline, tone = f"Release gate: {gate_result(gates)}", TONES[gate_result(gates)]
    else:
        decisions = {c.decision for c in criteria.values()}
        words, tone = _DECISIONS[next(name for name in _WORST_FIRST if name in decisions)]
        headline = words.capitalize()
    if any((c.gate or c).basis == "judge" for c in criteria.values()) and tone != "warn":
        headline += ", by the judge"
    counts = Counter((it.facets["criterion"][0], it.label) for it in changes.entries)
    rows: list[list[str | Text]] = [
        [id, *(_count(counts[id, way], id, way) for way in _WAYS)] for id in criteria
    ]
    return Page(
        about=f"Comparison · rubric {rubric.name}, version {rubric.version}",
        headline=headline,
        tone=tone,
        lead=f"{_title(found)}." + f" The gate asks for {_demand(found)}." * bool(gates),
        step=next((f"Run `{gate.next}`." for gate in gates if gate.next), ""),
        cards=[_card(id, c, found.margin) for id, c in criteria.items()],
        notes=[remark.text for remark in _remarks(found)],
        sections=[
            Section(
                "Figures", [_figures(found), Table(("criterion", *_WAYS), rows), _counting(found)]
            ),
            *sections_of(_trials(found, None)),
        ],
        listing=changes,
    )


def _count(count: int, id: str, way: str) -> str | Text:
    filters = {"criterion": id, "change": way, "show": "all"}
    return Link(f"{count:,}", filters=filters) if count else "0"


def _card(id: str, found: CriterionComparison, margin: float) -> FindingCard:
    words, gate = _DECISIONS[found.decision][0], found.gate
    return FindingCard(
        title=id,
        about=f"judge {found.judge}",
        status=gate.result if gate else words,
        columns={
            "Why": [
                *([gate.reason] if gate else []),
                f"By the judge, the difference is {_signed(found.difference)}.",
                *_why(found, margin * found.span),
            ]
        },
    )


def _title(found: CompareResult) -> str:
    first = next(iter(found.criteria.values()))
    scenarios = plural(len(first.scenarios) + first.sealed, "scenario")
    scenarios += f", paired by {found.paired_by}" if found.paired_by else ""
    return f"{found.condition} against {found.baseline}: {plural(found.n, 'run')} of {scenarios}"


def _figures(found: CompareResult) -> Table:
    names = found.baseline, found.condition
    rows: list[list[str | Text]] = [
        [
            *(id, Text(*_DECISIONS[c.decision])),
            *(number(_level(c.conditions[name])) for name in names),
            *(_signed(c.difference), _signed(c.beyond_scenarios)),
        ]
        for id, c in found.criteria.items()
    ]
    return Table(
        ("criterion", "decision", *names, "on these scenarios", "on others like them"), rows
    )


def _remarks(found: CompareResult) -> list[Text]:
    provisional = any(c.status == "provisional" for c in found.criteria.values())
    notes = [*found.notes, *[PROVISIONAL] * provisional]
    return [*_contamination_blocks(found.contamination), *(Text(note, "warn") for note in notes)]


def _counting(found: CompareResult) -> Text:
    plain = all(c.kind == "pass_fail" for c in found.criteria.values())
    calls = plural(sum(spend.calls for spend in found.judges.values()), "call")
    return Text(
        f"The tables are the judge's. Skips are left out; an error or a crash is "
        f"{'no pass' if plain else 'the worst answer'}. {calls} made.",
        "quiet",
    )


def _trials(found: CompareResult, most: int | None) -> list[Block]:
    """Nothing where each scenario has one run a side, as two releases do."""
    names = found.baseline, found.condition
    plain = {id: c for id, c in found.criteria.items() if c.kind == "pass_fail"}
    pairs = [pair for c in [*plain.values()][:1] for pair in c.scenarios.values()]
    if not any(not found.paired_by or sum(s.counts[names[1]].values()) > 1 for s in pairs):
        return []
    return [
        Heading(f"Reliability ({' / '.join(names)})"),
        _reliability(plain, names),
        Heading("By scenario"),
        *_scenarios(plain, names, most),
    ]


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
    sealed = max(c.sealed for c in criteria.values())
    unlisted = [Text(f"Not listed: {plural(sealed, 'sealed item')}.", "quiet")] if sealed else []
    if not items:
        return [*unlisted] or [Text("By the judge, no item got worse.")]
    rows = [
        [item.id, id, shorten(item.query, 60), item.outcome, shorten(item.reason, 120)]
        for id, item in items[:most]
    ]
    return [
        Heading(f"Got worse: {len(items):,}"),
        Table(("item", "criterion", "query", "now", "reason"), rows),
        *unlisted,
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
    rows: list[list[str | Text]] = [
        [
            id,
            Link(name, filters={"criterion": id, "column.scenario": name, "show": "all"}),
            *(_passed(s.counts[side]) for side in names),
            _signed(s.difference),
        ]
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
