"""A judge's worst modes, and what the writer made for a project."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from axcal.certificates.results import JudgeResult
from axcal.certification.results import CriterionResult, ModeResult
from axcal.core.text import listing, plural, shorten
from axcal.degradation.edits import added_words
from axcal.degradation.planting import RecipeCounts
from axcal.generation.authoring import Authored
from axcal.report.view import Block, Text, dollars, nearby

_MOST_MODES = 2
"""Of blind spots, and again of false alarms."""


def modes_view(judge: JudgeResult) -> Iterator[Block]:
    for id, mode in worst_modes(judge.criteria):
        name = f"{id}: {mode.name}" if len(judge.criteria) > 1 else mode.name
        yield Text(mode_line(name, mode), "warn")


def worst_modes(criteria: Mapping[str, CriterionResult]) -> Iterator[tuple[str, ModeResult]]:
    """Blind spots, then false alarms. The criteria's worst come before any's second."""
    for harmless in False, True:
        ranked = sorted(
            (
                (place, id, mode)
                for id, result in criteria.items()
                for place, mode in enumerate(_of_kind(result.modes, harmless))
            ),
            key=lambda entry: (entry[0], -entry[2].wrong / entry[2].n),
        )
        yield from ((id, mode) for _, id, mode in islice(ranked, _MOST_MODES))


def mode_line(name: str, mode: ModeResult) -> str:
    harmless = mode.kind == "harmless"
    said = f"False alarm {name}: wrong on" if harmless else f"Blind spot {name}: missed"
    return f"{said} {mode.wrong:,} of {mode.n:,}, as in {_change(mode)}"


def _of_kind(modes: Sequence[ModeResult], harmless: bool) -> list[ModeResult]:
    return [mode for mode in modes if (mode.kind == "harmless") == harmless]


def _change(mode: ModeResult) -> str:
    before, after = mode.before, mode.after
    if before == after:
        return f"{mode.example}, whose spacing changed."
    if not added_words(after, before):
        return f'the added "{shorten(added_words(before, after), 90)}"'
    return f'"{shorten(before, 40)}" → "{shorten(after, 60)}"'


def authored_view(authored: Authored) -> Iterator[Block]:
    """What is stored, why the rest was dropped, and what this run spent on it."""
    if authored.items:
        yield from _counts("item", [authored.items])
    yield from _counts("variant", list(authored.variants.values()))
    for name, spend in authored.models.items():
        cost = f", {dollars(spend.cost)}" if spend.cost else ""
        yield Text(f"{name}: {plural(spend.calls, 'call')} made{cost}.", "quiet")
    if authored.files:
        yield Text(f"Read and commit {listing(map(nearby, map(str, authored.files)))}.")


def _counts(noun: str, counts: Sequence[RecipeCounts]) -> Iterator[Text]:
    dropped = sum((own.declined for own in counts), Counter[str]())
    line = f"The writer made {plural(sum(own.applied for own in counts), noun)}"
    if dropped:
        reasons = (f"{reason} ({count:,})" for reason, count in dropped.most_common())
        line += f". Dropped: {listing(reasons, 3)}"
    if counts:
        yield Text(f"{line}.", "quiet")
