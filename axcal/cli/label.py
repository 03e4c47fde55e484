from collections.abc import Callable
from typing import Any

import click

import axcal
from axcal.cli import shared

_PICKS = ["random", "more", "ties", "variants", "judged", "all", "second-look", "disagreements"]


def pick_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that choose what to label."""
    options = [
        click.option(
            "--pick",
            type=click.Choice(_PICKS),
            default="random",
            help="A random sample; more, to settle a result; raters' ties; planted variants; a mix "
            "by a judge's verdicts, for tuning only; everything; a blind second look at what is "
            "labelled; or a judge's disagreements with the tuning labels.",
        ),
        click.option(
            "--size", type=int, help="At most this many items; by default what is needed."
        ),
        click.option(
            "--criterion", "criteria", metavar="ID", multiple=True, help="Only this criterion."
        ),
        click.option("--judge", metavar="NAME", help="The judge for judged and disagreements."),
        shared.cap_options,
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command("label")
@click.argument("items", type=shared.PATH, required=False)
@shared.config_option
@click.option(
    "-o",
    "--output",
    type=shared.PATH,
    default="labelling.html",
    show_default=True,
    help="A page (.html), a spreadsheet (.xlsx, .csv, .tsv) or Label Studio tasks (.json).",
)
@pick_options
@shared.json_option
def command(as_json: bool, **options: Any) -> None:
    """Write a blind page for people to label responses in.

    ITEMS is a table of responses; by default the config's `labelled`, or else its `good`.
    """
    shared.finish(axcal.label(**options), as_json)
