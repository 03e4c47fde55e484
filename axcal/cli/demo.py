from pathlib import Path

import click

import axcal
from axcal.cli import shared


@click.command("demo")
@click.argument("folder", type=shared.PATH, default="axcal-demo", metavar="[DIR]")
@shared.json_option
def command(folder: Path, as_json: bool) -> None:
    """Take a judge from rejected to grading; needs no key and no download."""
    shared.finish(axcal.demo(folder), as_json)
