"""What people said of each text that a spot check drew."""

from collections.abc import Iterable
from dataclasses import replace

from axcal.core.items import Item
from axcal.core.labels import Label, by_item, latest, truth_of
from axcal.core.rubric import criterion_of
from axcal.core.verdicts import Truth
from axcal.project.loading import Project


def truths_by_text(
    project: Project, labels: Iterable[Label]
) -> dict[tuple[str, str], Truth | None]:
    """By text and criterion, what people settle on under today's wording; None where they tie.

    Of one rater's labels on a text, the latest stands, whichever release it was drawn from.
    """
    wordings = project.rubric.wordings
    on_texts = [
        replace(
            x, id=x.draw.partition("-")[2], draw="", item_hash="", scale=project.rubric[id].scale
        )
        for x in labels
        if (id := criterion_of(x.criterion)) in wordings
        if x.origin == "human" and x.wording in ("", wordings[id])
    ]
    found: dict[tuple[str, str], Truth | None] = {}
    for text, given in by_item(latest(on_texts, wordings)).items():
        truths = truth_of(Item(response=text), given)
        found |= {(text, criterion): None for criterion in truths.tied}
        found |= {(text, criterion): truth for criterion, truth in truths.labels.items()}
    return found
