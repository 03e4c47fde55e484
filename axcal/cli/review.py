from typing import Any

import click

import axcal
from axcal.cli import shared
from axcal.cli.label import pick_options


@click.command("review")
@shared.config_argument
@pick_options
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default a free one.")
@shared.json_option
def command(as_json: bool, **options: Any) -> None:
    """Label responses, or settle disagreements, in a local page.

    Each label is saved to the project as it is given. Under `looks: any` the judges run as you
    label, and the page says when you can stop. Ctrl-C ends it.
    """
    shared.finish(axcal.review(**options), as_json)
