"""Small projects on disk, with scripted judges that read a response's truth from its words."""

import json
import textwrap

import yaml

RUBRIC = """\
name: shop
version: "1"
criteria:
  - id: grounded
    text: Every claim is supported by the context
    passes: Each fact is in the context
    fails: Some fact is not in the context
    skipped: The response states no facts
    dimension: groundedness
"""

RIGHT = 'return "fail" if "wrong" in item.response else "pass"'


def rows(good, bad, start=0, criteria=("grounded",)):
    """Independent items, each with a source of its own."""
    return [
        {
            "id": f"i{n}",
            "context": f"Order {1000 + n} ships from the Leeds depot within {n % 7 + 2} days.",
            "response": f"Order {1000 + n} ships within {n % 7 + 2} days."
            + (" That is wrong." if truth == "fail" else ""),
            "labels": dict.fromkeys(criteria, truth),
        }
        for n, truth in enumerate(["pass"] * good + ["fail"] * bad, start)
    ]


class Shop:
    """A project whose Python judges write a line to a file for each call."""

    def __init__(self, folder, items=None, body=RIGHT, rubric=RUBRIC, **config):
        self.folder = folder
        folder.mkdir(exist_ok=True)
        self.write("rubric.yaml", rubric)
        self.items("labelled.jsonl", rows(40, 40) if items is None else items)
        self.config = {
            "rubric": "rubric.yaml",
            "labelled": "labelled.jsonl",
            "degradations": [],
            "repeats": 2,
            "judges": {"mine": self.judge("mine", body)},
        }
        self.set(**config)

    def __fspath__(self):
        return str(self.folder)

    def __str__(self):
        return str(self.folder)

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name

    def items(self, name, items):
        return self.write(name, "".join(json.dumps(item) + "\n" for item in items))

    def judge(self, module, body, **settings):
        self.write(
            f"{module}.py",
            "import os, random\n\n"
            "async def judge(item, criterion):\n"
            f"    with open({str(self.folder / 'calls.log')!r}, 'a') as log:\n"
            "        log.write(repr(item) + '\\n')\n" + textwrap.indent(body, "    ") + "\n",
        )
        # Tests set these to stand for a model that changes unseen, or is down.
        unseen = {"ignore": ["SLIP", "BROKEN", "DOWN"]} if "environ" in body else {}
        return {"kind": "python", "function": f"{module}:judge", **unseen, **settings}

    def set(self, **config):
        self.config = {k: v for k, v in (self.config | config).items() if v is not None}
        self.write("axcal.yaml", yaml.safe_dump(self.config))

    def edit(self, name, old, new):
        text = (self.folder / name).read_text(encoding="utf-8")
        assert old in text
        self.write(name, text.replace(old, new, 1))

    def seen(self):
        """Each item as a judge saw it, once a call."""
        log = self.folder / "calls.log"
        return log.read_text(encoding="utf-8").splitlines() if log.exists() else []

    def certificate(self, name="mine"):
        return json.loads((self.folder / "certificates" / f"{name}.json").read_text("utf-8"))


def check(result, name, evidence="human", judge="mine"):
    checks = result.to_dict()["judges"][judge]["checks"]
    return next(c for c in checks if (c["name"], c["evidence"]) == (name, evidence))
