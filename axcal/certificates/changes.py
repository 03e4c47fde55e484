"""Say in words how what a certificate binds differs from something later."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from axcal.certificates.certificate import Bindings
from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.project.loading import Project
from axcal.project.tables import TableDigest, digests_of, read_source

_SHORT = 60
"""Longer values are prompts and hashes, which tell a reader nothing side by side."""


Changes = dict[str, set[str] | None]
"""Each change in words, with the criteria that it bears on; None for all."""


def changes(old: Bindings, new: Bindings) -> list[str]:
    return list(changes_by_criterion(old, new))


def changes_by_criterion(old: Bindings, new: Bindings, *, per_criterion: bool = False) -> Changes:
    """With `per_criterion`, the judge is asked about each criterion without seeing the others."""
    found = rubric_changes(old.rubric, new.rubric)
    rubric_stands = not found
    if not per_criterion:
        found = dict.fromkeys(found)
    lines = list(_differences("the judge's ", old.judge, new.judge))
    if len({old.judge.get("tuned"), new.judge.get("tuned")} - {None}) > 1:
        lines = ["the judge's file under `tuned/` changed"]
    if old.threshold != new.threshold:
        lines.append(_changed("the judge's threshold", old.threshold, new.threshold))
    # A changed rubric can bring these with it, and is the thing to name.
    if rubric_stands and old.asked != new.asked:
        lines.append(_changed("the judge's criteria", old.asked, new.asked))
    if old.degradations != new.degradations:
        lines.append("the degradations changed")
    found |= dict.fromkeys(lines)
    for id, policy in old.policy.items():
        for line in _differences("the policy's ", policy, new.policy.get(id, policy)):
            found[line] = {id, *(found.get(line) or ())}
    return found | dict.fromkeys(_differences("`", old.settings, new.settings, "`"))


def data_change(key: str, old: TableDigest | None, new: TableDigest | None) -> list[str]:
    """Compare two digests of one data key; None stands for a key that is not in use."""
    if old is None or new is None:
        return [] if old is new else [f"`{key}` data was {'removed' if old else 'added'}"]
    if old.matches(new):
        return []
    rows = "" if old.rows == new.rows else f", from {old.rows:,} rows to {new.rows:,}"
    return [f"the `{key}` data changed{rows}"]


@dataclass(frozen=True)
class DataNow:
    """A project's tables as they read now. A key in neither field has no file here."""

    project: Project
    digests: dict[str, TableDigest]
    unreadable: dict[str, str]

    def compare(self, recorded: Mapping[str, TableDigest]) -> tuple[list[str], list[str]]:
        """How they differ from those recorded, and the keys that could not be rechecked."""
        found, absent, sources = [], [], self.project.sources
        for key in {**recorded, **sources}:
            old, new = recorded.get(key), self.digests.get(key)
            named = getattr(self.project.config, key)
            if key in self.unreadable:
                found.append(
                    f"the `{key}` data changed, and no longer reads: {self.unreadable[key]}"
                )
            elif key in sources and not old:
                found.append(f"`{key}` data was added")
            elif old and not new and key in sources and old.file not in (None, named):
                found.append(f"the `{key}` data changed to {named}, which is not here")
            elif old and not new and (key in sources or not old.file):
                absent.append(key)
            else:
                found += data_change(key, old, new)
        return found, absent


def read_data(project: Project) -> DataNow:
    tables, unreadable = {}, {}
    for key, source in project.sources.items():
        files = source if isinstance(source, list) else [source]
        if not (files and all(isinstance(file, Path) and not file.exists() for file in files)):
            try:
                tables[key] = read_source(project, key)
            except InputError as error:
                unreadable[key] = str(error)
    return DataNow(project, digests_of(project, tables), unreadable)


def rubric_changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> Changes:
    if old["hash"] == new["hash"]:
        return {}
    before, after = ({c["id"]: c for c in rubric["criteria"]} for rubric in (old, new))
    edits: Changes = {}
    for id in before | after:
        if id in before and id in after:
            lines = list(_differences(f"in criterion {id}, `", before[id], after[id], "`"))
        else:
            lines = [f"criterion {id} was {'removed' if id in before else 'added'}"]
        edits |= {line: {id} for line in lines}
    edited = {id for ids in edits.values() for id in ids or ()} or None
    if old["version"] == new["version"]:
        version = f"the rubric was edited under an unchanged version ({new['version']})"
    else:
        version = _changed("the rubric's version", old["version"], new["version"])
    names = [{"name": rubric["name"]} for rubric in (old, new)]
    return {
        version: edited,
        **dict.fromkeys(_differences("the rubric's ", names[0], names[1])),
        **edits,
    }


def _differences(
    prefix: str, old: Mapping[str, Any], new: Mapping[str, Any], suffix: str = ""
) -> Iterator[str]:
    for key in {**old, **new}:
        before, after = old.get(key), new.get(key)
        if digest(before) == digest(after):
            continue
        if isinstance(before or {}, dict) and isinstance(after or {}, dict) and (before or after):
            yield from _differences(f"{prefix}{key}.", before or {}, after or {}, suffix)
        else:
            yield _changed(f"{prefix}{key}{suffix}", before, after)


def _changed(subject: str, before: object, after: object) -> str:
    old, new = (
        "unset" if v is None else json.dumps(v, ensure_ascii=False) for v in (before, after)
    )
    values = f" from {old} to {new}" if max(len(old), len(new)) <= _SHORT else ""
    return f"{subject} changed{values}"
