"""Are the planted labels right? Draw a blind sheet of variants, then score a reader's answers.

    python benchmarks/audit.py draw DATA FOLDER    writes sheet.jsonl, full.jsonl and key.json
    python benchmarks/audit.py score FOLDER        reads answers.jsonl

The reader sees a criterion and an edit, takes the item as it was to pass, and says what the edited
item deserves: one line `{"n": 1, "verdict": "pass" | "fail" | "skip", "natural": true}` for each
row. `natural` says whether a model or a person might have written it. The sheet holds excerpts;
full.jsonl has the whole items. Both hold public data, so keep FOLDER out of the repository.
"""

import argparse
import json
import sys
from collections import defaultdict
from dataclasses import replace
from difflib import unified_diff
from itertools import chain, zip_longest
from os.path import commonprefix
from pathlib import Path
from random import Random

from degrade import PUBLIC, good_items

from axcal.core.items import Item
from axcal.core.messages import as_messages, as_text
from axcal.core.rubric import Criterion
from axcal.degradation.operators.text.vocabulary import stems
from axcal.degradation.planting import plant
from axcal.degradation.recipes import load_recipes
from axcal.formats.bundled import bundled
from axcal.formats.rubrics import read_rubric
from axcal.formats.tables.writing import write_table

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support import code_items, text_items

QUOTAS = {"defect": 204, "harmless": 68, "disguise": 16, "inapplicable": 12}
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
SKIPS = {"versions": "The code declares no dependencies"}
CODE = ("secrets", "error_handling", "library_use", "versions", "api_use")


def criteria() -> dict[str, Criterion]:
    """One for each dimension: that of the shipped rubric, where there is one."""
    own = [Criterion(id=d, text=t, dimension=d, skipped=SKIPS.get(d, "")) for d, t in TEXTS.items()]
    paths = sorted((bundled("datasets") / "rubrics").glob("*.yaml"))
    shipped = [read_rubric(path).criteria[0] for path in paths]
    return {c.dimension: replace(c, id=c.dimension) for c in own + shipped}


def in_turn(lists):
    """The first of each list, then the second of each, and so on."""
    return [entry for entry in chain.from_iterable(zip_longest(*lists)) if entry is not None]


def sample(data: Path, seed: int) -> list[tuple[str, Item, Item, Criterion]]:
    """Equally many variants of each recipe of a kind, from all the sets where it applies."""
    rng, rubric = Random(seed), criteria()
    sets = {name: good_items(name, data) for name in (*PUBLIC, "starter")}
    sets |= {"code samples": code_items.ITEMS, "text samples": text_items.ITEMS}
    pools = {kind: defaultdict(lambda: defaultdict(list)) for kind in QUOTAS}
    for name, items in sets.items():
        sources = {item.id: replace(item, labels=_good_for(item, rubric)) for item in items}
        recipes = load_recipes("auto", Path())
        variants = plant(
            [*sources.values()], [*rubric.values()], recipes, seed=seed, cap=12
        ).variants
        for variant in rng.sample(variants, len(variants)):
            edit = variant.edit
            asked = [c for c, t in variant.labels.items() if t != "pass" or edit.kind == "harmless"]
            row = (name, sources[edit.source], variant, rubric[rng.choice(asked)])
            pools[edit.kind][edit.name][name].append(row)
    rows = []
    for kind, quota in QUOTAS.items():
        by_recipe = [in_turn(rng.sample([*s.values()], len(s))) for s in pools[kind].values()]
        rows += in_turn(rng.sample(by_recipe, len(by_recipe)))[:quota]
    return rng.sample(rows, len(rows))


def _good_for(item: Item, rubric: dict[str, Criterion]) -> dict[str, str]:
    names = [name for name in rubric if (name in CODE) == bool(item.files)]
    agentic = ("tool_call_accuracy", "task_completion", "task_adherence")
    return {name: "pass" for name in names if item.tool_calls or name not in agentic}


def excerpt(source: Item, variant: Item, criterion: Criterion) -> dict[str, str]:
    """The criterion, the edit as a diff, and the passages of the source nearest to it."""
    old, new = _lines(source), _lines(variant)
    diff = list(unified_diff(old, new, n=12 if len("".join(old)) < 1500 else 2, lineterm=""))[2:]
    changed = [line for line in diff if line[0] in "+-"]
    query = as_messages(source.query, "user")
    rules = tuple(message for message in query if message.role == "system")
    row = {
        "criterion": criterion.text + (f". Fails: {criterion.fails}" if criterion.fails else ""),
        "skipped_when": criterion.skipped,
        "rules": _clip(as_text(rules), 520) if criterion.dimension == "task_adherence" else "",
        "reference": source.reference or "",
        "diff": "\n".join(_shortened(diff, changed)),
    }
    asked = _clip(as_text(tuple(m for m in query if m not in rules)), 300, from_end=True)
    row["query"] = "" if asked[-60:] in row["diff"] else asked
    if criterion.dimension in ("groundedness", "tool_call_accuracy"):
        text = source.source if source.tool_calls else source.context or ""
        row["source"] = _nearest(text, f"{variant.edit.before} {' '.join(changed)[:600]}")
    return {key: value for key, value in row.items() if value}


def _lines(item: Item) -> list[str]:
    files = (f"[file {path}]\n{text}" for path, text in item.files.items())
    context = f"[context: {item.context.count(chr(10)) + 1} lines]" if item.context else ""
    asked = as_text(tuple(m for m in as_messages(item.query, "user") if m.role != "system"))
    return "\n".join(filter(None, [context, asked, as_text(item.response), *files])).split("\n")


def _shortened(diff: list[str], changed: list[str]) -> list[str]:
    lines = []
    for line in diff:
        rivals = [other[1:] for other in changed if line[0] in "+-" and other[0] != line[0]]
        same = max((len(commonprefix([line[1:], r])) for r in rivals), default=0)  # noqa: RUF071
        if len(line) > 700 and same > 250:
            line = f"{line[0]}…{line[same - 200 :]}"
        lines.append("@@" if line[:2] == "@@" else _clip(line, 700 if line[0] in "+-" else 200))
    if len(lines) <= 40:
        return lines
    added = [line for line in lines[25:-10] if line[0] == "+"][:5]
    return [*lines[:25], "…", *added, "…", *lines[-10:]]


def _nearest(text: str, edit: str) -> str:
    if len(text) <= 800:
        return text
    pieces = [text[start : start + 260] for start in range(0, len(text), 200)]
    best = sorted(pieces, key=lambda piece: -len(stems(piece) & stems(edit)))[:3]
    return " … ".join(sorted(best, key=pieces.index))


def _clip(text: str, width: int, *, from_end: bool = False) -> str:
    if len(text) <= width:
        return text
    return f"…{text[-width:]}" if from_end else f"{text[:width]}…"


def draw(data: Path, folder: Path, seed: int) -> None:
    rows = dict(enumerate(sample(data, seed), start=1))
    write_table(folder / "sheet.jsonl", ({"n": n} | excerpt(*row[1:]) for n, row in rows.items()))
    write_table(folder / "full.jsonl", ({"n": n} | row[2].content() for n, row in rows.items()))
    key = {
        n: {"set": name, "truth": variant.labels[criterion.id]}
        | {field: getattr(variant.edit, field) for field in ("name", "kind", "severity")}
        for n, (name, _, variant, criterion) in rows.items()
    }
    (folder / "key.json").write_text(json.dumps(key, indent=1), encoding="utf-8")
    print(f"{len(key)} variants of {len({row['name'] for row in key.values()})} recipes")


def score(folder: Path) -> None:
    key = json.loads((folder / "key.json").read_text(encoding="utf-8"))
    lines = (folder / "answers.jsonl").read_text(encoding="utf-8").splitlines()
    answers = {str(answer["n"]): answer for answer in map(json.loads, filter(None, lines))}
    if missing := sorted(key.keys() - answers.keys(), key=int):
        sys.exit(f"answers.jsonl has no answer for: {', '.join(missing)}")
    tables = defaultdict(lambda: defaultdict(list))
    for n, row in key.items():
        tables["Kind"][row["kind"]].append(n)
        tables["Recipe with a miss"][row["name"]].append(n)
        if row["kind"] == "defect":
            tables["Severity"][row["severity"]].append(n)
    for title in ("Kind", "Severity", "Recipe with a miss"):
        print(f"\n| {title} | Read | Label upheld | Natural | Missed rows |\n" + "|---" * 5 + "|")
        for name, rows in sorted(tables[title].items()):
            missed = [n for n in rows if answers[n]["verdict"] != key[n]["truth"]]
            natural = sum(answers[n].get("natural") is True for n in rows)
            if missed or title != "Recipe with a miss":
                upheld = f"{len(rows) - len(missed)} ({1 - len(missed) / len(rows):.1%})"
                print(f"| {name} | {len(rows)} | {upheld} | {natural} | {' '.join(missed)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    drawing = commands.add_parser("draw")
    drawing.add_argument("data", type=Path)
    drawing.add_argument("folder", type=Path)
    drawing.add_argument("--seed", type=int, default=0)
    commands.add_parser("score").add_argument("folder", type=Path)
    args = parser.parse_args()
    if args.command == "draw":
        draw(args.data, args.folder, args.seed)
    else:
        score(args.folder)
