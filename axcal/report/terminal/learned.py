"""What a tuned file holds for one criterion."""

from collections.abc import Iterator

from axcal.core.text import listing, plural, shorten
from axcal.judges.outcomes import shown_text
from axcal.judges.tuned_file import Band, Learned
from axcal.report.view import Block, Table, Text

_CHARACTERS = 600


def learned_blocks(
    criterion: str, learned: Learned, threshold_before: float | None = None, *, in_full: bool
) -> Iterator[Block]:
    """`in_full` shows each example."""
    if learned.threshold is not None:
        before = "" if threshold_before is None else f", in place of {threshold_before:g}"
        yield Text(f"Threshold for {criterion}: {learned.threshold:g}{before}.")
    if learned.regression and len(members := learned.regression.weights) > 1:
        weights = (f"{name} {w:.3g}" for name, own in members.items() for w in own.values())
        yield Text(f"Weights for {criterion}: {listing(weights, len(members))}.")
    for name, band in learned.bands.items():
        yield Text(f"On {criterion}, {name} {_decides(band)}.")
    if learned.guidance:
        yield Text(f"Guidance for {criterion}:")
        yield from map(Text, learned.guidance.strip().splitlines())
    if learned.examples:
        yield Text(f"{plural(len(learned.examples), 'example')} for {criterion}.")
    if learned.examples and in_full:
        texts = [shown_text(example.item) for example in learned.examples]
        fields = sorted({name for own in texts for name in own}, key=lambda n: (n == "response", n))
        rows = [
            [*(shorten(own.get(name, ""), _CHARACTERS) for name in fields), x.truth, x.note]
            for own, x in zip(texts, learned.examples, strict=True)
        ]
        yield Table([*fields, "label", "reason"], rows)


def _decides(band: Band) -> str:
    ends = {"fails below": band.fail_below, "passes from": band.pass_from}
    parts = [f"{words} {score:g}" for words, score in ends.items() if score is not None]
    return " and ".join(parts) or "decides nothing"
