"""What tuning an LLM judge on 45 items costs, and how often it changes one that it cannot improve.

    python benchmarks/tuning_cost.py [--runs N]

The judge and the writer are scripted. Each item has a context of 300 tokens, and tokens are counted
as a dry run counts them. The writer's rules are as long as they may be.
"""

import argparse
import json
import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from scipy.stats import binomtest

import axcal
from axcal.models.base import Prompt, Reply, estimate_tokens
from axcal.models.openai import OpenAIModel
from axcal.project.data import hash_fraction
from axcal.tuning.results import JudgeTuning

JUDGE = {"kind": "openai", "model": "scripted", "base_url": "http://127.0.0.1:9/v1"}
WORDS = ("parcel", "depot", "refund", "invoice", "courier", "warranty", "account", "voucher")
RULE = "A promise is unsupported."
ENDINGS = {"": "pass", " It is free.": "fail", " I promise.": "fail"}

Sees = Callable[[Prompt, str], bool]
"""Whether the judge sees the fault of a response that has the harder kind."""


def items(rng: Random, count: int, noise: float = 0) -> list[dict[str, Any]]:
    rows = []
    for ending in rng.choices(list(ENDINGS), [2, 1, 1], k=count):
        fact = f"Order {rng.randrange(10**6)} ships within {rng.randrange(2, 9)} days."
        filler = " ".join(f"The {' '.join(rng.choices(WORDS, k=6))} is ready." for _ in range(30))
        bad = (ENDINGS[ending] == "fail") != (rng.random() < noise)
        rows.append(
            {"query": "When does my order ship?", "context": f"{fact} {filler}"[:1200]}
            | {"response": fact + ending, "label": "fail" if bad else "pass"}
        )
    return rows


def tune(seed: int, sees: Sees, noise: float = 0, slips: float = 0, **options: Any) -> Any:
    """The result, and the input tokens. Each prompt makes the judge slip on other items."""
    rng, tokens = Random(seed), []

    async def complete(model: OpenAIModel, prompt: Prompt) -> Reply:
        tokens.append(estimate_tokens(prompt.system + prompt.user))
        if "<criteria>" in prompt.user:
            rules = [f"{RULE} {hash_fraction(prompt.user, n)} {'Read on. ' * 38}" for n in range(6)]
            listed = [{"criterion": "grounded", "rule": rule} for rule in rules]
            return Reply(text=json.dumps({"rules": listed}))
        context, _, response = prompt.user.partition("<response>\n")
        response = response.partition("\n</response>")[0]
        bad = sees(prompt, response) if "promise" in response else response not in context
        slipped = hash_fraction(prompt.user, prompt.system) < slips
        return Reply(text="fail" if bad != slipped else "pass")

    config = {"rubric": "builtin:groundedness", "judges": {"llm": JUDGE}}
    config |= {"tuning": items(rng, 45, noise), "labelled": items(rng, 6)}
    config |= {"degradations": options.pop("degradations", ["figure_changed"])}
    home = Path.cwd()
    with TemporaryDirectory() as folder, patch.object(OpenAIModel, "complete", complete):
        os.chdir(folder)
        found: JudgeTuning = axcal.tune(config, **options).judges["llm"]
        os.chdir(home)
    return found, sum(tokens)


def costs(runs: int) -> None:
    cases: dict[str, tuple[Sees, dict[str, Any]]] = {
        "Guidance settles it": (lambda prompt, _: RULE in prompt.system, {}),
        "Only examples help": (lambda prompt, _: "I promise." in prompt.system, {}),
        "Nothing helps": (lambda *_: False, {}),
        "Every method is tried": (lambda *_: False, {"method": ["guidance", "examples", "both"]}),
    }
    for title, (sees, options) in cases.items():
        found = [tune(seed, sees, **options) for seed in range(runs)]
        kept = dict(Counter(judge.method for judge, _ in found))
        print(
            f"{title}: at most {max(n for _, n in found):,} input tokens; kept {kept}", flush=True
        )


def left_alone(runs: int) -> None:
    """The judge slips on 15% of items whatever it is taught, and 10% of labels are wrong."""
    options = {"noise": 0.1, "slips": 0.15, "degradations": []}
    found = [tune(seed, lambda *_: True, **options)[0] for seed in range(runs)]
    count, tried = sum(not x.method for x in found), sum(not x.stopped for x in found)
    low, high = binomtest(count, runs).proportion_ci()
    print(f"Left alone: {count} of {runs} ({low:.1%} to {high:.1%}); {tried} did not stop early")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    runs = parser.parse_args().runs
    costs(max(runs // 20, 1))
    left_alone(runs)


if __name__ == "__main__":
    main()
