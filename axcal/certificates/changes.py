"""Say in words how what a certificate binds differs from something later."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from axcal.certificates.certificate import Bindings
from axcal.core.digest import digest

_SHORT = 60
"""Longer values are prompts and hashes, which tell a reader nothing side by side."""


def changes(old: Bindings, new: Bindings) -> list[str]:
    found = list(_rubric_changes(old.rubric, new.rubric))
    rubric_stands = not found
    found += _differences("the judge's ", old.judge, new.judge)
    if old.threshold != new.threshold:
        found.append(_changed("the judge's threshold", old.threshold, new.threshold))
    # A changed rubric can bring these with it, and is the thing to name.
    if rubric_stands and old.asked != new.asked:
        found.append(_changed("the judge's criteria", old.asked, new.asked))
    if rubric_stands and old.degradations != new.degradations:
        found.append("the degradations changed")
    policies = (
        line
        for id, policy in old.policy.items()
        for line in _differences("the policy's ", policy, new.policy.get(id, policy))
    )
    return [*found, *dict.fromkeys(policies), *_differences("`", old.settings, new.settings, "`")]


def data_change(
    key: str, old: Mapping[str, Any] | None, new: Mapping[str, Any] | None
) -> list[str]:
    """Compare two summaries of one data key; None stands for a key that is not in use."""
    if old is None or new is None:
        return [] if old is new else [f"`{key}` data was {'removed' if old else 'added'}"]
    if old["digest"] == new["digest"]:
        return []
    rows = "" if old["rows"] == new["rows"] else f", from {old['rows']:,} rows to {new['rows']:,}"
    return [f"the `{key}` data changed{rows}"]


def _rubric_changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    if old["hash"] == new["hash"]:
        return
    if old["version"] == new["version"]:
        yield f"the rubric was edited under an unchanged version ({new['version']})"
    titles = [{key: rubric[key] for key in ("name", "version")} for rubric in (old, new)]
    yield from _differences("the rubric's ", titles[0], titles[1])
    before, after = ({c["id"]: c for c in rubric["criteria"]} for rubric in (old, new))
    for id in before | after:
        if id in before and id in after:
            yield from _differences(f"in criterion {id}, `", before[id], after[id], "`")
        else:
            yield f"criterion {id} was {'removed' if id in before else 'added'}"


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
