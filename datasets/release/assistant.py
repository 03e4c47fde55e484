"""A scripted library assistant that leaves OpenTelemetry spans, as a traced agent would.

It is no model: it looks a loan up and fills in a sentence, and at times it misstates the fee.
"""

import csv
import json
import random
from pathlib import Path

INSTRUCTIONS = "You are the desk assistant of a library. Take every figure from your tools."
QUESTIONS = ["What do I owe on loan {}?", "Is there a fee on loan {}?", "How late is loan {}?"]
ANSWERS = ["It is {} days late, so the fee is ${}.", "That loan is {} days overdue. You owe ${}."]


def release(path, loans, *, slips, labels=None):
    """Answer a question on each loan, misstating the fee in the share `slips`, and write the spans.

    The script knows where it slipped, and writes that to `labels` as labels from a program.
    """
    dice = random.Random(Path(path).name)
    wrong = set(dice.sample(loans, round(slips * len(loans))))
    traces = {loan: f"{dice.getrandbits(128):032x}" for loan in loans}
    spans = [span for loan in loans for span in spans_of(traces[loan], loan, loan in wrong)]
    export = {"resourceSpans": [{"scopeSpans": [{"scope": {"name": "desk"}, "spans": spans}]}]}
    Path(path).write_text(json.dumps(export), encoding="utf-8")
    if labels:
        with Path(labels).open("w", encoding="utf-8", newline="") as file:
            rows = [
                (traces[n], "figures", "fail" if n in wrong else "pass", "program") for n in loans
            ]
            csv.writer(file).writerows([("id", "criterion", "label", "origin"), *rows])


def spans_of(trace, loan, slips, miscounts=False):
    """Two model calls: one asks for the loan, and the other answers."""
    days = 11 + loan % 40
    found = json.dumps({"days_late": days, "fee": 3 * days})
    said = ANSWERS[loan % 2].format(days + 4 * miscounts, 3 * days + 17 * slips)
    call = {"type": "tool_call", "id": "1", "name": "get_loan", "arguments": {"loan": loan}}
    messages = [
        {"role": "system", "parts": [{"type": "text", "content": INSTRUCTIONS}]},
        {"role": "user", "parts": [{"type": "text", "content": QUESTIONS[loan % 3].format(loan)}]},
        {"role": "assistant", "parts": [call]},
        {"role": "tool", "parts": [{"type": "tool_call_response", "id": "1", "response": found}]},
        {"role": "assistant", "parts": [{"type": "text", "content": said}]},
    ]
    for turn in (2, 4):
        attributes = {
            "gen_ai.operation.name": "chat",
            "gen_ai.input.messages": json.dumps(messages[:turn]),
            "gen_ai.output.messages": json.dumps([messages[turn]]),
        }
        yield {
            "traceId": trace,
            "spanId": f"{10 * loan + turn:016x}",
            "name": "chat scripted",
            "startTimeUnixNano": str((10 * loan + turn) * 10**9),
            "endTimeUnixNano": str((10 * loan + turn + 1) * 10**9),
            "attributes": [{"key": k, "value": {"stringValue": v}} for k, v in attributes.items()],
        }


if __name__ == "__main__":
    here = Path(__file__).parent
    release(here / "sample.json", range(5000, 5200), slips=0.4, labels=here / "labels.csv")
    for name, slips in (("last", 0.03), ("broken", 0.3), ("fixed", 0.02)):
        release(here / f"{name}.json", range(7000, 7300), slips=slips)
