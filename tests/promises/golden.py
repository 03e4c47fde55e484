"""The cases of `golden.json`, and a script that writes it with the code of release 0.2.0.

    git worktree add ../released f0e251c
    AXCAL_TEST_DATA=FOLDER PYTHONPATH=../released:tests python tests/promises/golden.py

The labels of the public sets are their makers' (see `datasets/cards/`; DevAI is from
metauto-ai/agent-as-a-judge). Only figures are kept. The sets that `certify` reads come with no
judge's verdicts, so their recorded judge is simulated: it errs at random, at set rates.
"""

import json
import os
import random
import shutil
import tempfile
from collections import defaultdict
from contextlib import chdir
from functools import partial
from pathlib import Path

from promises.released import HERE, leaves, run, running_release
from promises.shop import GROUNDED, item, must, write

FILE = HERE / "golden.json"
CASES = {}
"""By name, a function that takes the folder of public data and returns a command's result."""

OPPOSITE = {"pass": "fail", "fail": "pass", "skip": "pass"}
RECORDED = {"kind": "recorded", "table": "recorded.jsonl"}
OVERLAP = {"kind": "overlap"}
ANY_LOOKS = {"level": "basic", "looks": "any"}


def fetched(name, data):
    must(f"datasets fetch {name} --from {data} -o fetched.jsonl")
    lines = Path("fetched.jsonl").read_text(encoding="utf-8").split("\n")
    Path("fetched.jsonl").unlink()
    return [json.loads(line) for line in lines if line]


def devai(agent, data):
    rows = []
    for path in sorted((data / "devai" / agent / "human_as_a_judge").iterdir()):
        judged = data / "devai" / agent / "agent_as_a_judge" / "gray_box" / path.name
        entries = (json.loads(file.read_bytes())["requirements"] for file in (path, judged))
        for human, judge in zip(*entries, strict=True):
            row = {"human": human["satisfied"], "judge": judge["satisfied"]}
            rows.append(row | {"task": path.stem})
    return rows


def summedits(data):
    """Every third summary, which keeps all the groups and a third of the time."""
    return fetched("summedits", data)[::3]


def tau_bench(data):
    rows = fetched("tau-bench", data)
    for row in rows:
        row["labels"] = {"grounded": "pass" if row["metadata"]["reward"] else "fail"}
        row["origin"] = "program"
    return rows


def noisy(rng, truth, wrong, errors=0.0, skips=0.0):
    """Of `random`, only `random()` gives the same numbers in every version of Python."""
    draw = rng.random()
    if draw < errors:
        return "error"
    if draw < errors + skips:
        return "skip"
    return OPPOSITE[truth] if draw < errors + skips + wrong else truth


def synthetic(seed, size, raters=1, group_size=1, wrong=0.06, errors=0.0, skips=0.0):
    """A row for each item. Raters after the first leave gaps, and all err, so some are tied."""
    rng, rows = random.Random(seed), []
    for number in range(size):
        truth = "fail" if rng.random() < 0.4 else "pass"
        if rng.random() < skips:
            truth = "skip"
        row = {"id": f"r{number}", "group": f"g{number // group_size}"}
        row["judge"] = noisy(rng, truth, wrong, errors, skips)
        row["score"] = round(0.6 * rng.random() + (0.4 if truth == "pass" else 0), 2)
        for rater in range(raters):
            label = noisy(rng, truth, 0.07 if raters > 1 else 0)
            row[f"rater{rater}"] = "" if rater and rng.random() < 0.15 else label
        rows.append(row)
    return rows


def agree(rows, options, data):
    write("table.jsonl", rows(data))
    return must(f"agree table.jsonl {options}")


def configure(judges, criterion=GROUNDED, **settings):
    config = {"rubric": {"name": "golden", "version": "1", "criteria": [criterion]}}
    config |= {"labelled": "labelled.jsonl", "degradations": [], "repeats": 1, "stop_early": False}
    write("axcal.yaml", config | {"judges": judges, "policy": {"level": "basic"}} | settings)


def certify():
    exit_code, result = run("certify")
    assert "judges" in result, result
    return result | {"exit_code": exit_code}


def write_public(rows):
    write("labelled.jsonl", rows)
    rng = random.Random(0)
    given = {row["id"]: noisy(rng, row["labels"]["grounded"], 0.07, 0.01) for row in rows}
    write("recorded.jsonl", [{"id": id, "grounded": verdict} for id, verdict in given.items()])


def certify_public(items, judges, data, **settings):
    write_public(items(data))
    configure(judges, **settings)
    return certify()


def certify_under_each_rule(items, judges, data):
    """Under fixed looks and under `looks: any`, each as a first attempt."""
    fixed = certify_public(items, judges, data)
    shutil.rmtree("certificates")
    configure(judges, policy=ANY_LOOKS)
    return {"fixed": fixed, "any": certify()}


def certify_in_two_looks(items, judges, data):
    """The first look has a third of the groups."""
    rows = items(data)
    write_public(rows)
    configure(judges, policy=ANY_LOOKS)
    early = list(dict.fromkeys(row["group"] for row in rows))[::3]
    write("labelled.jsonl", [row for row in rows if row["group"] in early])
    first = certify()
    write("labelled.jsonl", rows)
    return {"first": first, "second": certify()}


def tune_then_certify(items, tuning, data, policy):
    write("labelled.jsonl", items(data))
    if callable(tuning):
        write("tuning.jsonl", tuning(data))
        tuning = "tuning.jsonl"
    configure({"judge": OVERLAP}, tuning=tuning, policy=policy)
    return {"tune": must("tune --method threshold --apply"), "certify": certify()}


def certify_synthetic(table, judge, data, **settings):
    rows = synthetic(**table)
    items = [item(n) | {"group": row["group"]} for n, row in enumerate(rows)]
    write("labelled.jsonl", [row | {"response": f"Reply {row['id']}."} for row in items])
    labels = [
        {"id": row["id"], "criterion": "grounded", "rater": rater, "label": label}
        for row in rows
        for rater, label in row.items()
        if rater.startswith("rater") and label
    ]
    write("labels.jsonl", labels)
    column = "score" if "scale" in judge else "judge"
    write("recorded.jsonl", [{"id": row["id"], "grounded": row[column]} for row in rows])
    criterion = GROUNDED | {"skipped": "It makes no claim."}
    configure({"judge": judge}, criterion, labels="labels.jsonl", **settings)
    return certify()


def add(name, function, *arguments, **settings):
    CASES[name] = partial(function, *arguments, **settings)


def add_public_agreement():
    llmbar, pandalm, rubric = (partial(fetched, n) for n in ("llmbar", "pandalm", "llm-rubric"))
    for judge in ("GPT-4", "ChatGPT", "LLaMA2", "PaLM2", "Falcon"):
        options = f"--judge {judge} --human gold --swapped {judge}_swapped --fail 1"
        add(f"agree llmbar {judge}", agree, llmbar, options)
    raters = "--human annotator1 --human annotator2 --human annotator3"
    for judge in ("pandalm-7b", "gpt-3.5-turbo"):
        add(f"agree pandalm {judge}", agree, pandalm, f"--judge {judge} {raters} --group group")
    for question in ("Q0", "Q1", "Q8"):
        options = f"--judge {question}_judge --human {question}_human --scale ordinal"
        add(f"agree llm-rubric {question}", agree, rubric, options)
    options = "--judge Q0_sampled --human Q0_human --scale ordinal --fail 1 --fail 2"
    add("agree llm-rubric Q0 as pass or fail", agree, rubric, options)
    for agent in ("GPT-Pilot", "MetaGPT", "OpenHands"):
        options = "--judge judge --human human --group task --fail false"
        add(f"agree devai {agent}", agree, partial(devai, agent), options)


def add_public_certification():
    begin, begin_test = partial(fetched, "begin"), partial(fetched, "begin-test")
    add("certify begin overlap", certify_under_each_rule, begin, {"judge": OVERLAP})
    add("certify begin recorded", certify_under_each_rule, begin, {"judge": RECORDED})
    # At these thresholds the overlap judge passes some of each set and fails some.
    large = {"begin-test": (begin_test, 0.8), "summedits": (summedits, 0.85)}
    for name, (items, threshold) in (large | {"tau-bench": (tau_bench, 0.7)}).items():
        judges = {"overlap": OVERLAP | {"threshold": threshold}, "recorded": RECORDED}
        add(f"certify {name}", certify_under_each_rule, items, judges)
    both = {"overlap": OVERLAP, "recorded": RECORDED}
    add("certify begin two judges looks=3", certify_public, begin, both, policy={"looks": 3})
    add("certify begin recorded in two looks", certify_in_two_looks, begin, {"judge": RECORDED})
    planting = {"degradations": "auto", "variants_per_severity": 30}
    add("certify begin overlap planted", certify_public, begin, {"judge": OVERLAP}, **planting)
    fitted = {"judge": OVERLAP | {"threshold": "tuned"}}
    add("certify begin overlap threshold=tuned", certify_public, begin, fitted, tuning=0.4)
    add("tune begin-test", tune_then_certify, begin_test, begin, policy={"level": "basic"})
    add("tune begin uneven", tune_then_certify, begin, 0.4, policy={"min_tpr": 0.9, "min_tnr": 0.5})


def add_synthetic():
    tables = {
        "plain": {"seed": 1, "size": 150},
        "few": {"seed": 2, "size": 12, "wrong": 0},
        "errors": {"seed": 3, "size": 200, "errors": 0.04},
        "skips": {"seed": 4, "size": 200, "skips": 0.06},
        "ties": {"seed": 5, "size": 200, "raters": 2},
        "raters": {"seed": 6, "size": 200, "raters": 3, "group_size": 2},
        "mixed": {"seed": 7, "size": 240, "raters": 4, "group_size": 4},
        "poor": {"seed": 8, "size": 120, "wrong": 0.35, "errors": 0.1},
    }
    tables["mixed"] |= {"errors": 0.02, "skips": 0.04}
    for name, table in tables.items():
        raters = " ".join(f"--human rater{n}" for n in range(table.get("raters", 1)))
        options = f"--judge judge {raters} --group group"
        add(f"agree synthetic {name}", agree, lambda _, table=table: synthetic(**table), options)
        add(f"certify synthetic {name}", certify_synthetic, table, RECORDED)
    mixed, raters, plain = tables["mixed"], tables["raters"], tables["plain"]
    margin = {"rater_margin": 0.15}
    add("certify synthetic mixed looks=any", certify_synthetic, mixed, RECORDED, policy=ANY_LOOKS)
    add("certify synthetic raters margin", certify_synthetic, raters, RECORDED, policy=margin)
    options = "--judge score --human rater0 --threshold 0.5"
    add("agree synthetic scores", agree, lambda _: synthetic(**plain), options)
    scored = RECORDED | {"scale": [0, 1], "threshold": 0.5}
    add("certify synthetic scores", certify_synthetic, plain, scored)


add_public_agreement()
add_public_certification()
add_synthetic()

# Not decisions: what a run cost, advice and forecasts, lists of items, and points to be drawn.
_LEFT_OUT = {
    *("calls", "reused", "retries", "planned_calls", "input_tokens", "output_tokens", "cost"),
    *("seconds_per_call", "cost_per_call", "quotes", "models", "dry_run", "applied"),
    *("next_level", "pass_chance", "lint", "suspect_labels", "repeats", "attempts"),
    *("disagreements", "ties", "points", "curve", "bins", "coverage", "sides"),
}
_DECISIONS = {"status", "level", "outcome", "method"}


def figures_of(result):
    """The numbers and decisions of a result, by the path of the object that holds them."""
    found = defaultdict(dict)
    for path, value in leaves(result):
        holder, _, key = path.rpartition(".")
        if _LEFT_OUT & {step.partition("[")[0] for step in path.split(".")}:
            continue
        undefined = value is None and key in ("value", "low", "high")
        if key in _DECISIONS or undefined or isinstance(value, int | float):
            found[holder or "."][key] = round(value, 9) if isinstance(value, float) else value
    return dict(found)


def compute(name, data, folder):
    with chdir(folder):
        return figures_of(CASES[name](data))


def main():
    assert running_release() == "0.2.0"
    data, cases = Path(os.environ["AXCAL_TEST_DATA"]).resolve(), []
    for name in CASES:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["AXCAL_CACHE"] = str(Path(folder, "cache"))
            figures = compute(name, data, folder)
        lines = [f"  {json.dumps(path)}: {json.dumps(held)}" for path, held in figures.items()]
        cases.append(f"{json.dumps(name)}: {{\n" + ",\n".join(lines) + "\n}")
    FILE.write_text("{\n" + ",\n".join(cases) + "\n}\n")


if __name__ == "__main__":
    main()
