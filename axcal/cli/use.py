"""Commands that grade under a certificate."""

import signal
from typing import Any

import click

import axcal
from axcal.cli.shared import (
    PATH,
    F,
    cap_options,
    ci_options,
    column_option,
    config_argument,
    config_option,
    dry_run_option,
    finish,
    fresh_option,
    json_option,
    judge_option,
    level_options,
    min_score_option,
    require_option,
)

_judge_only_option = click.option(
    "--judge-only", is_flag=True, help="Gate on the judge's own figures, with no labels."
)


def _label_options(command: F) -> F:
    labels = click.option(
        "--labels",
        type=PATH,
        multiple=True,
        help="A spot check's filled sheet or download, or other labels by id. Repeats.",
    )
    vouch = click.option(
        "--random-labels",
        is_flag=True,
        help="Vouch that the labels which axcal did not draw are a random sample.",
    )
    return labels(vouch(command))


@click.command
@click.argument("items", type=PATH)
@config_option
@judge_option
@click.option("--name", help="Keep the run's totals under this name, for `monitor`.")
@click.option("-o", "--output", type=PATH, help="Write a row for each verdict here.")
@click.option("--report", type=PATH, metavar="FILE", help="Write an HTML report here.")
@_label_options
@column_option
@click.option("--min-pass-rate", type=float, metavar="R", help="The pass mark of a release.")
@min_score_option
@_judge_only_option
@click.option("--by", metavar="COLUMN", multiple=True, help="Pass rates by its values. Repeats.")
@click.option("--by-turn", is_flag=True, help="Grade each turn of a conversation apart.")
@require_option
@level_options
@dry_run_option
@fresh_option
@cap_options
@ci_options
@json_option
def grade(as_json: bool, **options: Any) -> None:
    """Grade responses with certified judges.

    Without a valid certificate it exits 1 and makes no call. With --min-pass-rate it exits 0 when
    people's labels on these items show that rate, 1 when it is clearly missed, and else 3.
    """
    finish(axcal.grade(**options), as_json)


@click.command
@click.argument("file", type=PATH, default=".")
@click.option("-o", "--output", type=PATH, help="The items. [default: runs.jsonl by FILE]")
@click.option("--config", type=PATH, help="For the rubric. [default: axcal.yaml by FILE]")
@click.option("--trials", type=int, help="Runs of each scenario and condition. [default: FILE's]")
@click.option("--fresh", is_flag=True, help="Make stored runs again.")
@click.option("--dry-run", is_flag=True, help="Count the runs and check the set-up; run nothing.")
@json_option
def experiment(as_json: bool, **options: Any) -> None:
    """Run your agent with and without a library, tool or docs.

    FILE is an experiment file, or the folder of an experiment.yaml. Rerun to resume.
    """
    # Agents run in sessions of their own, and would outlive a process that SIGTERM simply ended.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        finish(axcal.experiment(**options), as_json)
    finally:
        signal.signal(signal.SIGTERM, before)


@click.command
@click.argument("items", type=PATH)
@click.argument("new", type=PATH, required=False)
@config_option
@click.option("--baseline", metavar="NAME", help="The condition to compare with.")
@click.option("--condition", metavar="NAME", help="The other one, where the runs have several.")
@click.option(
    "--margin",
    default=0.1,
    show_default=True,
    help="A difference in pass rate too small to matter.",
)
@click.option("--no-worse", is_flag=True, help="Fail unless a loss beyond it is ruled out.")
@_judge_only_option
@_label_options
@column_option
@judge_option
@require_option
@level_options
@click.option("--report", type=PATH, help="Write an HTML report here.")
@dry_run_option
@cap_options
@ci_options
@json_option
def compare(as_json: bool, **options: Any) -> None:
    """Does a release or a condition help or hurt?

    Give the last release's ITEMS and the NEW ones, or one file whose items carry `scenario` and
    `condition`. The exit code is 1 if some criterion is hurt, and 3 if that cannot be told. With
    --no-worse it is 0 when people's labels rule out a loss beyond the margin, 1 on a clear loss,
    and else 3.
    """
    finish(axcal.compare(**options), as_json)


@click.command
@config_argument
@click.option("--report", type=PATH, metavar="FILE", help="Write an HTML report with charts here.")
@ci_options
@json_option
def monitor(as_json: bool, **options: Any) -> None:
    """Show graded runs over time, and how the judge holds up.

    It reads what `grade --name` kept, and makes no call. It exits 1 while a certificate stands
    withdrawn by spot checks.
    """
    finish(axcal.monitor(**options), as_json)


COMMANDS = (grade, monitor, experiment, compare)
