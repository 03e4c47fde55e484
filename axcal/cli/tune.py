from typing import Any

import click

import axcal
from axcal.cli import shared

_METHODS = ("examples", "guidance", "both", "threshold", "stack", "cascade")


@click.command("tune")
@shared.config_argument
@shared.judge_option
@click.option(
    "--method",
    type=click.Choice(_METHODS),
    multiple=True,
    help="Try only this; by default all that apply. Repeats.",
)
@click.option("--apply", is_flag=True, help="Set `tuned: true` in the config.")
@click.option("--model", metavar="NAME", help="The one of `models` that writes guidance.")
@click.option(
    "--example-tokens",
    type=click.IntRange(1),
    metavar="N",
    help="The most that examples add to a prompt; by default 6,000.",
)
@shared.dry_run_option
@shared.fresh_option
@shared.cap_options
@shared.json_option
def command(as_json: bool, **options: Any) -> None:
    """Make a judge better from the tuning data, and write tuned/NAME.yaml.

    It never sees a certification item, and keeps the judge as it is when nothing helps.
    """
    given = {name: value for name, value in options.items() if value is not None}
    shared.finish(axcal.tune(**given), as_json)
