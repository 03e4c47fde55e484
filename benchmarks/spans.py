"""Import shuffled spans at two sizes, and measure the time and the peak memory of each.

Run: python benchmarks/spans.py
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.spans import document, loan

SIZES = (10_000, 100_000)
LOST_EVERY = 500  # One trace in this many lacks its root span.


def write(path: Path, size: int) -> int:
    """One OTLP document, written a span at a time. Returns the number of traces."""
    traces = -(-size // len(loan(0)))
    places = [(n, at) for n in range(traces) for at in range(len(loan(0))) if at or n % LOST_EVERY]
    random.Random(0).shuffle(places)
    head, tail = json.dumps(document(["SPANS"])).split('"SPANS"')
    with path.open("w") as file:
        for index, (number, at) in enumerate(places):
            file.write(("," if index else head) + json.dumps(loan(number)[at]))
        file.write(tail)
    return traces


def measure(folder: Path, size: int) -> tuple[float, float]:
    traces = write(path := folder / "spans.json", size)
    command = [sys.executable, "-c", "from axcal.cli import main; main()", "import", str(path)]
    with (folder / "result.json").open("w") as output:
        run = subprocess.Popen([*command, "-o", str(folder / str(size)), "--json"], stdout=output)
        _, _, usage = os.wait4(run.pid, 0)
    found = json.loads((folder / "result.json").read_text())
    named = sum(map(len, found["named"].values()))
    if (found["items"], named) != (traces, -(-traces // LOST_EVERY)):
        sys.exit(f"expected {traces} items; got {found['items']}, and {named} traces named")
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1_000
    print(
        f"{size:,} spans ({path.stat().st_size / 1e6:.0f} MB): {traces:,} items, {named} named, "
        f"{seconds:.1f} s of CPU, {megabytes:.0f} MB at the peak"
    )
    return seconds, megabytes


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        (small, _), (large, peak) = (measure(Path(scratch), size) for size in SIZES)
    print(f"Ten times the spans took {large / small:.1f} times as long.")
    sys.exit(large > 12 * small or peak > 1_000)
