"""Make `misread/`: projects that release 0.1.0 certified, on files that it read wrongly.

Run it as `make_fixtures.py` is run, with commit 4583758. All items and labels are synthetic.
"""

import shutil
from pathlib import Path

from promises.released import HERE, MADE, running_release, working_in
from promises.shop import GROUNDED, item, labelled, must, project, truth

CHECK = {"check": "pattern", "forbid": "guarantee"}
JUDGES = {"a": {"kind": "checks", "checks": {"grounded": CHECK}}}
NUMBERS = range(100, 120)


def single_turns():
    """These read as they did. Only the conversations that are graded later do not."""
    judges = JUDGES | {"b": {"kind": "checks", "checks": {"modest": CHECK}}}
    modest = {"id": "modest", "text": "The response makes no promise."}
    items = [item(n) | {"labels": {"grounded": truth(n), "modest": truth(n)}} for n in NUMBERS]
    project(judges, [GROUNDED, modest], items)


def conversations():
    items = []
    for row in labelled():
        said = ["Hello?", "Hello.", row.pop("query"), row.pop("response")]
        turns = zip(["user", "assistant"] * 2, said, strict=True)
        items.append(row | {"messages": [{"role": who, "content": text} for who, text in turns]})
    project(JUDGES, items=items)


def graded_items():
    stamps = {"judge": "a", "status": "certified", "rubric": "0123456789ab", "pair": "ba9876543210"}
    project(JUDGES, items=[row | stamps for row in labelled()])


def graded_labels():
    project(JUDGES)
    must("certify")
    must("grade labelled.jsonl -o graded.csv")
    Path("labels.csv").write_text(Path("graded.csv").read_text().replace("verdict", "label", 1))
    Path("graded.csv").unlink()
    shutil.rmtree("certificates")
    project(JUDGES, items=[item(n) for n in NUMBERS], labels="labels.csv")


def gaps():
    items = [item(n) | {"label": "bad" if n % 2 else "nan"} for n in NUMBERS]
    project(JUDGES, items=items, fail_label="bad")


def stray_byte():
    project(JUDGES)
    text = "criteria:\n- id: grounded\n  text: Die Antwort enthält nur Belegtes "
    Path("rubric.yaml").write_bytes(text.encode() + b"\x96 sonst nichts.\n")


if __name__ == "__main__":
    assert running_release() == "0.1.0"
    for maker in (single_turns, conversations, graded_items, graded_labels, gaps, stray_byte):
        if (folder := HERE / "misread" / maker.__name__).exists():
            continue
        folder.mkdir(parents=True)
        with working_in(folder, maker.__name__, MADE):
            maker()
            must("certify")
            must("verify --require certified --require-data")
            Path("new.csv").unlink()
            for scratch in (".axcal", "reports"):
                shutil.rmtree(scratch, ignore_errors=True)
