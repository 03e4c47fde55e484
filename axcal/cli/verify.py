from typing import Any

import click

import axcal
from axcal.cli import shared


@click.command("verify")
@shared.config_argument
@shared.judge_option
@shared.require_option
@shared.level_options
@click.option("--require-data", is_flag=True, help="Fail when the data is not here to recheck.")
@click.option(
    "--trust",
    type=shared.PATH,
    metavar="KEY",
    multiple=True,
    help="Demand a signature by this Ed25519 public key; repeat for several.",
)
@shared.ci_options
@shared.json_option
def command(as_json: bool, **options: Any) -> None:
    """The gate: does a valid certificate fit what is here now?

    Works offline. Exits 0 if so, else 1 with what changed.
    """
    shared.finish(axcal.verify(**options), as_json)
