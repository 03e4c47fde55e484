"""What `tune` returns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from axcal.core.notes import Note
from axcal.core.results import as_data
from axcal.core.text import listing, plural, shorten
from axcal.judges.tuned_file import Figures
from axcal.project.loading import Project
from axcal.report.html.page import Page, plain_page
from axcal.report.result import Result
from axcal.report.terminal.certification import members_table, to_spend
from axcal.report.terminal.learned import learned_blocks
from axcal.report.terminal.patterns import pattern_lines
from axcal.report.view import Block, Heading, Table, Text, Tone, dollars, nearby, number
from axcal.running.budget import Spend
from axcal.tuning.confidence import ConfidenceReport
from axcal.tuning.results import CriterionTuning, JudgeTuning


@dataclass(frozen=True, kw_only=True, repr=False)
class TuneResult(Result):
    """`to_frame()` has a row for each judge, criterion and method, the untuned judge included.

    `models` is what writing guidance took.
    """

    judges: dict[str, JudgeTuning]
    models: dict[str, Spend]
    notes: list[Note]
    dry_run: bool
    report: str | None = None
    _project: Project

    def _records(self) -> Sequence[object]:
        return [
            {"judge": name, "criterion": id, "method": method, **as_data(figures)}
            for name, judge in self.judges.items()
            for id, found in judge.criteria.items()
            for method, figures in ({"none": found.before} | found.tried).items()
        ]

    def _view(self) -> list[Block]:
        if self.dry_run:
            most = [Text(f"{name}: at most {to_spend(j.spend)}") for name, j in self.judges.items()]
            return [*most, Text("Dry run: no call was made.", "quiet")]
        written = [Text(f"Report: {nearby(self.report)}", "quiet")] if self.report else []
        return [*tuning_view(self.judges, self.models, self.notes, self._project), *written]

    def _page(self) -> Page:
        if self.dry_run:
            return plain_page(self._view())
        view = tuning_view(self.judges, self.models, self.notes, self._project, in_full=True)
        return plain_page(list(view))


_SUSPECTS = 5
_LABELS = {
    "human": "with human labels",
    "model": "with a model's labels",
    "planted": "with planted defects",
}


def tuning_view(
    judges: Mapping[str, JudgeTuning],
    models: Mapping[str, Spend],
    notes: Sequence[str],
    project: Project,
    *,
    in_full: bool = False,
) -> Iterator[Block]:
    """`in_full` shows the examples and every doubted label."""
    for name, judge in judges.items():
        yield from judge_view(name, judge)
        for id, found in judge.criteria.items():
            if learned := judge.learned.get(id):
                yield from learned_blocks(id, learned, found.threshold_before, in_full=in_full)
            if found.confidence:
                yield from (confidence_line(id, found.confidence), _reliability(found.confidence))
        yield from _suspects(name, judge, project, None if in_full else _SUSPECTS)
        yield from (Text(note, "warn") for note in judge.notes)
        yield from _next(name, judge, project)
    yield from (Text(note, "quiet") for note in notes)
    spent = {name: judge.spend for name, judge in judges.items()} | dict(models)
    yield Text("; ".join(_spent(*each) for each in spent.items()) + ".", "quiet")


def judge_view(name: str, judge: JudgeTuning) -> Iterator[Block]:
    if judge.method:
        how = "guidance and examples" if judge.method == "both" else judge.method
        yield Heading(f"{name}: tuned ({how})", "good")
    elif judge.stopped == "good_enough":
        yield Heading(f"{name}: kept as it is, since it looks good already", "good")
    elif judge.stopped:
        yield Heading(f"{name}: kept as it is, since too few mistakes could show a gain", "warn")
    else:
        yield Heading(f"{name}: kept as it is, since nothing clearly helps", "warn")
    yield from pattern_lines(judge.patterns, criteria=len(judge.criteria))
    for id, found in judge.criteria.items():
        items = plural(found.before.items, "tuning item")
        labels = _LABELS.get(found.labels, f"with a {found.labels}'s labels")
        yield Text(f"{id}, on {items} {labels}, cross-validated:")
        yield _figures(name, found, judge.method)
        for word, ids in ("Fixed", found.fixed), ("Broken", found.broken):
            yield from [Text(f"{word} ({len(ids):,}): {listing(ids, 3)}.", "quiet")] if ids else []
        if (chance := found.pass_chance) is not None:
            shown = (
                "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{chance:.0%}"
            )
            tone: Tone = "good" if chance >= 0.8 else "warn"
            yield Text(f"Chance that certify passes on {id}: {shown}.", tone)
    if judge.members:
        yield members_table(judge.members)


def confidence_line(criterion: str, report: ConfidenceReport) -> Text:
    parts = (f"{c.accuracy:.2f} on {c.coverage:.0%}" for c in report.coverage)
    return Text(
        f"Confidence on {criterion}: calibration error {report.calibration_error:.2f}. "
        f"Accuracy on the surest verdicts: {', '.join(parts)}."
    )


def _reliability(report: ConfidenceReport) -> Table:
    bins = [
        [f"{b.low:g} to {b.high:g}", f"{b.items:,}", number(b.confidence), number(b.accuracy)]
        for b in report.bins
    ]
    return Table(("confidence", "items", "mean confidence", "share right"), bins)


def _figures(name: str, found: CriterionTuning, method: str | None) -> Table:
    planted, has_sides = found.before.planted_tpr is not None, found.before.tpr is not None

    def row(title: str, x: Figures, tone: Tone = "plain") -> list[str | Text]:
        rates = [*[x.tpr, x.tnr] * has_sides, x.kappa, *([x.planted_tpr] if planted else [])]
        return [Text(title, tone), f"{x.errors:,}", *map(number, rates)]

    rows = [row("before" if n == name else f"{n} alone", x) for n, x in found.untuned.items()]
    rows += [
        row(f"after: {tried}", x, "good") if tried == method else row(tried, x)
        for tried, x in found.tried.items()
    ]
    header = ["", "errors", *["TPR (bad caught)", "TNR (good accepted)"] * has_sides, "kappa"]
    return Table(header + ["planted caught"] * planted, rows)


def _suspects(name: str, judge: JudgeTuning, project: Project, most: int | None) -> Iterator[Block]:
    if suspects := judge.suspect_labels:
        review = project.command("review", "--pick", "disagreements", "--judge", name)
        yield Text(
            f"{plural(len(suspects), 'label')} may be wrong. No example or guidance is drawn from "
            f"one until you confirm it with `{review}`:"
        )
        rows = [
            [shorten(s.id, 36), s.criterion, s.label, s.verdict, shorten(s.response, 70)]
            for s in suspects[:most]
        ]
        yield Table(("item", "criterion", "label", "verdict", "response"), rows)


def _next(name: str, judge: JudgeTuning, project: Project) -> Iterator[Block]:
    certify = project.command("certify", "--judge", name)
    chances = [c.pass_chance for c in judge.criteria.values() if c.pass_chance is not None]
    if judge.file:
        yield Text(f"Wrote {nearby(judge.file)}.")
    if judge.file and not judge.applied:
        yield Text(f"Next: set `tuned: true` on {name}, or rerun with --apply; then `{certify}`.")
    elif judge.stopped == "good_enough" and not judge.method:
        anyway = project.command("tune", "--judge", name, "--method", "guidance")
        yield Text(f"Next: `{certify}`. If that falls short, `{anyway}` tunes it all the same.")
    elif judge.stopped and not judge.method:
        yield Text(f"Next: it needs more mistakes to learn from, so {_more_to_learn(project)}.")
    elif min(chances, default=1) >= 0.5:
        yield Text(f"Next: `{certify}`.")
    else:
        calibrate = project.command("calibrate", "--judge", name)
        plan = _plan_for(judge, project)
        labels = f", and `{plan}` how many labels it needs" if plan else ""
        yield Text(
            f"Next: `{calibrate}` shows what it still gets wrong{labels}. "
            f"To try all the same: `{certify}`."
        )


def _plan_for(judge: JudgeTuning, project: Project) -> str | None:
    """For the judge's lowest rates; None if no number of labels would certify them."""
    rates = []
    for id, found in judge.criteria.items():
        policy = project.config.policy.of(id)
        tpr, tnr = (round(rate or 0, 2) for rate in (found.after.tpr, found.after.tnr))
        if tpr <= policy.min_tpr or tnr <= policy.min_tnr:
            return None
        rates.append((tpr, tnr))
    tpr, tnr = map(min, zip(*rates, strict=True))
    return project.command("plan", "--tpr", f"{tpr:g}", "--tnr", f"{tnr:g}")


def _more_to_learn(project: Project) -> str:
    config = project.config
    if isinstance(config.tuning, str):
        return f"add labelled responses to {config.tuning} and run `{project.command('tune')}`"
    return (
        f"add responses to {config.labelled or config.good}, if all have labels, "
        f"and run `{project.command('label')}`"
    )


def _spent(name: str, spend: Spend) -> str:
    price = f", {dollars(spend.cost)}" if spend.cost else ""
    return f"{name}: {plural(spend.calls, 'call')}, {spend.reused:,} reused{price}"
