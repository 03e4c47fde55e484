"""The text of the files in a project that is laid out around a user's table."""

import json
import re
from collections.abc import Mapping, Sequence

from axcal.core.policy import LEVELS, Thresholds

_MODEL_JUDGE = """\
  # mini:
  #   kind: openai  # OpenAI, Azure OpenAI or any compatible server.
  #   model: NAME
  #   api_key_env: OPENAI_API_KEY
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


def config_text(
    data: Mapping[str, str],
    columns: Mapping[str, str],
    fail: Sequence[str],
    policy: Thresholds,
    variants: int | None,
) -> str:
    """A config for these data keys and their paths. `variants` is the cap for each severity."""
    lines = ["# Paths are relative to this file.", "rubric: rubric.yaml"]
    lines += [f"{key}: {_scalar(path)}" for key, path in data.items()]
    if columns:
        lines += ["columns:", *(f"  {_scalar(k)}: {_scalar(h)}" for k, h in columns.items())]
    if fail:
        words = ", ".join(map(_scalar, fail))
        lines.append(f"fail_label: {words if len(fail) == 1 else f'[{words}]'}")
    if variants:
        lines.append(f"variants_per_severity: {variants}  # Enough to show this level.")
    lines += [
        "policy:",
        f"  level: {policy.level}  # Fit for {LEVELS[policy.level].fit_for}.",
        "  looks: any  # Add labels and certify again, as often as you like."
        if policy.anytime
        else "  looks: 1  # One try needs the fewest labels. With `any`, you can keep adding.",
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
