from typing import Any

import click

import axcal
from axcal.cli import shared


@click.command("compare")
@click.argument("items", type=shared.PATH)
@click.argument("new", type=shared.PATH, required=False)
@shared.config_option
@click.option("--baseline", metavar="NAME", help="The condition to compare with.")
@click.option("--condition", metavar="NAME", help="The other one, where the runs have several.")
@click.option(
    "--margin",
    default=0.1,
    show_default=True,
    help="A difference in pass rate too small to matter.",
)
@click.option("--no-worse", is_flag=True, help="Fail unless a loss beyond it is ruled out.")
@shared.column_option
@shared.judge_option
@shared.require_option
@shared.level_options
@click.option("--report", type=shared.PATH, help="Write an HTML report here.")
@shared.dry_run_option
@shared.cap_options
@shared.ci_options
@shared.json_option
def command(as_json: bool, **options: Any) -> None:
    """Does a release or a condition help or hurt?

    Give the last release's ITEMS and the NEW ones, or one file whose items carry `scenario` and
    `condition`. The exit code is 1 if some criterion is hurt. With --no-worse it is 0 when a loss
    beyond the margin is ruled out, else 1 when one is hurt, and else 3.
    """
    shared.finish(axcal.compare(**options), as_json)
