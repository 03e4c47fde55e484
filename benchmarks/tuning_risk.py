"""How often a judge exactly at the threshold is certified after it was tuned as hard as can be.

    python benchmarks/tuning_risk.py [--runs N]

Every prompt makes the scripted judge another one, which catches each defect with a chance of
exactly 0.8. Each run tunes twice, with three methods. The judge that is kept has overfitted as
badly as it can: it is right on every tuning item. Then `tuning` is removed from the config, so that
only the tuned file keeps those items out of the evidence. The control ignores that file's record,
to show that the simulation would notice a leak.
"""

import argparse
import json
import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from scipy.stats import binomtest

import axcal
from axcal.judges.combined.tuned import TunedJudge
from axcal.models.base import Prompt, Reply
from axcal.models.openai import OpenAIModel
from axcal.project.data import hash_fraction

JUDGE = {"kind": "openai", "model": "scripted", "base_url": "http://127.0.0.1:9/v1"}
# Only TPR decides, so that nothing else holds the judge back.
POLICY = {"min_tnr": 0, "min_kappa": 0, "min_accuracy": 0, "min_consistency": 0}

asked: set[str] = set()
memorised: set[str] = set()


async def complete(model: OpenAIModel, prompt: Prompt) -> Reply:
    if "<criteria>" in prompt.user:
        rule = f"Rule {hash_fraction(prompt.user, 0)}."
        return Reply(text=json.dumps({"rules": [{"criterion": "grounded", "rule": rule}]}))
    case = re.findall(r"Case [\d-]+\.", prompt.user)[0]
    asked.add(case)
    caught = case in memorised or hash_fraction(case, prompt.system) < 0.8
    return Reply(text="fail" if "defective" in prompt.user and caught else "pass")


def run(number: int) -> tuple[bool, bool, bool]:
    """Whether tuning changed the judge, and whether it and the control were certified."""
    asked.clear()
    items = [
        {"context": f"Case {number}-{n}.", "response": f"{word} {n}", "label": label}
        for n, (word, label) in enumerate([("defective", "fail")] * 56 + [("good", "pass")] * 30)
    ]
    config = {"rubric": "builtin:groundedness", "degradations": [], "repeats": 1, "policy": POLICY}
    config |= {"labelled": items, "judges": {"llm": JUDGE}}
    for tokens in (600, 6000):
        axcal.tune(config | {"tuning": 0.4}, example_tokens=tokens)
    if tuned := Path("tuned/llm.yaml").exists():
        memorised.update(asked)
    else:
        config["tuning"] = 0.4
    config["judges"] = {"llm": JUDGE | {"tuned": tuned}}
    certified = axcal.certify(config, quiet=True).status == "certified"
    with patch.multiple(TunedJudge, learned_from=lambda _: frozenset(), prompt_text=lambda _: ""):
        return tuned, certified, axcal.certify(config, quiet=True).status == "certified"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    runs, home, outcomes = parser.parse_args().runs, Path.cwd(), []
    with patch.object(OpenAIModel, "complete", complete):
        for number in range(runs):
            with TemporaryDirectory() as folder:
                os.chdir(folder)
                outcomes.append(run(number))
                os.chdir(home)
    titles = ("Changed by tuning", "Certified", "Certified in the control")
    for title, count in zip(titles, map(sum, zip(*outcomes, strict=True)), strict=True):
        low, high = binomtest(count, runs).proportion_ci()
        print(f"{title}: {count} of {runs} ({count / runs:.1%}; {low:.1%} to {high:.1%})")


if __name__ == "__main__":
    main()
