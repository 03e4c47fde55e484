"""Commands that lay out a project or bring data in."""

import sys
from pathlib import Path
from typing import Any

import click

import axcal
from axcal.cli.shared import (
    PATH,
    cap_options,
    column_option,
    config_option,
    finish,
    json_option,
    pairs,
)


@click.command
@click.argument("folder", type=PATH, default="axcal-demo", metavar="[DIR]")
@json_option
def demo(folder: Path, as_json: bool) -> None:
    """Take a judge from rejected to grading; needs no key and no download."""
    finish(axcal.demo(folder), as_json)


@click.command
@click.argument("folder", type=PATH, default=".", metavar="[DIR]")
@click.option("--from", "source", type=PATH, metavar="SHEET", help="Your own table of responses.")
@column_option
@click.option(
    "--fail",
    metavar="VALUE",
    multiple=True,
    help="A label that means fail, such as 0 or no. Repeats.",
)
@click.option("--pass", "passing", metavar="VALUE", multiple=True, help="One that means pass.")
@click.option("--skip", metavar="VALUE", multiple=True, help="One that means it does not apply.")
@click.option(
    "--scale",
    "scales",
    metavar="CRITERION=WORST,...,BEST",
    multiple=True,
    callback=pairs,
    help="The points of a scale.",
)
@click.option(
    "--classes", metavar="CRITERION=A,B,...", multiple=True, callback=pairs, help="Its classes."
)
@click.option(
    "--labels", type=PATH, metavar="FILE", help="Labels that are kept apart from the table."
)
@click.option("--agent", type=PATH, metavar="FILE", help="An agent's definition, with no table.")
@click.option(
    "--criterion", "criteria", metavar="TEXT", multiple=True, help="A rule for that agent. Repeats."
)
@json_option
def init(
    folder: Path, agent: Path | None, criteria: tuple[str, ...], as_json: bool, **options: Any
) -> None:
    """Lay out a project to edit, around samples, your own table or an agent.

    What it can only guess about a table, it asks at a terminal. Elsewhere it prints the command
    that confirms its guesses. Run again, it corrects a project that nobody has edited.
    """
    if options["source"] and not as_json and sys.stdin.isatty() and sys.stdout.isatty():
        from axcal.cli.asking import confirmed
        from axcal.project.sheet import SheetOptions

        options = vars(confirmed(SheetOptions.of(**options)))
    finish(axcal.init(folder, agent=agent, criteria=criteria, **options), as_json)


@click.group
def datasets() -> None:
    """List or fetch public data sets to try judges on."""


@datasets.command("list")
@json_option
def list_sets(as_json: bool) -> None:
    """Show each set and its licence."""
    finish(axcal.datasets(), as_json)


@datasets.command()
@click.argument("name")
@click.option("--from", "source", type=PATH, metavar="DIR", help="A local copy; no download.")
@click.option("-o", "--output", type=PATH, help="The converted file; by default in the cache.")
@click.option("--project", type=PATH, metavar="DIR", help="Lay out a project for `axcal certify`.")
@json_option
def fetch(as_json: bool, **options: Any) -> None:
    """Download a set, check its checksums and convert it."""
    finish(axcal.load_dataset(**options), as_json)


@click.command("import")
@click.argument("files", type=PATH, nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    type=PATH,
    default="imported",
    show_default=True,
    help="A folder, or the items file.",
)
@click.option(
    "--fail",
    metavar="RULE",
    multiple=True,
    help="What fails: VALUE, CRITERION=VALUE, or as in 'toxicity>0.5'. Repeats.",
)
@column_option
@click.option(
    "--criterion",
    "criteria",
    metavar="NAME=ID",
    multiple=True,
    callback=pairs,
    help="Give the tool's NAME your rubric's ID. Repeats.",
)
@click.option("--overwrite", is_flag=True, help="Replace files of an earlier import.")
@click.option("--by-turn", is_flag=True, help="Make an item of each turn of a conversation.")
@json_option
def import_items(as_json: bool, **options: Any) -> None:
    """Read another tool's items, labels and judge verdicts.

    Takes OpenTelemetry and OpenInference spans, and exports of Label Studio, Inspect AI, promptfoo,
    DeepEval, Langfuse, Foundry, azure-ai-evaluation and Copilot Studio.
    """
    finish(axcal.import_items(**options), as_json)


@click.command("generate", context_settings={"show_default": True})
@click.argument("agent", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, help="The file to write the items to.")
@config_option
@click.option("--count", default=40, help="How many items to make.")
@click.option(
    "--way",
    "ways",
    multiple=True,
    metavar="WAY",
    help="single_turn, multi_turn, knowledge, topic or conversation. Repeats.",
)
@click.option("--turns", default=2, help="User turns in multi_turn; the most in conversation.")
@click.option("--model", metavar="NAME", help="The writer, if the config has several `models`.")
@click.option("--respond", metavar="MODULE:FUNCTION", help="Your own agent gives the responses.")
@click.option("--checker", metavar="NAME", help="A model that screens responses by the rubric.")
@click.option("--attempts", default=3, help="Tries for each item before it is a shortfall.")
@click.option("--seed", type=int, help="Another seed gives other items; by default the config's.")
@cap_options
@json_option
def generate(agent: Path, as_json: bool, **options: Any) -> None:
    """Write queries and good responses from an agent's definition."""
    finish(axcal.generate(agent, **options), as_json)


@click.command
@click.argument("queries", type=PATH)
@click.option("--agent", type=PATH, help="The agent's definition, for scope and topics.")
@click.option("--config", type=PATH, help="Use this project's columns, and check its tuning split.")
@click.option("--judges", type=PATH, help="A config whose judges apply builtin:query_quality.")
@click.option("--embeddings", metavar="MODEL", help="Compare by this Hugging Face model.")
@click.option("--similarity", type=float, help="The cosine from which queries are near-duplicates.")
@click.option("-o", "--output", type=PATH, help="Write the rows here, less near-duplicates.")
@click.option("--to-label", type=PATH, help="Write the items here as the judges see them.")
@column_option
@cap_options
@json_option
def quality(queries: Path, as_json: bool, **options: Any) -> None:
    """Report on a query set: redundancy, coverage, scope and sources."""
    finish(axcal.quality(queries, **options), as_json)


COMMANDS = (demo, init, datasets, import_items, generate, quality)
