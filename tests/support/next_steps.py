"""With `--next-steps`, the `Next:` commands of every result in the suite are tried.

Each is parsed. The first of each wording is also run, after its test, on the files as they were
when it was printed; with `--next-steps=all`, each is. It must exit 0, 1 or 3.

- A command that follows a step by hand, or has a placeholder, may also refuse its input.
- A test's servers have stopped by then, so a model on loopback gets `--max-calls 0`. A project with
  any other kind of service is not run, and neither is a download.
"""

import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import chdir
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from unittest import mock

import click
import pytest
from click.testing import CliRunner

import axcal
from axcal.cli import main

_COMMAND = re.compile(r"`(axcal [^`]+)`|(?<!`)\b(axcal [a-z]+(?:[^`\n]*[^`\n.])?)\.?$")
_BY_HAND = re.compile(r"\b(then|and|or) (run )?`?axcal |\b(FILE|NAME|DIR|ITEMS|N)\b")
_SERVICE = re.compile(r"\b(foundry|litellm|local|azure|cluster|batch)\b|//(?!127\.0\.0\.1)", re.I)
_FUNCTIONS = [{"import": "import_items"}.get(name, name) for name in main.commands]


@dataclass
class Step:
    line: str
    words: list[str]
    cwd: Path
    environment: dict[str, str]
    folder: Path
    copy: Path


def commands_in(line):
    """The words of each command in a line of output."""
    return [shlex.split(quoted or bare)[1:] for quoted, bare in _COMMAND.findall(line)]


def parsed(words):
    """The subcommand, with its options checked."""
    command, context = main, click.Context(main)
    while isinstance(command, click.Group):
        name, command, words = command.resolve_command(context, list(words))
    command.make_context(name, words, context)
    return command


def fault_of(step):
    """What is wrong with running a step, if anything."""
    shutil.rmtree(step.folder, ignore_errors=True)
    shutil.move(step.copy, step.folder)
    configs = "".join(path.read_text(errors="replace") for path in step.folder.rglob("*.yaml"))
    configs = re.sub("#.*", "", configs)
    if _SERVICE.search(configs) or step.words[0] == "datasets":
        return None
    is_capped = "openai" in configs and any(
        p.name == "max_calls" for p in parsed(step.words).params
    )
    with (
        chdir(step.cwd if step.cwd.is_relative_to(step.folder.parent) else step.folder),
        mock.patch.dict(os.environ, step.environment, clear=True),
        mock.patch("axcal.labelling.reviewing.Review.run", return_value=[]),
    ):
        run = CliRunner().invoke(main, step.words + ["--max-calls", "0"] * is_capped)
    excused = _BY_HAND.search(step.line) or (is_capped and "cap of 0 calls" in run.stderr)
    if run.exit_code in (0, 1, 3) or (run.exit_code == 2 and excused):
        return None
    return f"{step.line}\naxcal {shlex.join(step.words)} exits {run.exit_code}:\n{run.stderr}"


class NextSteps:
    """The plugin."""

    def __init__(self, every):
        self._every, self._seen, self._steps, self._faults = every, set(), [], []
        self._real = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item):
        folder = item.funcargs.get("tmp_path")
        # Results do not know who asked for them, so the public functions are watched.
        self._real = {name: getattr(axcal, name) for name in _FUNCTIONS}
        vars(axcal).update({name: self._watched(f, folder) for name, f in self._real.items()})
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self):
        try:
            yield
        finally:
            vars(axcal).update(self._real)
            steps, faults, self._steps, self._faults = self._steps, self._faults, [], []
        if faults := [*faults, *filter(None, map(fault_of, steps))]:
            pytest.fail("\n\n".join(faults), pytrace=False)

    def _watched(self, function, folder):
        @wraps(function)
        def watched(*args, **options):
            in_memory = options.get("labelled") is not None or any(
                isinstance(given, Mapping) for given in (*args, options.get("config"))
            )
            where = None if in_memory else folder
            try:
                result = function(*args, **options)
            except axcal.AxcalError as error:
                self._note(str(error).splitlines(), where)
                raise
            self._note([getattr(block, "text", "") for block in result._view()], where)
            return result

        return watched

    def _note(self, lines, folder):
        for line in (line for line in lines if "Next:" in line):
            for words in commands_in(line.partition("Next:")[2]):
                try:
                    parsed(words)
                except click.ClickException as error:
                    self._faults.append(f"{line}\n{error.format_message()}")
                    continue
                flags = [word for word in words if word.startswith("--")]
                wording = (re.sub(r"\d+", "", line.partition("axcal ")[0])[:60], words[0], *flags)
                if folder and (self._every or wording not in self._seen):
                    self._seen.add(wording)
                    copy = Path(tempfile.mkdtemp(dir=folder.parent)) / "files"
                    shutil.copytree(folder, copy, symlinks=True)
                    self._steps.append(
                        Step(line, words, Path.cwd(), dict(os.environ), folder, copy)
                    )
