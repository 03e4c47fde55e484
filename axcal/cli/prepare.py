"""Commands that get a rubric, labels and a judge ready."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import axcal
from axcal.cli.shared import (
    PATH,
    cap_options,
    column_option,
    config_argument,
    config_option,
    dry_run_option,
    finish,
    fresh_option,
    json_option,
    judge_option,
    min_score_option,
    optional_config_argument,
)


@click.command
@click.argument("rubric", required=False)
@click.option(
    "--config",
    type=PATH,
    help="axcal.yaml or its folder, for its exact checks, its models and, by default, its rubric.",
)
@click.option("--measured", is_flag=True, help="Also read the labels and stored verdicts.")
@click.option("--model", metavar="NAME", help="Also have this model of the config review it.")
@click.option("--strict", is_flag=True, help="Exit 1 if there is any finding.")
@json_option
def lint(as_json: bool, **options: Any) -> None:
    """Find faults in a rubric's wording, each with its line and a fix.

    RUBRIC is a file or builtin:NAME; by default that of the project in this folder.
    """
    finish(axcal.lint(**options), as_json)


@click.command
@optional_config_argument
@click.option(
    "--labels", type=int, help="The labels that you can afford; plans the level for them."
)
@click.option("--level", type=click.Choice(["basic", "standard", "strict"]), help="Plan for it.")
@click.option("--looks", metavar="N|any", help="In place of the policy's.")
@click.option(
    "--tpr",
    type=float,
    help="Share of defective responses it catches. [default: as measured, or 0.9]",
)
@click.option(
    "--tnr", type=float, help="Share of good responses it accepts. [default: as measured, or 0.9]"
)
@click.option("--tpr-subtle", type=float, help="Share of subtle defects it catches. [default: 0.7]")
@click.option("--consistency", type=float, help="Chance that two runs agree. [default: 0.98]")
@click.option(
    "--defects", type=float, help="Defective share of the labels. [default: as measured, or 0.5]"
)
@click.option("--group-size", type=float, help="Labelled items that share a source. [default: 1]")
@click.option("--correlation", type=float, help="How alike a group's items are. [default: 0.5]")
@click.option(
    "--pass-rates", type=float, nargs=2, help="Plan an experiment's trials for these two rates."
)
@click.option("--power", type=float, help="Chance of a certificate to aim for. [default: 0.9]")
@json_option
def plan(config: Path | None, as_json: bool, **options: Any) -> None:
    """Work out the labels, sources and calls that a certificate takes.

    The options describe the judge and the sample that you expect. CONFIG gives the policy.
    """
    given = {name: value for name, value in options.items() if value is not None}
    if str(given.get("looks")).isdecimal():
        given["looks"] = int(given["looks"])
    finish(axcal.plan(config, **given), as_json)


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
        click.option(
            "--spot-check",
            type=PATH,
            metavar="ITEMS",
            multiple=True,
            help="A blind random sample of this release. Twice, of an old and a new one.",
        ),
        click.option("--baseline", metavar="NAME", help="For a spot check of one file of runs."),
        click.option("--condition", metavar="NAME", help="The other one, where it has several."),
        column_option,
        click.option("--by-turn", is_flag=True, help="Spot-check each turn apart."),
        cap_options,
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command
@click.argument("items", type=PATH, required=False)
@config_option
@click.option(
    "-o",
    "--output",
    type=PATH,
    default="labelling.html",
    show_default=True,
    help="A page (.html), a spreadsheet (.xlsx, .csv, .tsv) or Label Studio tasks (.json).",
)
@pick_options
@json_option
def label(as_json: bool, **options: Any) -> None:
    """Write a blind page for people to label responses in.

    ITEMS is a table of responses; by default the config's `labelled`, or else its `good`.
    """
    finish(axcal.label(**options), as_json)


@click.command
@config_argument
@pick_options
@click.option("--min-pass-rate", type=float, metavar="R", help="The gate of a spot check.")
@min_score_option
@click.option("--margin", default=0.1, show_default=True, help="That of two releases.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default a free one.")
@json_option
def review(as_json: bool, **options: Any) -> None:
    """Label responses, or settle disagreements, in a local page.

    Each label is saved to the project as it is given. Under `looks: any` the judges run as you
    label, and the page says when you can stop. Ctrl-C ends it.
    """
    finish(axcal.review(**options), as_json)


@click.command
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
def degrade(
    items: Path | None, output: Path | None, listing: bool, as_json: bool, **options: Any
) -> None:
    """Plant defects and harmless edits in good items."""
    if listing and (items or output):
        raise click.UsageError("--list takes neither ITEMS nor -o")
    if not listing and not (items and (output or options["dry_run"])):
        raise click.UsageError("give ITEMS and -o FILE, or --list")
    finish(axcal.degrade(items, output=output, **options), as_json)


@click.command
@config_argument
@judge_option
@click.option("--suggest", is_flag=True, help="Have a model propose tighter wording; measure it.")
@click.option("--model", metavar="NAME", help="The model to ask, if the config has several.")
@click.option("--accept", type=click.IntRange(1), metavar="N", help="Take suggestion N.")
@click.option("-o", "--output", type=PATH, help="A new file for the accepted version.")
@fresh_option
@cap_options
@json_option
def calibrate(as_json: bool, **options: Any) -> None:
    """See where a judge is wrong or flips on tuning data, and why.

    Issues nothing, and never shows a certification item.
    """
    finish(axcal.calibrate(**options), as_json)


_METHODS = ("examples", "guidance", "both", "threshold", "stack", "cascade")


@click.command
@config_argument
@judge_option
@click.option(
    "--method",
    type=click.Choice(_METHODS),
    multiple=True,
    help="Try just this; by default the cheapest first, until one is enough. Repeats.",
)
@click.option("--apply", is_flag=True, help="Set `tuned: true` in the config.")
@click.option("--model", metavar="NAME", help="The one of `models` that writes guidance.")
@click.option(
    "--example-tokens",
    type=click.IntRange(1),
    metavar="N",
    help="The most that examples add to a prompt; by default room for five.",
)
@click.option("--report", type=PATH, metavar="FILE", help="Write an HTML report here.")
@dry_run_option
@fresh_option
@cap_options
@json_option
def tune(as_json: bool, **options: Any) -> None:
    """Make a judge better from the tuning data, and write tuned/NAME.yaml.

    It never sees a certification item, and keeps the judge as it is when nothing helps.
    """
    finish(axcal.tune(**options), as_json)


@click.command
@click.argument("table", type=PATH)
@click.option(
    "--judge",
    required=True,
    multiple=True,
    metavar="COL",
    help="A judge's verdicts. Several are ranked.",
)
@click.option(
    "--human",
    required=True,
    multiple=True,
    metavar="COL",
    help="Human labels; once for each rater.",
)
@click.option("--group", metavar="COL", help="The source that items share.")
@click.option("--fail", multiple=True, metavar="VALUE", help="A label that means fail. Repeats.")
@click.option("--pass", "passing", multiple=True, metavar="VALUE", help="One that means pass.")
@click.option("--ignore", multiple=True, metavar="VALUE", help="One to read as a blank.")
@click.option("--scale", type=click.Choice(["nominal", "ordinal"]), default="nominal")
@click.option("--by", multiple=True, metavar="COL", help="Also measure each slice of this column.")
@click.option("--id", metavar="COL", help="Names the items; by default the column id.")
@click.option("--rater", metavar="COL", help="Who rated, in a table with one row a rating.")
@click.option("--threshold", type=float, help="The judge gives scores, and one below this fails.")
@click.option(
    "--swapped",
    multiple=True,
    metavar="COL",
    help="Pairwise verdicts in reversed order, mapped back.",
)
@click.option("--pair", nargs=2, metavar="FIRST SECOND", help="The labels of the two answers.")
@click.option(
    "--epsilon",
    default=0.2,
    show_default=True,
    help="The judge's handicap in the alternative-annotator test.",
)
@click.option("--confidence", default=0.95, show_default=True, help="Of each one-sided bound.")
@click.option("--min-kappa", default=0.6, show_default=True, help="Warn when people agree less.")
@click.option("-o", "--output", type=PATH, help="Write the items on which they disagree.")
@click.option("--report", type=PATH, metavar="FILE", help="Write an HTML report here.")
@json_option
def agree(table: Path, as_json: bool, **options: Any) -> None:
    """Measure recorded verdicts against people, from one table.

    TPR is the share of defective items caught, and TNR the share of good ones accepted. Needs no
    config, and calls no judge.
    """
    finish(axcal.agree(table, **options), as_json)


COMMANDS = (lint, plan, label, review, degrade, calibrate, tune, agree)
