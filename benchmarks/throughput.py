"""Whole processes side by side, against a loopback server that takes 100 ms for each call.

    python benchmarks/throughput.py [--peers PYTHON]

PYTHON is that of an environment with judgegate, pydantic-evals, openai and inspect-ai.
Exits 1 if `axcal grade`, storing every verdict, takes over 1.2 times a bare aiohttp loop.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from loopback import AXCAL, certify_project, measure, server, tally, write_items

LATENCY = 0.1
CONCURRENCY = 64
TARGET = 1.2
PEERS = ("judgegate", "pydantic_evals", "inspect_ai")
CLIENTS = Path(__file__).with_name("throughput_clients.py").resolve()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--calls", type=int, default=10_000)
    parser.add_argument("--peers", metavar="PYTHON", type=lambda path: Path(path).absolute())
    options = parser.parse_args()
    print("| Program | Calls | Most in flight | Seconds | × bare | CPU seconds | Peak MB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as temporary, server(LATENCY) as url:
        folder = Path(temporary)
        certify_project(folder, url, CONCURRENCY)
        ratio = compare(folder, url, options.calls, options.peers)["axcal"]
    print(f"\naxcal took {ratio:.2f} times the bare loop; the target is {TARGET}.")
    sys.exit(ratio > TARGET)


def compare(folder, url, calls, peers=None):
    """Print a row for each program, and return its time over that of the bare loop."""
    arguments = [url, str(CONCURRENCY), "items.jsonl"]
    commands = {
        "bare": [sys.executable, CLIENTS, "bare", *arguments],
        "axcal": [*AXCAL, "grade", "items.jsonl", "-o", "verdicts.jsonl"],
    }
    if peers:
        commands |= {name: [peers, CLIENTS, name, *arguments] for name in PEERS}
    write_items(folder / "items.jsonl", 2)
    for command in commands.values():
        measure(command, folder)
    shutil.rmtree(folder / ".axcal")
    (folder / "judgegate.sqlite").unlink(missing_ok=True)
    write_items(folder / "items.jsonl", calls)
    seconds = {}
    for name, command in commands.items():
        tally(url)
        timing = measure(command, folder)
        served = tally(url)
        if served["calls"] != calls:
            sys.exit(f"{name} made {served['calls']} calls, not {calls}")
        seconds[name] = timing.seconds
        print(
            f"| {name} | {calls:,} | {served['most_in_flight']} | {timing.seconds:.1f} "
            f"| {timing.seconds / seconds['bare']:.2f} | {timing.cpu_seconds:.1f} "
            f"| {timing.peak_megabytes:.0f} |",
            flush=True,
        )
    return {name: taken / seconds["bare"] for name, taken in seconds.items()}


if __name__ == "__main__":
    main()
