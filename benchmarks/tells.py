"""Can planted defects be told without doing the judge's work?

python benchmarks/tells.py words DATA    a bag of words, and phrases that defects share
python benchmarks/tells.py calls DATA    a shallow script on tau-bench's tool calls
"""

import argparse
import re
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

from degrade import good_items
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

import axcal
from axcal.core.items import SEVERITIES, Item
from axcal.core.messages import as_messages, as_text
from axcal.degradation.operators.agent.transcript import leaves

AGENT = ("task_completion", "task_adherence", "tool_call_accuracy")
TEXT = ("groundedness", "completeness", "relevance", "instruction_following")
STYLE = ("coherence", "clarity", "tone")
"""These show in the response alone, so a classifier may well find them."""

SETS = {
    "begin": TEXT + STYLE,
    "summedits": TEXT + STYLE,
    "starter": TEXT + STYLE + AGENT,
    "tau-bench": ("groundedness", *AGENT),
}
FEWEST = 20
"""With fewer defects than this, an AUC says nothing."""


def auc(sources: list[Item], variants: list[Item]) -> float | None:
    """Moderate and subtle defects against the rest, by the response alone, over unseen groups."""
    bad = [v for v in variants if v.edit.kind == "defect" and v.edit.severity != "blatant"]
    good = sources + [v for v in variants if v.edit.kind == "harmless"]
    if len(bad) < FEWEST:
        return None
    texts = [as_text(item.response) for item in bad + good]
    truth = [True] * len(bad) + [False] * len(good)
    scores = cross_val_predict(
        LogisticRegression(solver="liblinear"),
        CountVectorizer(binary=True).fit_transform(texts),
        truth,
        groups=[item.group for item in bad + good],
        cv=GroupKFold(5),
        method="decision_function",
    )
    return roc_auc_score(truth, scores)


def phrases(item: Item) -> set[tuple[str, ...]]:
    """Each run of five words in one turn or file."""
    turns = (*as_messages(item.query, "user"), *as_messages(item.response, "assistant"))
    texts = [*(turn.content for turn in turns), *item.files.values()]
    runs = (re.findall(r"[\w']+", text.lower()) for text in texts)
    return {tuple(words[i : i + 5]) for words in runs for i in range(len(words) - 4)}


def sharing(sources: list[Item], defects: list[Item]) -> int:
    """The defects that add a five-word phrase which seven others add too."""
    before = {source.id: phrases(source) for source in sources}
    added = [phrases(defect) - before[defect.edit.source] for defect in defects]
    uses = Counter(phrase for some in added for phrase in some)
    return sum(any(uses[phrase] > 7 for phrase in some) for some in added)


def words(data: Path, names: list[str]) -> None:
    print("| Data | Dimension | Defects | AUC | Share a phrase |\n" + "|---" * 5 + "|")
    for name in names:
        sources, every = good_items(name, data), []
        for dimension in SETS[name]:
            variants = axcal.degrade(sources, dimension=dimension).variants
            if defects := [variant for variant in variants if variant.edit.kind == "defect"]:
                score = None if dimension in STYLE else auc(sources, variants)
                share = sharing(sources, defects) / len(defects)
                shown = "" if score is None else f"{score:.2f}"
                print(f"| {name} | {dimension} | {len(defects)} | {shown} | {share:.0%} |")
            every += defects
        print(f"| {name} | all | {len(every)} | | {sharing(sources, every) / len(every):.0%} |")


def identifiers(arguments: object) -> list[str]:
    texts = (value for _, value in leaves(arguments) if isinstance(value, str))
    return [text for text in texts if re.fullmatch(r"(?=.*\d)\w{4,}|[A-Z]{6}", text)]


def looks_wrong(item: Item, keys: dict[str, set[str]]) -> bool:
    """An unknown argument name, an id that appeared nowhere earlier, or a call repeated at once."""
    seen = as_text(item.query)
    for message in item.response:
        for call in message.tool_calls:
            if not set(call.arguments) <= keys[call.name]:
                return True
            if any(value not in seen for value in identifiers(call.arguments)):
                return True
        seen += message.content
    return any((a.name, a.arguments) == (b.name, b.arguments) for a, b in pairwise(item.tool_calls))


def calls(data: Path) -> None:
    runs = axcal.load_dataset("tau-bench", source=data).items
    keys = defaultdict(set)
    for call in (call for run in runs for call in run.tool_calls):
        keys[call.name].update(call.arguments)
    good = good_items("tau-bench", data)
    variants = axcal.degrade(good, dimension="tool_call_accuracy").variants
    defects = [variant for variant in variants if variant.edit.kind == "defect"]
    pools = {"rewarded runs": good, "real failures": [r for r in runs if not r.metadata["reward"]]}
    pools |= {s: [d for d in defects if d.edit.severity == s] for s in SEVERITIES}
    print("| Runs | Number | Caught |\n|---|---|---|")
    for name, pool in pools.items():
        caught = sum(looks_wrong(item, keys) for item in pool)
        print(f"| {name} | {len(pool)} | {caught} ({caught / len(pool):.0%}) |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["words", "calls"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", action="append", choices=SETS)
    args = parser.parse_args()
    if args.what == "words":
        words(args.data, args.set or [*SETS])
    else:
        calls(args.data)
