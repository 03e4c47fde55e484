from pathlib import Path
from typing import Any

import click

import axcal
from axcal.cli.shared import PATH, cap_options, config_option, finish, json_option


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
def command(agent: Path, as_json: bool, **options: Any) -> None:
    """Write queries and good responses from an agent's definition."""
    finish(axcal.generate(agent, **options), as_json)
