"""Do the checks for copies, leaks and items in the prompt grow in step with the items?

python benchmarks/evidence.py
"""

import random
import time

from axcal.project.data import load_data
from axcal.project.exposure import exposure_of
from axcal.project.groups import join_groups
from axcal.project.leaks import evidence_warnings
from axcal.project.loading import load_project

WORDS = [a + b + c for a in "bcdfghklmnprst" for b in "aeiou" for c in "bdgklmnprst"]


def seconds(count):
    """Items with no figure in them, so that none is spared the search for near-copies."""
    rng = random.Random(0)

    def text(words):
        return " ".join(rng.choices(WORDS, k=words))

    rows = [
        {"context": text(60), "response": text(25), "reference": text(20), "label": label}
        for label in ["pass", "fail"] * (count // 2)
    ]
    examples = "\n".join(row["response"] for row in rows[:20])
    judge = {"kind": "openai", "model": "m", "base_url": "http://127.0.0.1:9", "system": examples}
    rubric = {"name": "r", "version": "1", "criteria": [{"id": "grounded", "text": "Grounded"}]}
    project = load_project({"rubric": rubric, "labelled": rows, "judges": {"j": judge}})
    data = load_data(project)
    began = time.process_time()
    join_groups(data.certification.items)
    assert not evidence_warnings(project, data)
    assert len(exposure_of(project, "j", data).in_prompt) == 20
    return time.process_time() - began


if __name__ == "__main__":
    small, large = seconds(10_000), seconds(100_000)
    print(f"10,000 items: {small:.1f} s; 100,000: {large:.1f} s; {large / small:.1f} times")
