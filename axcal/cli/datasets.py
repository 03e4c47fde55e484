from typing import Any

import click

import axcal
from axcal.cli.shared import PATH, finish, json_option


@click.group("datasets")
def command() -> None:
    """List or fetch public data sets to try judges on."""


@command.command("list")
@json_option
def list_sets(as_json: bool) -> None:
    """Show each set and its licence."""
    finish(axcal.datasets(), as_json)


@command.command()
@click.argument("name")
@click.option("--from", "source", type=PATH, metavar="DIR", help="A local copy; no download.")
@click.option("-o", "--output", type=PATH, help="The converted file; by default in the cache.")
@click.option("--project", type=PATH, metavar="DIR", help="Lay out a project for `axcal certify`.")
@json_option
def fetch(as_json: bool, **options: Any) -> None:
    """Download a set, check its checksums and convert it."""
    finish(axcal.load_dataset(**options), as_json)
