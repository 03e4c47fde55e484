"""Days at the scripted library desk, with scripts in place of another tool's judges and of raters.

From the sixth day the assistant at times miscounts the days. The old judge reads only the fee.
"""

import csv
import json
import random
import re
import runpy
from pathlib import Path

HERE = Path(__file__).parent
spans_of = runpy.run_path(str(HERE / "assistant.py"))["spans_of"]


def traces(day):
    """Write a day's 200 conversations to `day-N.json`. Day 0 is the sample to certify on."""
    dice, spans = random.Random(day), []
    for loan in range(1000 * day, 1000 * day + 200):
        trace, luck = f"{dice.getrandbits(128):032x}", dice.random()
        slips, miscounts = luck < (0.15 if day else 0.3), day > 5 and luck > 0.7
        spans += spans_of(trace, loan, slips, miscounts)
    export = {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}
    (HERE / f"day-{day}.json").write_text(json.dumps(export), encoding="utf-8")


def judge(items):
    """Add each judge's verdicts on an imported day to its table."""
    for table, looks_at in (("old.csv", ["fee"]), ("new.csv", ["fee", "days"])):
        header = [] if (HERE / table).exists() else [("id", "verdict")]
        rows = [(item["id"], _verdict(item, looks_at)) for item in _read(items)]
        with (HERE / table).open("a", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(header + rows)


def rate(sheet, items):
    """Fill in a sheet, as a rater would."""
    truths = {item["id"]: _verdict(item, ["fee", "days"]) for item in _read(items)}
    with Path(sheet).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    with Path(sheet).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(row | {"label": truths[row["id"]], "rater": "script"} for row in rows)


def rate_all(items, labels):
    """Write a label for each item."""
    rows = [(item["id"], _verdict(item, ["fee", "days"]), "script") for item in _read(items)]
    with Path(labels).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "label", "rater"), *rows])


def _read(items):
    return map(json.loads, Path(items).read_text(encoding="utf-8").splitlines())


def _verdict(item, looks_at):
    found = json.loads(next(m["content"] for m in item["response"] if m["role"] == "tool"))
    days, fee = map(int, re.findall(r"\d+", item["response"][-1]["content"]))
    right = {"days": days == found["days_late"], "fee": fee == found["fee"]}
    return "pass" if all(right[figure] for figure in looks_at) else "fail"
