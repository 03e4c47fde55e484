"""Are the planted labels right? Draw a blind sheet of variants, then score a reader's answers.

    python benchmarks/audit.py draw DATA FOLDER    writes sheet.jsonl, full.jsonl and key.json
    python benchmarks/audit.py score FOLDER        reads answers.jsonl

The reader sees a criterion and an edit, marked as ⟦before→after⟧, takes the item as it was to
pass, and says what the edited item deserves: one line `{"n": 1, "verdict": "pass" | "fail" |
"skip", "natural": true}` for each row. `natural` says whether a model or a person might have
written it. The sheet holds excerpts; full.jsonl has the whole items. Both hold public data, so keep
FOLDER out of the repository.
"""

import argparse
import json
import re
import sys
from collections import defaultdict
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import chain, zip_longest
from pathlib import Path
from random import Random

from degrade import PUBLIC, good_items

from axcal.core.items import Item
from axcal.core.messages import as_text
from axcal.core.rubric import Criterion
from axcal.core.text import shorten
from axcal.degradation.operators.text.vocabulary import stems
from axcal.degradation.planting import plant
from axcal.degradation.recipes import load_recipes
from axcal.formats.bundled import bundled
from axcal.formats.rubrics import read_rubric
from axcal.formats.tables.reading import write_table

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support import code_items

QUOTAS = {"defect": 136, "harmless": 56, "disguise": 5, "inapplicable": 3}
"""For each half: the held-out answers, and the sets that the operators were developed on."""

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
AGENT = ("tool_call_accuracy", "task_completion", "task_adherence")


def criteria() -> dict[str, Criterion]:
    """One for each dimension: that of the shipped rubric, where there is one."""
    own = [Criterion(id=d, text=t, dimension=d, skipped=SKIPS.get(d, "")) for d, t in TEXTS.items()]
    paths = sorted((bundled("datasets") / "rubrics").glob("*.yaml"))
    shipped = [read_rubric(path).criteria[0] for path in paths]
    return {c.dimension: replace(c, id=c.dimension) for c in own + shipped if c.dimension}


def in_turn(lists):
    """The first of each list, then the second of each, and so on."""
    return [entry for entry in chain.from_iterable(zip_longest(*lists)) if entry is not None]


def sample(sets: dict[str, list[Item]], seed: int) -> list[tuple[str, Item, Item, Criterion]]:
    """Equally many variants of each recipe of a kind, from all the sets where it applies."""
    rng, rubric, recipes = Random(seed), criteria(), load_recipes("auto", Path())
    pools = {kind: defaultdict(lambda: defaultdict(list)) for kind in QUOTAS}
    for name, items in sets.items():
        sources = {i.id: replace(i, labels=_good_for(name, i, rubric)) for i in items}
        variants = plant(
            [*sources.values()], [*rubric.values()], recipes, seed=seed, cap=8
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
    return rows


def _good_for(name: str, item: Item, rubric: dict[str, Criterion]) -> dict[str, str]:
    names = [*CODE, "task_completion"] if name == "code" else [c for c in rubric if c not in CODE]
    return {c: "pass" for c in names if item.tool_calls or c not in AGENT}


def excerpt(source: Item, variant: Item, criterion: Criterion) -> dict[str, str]:
    """The criterion, the edit amid its text, and the passages of the source nearest to it."""
    row = {"criterion": criterion.id, "edit": _marked(_whole(source), _whole(variant))}
    if criterion.id not in ("tone", "clarity", "coherence"):
        asked = as_text(variant.query).rpartition("[user] ")[2]
        row["query"] = "" if asked[-30:] in row["edit"] else shorten(asked, 200)
    if criterion.id == "groundedness":
        text = variant.source if variant.tool_calls else variant.context or ""
        row["source"] = _nearest(text, row["edit"])
    return {key: value for key, value in row.items() if value}


def _whole(item: Item) -> list[str]:
    files = (f"[file {path}]\n{text}" for path, text in item.files.items())
    parts = [f"[context] {item.context or ''}", f"[query] {as_text(item.query)}", "[response]"]
    return re.findall(r"\n|[^\n ]+| +(?= )", "\n".join([*parts, as_text(item.response), *files]))


def _marked(old: list[str], new: list[str]) -> str:
    def text(words: list[str]) -> str:
        joined = " ".join(words).replace(" \n ", "\n")
        return joined if len(joined) < 420 else f"{joined[:230]} … {joined[-170:]}"

    groups = SequenceMatcher(None, old, new).get_grouped_opcodes(22)
    hunks = [
        " ".join(
            text(old[a:b]) if tag == "equal" else f"⟦{text(old[a:b])}→{text(new[c:d])}⟧"
            for tag, a, b, c, d in group
        )
        for group in groups
    ]
    return " … ".join(hunks)[:1500]


def _nearest(text: str, edit: str) -> str:
    if len(text) <= 450:
        return text
    pieces = [text[start : start + 220] for start in range(0, len(text), 170)]
    best = sorted(pieces, key=lambda piece: -len(stems(piece) & stems(edit)))[:2]
    return " … ".join(sorted(best, key=pieces.index))


def draw(data: Path, folder: Path, seed: int) -> None:
    known = {name: good_items(name, data) for name in (*PUBLIC, "starter", "news", "markdown")}
    known["code"] = [*code_items.ITEMS, *code_items.TYPED, *code_items.RUNS]
    drawn = sample(known, seed) + sample({"held_out": good_items("held_out", data)}, seed)
    rows = dict(enumerate(Random(seed).sample(drawn, len(drawn)), start=1))
    write_table(folder / "sheet.jsonl", ({"n": n} | excerpt(*row[1:]) for n, row in rows.items()))
    write_table(folder / "full.jsonl", ({"n": n} | row[2].content() for n, row in rows.items()))
    key = {
        n: {"set": name, "truth": variant.labels[criterion.id]}
        | {field: getattr(variant.edit, field) for field in ("name", "kind", "severity")}
        for n, (name, _, variant, criterion) in rows.items()
    }
    (folder / "key.json").write_text(json.dumps(key, indent=1), encoding="utf-8")
    for criterion in criteria().values():
        print(f"{criterion.id}: {'. '.join(filter(None, criterion.wording().values()))}")
    print(f"{len(key)} variants of {len({row['name'] for row in key.values()})} recipes")


def score(folder: Path) -> None:
    key = json.loads((folder / "key.json").read_text(encoding="utf-8"))
    lines = (folder / "answers.jsonl").read_text(encoding="utf-8").splitlines()
    answers = {str(answer["n"]): answer for answer in map(json.loads, filter(None, lines))}
    if missing := sorted(key.keys() - answers.keys(), key=int):
        sys.exit(f"answers.jsonl has no answer for: {', '.join(missing)}")
    for field in ("kind", "severity", "set", "name"):
        print(
            f"\n| By {field} | Read | Label upheld | Natural | Missed rows |\n" + "|---" * 5 + "|"
        )
        for name in sorted({row[field] for row in key.values()} - {None}):
            rows = [n for n in key if key[n][field] == name]
            missed = [n for n in rows if answers[n]["verdict"] != key[n]["truth"]]
            natural = sum(answers[n].get("natural") is True for n in rows)
            if field != "name" or missed or natural < len(rows):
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
