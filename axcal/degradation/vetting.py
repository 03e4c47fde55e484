"""Who wrote and who confirmed a stored rewrite, and so whether it may be used, and on whom."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.labels import Label, human_votes
from axcal.core.notes import Note
from axcal.core.rubric import Criterion
from axcal.core.scales import PASS_FAIL
from axcal.core.verdicts import Truth
from axcal.models.base import Service

FORMAT = 1
EXPECTED: dict[str, Truth] = {"defect": "fail", "inapplicable": "skip", "harmless": "pass"}


def usable_variants(
    variants: Sequence[Item], criteria: Sequence[Criterion], labels: Iterable[Label]
) -> tuple[list[Item], list[Note]]:
    """The stored variants that may be scored, and a note on each kind that may not.

    A rewrite needs its intended verdict from people or, where none gave one, from the checker; and
    its criterion must still read as it did. Variants that no model wrote pass through.
    """
    votes = human_votes(labels)
    wordings = {criterion.id: digest(criterion.wording()) for criterion in criteria}
    usable, outdated, disputed, unconfirmed = [], [], [], []
    for variant in variants:
        record = _record(variant)
        if record is None or variant.edit is None:
            usable.append(variant)
            continue
        criterion = record["criterion"]
        said = votes[variant.id, criterion]
        verdict = PASS_FAIL.consensus(said) if said else variant.labels.get(criterion)
        if wordings.get(criterion) != record["wording"]:
            outdated.append(variant.id)
        elif verdict and verdict == EXPECTED.get(variant.edit.kind):
            usable.append(replace(variant, labels={criterion: verdict}))
        elif said:
            disputed.append(variant.id)
        else:
            unconfirmed.append(variant.id)
    notes = [
        Note("rewrites_outdated", ids=outdated),
        Note("rewrites_disputed", ids=disputed),
        Note("rewrites_unconfirmed", ids=unconfirmed),
    ]
    return usable, [note for note in notes if note.facts["ids"]]


def refuse_own_variants(name: str, judge: Service, variants: Iterable[Item]) -> None:
    """Raise `InputError` if the judge's model, or a panel member's, wrote or vetted a variant."""
    own = model_names(judge)
    for variant in variants:
        record = _record(variant) or {}
        for key, deed in ("writer", "wrote"), ("checker", "vetted"):
            if model := same_model(own, record.get(key, ())):
                raise InputError(
                    f"judge {name!r} cannot be measured on {variant.id}: its model, {model!r}, "
                    f"{deed} that variant; name another {key} under `rewrites` and run "
                    "`axcal degrade --rewrite` again"
                )


def criterion_of(variant: Item) -> str | None:
    """The criterion that a rewrite was written for; None for any other variant."""
    return (_record(variant) or {}).get("criterion")


def job_of(variant: Item) -> str | None:
    """The key of the job that a rewrite came from, where it is recorded."""
    return (_record(variant) or {}).get("job")


def provenance(
    criterion: Criterion, writers: list[str], checkers: list[str], job: str
) -> dict[str, Any]:
    """The metadata of a rewrite."""
    return {
        "rewrite": {
            "format": FORMAT,
            "criterion": criterion.id,
            "wording": digest(criterion.wording()),
            "writer": sorted(set(writers)),
            "checker": sorted(set(checkers)),
            "job": job,
        }
    }


def model_names(service: Service, answered: str | None = None) -> list[str]:
    """The models that a service asks for, and the one that answered, which an alias can hide."""
    return [*_models_in(service.identity()), *filter(None, [answered])]


def same_model(some: Iterable[str], others: Iterable[str]) -> str | None:
    """A model in both lists, whatever its provider's prefix, letter case or release date."""
    plain = {_plain(name) for name in others}
    return next((name for name in some if _plain(name) in plain), None)


def _plain(name: str) -> str:
    return re.sub(r"^.*/|[-@:](\d{4}-?\d\d-?\d\d|latest)$", "", name.lower())


def _models_in(data: Any, key: str = "") -> Iterator[str]:
    if isinstance(data, Mapping):
        for name, value in data.items():
            yield from _models_in(value, name)
    elif isinstance(data, list | tuple):
        for value in data:
            yield from _models_in(value)
    elif key == "model" and isinstance(data, str):
        yield data


def _record(variant: Item) -> Mapping[str, Any] | None:
    record = variant.metadata.get("rewrite")
    marked = variant.origin == "model" or (isinstance(record, Mapping) and "writer" in record)
    if variant.edit is None or not marked:
        return None
    keys = {"format", "criterion", "wording", "writer", "checker"}
    if not isinstance(record, Mapping) or not keys <= record.keys() or record["format"] != FORMAT:
        raise InputError(
            f"variant {variant.id}: a model wrote it, but `metadata.rewrite` is missing, damaged "
            "or from a newer axcal; upgrade, or run `axcal degrade --rewrite` again"
        )
    return record
