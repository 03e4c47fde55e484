"""Options and printing that the subcommands have in common."""

import json
import logging
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import click

from axcal.core.text import inert

if TYPE_CHECKING:
    from axcal.report.result import Result
    from axcal.report.view import Block, GateCase

F = TypeVar("F", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)

config_option = click.option(
    "--config", type=PATH, default=".", help="axcal.yaml or its folder; by default this one."
)
judge_option = click.option("--judge", metavar="NAME", help="Only this judge and its criteria.")
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Count the calls, tokens and price; make no call."
)


class _InertFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return inert(super().format(record))


def log_to_stderr() -> None:
    """Only axcal's own log: another library's may hold keys or judged text."""
    handler, log = logging.StreamHandler(), logging.getLogger("axcal")
    handler.setFormatter(_InertFormatter("%(asctime)s %(name)s: %(message)s", "%H:%M:%S"))
    log.handlers = [handler]
    log.setLevel(logging.DEBUG)


def json_option(command: F) -> F:
    """Add `--json` and `--verbose`, which every command has."""
    verbose = click.option(
        "--verbose",
        is_flag=True,
        expose_value=False,
        callback=lambda ctx, option, on: log_to_stderr() if on else None,
        help="Log calls, retries and waits on stderr.",
    )
    as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
    return verbose(as_json(command))


def config_argument(command: F, default: Path | None = Path()) -> F:
    """CONFIG, which may also be given as `--config`, as it is to commands that take a file."""

    def keep(ctx: click.Context, option: click.Parameter, path: Path | None) -> None:
        ctx.meta["config"] = path

    def choose(ctx: click.Context, argument: click.Parameter, path: Path | None) -> Path | None:
        if path and ctx.meta["config"]:
            raise click.BadParameter("give it once, with or without --config")
        return path or ctx.meta["config"] or default

    option = click.option(
        "--config",
        "named",
        type=PATH,
        help="The same as CONFIG.",
        is_eager=True,
        expose_value=False,
        callback=keep,
    )
    return option(click.argument("config", type=PATH, required=False, callback=choose)(command))


optional_config_argument = partial(config_argument, default=None)


def cap_options(command: F) -> F:
    """Add `--max-calls` and `--max-cost`."""
    calls = click.option(
        "--max-calls", type=click.IntRange(0), help="Stop after this many calls, retries included."
    )
    cost = click.option(
        "--max-cost", type=click.FloatRange(0), help="Stop before spending more US dollars."
    )
    return calls(cost(command))


def ci_options(command: F) -> F:
    """Add `--junit` and `--markdown`, which `finish` acts on."""

    def keep(ctx: click.Context, option: click.Parameter, path: Path | None) -> None:
        ctx.meta[str(option.name)] = path
        ctx.meta["command"] = ctx

    for flag, what in (("--markdown", "a Markdown summary"), ("--junit", "JUnit XML")):
        file = click.Path(path_type=Path, dir_okay=False)
        option = click.option(
            flag, type=file, expose_value=False, callback=keep, help=f"Write {what} here."
        )
        command = option(command)
    return command


require_option = click.option(
    "--require",
    type=click.Choice(["provisional", "certified"]),
    default="provisional",
    help="The least status that will do.",
)
fresh_option = click.option("--fresh", is_flag=True, help="Ask again for verdicts that are stored.")


def level_options(command: F) -> F:
    """Add `--min-level` and `--allow-unlevelled`."""
    floor = click.option(
        "--min-level",
        type=click.Choice(["basic", "standard", "strict"]),
        help="Exit 1 below this level, whatever the config asks.",
    )
    unlevelled = click.option(
        "--allow-unlevelled",
        is_flag=True,
        help="Let a certificate on examples or a program's labels meet --min-level.",
    )
    return floor(unlevelled(command))


def pairs(context: click.Context, option: click.Parameter, given: list[str]) -> dict[str, str]:
    """The callback of a repeated NAME=VALUE option."""
    if any("=" not in pair for pair in given):
        raise click.BadParameter(f"expected {option.metavar}")
    return dict(pair.split("=", 1) for pair in given)


def _scores(
    context: object, option: object, given: Sequence[str]
) -> float | dict[str, float] | None:
    try:
        marks = {
            id.strip(): float(mark) for id, _, mark in (text.rpartition("=") for text in given)
        }
    except ValueError:
        raise click.BadParameter("expected a number, or CRITERION=NUMBER") from None
    if "" in marks and len(given) > 1:
        raise click.BadParameter("give one number, or CRITERION=NUMBER for each criterion")
    return marks.get("", marks or None)


min_score_option = click.option(
    "--min-score",
    metavar="X",
    multiple=True,
    callback=_scores,
    help="The mark for a scale, a pair or a checklist; or CRITERION=X, which repeats.",
)
column_option = click.option(
    "--column",
    "columns",
    metavar="FIELD=HEADER",
    multiple=True,
    callback=pairs,
    help="Where a field is, as in response=summary. Repeats.",
)


def finish(result: "Result", as_json: bool) -> NoReturn:
    """Print a result and exit with its code."""
    if as_json:
        # The same JSON, spelled so that a CI agent finds no `##vso[` command in it.
        text = json.dumps(result.to_dict(), indent=2, allow_nan=False)
        click.echo(text.replace("##", "#\\u0023"), file=click.get_current_context().meta["stdout"])
    else:
        from axcal.report.terminal.text import show

        show(result._view())
    if cases := result._cases():
        _tell_ci(click.get_current_context(), result._view(), cases, as_json)
    click.get_current_context().exit(result.exit_code)


def report_failure(ctx: click.Context, message: str, as_json: bool) -> None:
    """A gate that could not run must not leave an earlier run's files to speak for it."""
    from axcal.report.view import GateCase, Text

    if "junit" in ctx.meta:
        _tell_ci(ctx, [Text(message, "bad")], [GateCase("run", "set-up", False, message)], as_json)


def _tell_ci(
    ctx: click.Context, blocks: list["Block"], cases: list["GateCase"], as_json: bool
) -> None:
    from axcal.formats.files import write_text
    from axcal.report import ci

    _spare_inputs(ctx)
    title = f"axcal {ctx.invoked_subcommand or ctx.command.name}"
    if path := ctx.meta.get("junit"):
        write_text(path, ci.as_junit(title, cases))
    if path := ctx.meta.get("markdown"):
        write_text(path, ci.as_markdown(blocks))
    # CI agents read commands from both streams.
    for line in ci.publish(title, blocks, cases):
        click.echo(line, err=as_json)


def _spare_inputs(ctx: click.Context) -> None:
    """`--junit` and `--markdown` replace no file that the command reads or writes."""
    from axcal.formats.outputs import check_output
    from axcal.project.loading import files_of

    if paths := [path for key in ("junit", "markdown") if (path := ctx.meta.get(key))]:
        options = ctx.meta["command"].params
        inputs = [value for value in options.values() if isinstance(value, Path | tuple)]
        inputs += files_of(options.get("config", "."))
        for path in paths:
            check_output(path, *inputs, table=False)
