"""The list in the report of `compare`: each old response beside the new."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from axcal.core.verdicts import Verdict
from axcal.experiments.changes import ChangedRun
from axcal.experiments.runs import RecordedRun
from axcal.formats.tables.cells import short_cells
from axcal.judges.outcomes import shown_text
from axcal.report.html.diffs import word_diff
from axcal.report.html.page import ListedItem, Listing, fields_of_item, has_room

_ORDER = ("worse", "better", "same")
_PAIR_WORDS = {"a": "the old one wins", "b": "the new one wins"}


def changes_listing(changes: Iterable[ChangedRun], names: tuple[str, str]) -> Listing:
    entries, used = [], 0
    for change in sorted(changes, key=lambda change: _ORDER.index(change.direction)):
        entry = _entry(change)
        if has_room(used, entry.wrong):
            entry = _with_text(entry, change, names)
            used += len(str(entry.item)) + len(str(entry.diffs))
        entries.append(entry)
    return Listing(
        title="Responses",
        about="Better and worse are the judge's words. What differs is marked.",
        words=("worse", "not worse"),
        entries=entries,
        total=len(entries),
        rest="`--json` names those that got worse.",
        sides=names,
    )


def _entry(change: ChangedRun) -> ListedItem:
    before, after = _outcome(change.old, change.before), _outcome(change.new, change.after)
    said = f"Was {before}; now {after}."
    if change.criterion.scale.pairwise:
        said = f"{_PAIR_WORDS.get(after, after).capitalize()}."
    columns = short_cells(change.new.item.metadata)
    return ListedItem(
        id=change.new.item.id,
        wrong=change.direction == "worse",
        label=change.direction,
        said=f"{said}\n{change.criterion.id}",
        facets={"criterion": (change.criterion.id,), "change": (change.direction,)},
        columns={name: text for name, text in columns.items() if name != "condition"}
        | {"scenario": change.new.scenario},
        item=None,
    )


def _outcome(run: RecordedRun, verdicts: Mapping[str, Verdict]) -> str:
    outcomes = [verdict.outcome for verdict in verdicts.values()]
    if len(outcomes) > 1:
        return f"{outcomes.count('pass')} of {len(outcomes)} entries passed"
    return outcomes[0] if outcomes else run.ending


def _with_text(entry: ListedItem, change: ChangedRun, names: tuple[str, str]) -> ListedItem:
    """The response stands side by side, and so does any other field that differs."""
    old, new = shown_text(change.old.item), shown_text(change.new.item)
    differing = [n for n in old | new if n == "response" or old.get(n) != new.get(n)]
    grounds = {}
    for name, verdicts, others in zip(
        names, (change.before, change.after), (change.after, change.before), strict=True
    ):
        for id, verdict in verdicts.items():
            if "/" not in id:
                grounds[f"reason, {name}" if others else "reason"] = verdict.reason
            elif id not in others or others[id].outcome != verdict.outcome:
                grounds[f"{id}, {name}"] = f"{verdict.outcome}. {verdict.reason}"
    return replace(
        entry,
        diffs={n: word_diff(old.get(n, ""), new.get(n, ""), whole=True) for n in differing},
        grounds=grounds,
        item={n: part for n, part in fields_of_item(change.new.item).items() if n != "response"},
    )
