"""How many good items get a defect, and how the cost of degrading grows with their size.

python benchmarks/degrade.py coverage DATA
python benchmarks/degrade.py scaling
python benchmarks/degrade.py calls
"""

import argparse
import json
import time
import timeit
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import axcal
from axcal.core.items import Item
from axcal.core.messages import Message, ToolCall
from axcal.formats.bundled import bundled
from axcal.formats.items import read_items, write_items

PUBLIC = ("begin", "summedits", "tau-bench")


def good_items(name: str, data: Path) -> list[Item]:
    """What people passed; of tau-bench, the rewarded runs; of the rest, everything."""
    if name == "starter":
        return read_items(bundled("datasets") / "starter" / "good.jsonl").items
    items = axcal.load_dataset(name, source=data).items
    if name == "tau-bench":
        return [item for item in items if item.metadata["reward"] == 1]
    return [item for item in items if "pass" in item.labels.values()]


def coverage(data: Path) -> None:
    print("| Data | Good items | Dimension | Defects | Items with one | With a subtle one |")
    print("|---" * 6 + "|")
    rows = [(name, "groundedness") for name in (*PUBLIC, "starter")]
    rows += [("tau-bench", d) for d in ("task_completion", "task_adherence", "tool_call_accuracy")]
    for name, dimension in rows:
        items = good_items(name, data)
        made = axcal.degrade(items, dimension=dimension)
        some, subtle = made.sources_with_defect / len(items), made.sources_with_subtle / len(items)
        counts = f"{made.kinds['defect']:,} | {some:.0%} | {subtle:.0%}"
        print(f"| {name} | {len(items)} | {dimension} | {counts} |")


def scaling(dimension: list[str]) -> None:
    """From file to file. Every copy of a starter item has its own text, so no cache serves it."""
    starter = [item for item in good_items("starter", Path()) if isinstance(item.response, str)]
    axcal.degrade(starter)
    seconds = {}
    with TemporaryDirectory() as folder:
        for size in (1_000, 10_000):
            items = [
                replace(
                    item,
                    id=str(n),
                    group=str(n),
                    context=f"{item.context} This is case C{size}x{n}.",
                    response=f"{item.response} Your case is C{size}x{n}.",
                )
                for n in range(size)
                for item in [starter[n % len(starter)]]
            ]
            write_items(Path(folder, "good.jsonl"), items)
            start = time.process_time()
            made = axcal.degrade(
                Path(folder, "good.jsonl"), dimension=dimension, output=Path(folder, "out.jsonl")
            ).to_dict()["variants"]
            seconds[size] = time.process_time() - start
            print(f"{size:,} items: {made:,} variants in {seconds[size]:.1f} s of CPU")
    print(f"ratio {seconds[10_000] / seconds[1_000]:.1f}")


def calls() -> None:
    """One run of look-ups, each of which names the next record."""
    seconds = {}
    for size in (10, 100, 1_000, 10_000):
        turns = []
        for n in range(size):
            call = ToolCall(f"c{n}", "get_order", {"order_id": f"A-{size}{n:05}"})
            result = json.dumps({"status": "open", "next": f"A-{size}{n + 1:05}"})
            turns += [Message("assistant", "", (call,)), Message("tool", result, (), call.id)]
        answer = Message("assistant", "All of the orders are open.")
        item = Item(query=f"Check the orders from A-{size}00000.", response=(*turns, answer))
        run = partial(axcal.degrade, [item])
        seconds[size] = min(timeit.repeat(run, timer=time.process_time, number=1, repeat=2))
        ratio = f", {seconds[size] / seconds[size // 10]:.1f} times as long" if size > 10 else ""
        print(f"{size:,} calls: {seconds[size]:.2f} s of CPU{ratio}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("coverage").add_argument("data", type=Path)
    commands.add_parser("scaling").add_argument("--dimension", action="append", default=[])
    commands.add_parser("calls")
    args = parser.parse_args()
    if args.command == "coverage":
        coverage(args.data)
    elif args.command == "calls":
        calls()
    else:
        scaling(args.dimension)
