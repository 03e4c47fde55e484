"""The text of the files in a new project."""

import json
import re
from collections.abc import Mapping, Sequence

_MODEL_JUDGE = """\
  # mini:
  #   kind: openai  # OpenAI, Azure OpenAI or any compatible server.
  #   model: NAME
  #   api_key_env: OPENAI_API_KEY
"""

SAMPLE_CONFIG = f"""\
# Paths are relative to this file.
rubric: rubric.yaml
good: good.jsonl  # Good responses, in which defects are planted. Replace them with your own.
# labelled: labelled.csv  # Real responses with people's labels; `certified` needs these.
judges:
  exact: {{kind: checks, checks: {{figures: {{check: figures}}}}}}
{_MODEL_JUDGE}\
policy:
  human_labels: optional  # Allows `provisional` without labels. Remove it once you have them.
"""

SAMPLE_RUBRIC = """\
name: my-agent
version: "1"  # Raise it whenever the wording changes.
criteria:
  - id: figures
    text: Every figure in the response occurs in its sources
    passes: Each number in the response is in the context, the query or a tool result
    fails: The response gives a figure that is in none of them
    skipped: The response gives no figure
    dimension: groundedness
    degradations: [figure_far, figure_changed, figure_near]
  # A criterion like this one needs a model: add one under `judges` in axcal.yaml.
  # - id: grounded
  #   text: Every claim in the response is supported by its sources
  #   passes: Each claim is stated in the sources or follows from them
  #   fails: Some claim is missing from the sources or conflicts with them
  #   skipped: The response makes no claim
  #   dimension: groundedness
"""

# The start of a criterion's name, and the dimension that it suggests.
_DIMENSIONS = {
    "ground": "groundedness",
    "faithful": "groundedness",
    "coheren": "coherence",
    "relevan": "relevance",
    "complete": "completeness",
    "clarity": "clarity",
    "tone": "tone",
}


def config_text(data: Mapping[str, str], columns: Mapping[str, str], fail: str | None) -> str:
    """A config for these data keys and their paths."""
    lines = ["# Paths are relative to this file.", "rubric: rubric.yaml"]
    lines += [f"{key}: {_scalar(path)}" for key, path in data.items()]
    if columns:
        lines += ["columns:", *(f"  {_scalar(k)}: {_scalar(h)}" for k, h in columns.items())]
    if fail is not None:
        lines.append(f"fail_label: {_scalar(fail)}")
    lines += [
        "judges:",
        "  baseline: {kind: overlap}  # Counts shared words. Put yours in its place.",
    ]
    return "\n".join([*lines, _MODEL_JUDGE])


def rubric_text(name: str, criteria: Sequence[str], fallback: str | None) -> str:
    """An outline with these criteria. `fallback` is the dimension where a name suggests none."""
    lines = [f"name: {_scalar(name)}", 'version: "1"', "criteria:"]
    for criterion in criteria:
        dimension = next((d for k, d in _DIMENSIONS.items() if criterion.startswith(k)), fallback)
        text = f"The response is {criterion.replace('_', ' ')}"
        lines += [
            f"  - id: {_scalar(criterion)}",
            f"    text: {_scalar(text)}  # Reword this.",
            "    passes:  # When does a response pass?",
            "    fails:  # When does it fail?",
            "    skipped:  # When does the criterion not apply?",
            f"    {'' if dimension else '# '}dimension: {dimension or 'groundedness'}"
            "  # Picks the defects to plant.",
        ]
    return "\n".join([*lines, ""])


def _scalar(text: str) -> str:
    is_word = text.lower() in ("null", "true", "false", "yes", "no", "on", "off")
    if re.fullmatch(r"[A-Za-z]([\w./ -]*\w)?", text) and not is_word:
        return text
    return json.dumps(text, ensure_ascii=False)
