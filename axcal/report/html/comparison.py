"""The list in the report of `compare`: each old response beside the new."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from axcal.core.rubric import Criterion
from axcal.core.scales import CONTRADICTION
from axcal.core.verdicts import Verdict
from axcal.experiments.changes import ChangedRun
from axcal.experiments.runs import RecordedRun
from axcal.formats.tables.cells import short_cells
from axcal.judges.outcomes import shown_text
from axcal.report.html.diffs import word_diff
from axcal.report.html.page import ListedItem, Listing, fields_of_item, has_room

_ORDER = ("worse", "better", "same")
_PAIR_WORDS = {
    "a": "the old one wins",
    "b": "the new one wins",
    CONTRADICTION: "the judge's answer changed with the order, which counts as a loss",
}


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
        about="Better and worse are the judge's words, but on a sealed item people's. "
        "What differs is marked.",
        words=("worse", "not worse"),
        entries=entries,
        total=len(entries),
        rest="`--json` names those that got worse.",
        sides=names,
    )


def _entry(change: ChangedRun) -> ListedItem:
    before = _outcome(change.criterion, change.old, change.before)
    after = _outcome(change.criterion, change.new, change.after)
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


def _outcome(criterion: Criterion, run: RecordedRun, verdicts: Mapping[str, Verdict]) -> str:
    outcomes = {id: verdict.outcome for id, verdict in verdicts.items()}
    if criterion.checklist and outcomes:
        score = criterion.worth(run.item, outcomes)
        return "skip" if score is None else f"{score:.0%} of the points"
    return outcomes.get(criterion.id, run.ending)


def _with_text(entry: ListedItem, change: ChangedRun, names: tuple[str, str]) -> ListedItem:
    """The response stands side by side, and so does any other field that differs."""
    old, new = shown_text(change.old.item), shown_text(change.new.item)
    differing = [n for n in old | new if n == "response" or old.get(n) != new.get(n)]
    item = {n: part for n, part in fields_of_item(change.new.item).items() if n != "response"}
    if images := change.old.item.image_urls() | change.new.item.image_urls():
        item["images"] = images
    return replace(
        entry,
        diffs={n: word_diff(old.get(n, ""), new.get(n, ""), whole=True) for n in differing},
        grounds=_grounds(change, names),
        item=item,
    )


def _grounds(change: ChangedRun, names: tuple[str, str]) -> dict[str, str]:
    """The judge's reasons. Of a checklist, only the entries whose verdict changed."""
    sides = list(zip(names, (change.before, change.after), strict=True))
    grounds = {}
    for id in {**change.before, **change.after}:
        given = {name: verdicts[id] for name, verdicts in sides if id in verdicts}
        if not change.criterion.checklist:
            for name, verdict in given.items():
                grounds[f"reason, {name}" if len(given) > 1 else "reason"] = verdict.reason
        elif len(given) == 1 or change.before[id].outcome != change.after[id].outcome:
            said = (f"{name}: {v.outcome}. {v.reason}".strip() for name, v in given.items())
            grounds[f"entry {id.partition('/')[2]}"] = "\n".join(said)
    return grounds
