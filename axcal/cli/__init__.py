"""The `axcal` command. Each subcommand parses, calls the function of its name, and prints."""

import atexit
import gc
import json
import sys
import traceback
from contextlib import redirect_stdout, suppress
from itertools import chain
from typing import Any

import click

import axcal
from axcal.cli import certify, prepare, start, use
from axcal.cli.shared import log_to_stderr, report_failure
from axcal.core.errors import AxcalError
from axcal.core.text import inert

_SECTIONS = {
    "Start": start.COMMANDS,
    "Prepare": prepare.COMMANDS,
    "Certify": certify.COMMANDS,
    "Use": use.COMMANDS,
}
_CRASHED, _INTERRUPTED, _PIPE_CLOSED = 70, 130, 141


class _Commands(click.Group):
    """Lists its commands by section, and turns errors into messages and exit codes."""

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:<10}", c.get_short_help_str(66)) for c in commands])

    def invoke(self, ctx: click.Context) -> Any:
        # A command makes many objects and few cycles; collecting less often saves a tenth.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)  # Nor need it search them on its way out.
        wants_json = "--json" in ctx.args
        ctx.meta["stdout"] = sys.stdout
        try:
            # Whatever a user's judge or a library prints must not end up inside the JSON.
            with redirect_stdout(sys.stderr if wants_json else sys.stdout):
                return super().invoke(ctx)
        except (click.UsageError, click.exceptions.Exit):
            raise
        except BaseException as error:
            if isinstance(error, SystemExit) and isinstance(error.__context__, BrokenPipeError):
                sys.exit(_PIPE_CLOSED)  # Nobody is reading any more, as after `| head`.
            message, code = _failure(error)
        with suppress(Exception):  # The first fault is the one to show, and its code must stand.
            click.echo(inert(f"axcal: {message}"), err=True)
        with suppress(Exception):
            if wants_json:
                click.echo(json.dumps({"error": message}).replace("##", "#\\u0023"))
        with suppress(Exception):
            report_failure(ctx, message, wants_json)
        sys.exit(code)


def _failure(error: BaseException) -> tuple[str, int]:
    """What to say, and the exit code. Only a result can exit with 0, 1 or 3, which are verdicts."""
    match error:
        case AxcalError():
            return str(error), error.exit_code
        case KeyboardInterrupt() | click.Abort():
            return "interrupted; finished calls are stored, so rerun to resume", _INTERRUPTED
        case MemoryError():
            return "out of memory; split the input, or give the command more memory", 2
        case OSError():
            return f"{error.filename or 'system'}: {error.strerror or error}", 2
    trace = "".join(traceback.format_exception(error))
    return f"crashed, so there is no result. Finished calls are stored.\n{trace}", _CRASHED


@click.group(
    cls=_Commands,
    commands=[*chain(*_SECTIONS.values())],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(axcal.__version__, prog_name="axcal")
@click.option("-v", "--verbose", is_flag=True, help="Log calls, retries and waits on stderr.")
def main(verbose: bool) -> None:
    """Can this LLM judge be trusted with this rubric? Start with `axcal demo`.

    Exit codes: 0 done, 1 rejected or not certified, 2 bad input or set-up, 3 inconclusive,
    70 a crash.
    """
    if verbose:
        log_to_stderr()
