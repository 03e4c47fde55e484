from typing import Any

import click

import axcal
from axcal.cli import shared


@click.command("lint")
@click.argument("rubric", required=False)
@click.option(
    "--config",
    type=shared.PATH,
    help="axcal.yaml or its folder, for its exact checks, its models and, by default, its rubric.",
)
@click.option("--measured", is_flag=True, help="Also read the labels and stored verdicts.")
@click.option("--model", metavar="NAME", help="Also have this model of the config review it.")
@click.option("--strict", is_flag=True, help="Exit 1 if there is any finding.")
@shared.json_option
def command(as_json: bool, **options: Any) -> None:
    """Find faults in a rubric's wording, each with its line and a fix.

    RUBRIC is a file or builtin:NAME; by default that of the project in this folder.
    """
    shared.finish(axcal.lint(**options), as_json)
