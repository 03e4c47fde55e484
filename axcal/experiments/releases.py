"""Two releases' items as the runs of two conditions, paired by what the agent was asked."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.text import folded
from axcal.experiments.runs import RecordedRun, as_run
from axcal.generation.queries import user_text
from axcal.grading.slices import BLANK, value_in

Key = Callable[[Item], str]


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


def _pairing(old: Sequence[Item], new: Sequence[Item]) -> tuple[str, Key]:
    """The finest key that pairs nearly as many items as any does."""
    keys: dict[str, Key] = {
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
