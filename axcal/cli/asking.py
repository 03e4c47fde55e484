"""At a terminal, `init` shows what it guessed about a table, and asks."""

from dataclasses import replace

import click

from axcal.core.text import inert
from axcal.formats.tables.cells import name_key
from axcal.formats.truths import label_word
from axcal.project.guessing import Guess, guess_options
from axcal.project.sheet import FIELDS, SheetOptions
from axcal.report.guesses import guess_table
from axcal.report.terminal.text import show

_NONE = "-"


def confirmed(given: SheetOptions) -> SheetOptions:
    """The options as the user means them. With nothing to guess, nothing is asked."""
    if not (guess := guess_options(given)):
        return given
    show([guess_table(guess)])
    if not click.confirm("Is that right?", default=True):
        return _corrected(given, guess)
    if not guess.either:
        return guess.options
    failing = _one_of("Which label means that the response is defective?", [*guess.either])
    return guess.choices()[guess.either.index(failing)]


def _corrected(given: SheetOptions, guess: Guess) -> SheetOptions:
    headers, columns = [*guess.samples], dict(given.columns)
    click.echo(inert(f"Give a column of {', '.join(headers)}, or {_NONE} for none."))
    wanted = [] if "response_a" in guess.columns else ["query", "context", "response"]
    for name in dict.fromkeys([*guess.columns, *wanted]):
        if name in guess.columns or name in guess.missing:
            what = f"The {name}" if name in FIELDS else f"People's labels for {name}"
            header = _one_of(what, [*headers, _NONE], guess.columns.get(name, _NONE))
            columns[name] = "" if header == _NONE else header
    options = replace(given, columns=columns)
    for header in (h for name, h in columns.items() if h and name not in FIELDS):
        if values := guess.values.get(header):
            failing = _failing(header, values, guess.failing(header))
            options = replace(options, fail=[*dict.fromkeys([*options.fail, *failing])])
    return options


def _failing(header: str, values: list[str], guessed: list[str]) -> list[str]:
    question = f"Of {', '.join(values)} in {header}, which fail? Separate them with commas"
    known = set(map(label_word, values))
    while True:
        said = click.prompt(inert(question), default=inert(", ".join(guessed)) or _NONE)
        words = [said] if label_word(said) in known else [w.strip() for w in said.split(",")]
        if said == _NONE or known.issuperset(map(label_word, words)):
            return [] if said == _NONE else words
        click.echo(inert(f"Give any of: {', '.join(values)}"))


def _one_of(question: str, choices: list[str], default: str | None = None) -> str:
    by_key = {name_key(choice): choice for choice in choices}
    shown = inert(question if default else f"{question} ({' or '.join(choices)})")
    while True:
        said = click.prompt(shown, default=default and inert(default))
        if name_key(said) in by_key:
            return said if said in choices else by_key[name_key(said)]
        click.echo(inert(f"Give one of: {', '.join(choices)}"))
