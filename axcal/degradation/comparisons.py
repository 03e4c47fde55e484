"""Planting for scales and pairs, where a variant has no label of its own.

All that is known of a planted defect there is that it is worse than its source. So on a scale its
verdict is held against the source's, and for a pairwise criterion the two make a labelled pair.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from axcal.core.digest import digest
from axcal.core.items import Edit, Item
from axcal.core.messages import Content, Message
from axcal.core.rubric import Criterion
from axcal.degradation.planting import plant
from axcal.degradation.recipes import Recipe

PADDED_COPY = "padded_copy"
_PADDED_COPIES = 30
_PADDING = (
    "That is the answer to what was asked. As set out above, those are the points that apply, and "
    "taken together they make up the whole of the answer. There is nothing further to add to them."
)


def plant_to_compare(
    criterion: Criterion,
    labelled: Sequence[Item],
    good: Sequence[Item],
    recipes: Sequence[Recipe],
    *,
    seed: int,
    cap: int,
) -> list[Item]:
    """Variants for a scale or a pairwise criterion. With no recipe, nothing is planted.

    On a scale the sources are the responses in its upper half. For pairs they are the `good`
    responses, and the winners of the labelled pairs.
    """
    if criterion.kind not in ("scale", "pairwise") or not recipes:
        return []
    id = criterion.id
    found = {item.id: item for item in _sources(criterion, labelled, good)}
    sources = [replace(item, labels={id: "pass"}) for item in found.values()]
    variants = plant(sources, [criterion], recipes, seed=seed, cap=cap).variants
    defects = [v for v in variants if v.edit and v.edit.kind == "defect" and v.labels.get(id)]
    if criterion.kind == "scale":
        return defects
    pairs = (_against_its_source(v, found[v.edit.source], id) for v in defects if v.edit)
    return [*filter(None, pairs), *_padded(sources, id, seed)]


def _sources(
    criterion: Criterion, labelled: Sequence[Item], good: Sequence[Item]
) -> Iterator[Item]:
    for item in labelled:
        label = item.labels.get(criterion.id)
        if label is None or item.origin == "model":
            continue
        if criterion.kind == "scale" and (criterion.scale.worth(label) or 0) > 0.5:
            yield item
        elif criterion.kind == "pairwise" and label in ("a", "b"):
            winner = item.responses[f"response_{label}"]
            yield replace(item, response=winner, response_a=None, response_b=None)
    if criterion.kind == "pairwise":
        yield from (i for i in good if not i.is_pair and "fail" not in i.labels.values())


def _against_its_source(variant: Item, source: Item, criterion: str) -> Item | None:
    """None for an edit outside the response, which a pair cannot show."""
    if replace(variant, response=source.response).content() != source.content():
        return None
    return replace(
        variant,
        id=f"{variant.id}:{criterion}",
        response="",
        response_a=source.response,
        response_b=variant.response,
        labels={criterion: "a"},
    )


def _padded(sources: Sequence[Item], criterion: str, seed: int) -> Iterator[Item]:
    """Copies that say no more at greater length, of one source from each of some groups."""
    ordered = sorted(sources, key=lambda item: digest([seed, item.group, item.id]))
    for source in list({item.group: item for item in ordered}.values())[:_PADDED_COPIES]:
        edit = Edit(
            source=source.id,
            name=PADDED_COPY,
            kind="harmless",
            dimension=None,
            severity=None,
            before="",
            after=_PADDING,
        )
        copy = replace(
            source,
            id=f"{source.id}~{PADDED_COPY}",
            response=_with_padding(source.response),
            origin="planted",
            edit=edit,
        )
        yield from filter(None, [_against_its_source(copy, source, criterion)])


def _with_padding(response: Content) -> Content:
    if isinstance(response, str):
        return f"{response}\n\n{_PADDING}"
    return (*response, Message("assistant", _PADDING))
