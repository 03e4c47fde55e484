from typing import Any

import click

import axcal
from axcal.cli.shared import PATH, column_option, finish, json_option, pairs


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
def command(as_json: bool, **options: Any) -> None:
    """Read another tool's items, labels and judge verdicts.

    Takes OpenTelemetry and OpenInference spans, and exports of Label Studio, Inspect AI, promptfoo,
    DeepEval, Langfuse, Foundry, azure-ai-evaluation and Copilot Studio.
    """
    finish(axcal.import_items(**options), as_json)
