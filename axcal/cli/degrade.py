from pathlib import Path
from typing import Any

import click

import axcal
from axcal.cli.shared import PATH, cap_options, dry_run_option, finish, json_option


@click.command("degrade")
@click.argument("items", type=PATH, required=False)
@click.option("-o", "--output", type=PATH, help="The file to write the variants to.")
@click.option("--list", "listing", is_flag=True, help="Show the degradations and plant nothing.")
@click.option("--dimension", multiple=True, help="Only this dimension. Repeats.")
@click.option(
    "--degradation",
    "degradations",
    multiple=True,
    metavar="NAME|FILE",
    help="Only this recipe, kind or recipe file. Repeats.",
)
@click.option("--config", type=PATH, help="Use this project's rubric, columns, recipes and seed.")
@click.option("--seed", type=int, help="The same seed gives the same variants; by default 0.")
@click.option("--cap", type=int, help="About this many defects a severity and criterion.")
@click.option("--rewrite", is_flag=True, help="Have the config's models write the variants.")
@dry_run_option
@cap_options
@json_option
def command(
    items: Path | None, output: Path | None, listing: bool, as_json: bool, **options: Any
) -> None:
    """Plant defects and harmless edits in good items."""
    if listing and (items or output):
        raise click.UsageError("--list takes neither ITEMS nor -o")
    if not listing and not (items and (output or options["dry_run"])):
        raise click.UsageError("give ITEMS and -o FILE, or --list")
    finish(axcal.degrade(items, output=output, **options), as_json)
