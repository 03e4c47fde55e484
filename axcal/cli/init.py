from typing import Any

import click

import axcal
from axcal.cli.shared import PATH, column_option, finish, json_option


@click.command("init")
@click.argument("folder", type=PATH, default=".", metavar="[DIR]")
@click.option("--from", "source", type=PATH, metavar="SHEET", help="Your own table of responses.")
@column_option
@click.option(
    "--fail",
    metavar="VALUE",
    multiple=True,
    help="A label that means fail, such as 0 or no. Repeats.",
)
@click.option(
    "--labels", type=PATH, metavar="FILE", help="Labels that are kept apart from the table."
)
@json_option
def command(as_json: bool, **options: Any) -> None:
    """Lay out a project to edit, around samples or your own table."""
    finish(axcal.init(**options), as_json)
