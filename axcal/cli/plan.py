from pathlib import Path
from typing import Any

import click

import axcal
from axcal.cli.shared import finish, json_option, optional_config_argument


@click.command("plan")
@optional_config_argument
@click.option(
    "--labels", type=int, help="The labels that you can afford; plans the level for them."
)
@click.option("--level", type=click.Choice(["basic", "standard", "strict"]), help="Plan for it.")
@click.option("--looks", metavar="N|any", help="In place of the policy's.")
@click.option("--tpr", type=float, help="Share of defective responses it catches. [default: 0.9]")
@click.option("--tnr", type=float, help="Share of good responses it accepts. [default: 0.9]")
@click.option("--tpr-subtle", type=float, help="Share of subtle defects it catches. [default: 0.7]")
@click.option("--consistency", type=float, help="Chance that two runs agree. [default: 0.98]")
@click.option("--defects", type=float, help="Defective share of the labels. [default: 0.5]")
@click.option("--group-size", type=float, help="Labelled items that share a source. [default: 1]")
@click.option("--correlation", type=float, help="How alike a group's items are. [default: 0.5]")
@click.option(
    "--pass-rates", type=float, nargs=2, help="Plan an experiment's trials for these two rates."
)
@click.option("--power", type=float, help="Chance of a certificate to aim for. [default: 0.9]")
@json_option
def command(config: Path | None, as_json: bool, **options: Any) -> None:
    """Work out the labels, sources and calls that a certificate takes.

    The options describe the judge and the sample that you expect. CONFIG gives the policy.
    """
    given = {name: value for name, value in options.items() if value is not None}
    if str(given.get("looks")).isdecimal():
        given["looks"] = int(given["looks"])
    finish(axcal.plan(config, **given), as_json)
