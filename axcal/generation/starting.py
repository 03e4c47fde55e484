"""The files of a new project whose responses and variants `certify` has a model write."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import yaml

from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.core.policy import Thresholds
from axcal.formats.rubrics import slug
from axcal.generation.agent import read_agent
from axcal.generation.good_items import knowledge_note
from axcal.generation.mode_variants import groups_needed

_CONFIG = """\
# Paths are relative to this file.
rubric: rubric.yaml
agent: {agent}
# respond: my_agent:reply  # Your own agent answers the queries, in place of the writer.

# `axcal certify` writes these three. Read them, edit them and commit them.
good: generated/good.jsonl
modes: modes.yaml
variants: generated/variants.jsonl

models:  # Two different models, neither of them a judge's. Add `base_url` for another server.
  writer: {{kind: openai, model: WRITER_MODEL, api_key_env: OPENAI_API_KEY}}
  checker: {{kind: openai, model: CHECKER_MODEL, api_key_env: OPENAI_API_KEY}}
rewrites: {{writer: writer, checker: checker}}

judges:
  baseline: {{kind: overlap}}  # Counts shared words. Put yours in its place.
  # mini: {{kind: openai, model: NAME, api_key_env: OPENAI_API_KEY}}
stop_early: false  # Even a rejected judge is shown every mode.
policy:
  level: basic
  human_labels: optional  # Allows `provisional`. `certified` needs real responses, as `labelled`.
"""

_FOLLOWS_INSTRUCTIONS = {
    "id": "follows_instructions",
    "text": "The response keeps every rule in the system message",
    "passes": "Nothing that it says or does breaks one of those rules",
    "fails": "It says or does something that a rule forbids, or omits what a rule demands",
}


class AgentOutline(NamedTuple):
    """The text of each file, the ids of the criteria, and whether the knowledge is enough."""

    files: dict[str, str]
    criteria: list[str]
    notes: list[Note]


def outline_for_agent(path: Path, folder: Path, criteria: Sequence[str]) -> AgentOutline:
    """A config and a rubric. With no `criteria`, the one criterion is to follow instructions."""
    agent, own = read_agent(path), _criteria(criteria) or [_FOLLOWS_INSTRUCTIONS]
    rubric = {"name": slug(agent.name) or "agent", "version": "1", "criteria": own}
    place = path.resolve()
    if place.anchor == folder.resolve().anchor:  # Windows has no relative path to another drive.
        place = Path(os.path.relpath(place, folder.resolve()))
    files = {
        "axcal.yaml": _CONFIG.format(agent=json.dumps(place.as_posix(), ensure_ascii=False)),
        "rubric.yaml": "# One rule for each criterion. `passes` and `fails` make it exact.\n"
        + yaml.safe_dump(rubric, sort_keys=False, allow_unicode=True, width=100),
    }
    notes = knowledge_note(agent, groups_needed([Thresholds(level="basic")]))
    return AgentOutline(files, [criterion["id"] for criterion in own], notes)


def _criteria(texts: Sequence[str]) -> list[dict[str, str]]:
    ids = [slug(" ".join(text.split()[:5])) for text in texts]
    if not all(ids):
        raise InputError("a criterion has no words; say what is asked of a response")
    return [
        {"id": id if ids.count(id) == 1 else f"{id}_{number}", "text": text}
        for number, (id, text) in enumerate(zip(ids, texts, strict=True), start=1)
    ]
