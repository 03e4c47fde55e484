"""How fast the labelling page opens and moves on with 5,000 items, as a file and from `review`.

    python benchmarks/labelling_page.py [--items 5000]

It needs what the browser tests need. Times are taken inside the page, up to the next painted frame.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import axcal

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.browser import PROGRAMS, SCREENS, start
from support.labelling import SEEN, Rater, review
from support.projects import Shop

PRESSES = 20
PAINTED = """
const done = arguments[0];
const painted = (from) =>
  requestAnimationFrame(() => setTimeout(() => done(performance.now() - from)));
"""
PRESS = (
    PAINTED
    + """
const from = performance.now();
new MutationObserver((_, watcher) => (watcher.disconnect(), painted(from)))
  .observe(document.getElementById("place"), { childList: true });
document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "p", bubbles: true }));
"""
)
OPENED = (
    PAINTED
    + """
const check = () => (document.getElementById("place").textContent ? painted(0) : setTimeout(check));
check();
"""
)


def item(n):
    """About 2,500 characters, with Markdown in the response."""
    facts = [f"Parcel {n}-{k} leaves depot {k % 9} within {k % 5 + 1} days." for k in range(45)]
    response = "\n".join([f"**Order {n}** is on its way:", "", *(f"- {f}" for f in facts[:10])])
    return {"query": f"Where is order {n}?", "context": " ".join(facts), "response": response}


def timed(tab, address, name):
    Rater(tab).start(address, name)
    tab.driver.refresh()
    opened, moves = tab.driver.execute_async_script(OPENED), []
    for _ in range(PRESSES):
        time.sleep(SEEN)
        moves.append(tab.driver.execute_async_script(PRESS))
    return f"opens in {opened:.0f} ms, moves in {median(moves):.0f} ms, at most {max(moves):.0f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=5000)
    count = parser.parse_args().items
    with tempfile.TemporaryDirectory() as folder:
        shop, began = Shop(Path(folder), [*map(item, range(count))]), time.process_time()
        page = axcal.label(config=shop, output=shop.folder / "page.html", size=count).output
        seconds, size = time.process_time() - began, page.stat().st_size / 1e6
        print(f"{count:,} items: {size:.0f} MB, written in {seconds:.1f} s of CPU")
        with review(shop, "--size", str(count)) as server:
            for name in PROGRAMS:
                (tab := start(name)).resize(*SCREENS["desk"])
                print(f"{name}, file: {timed(tab, page, name)}")
                print(f"{name}, review: {timed(tab, server.address, name)}")
