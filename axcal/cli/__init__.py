"""The `axcal` command. Each subcommand parses, calls the function of its name, and prints."""

import gc
import json
import sys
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
_INTERRUPTED = 130


class _Commands(click.Group):
    """Lists its commands by section, and turns errors into messages and exit codes."""

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:<10}", c.get_short_help_str(66)) for c in commands])

    def invoke(self, ctx: click.Context) -> Any:
        # A command makes many objects and few cycles; collecting less often saves a tenth.
        gc.set_threshold(50_000)
        wants_json = "--json" in ctx.args
        ctx.meta["stdout"] = sys.stdout
        try:
            # Whatever a user's judge or a library prints must not end up inside the JSON.
            with redirect_stdout(sys.stderr if wants_json else sys.stdout):
                return super().invoke(ctx)
        except AxcalError as error:
            message, code = str(error), error.exit_code
        except BrokenPipeError:
            raise
        except OSError as error:
            message, code = f"{error.filename or 'system'}: {error.strerror or error}", 2
        except KeyboardInterrupt:
            message, code = (
                "interrupted; finished calls are stored, so rerun to resume",
                _INTERRUPTED,
            )
        click.echo(inert(f"axcal: {message}"), err=True)
        if wants_json:
            click.echo(json.dumps({"error": message}).replace("##", "#\\u0023"))
        with suppress(AxcalError, OSError):  # The first fault is the one to show.
            report_failure(ctx, message, wants_json)
        sys.exit(code)


@click.group(
    cls=_Commands,
    commands=[*chain(*_SECTIONS.values())],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(axcal.__version__, prog_name="axcal")
@click.option("-v", "--verbose", is_flag=True, help="Log calls, retries and waits on stderr.")
def main(verbose: bool) -> None:
    """Can this LLM judge be trusted with this rubric? Start with `axcal demo`.

    Exit codes: 0 done, 1 rejected or not certified, 2 bad input or set-up, 3 inconclusive.
    """
    if verbose:
        log_to_stderr()
