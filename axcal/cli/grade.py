from typing import Any

import click

import axcal
from axcal.cli import shared


@click.command("grade")
@click.argument("items", type=shared.PATH)
@shared.config_option
@shared.judge_option
@click.option("-o", "--output", type=shared.PATH, help="Write a row for each verdict here.")
@click.option("--report", type=shared.PATH, metavar="FILE", help="Write an HTML report here.")
@click.option("--labels", type=shared.PATH, help="Human labels on a random sample of the items.")
@shared.column_option
@click.option("--min-pass-rate", type=float, metavar="R", help="The pass mark of a release.")
@click.option("--by", metavar="COLUMN", multiple=True, help="Pass rates by its values. Repeats.")
@click.option("--by-turn", is_flag=True, help="Grade each turn of a conversation apart.")
@shared.require_option
@shared.level_options
@shared.dry_run_option
@shared.fresh_option
@shared.cap_options
@shared.ci_options
@shared.json_option
def command(as_json: bool, **options: Any) -> None:
    """Grade responses with certified judges.

    Without a valid certificate it exits 1 and makes no call. With --min-pass-rate it exits 0 when
    the corrected rate's lower bound reaches R, 1 when its upper bound is under R, and else 3.
    """
    shared.finish(axcal.grade(**options), as_json)
