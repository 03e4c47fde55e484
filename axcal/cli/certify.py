"""Commands that issue, check and show certificates."""

from pathlib import Path
from typing import Any

import click

import axcal
from axcal.cli.shared import (
    PATH,
    cap_options,
    ci_options,
    config_argument,
    dry_run_option,
    finish,
    fresh_option,
    json_option,
    judge_option,
    level_options,
)

unseal_option = click.option(
    "--unseal", is_flag=True, help="Show every item. A judge changed after that needs new labels."
)


@click.command
@config_argument
@judge_option
@click.option("--by", multiple=True, metavar="COL", help="Also measure each slice of this column.")
@dry_run_option
@fresh_option
@unseal_option
@cap_options
@click.option("--sign", type=PATH, metavar="KEY", help="An Ed25519 private key's PEM file.")
@click.option("--quiet", is_flag=True, help="Do not list the calls and allowed misses first.")
@ci_options
@json_option
def certify(as_json: bool, **options: Any) -> None:
    """Measure the judges, decide, and issue certificates.

    CONFIG is axcal.yaml or its folder. Exits 0 when certified or provisional, 1 when rejected,
    and 3 when inconclusive.
    """
    finish(axcal.certify(**options), as_json)


@click.command
@config_argument
@judge_option
@click.option(
    "--require",
    type=click.Choice(["provisional", "certified"]),
    default="certified",
    help="The least status that will do; by default certified.",
)
@level_options
@click.option("--require-data", is_flag=True, help="Fail when the data is not here to recheck.")
@click.option(
    "--trust",
    type=PATH,
    metavar="KEY",
    multiple=True,
    help="Demand a signature by this Ed25519 public key; repeat for several.",
)
@ci_options
@json_option
def verify(as_json: bool, **options: Any) -> None:
    """The gate: does a valid certificate fit what is here now?

    Works offline. Exits 0 if so, else 1 with what changed.
    """
    finish(axcal.verify(**options), as_json)


@click.command
@config_argument
@click.option("-o", "--output", type=PATH, help="By default reports/certify.html.")
@unseal_option
@json_option
def report(config: Path, output: Path | None, unseal: bool, as_json: bool) -> None:
    """Redraw the HTML report of the last certification.

    Makes no call, and says so if the project has changed since that run.
    """
    finish(axcal.write_report(config, output, unseal=unseal), as_json)


@click.command
@config_argument
@judge_option
@click.option("--size", type=int, default=250, show_default=True, help="Items for each criterion.")
@cap_options
@ci_options
@json_option
def drift(as_json: bool, **options: Any) -> None:
    """Has a model changed behind its name? Rerun a sample and see.

    If it has, the certificate is withdrawn and the exit code is 1.
    """
    finish(axcal.drift(**options), as_json)


@click.command
@config_argument
@click.option("--diff", nargs=2, metavar="OLD NEW", help="Compare two, by id or by file.")
@json_option
def history(as_json: bool, **options: Any) -> None:
    """List a project's certificates, or show how two differ."""
    finish(axcal.history(**options), as_json)


@click.command
@click.argument("name", type=click.Choice(["config", "rubric", "certificate"]))
@click.option("-o", "--output", type=PATH, help="Write the schema here.")
@json_option
def schema(name: Any, output: Path | None, as_json: bool) -> None:
    """Print the JSON Schema of a file, for editors."""
    finish(axcal.schema(name, output=output), as_json or not output)


COMMANDS = (certify, verify, report, drift, history, schema)
