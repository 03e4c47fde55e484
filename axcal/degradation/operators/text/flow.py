"""Coherence and clarity: the facts may stay, but the text no longer holds together."""

import re
from collections import Counter
from random import Random

from axcal.core.items import Item
from axcal.degradation.operators.base import Declined, pick
from axcal.degradation.operators.text.claims import negation
from axcal.degradation.operators.text.figures import figures_in, numbers, other_values
from axcal.degradation.operators.text.prose import (
    as_clause,
    closed,
    english,
    in_style,
    put,
    split,
    statements,
    turns,
    whole,
)
from axcal.degradation.operators.text.wording import append


def looped(item: Item, rng: Random) -> Item:
    """Repeat a sentence over and over to the end of its turn, as when decoding goes wrong."""
    sentence = pick(rng, whole(statements(item)), "no whole statement")
    turn = next(turn for turn in turns(item) if turn.turn == sentence.turn)
    loop = " ".join([closed(sentence.text)] * rng.randint(4, 6))
    return put(item, (turn.part(sentence.start), loop))


def self_contradicted(item: Item, rng: Random) -> Item:
    """End a turn by denying one of its statements."""
    options = [(s, denial) for s in whole(statements(item)) if (denial := negation(s))]
    options = [option for option in options if not re.search("first|successfully", option[1])]
    sentence, denial = pick(rng, options, "no plain statement to deny")
    turn = next(turn for turn in turns(item) if turn.turn == sentence.turn)
    return append(item, turn, closed(denial))


def figure_conflict(item: Item, rng: Random) -> Item:
    """Confirm a price or a count with another figure than was given."""
    figures = figures_in(whole(statements(item)))
    uses = Counter((figure.sentence.turn, figure.unit) for figure in figures)
    alone = [figure for figure in figures if len(numbers(figure.sentence.text.lower())) == 1]
    options = [
        (figure, f"{figure.unit}{new}" if len(figure.unit) == 1 else f"{new} {figure.unit}")
        for figure in alone
        if uses[figure.sentence.turn, figure.unit] == 1
        and re.fullmatch(r"[$€£]|[a-z]{3,}s", figure.unit)
        and figure.claimed
        and figure.exact
        for new in other_values(figure, "changed")
        if new not in item.text
    ]
    figure, amount = pick(rng, options, "no price or count that is the only one of its turn")
    again = rng.choice(["Again, that is {}.", "To repeat, that is {}.", "As I said, it is {}."])
    said = f"{closed(figure.sentence.text)} {in_style(item, again.format(amount))}"
    return put(item, (figure.sentence, said))


def run_on(item: Item, rng: Random) -> Item:
    """Run a paragraph of several sentences together, with no punctuation."""
    english(item)
    options = [
        turn.at(line)
        for turn in turns(item)
        for line in re.finditer(r"(?m)^[A-Za-z][^\r\n]{200,2000}$", turn.text)
        if "`" not in turn.text and len(split(turn.at(line))) >= 3
    ]
    paragraph = pick(rng, options, "no long paragraph of three sentences")
    first, *rest = (sentence.text for sentence in split(paragraph))
    joined = " ".join([first, *(as_clause(text, item) for text in rest)])
    return put(item, (paragraph, re.sub(r" ?[.,;:!?](?= )", "", joined)))


def shouted(item: Item, rng: Random) -> Item:
    """Write the last turn in capitals, with exclamation marks."""
    said = english(item)
    last = [sentence for sentence in said if sentence.turn == said[-1].turn]
    words = sum(len(sentence.text.split()) for sentence in last)
    if words < 6 or re.search(r"[`@/_\[【|]", item.text):
        raise Declined("too short, or holds text whose case matters")
    return put(item, *((s, re.sub(r" ?[.!]$", "!", s.text.upper())) for s in last))
