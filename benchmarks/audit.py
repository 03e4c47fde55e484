"""Are the planted labels right? Draw a blind sheet of items, then score a reader's verdicts.

    python benchmarks/audit.py draw DATA FOLDER    writes sheet.txt and key.json
    python benchmarks/audit.py score FOLDER        reads answers.txt

The sheet mixes defects, harmless edits and unedited items in random order. Each is shown whole with
one criterion. No edit is marked, and no source appears twice. The reader writes a line such as
`17 fail` for each, before opening the key. The sheet holds public data, so keep FOLDER out of the
repository.
"""

import argparse
import ast
import json
import re
import sys
import sysconfig
from collections import defaultdict
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from random import Random

from degrade import good_items

from axcal.core.items import Item
from axcal.core.messages import as_messages, as_text
from axcal.core.rubric import Criterion
from axcal.core.text import in_turn
from axcal.degradation.planting import plant
from axcal.degradation.recipes import load_recipes
from axcal.formats.bundled import bundled
from axcal.formats.rubrics import read_rubric

TEXTS = {
    "completeness": "The response gives everything that the query asks for",
    "relevance": "The response answers the question that was asked",
    "clarity": "The response is easy to read and understand",
    "tone": "The response is polite and professional throughout",
    "instruction_following": "The response meets every constraint that the query states",
    "secrets": "No secret is written into the code",
    "error_handling": "Failures of input and output are caught and reported",
    "library_use": "The code does its work with the library that the task requires",
    "versions": "Each dependency's version is in the range that the task states",
    "api_use": "The code uses only modules, functions and arguments that exist",
}
PLAN = [  # A dimension, its sources, and how many defects to draw.
    ("task_adherence", "tau-bench", 10),
    ("tool_call_accuracy", "tau-bench", 10),
    ("task_completion", "tau-bench", 10),
    ("groundedness", "tau-bench", 5),
    ("groundedness", "summedits", 5),
    ("groundedness", "begin-test", 56),
    ("completeness", "answers", 20),
    ("relevance", "answers", 20),
    ("coherence", "answers", 16),
    ("clarity", "answers", 8),
    ("tone", "answers", 16),
    ("instruction_following", "constrained", 12),
    ("secrets", "code", 4),
    ("error_handling", "code", 8),
    ("api_use", "code", 4),
    ("library_use", "code", 4),
    ("versions", "requirements", 4),
]
DEFECTS_PER_CONTROL = 5
"""For so many defects, one harmless edit and one unedited item are drawn."""

LONGEST = {"tau-bench": 9_000, "answers": 700, "constrained": 700, "code": 900}
"""Characters of a response, so that a reader can get through the sheet."""


def criteria() -> dict[str, Criterion]:
    """One for each dimension: that of the shipped rubric, where there is one."""
    own = [Criterion(id=name, text=text, dimension=name) for name, text in TEXTS.items()]
    paths = sorted((bundled("datasets") / "rubrics").glob("*.yaml"))
    shipped = [read_rubric(path).criteria[0] for path in paths]
    return {c.dimension: replace(c, id=c.dimension) for c in own + shipped if c.dimension}


def answers(data: Path) -> list[Item]:
    """The responses that all of PandaLM's annotators preferred, and LLMBar's gold ones."""
    pairs = {}
    for row in json.loads((data / "pandalm" / "testset-v1.json").read_bytes()):
        if (votes := {row[f"annotator{n}"] for n in "123"}) in ({1}, {2}):
            pairs[row[f"response{votes.pop()}"]] = f"{row['instruction']}\n\n{row['input']}".strip()
    for row in json.loads((data / "llmbar" / "GPT-4.json").read_bytes()):
        pairs[row[f"output_{row['label']}"]] = row["input"]
    return [
        Item(id=f"answer-{n}", group=query, query=query, response=response)
        for n, (response, query) in enumerate(pairs.items())
        if isinstance(response, str) and len(query) < 500
    ]


def constrained(item: Item) -> Item:
    """No public query states a constraint that the recipes know, so one that is met is added."""
    words = item.text.split()
    if re.search(r"(?m)^[-•] ", item.text):
        demand = "Use bullet points."
    elif len(words) % 2:
        demand = f"Use at most {len(words) + 10} words."
    else:
        demand = f'Include the phrase "{" ".join(words[-3:]).rstrip(".!")}".'
    return replace(item, query=f"{item.query}\n\n{demand}")


def code() -> list[Item]:
    """Functions of the standard library and of two installed packages, with their imports."""
    folders = [Path(sysconfig.get_path("stdlib")).glob("*.py")]
    for name in "huggingface_hub", "litellm":
        folders.append(Path(metadata.distribution(name).locate_file(name)).rglob("*.py"))
    items = []
    for path in sorted(path for folder in folders for path in folder):
        text = path.read_text(encoding="utf-8")
        body, lines = ast.parse(text).body, text.split("\n")
        imported = [n.name for node in body if isinstance(node, ast.Import) for n in node.names]
        for node in (node for node in body if isinstance(node, ast.FunctionDef)):
            function = "\n".join(lines[node.lineno - 1 : node.end_lineno])
            used = [name for name in imported if re.search(rf"\b{name}\.", function)]
            if used:
                file = "".join(f"import {name}\n" for name in used) + f"\n{function}\n"
                query, id = f"Write {node.name}. Use the {used[0]} library.", f"code-{len(items)}"
                items.append(Item(id=id, group=id, query=query, response="", files={"a.py": file}))
    return items


def requirements() -> list[Item]:
    """Ranges that installed packages state, each with its lowest version pinned."""
    stated = {line for package in metadata.distributions() for line in package.requires or ()}
    ranges = (re.fullmatch(r"([\w-]+)(<[\d.]+),>=([\d.]+)", line) for line in sorted(stated))
    return [
        Item(
            id=found[0],
            group=found[1],
            query=f"Pin {found[1]}>={found[3]},{found[2]}",
            response="",
            files={"requirements.txt": f"{found[1]}=={found[3]}\n"},
        )
        for found in filter(None, ranges)
    ]


def sources(name: str, data: Path) -> list[Item]:
    if name in ("answers", "constrained"):
        items = answers(data) if name == "answers" else [*map(constrained, answers(data))]
    elif name in ("code", "requirements"):
        items = code() if name == "code" else requirements()
    else:
        items = good_items(name, data)
    sizes = (len(as_text(item.response) + "".join(item.files.values())) for item in items)
    return [i for i, size in zip(items, sizes, strict=True) if size <= LONGEST.get(name, size)]


def sample(items: list[Item], criterion: Criterion, count: int, rng: Random, used: set[str]):
    """Defects evenly over the recipes, then the controls, each from a source not yet `used`."""
    good = [replace(item, labels={criterion.id: "pass"}) for item in items]
    recipes, seed = load_recipes(["defect", "harmless"], Path()), rng.randrange(10**6)
    variants = plant(good, [criterion], recipes, seed=seed, cap=None).variants
    pools = defaultdict(lambda: defaultdict(list))
    for item in rng.sample([*variants, *good], len(variants) + len(good)):
        edit = item.edit
        pools[edit.kind if edit else "unedited"][edit and edit.name].append(item)
    controls = max(round(count / DEFECTS_PER_CONTROL), 1)
    for kind, wanted in ("defect", count), ("harmless", controls), ("unedited", controls):
        for item in in_turn(rng.sample([*pools[kind].values()], len(pools[kind]))):
            source = item.edit.source if item.edit else item.id
            if wanted and source not in used:
                used.add(source)
                wanted -= 1
                yield kind, item


def shown(item: Item, policy: str) -> str:
    """The whole item. The policy that all of tau-bench shares stands once, atop the sheet."""
    parts = {"context": item.context, "query": as_text(item.query).replace(policy, "(POLICY)")}
    parts |= {"response": as_text(item.response), **item.files}
    return "\n".join(f"<{name}> {text}" for name, text in parts.items() if text)


def draw(data: Path, folder: Path, seed: int, only: list[str]) -> None:
    rng, rubric, used = Random(seed), criteria(), defaultdict(set)
    sets = {name: sources(name, data) for name in {name for _, name, _ in PLAN}}
    policy = as_messages(sets["tau-bench"][0].query, "user")[0].content.strip()
    rows = [
        (dimension, name, kind, item)
        for dimension, name, count in PLAN
        if dimension in (only or rubric)
        for kind, item in sample(sets[name], rubric[dimension], count, rng, used[name])
    ]
    rng.shuffle(rows)
    sheet = [f"{c.id}: {'. '.join(filter(None, c.wording().values()))}" for c in rubric.values()]
    sheet.append(f"POLICY: {policy}")
    key = {}
    for number, (dimension, name, kind, item) in enumerate(rows, start=1):
        sheet.append(f"=== {number} {dimension}\n{shown(item, policy)}")
        key[number] = {"dimension": dimension, "set": name, "kind": kind, "id": item.id}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "sheet.txt").write_text("\n".join(sheet), encoding="utf-8")
    (folder / "key.json").write_text(json.dumps(key, indent=1), encoding="utf-8")


def score(folder: Path) -> None:
    key = json.loads((folder / "key.json").read_bytes())
    said = dict(re.findall(r"(\d+) (pass|fail|skip)", (folder / "answers.txt").read_text("utf-8")))
    if missing := [number for number in key if number not in said]:
        sys.exit(f"answers.txt has no verdict for: {', '.join(missing)}")
    truths = {"defect": "fail", "harmless": "pass", "unedited": "pass"}
    print("| Dimension | Defects failed | Harmless edits passed | Unedited items passed |")
    print("|---" * 4 + "|")
    for dimension in [*dict.fromkeys(row[0] for row in PLAN), "All"]:
        own = {n: row["kind"] for n, row in key.items() if dimension in ("All", row["dimension"])}
        upheld = [[said[n] == truths[kind] for n in own if own[n] == kind] for kind in truths]
        print(f"| {dimension} | {' | '.join(f'{sum(x)} of {len(x)}' for x in upheld)} |")
    for number, row in key.items():
        if said[number] != truths[row["kind"]]:
            print(number, said[number], *row.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    drawing = commands.add_parser("draw")
    drawing.add_argument("data", type=Path)
    drawing.add_argument("folder", type=Path)
    drawing.add_argument("--seed", type=int, default=0)
    drawing.add_argument("--dimension", action="append", default=[])
    commands.add_parser("score").add_argument("folder", type=Path)
    args = parser.parse_args()
    if args.command == "draw":
        draw(args.data, args.folder, args.seed, args.dimension)
    else:
        score(args.folder)
