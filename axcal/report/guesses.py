"""What `init` guessed about a table, and the whole command that confirms it."""

import shlex
from pathlib import Path

from axcal.core.text import shorten
from axcal.project.guessing import Guess
from axcal.project.sheet import FIELDS
from axcal.report.terminal.text import as_text
from axcal.report.view import Block, Table, Text


def guess_table(guess: Guess) -> Table:
    rows = []
    for name, header in guess.columns.items():
        fails = guess.failing(header)
        role = name if name in FIELDS else f"labels for {name}"
        role += f"; fail: {', '.join(fails)}" if fails and name not in FIELDS else ""
        rows.append([shorten(header, 30), role, ", ".join(guess.samples[header])])
    return Table(["Column", "Looks like", "Holds"], rows)


def init_commands(guess: Guess, folder: Path) -> list[str]:
    return [shlex.join(["axcal", "init", str(folder), *o.arguments()]) for o in guess.choices()]


def confirming(guess: Guess, folder: Path) -> list[Block]:
    """The guesses, and last the command, or one for each label that may be the one to fail."""
    commands = init_commands(guess, folder)
    if not guess.either:
        advice = Text("If a guess is wrong, change it in this command.")
        return [guess_table(guess), advice, Text(f"Next: {commands[0]}")]
    choices = zip(guess.either, commands, strict=True)
    return [
        guess_table(guess),
        Text("Only you can say which value means fail."),
        *(Text(f"If {word} means fail: {command}") for word, command in choices),
    ]


def unconfirmed(guess: Guess, folder: Path, fault: Exception | None) -> str:
    """Why nothing was written. `fault` is what the guessed options would still meet."""
    opening = f"{guess.options.source.name}: nothing was written, as these are only guesses."
    warning = [Text(f"With them, this is still to settle: {fault}")] if fault else []
    return as_text([Text(opening), *warning, *confirming(guess, folder)]).rstrip()
