"""Items as runs of an experiment, whether axcal made them or they come from elsewhere."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.core.notes import Note
from axcal.core.text import folded, listing
from axcal.formats.limits import check_format
from axcal.formats.tables.cells import cell_text, name_key
from axcal.formats.tables.json import parse_json
from axcal.generation.queries import user_text
from axcal.grading.table import BLANK, value_in

MANIFEST_FORMAT = 1
ENDINGS = ("finished", "crashed", "timed_out")

_MANIFEST_COLUMNS = ("os", "model", "harness", "user", "workspace")
_INFERRED = re.compile(r"(context|query|item)-[0-9a-f]{12}")
_STAMPS = ("rubric_version", "rubric", "pair")


@dataclass(frozen=True, kw_only=True)
class RecordedRun:
    """`stamps` say what an earlier score of this run was made under.

    Scenarios that share a `group`, such as the turns of a conversation, are not independent.
    """

    item: Item
    scenario: str
    condition: str
    group: str
    ending: str
    manifest: Mapping[str, Any]
    stamps: Mapping[str, str]


def as_run(item: Item, **given: str) -> RecordedRun:
    """Raises InputError for an item with no scenario or no condition, unless they are `given`."""
    fields = {name_key(str(name)): value for name, value in {**item.metadata, **given}.items()}

    def text(name: str) -> str:
        return cell_text(fields.get(name_key(name)))

    place = f"item {item.id!r}"
    for name in ("scenario", "condition"):
        if not text(name):
            raise InputError(f"{place} has no `{name}`; every run needs a scenario and a condition")
    ending = text("ending").lower().replace(" ", "_") or "finished"
    if ending not in ENDINGS:
        raise InputError(f"{place}: {unknown('ending', text('ending'), ENDINGS)}")
    manifest = fields.get("manifest") or {}
    if isinstance(manifest, str):
        with suppress(InputError):
            manifest = parse_json(manifest, place)
    if not isinstance(manifest, dict):
        raise InputError(f"{place}: expected `manifest` as a JSON object")
    check_format(f"{place}, manifest", manifest.get("format"), MANIFEST_FORMAT)
    return RecordedRun(
        item=item,
        scenario=text("scenario"),
        condition=text("condition"),
        group=text("scenario") if _INFERRED.fullmatch(item.group) else item.group,
        ending=ending,
        manifest={name: text(name) for name in _MANIFEST_COLUMNS if text(name)} | manifest,
        stamps={name: text(name) for name in _STAMPS if text(name)},
    )


def choose(runs: Sequence[RecordedRun], baseline: str, condition: str | None) -> tuple[str, str]:
    """The two conditions to compare, the baseline first."""
    names = list(dict.fromkeys(run.condition for run in runs))
    if baseline not in names:
        raise InputError(f"no run has the baseline: {unknown('condition', baseline, names)}")
    others = [name for name in names if name != baseline]
    if not others:
        raise InputError(f"every run has the baseline {baseline!r}; add those of another condition")
    if condition is None and len(others) > 1:
        raise InputError(
            f"the runs have the conditions {listing(others)}; pick one with --condition"
        )
    if condition is not None and condition not in others:
        raise InputError(f"--condition: {unknown('condition', condition, others)}")
    return baseline, condition or others[0]


def _refuse_mixed_stamps(runs: Iterable[RecordedRun]) -> None:
    first: dict[str, RecordedRun] = {}
    for run in runs:
        for name, stamp in run.stamps.items():
            other = first.setdefault(name, run)
            if other.stamps[name] != stamp:
                what = "rubric and judge pairs" if name == "pair" else "rubric versions"
                raise InputError(
                    f"these runs were scored under different {what}: `{name}` is "
                    f"{other.stamps[name]!r} on item {other.item.id!r} and {stamp!r} on item "
                    f"{run.item.id!r}. Regrade both sets under one certified pair: remove the old "
                    f"scores with their `{name}` column, and `compare` grades every run afresh"
                )


def paired(
    runs: Sequence[RecordedRun], names: tuple[str, str]
) -> tuple[list[RecordedRun], list[Note]]:
    """The runs of the scenarios that both conditions have, and notes on what they leave out."""
    chosen = [run for run in runs if run.condition in names]
    _refuse_mixed_stamps(chosen)
    base, other = ({r.scenario for r in chosen if r.condition == name} for name in names)
    shared = base & other
    if not shared:
        raise InputError(
            f"no scenario was run under both {names[0]!r} ({listing(sorted(base), 3)}) and "
            f"{names[1]!r} ({listing(sorted(other), 3)}); run the same scenarios under each"
        )
    chosen, notes = [run for run in chosen if run.scenario in shared], []
    if all(run.ending != "finished" for run in chosen):
        raise InputError("no run finished, so there is nothing to compare; fix the agent first")
    if unpaired := sorted(base ^ other):
        notes.append(Note("unpaired_scenarios", scenarios=unpaired))
    if partial := [run.item.id for run in chosen if run.manifest.get("left_out")]:
        notes.append(Note("files_left_out", ids=partial))
    return chosen, notes


def release_names(
    old: object, new: object, baseline: str | None, condition: str | None
) -> tuple[str, str]:
    """The names given, or else the files' own, or plain words where those are missing or equal."""
    stems = [Path(file).stem for file in (old, new) if isinstance(file, str | PathLike)]
    first, second = stems if len(set(stems)) == 2 else ("old", "new")
    if (names := (baseline or first, condition or second))[0] == names[1]:
        raise InputError(f"both releases are named {names[0]!r}; rename one with --condition")
    return names


def pair_releases(
    old: Sequence[Item], new: Sequence[Item], names: tuple[str, str]
) -> tuple[list[RecordedRun], str]:
    """The runs, and what they were paired by. Items that have the same key are trials."""
    if all(value_in("scenario", item, {}) != BLANK for item in (*old, *new)):
        several = len({value_in("condition", item, {}) for item in old}) > 1
        columns = ("scenario", "condition") if several else ("scenario",)
        return [
            as_run(item, scenario=", ".join(value_in(c, item, {}) for c in columns), condition=name)
            for name, items in zip(names, (old, new), strict=True)
            for item in items
        ], " and ".join(columns)
    by, key = _pairing(old, new)
    runs = []
    scenarios: dict[str, str] = {}
    for name, items in zip(names, (old, new), strict=True):
        for item in items:
            # A scenario is named for its first item.
            named = item.id if name == names[0] else f"{item.id} ({name})"
            run = as_run(item, scenario=scenarios.setdefault(key(item), named), condition=name)
            # Different questions on one document are one group, as they are in `grade`.
            shared = item.group.startswith("context-")
            runs.append(replace(run, group=item.group) if shared else run)
    return runs, by


def _asked(item: Item) -> str:
    """What the user opened with. The system prompt may well change with a release."""
    return folded(user_text(item))


def _pairing(old: Sequence[Item], new: Sequence[Item]) -> tuple[str, Callable[[Item], str]]:
    """The finest key that pairs nearly as many items as any does."""
    keys: dict[str, Callable[[Item], str]] = {
        "id": lambda item: item.id,
        "query and context": lambda i: (
            (_asked(i) and i.context and f"{_asked(i)}\0{i.context}") or ""
        ),
        "query": _asked,
        "context": lambda item: "" if _asked(item) else item.context or "",
    }
    asked = {item.id: _asked(item) for item in old}
    moved = sum(asked.get(item.id, _asked(item)) != _asked(item) for item in new)
    # An id that comes from the content would pair only the responses that did not change.
    derived = any(item.id.startswith(item.fingerprint()[:12]) for item in old)
    if derived or moved > len(new) / 10:
        del keys["id"]
    found = {}
    for by, key in keys.items():
        shared = (set(map(key, old)) & set(map(key, new))) - {""}
        found[by] = sum(key(item) in shared for item in old)
    if not (most := max(found.values())):
        raise InputError(
            "no item of the new file has the id, the query or the context of one in the old file; "
            "run both releases on the same inputs, or name each task in a `scenario` column. "
            "For live traffic, use `axcal grade --min-pass-rate`"
        )
    by = next(by for by, count in found.items() if count >= 0.95 * most)
    return by, lambda item: keys[by](item) or str(id(item))
