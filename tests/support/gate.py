"""A project of 100 labelled shops, whose judge fails any response with "never"."""

import shutil

from support.chat_server import ChatServer, verdicts
from support.projects import Shop

NEVER = 'return "fail" if "never" in item.response else "pass"'


def shops(count=100, start=0, criteria=("grounded",), every=2):
    """Every other one is defective."""
    return [
        {
            "id": f"s{n}",
            "context": f"Shop {n} is open from nine to five.",
            "response": f"Shop {n} never opens." if n % every == 1 else f"Shop {n} opens at nine.",
            "labels": dict.fromkeys(criteria, "fail" if n % every == 1 else "pass"),
        }
        for n in range(start, start + count)
    ]


def project(folder, items=None, body=NEVER, **config):
    return Shop(folder, shops() if items is None else items, body, **{"repeats": 1} | config)


class Hosted(ChatServer):
    """Once it has `turned_bad`, it passes everything under the same model name."""

    turned_bad = False

    def __init__(self):
        super().__init__(self._judge)
        self.settings = {"kind": "openai", "model": "m", "base_url": self.url, "concurrency": 1}

    def _judge(self, request):
        fails = "never" in request.section("response") and not self.turned_bad
        return verdicts(**dict.fromkeys(request.criteria, "fail" if fails else "pass"))


def copy(shop, folder):
    """Another checkout, with the verdict store."""
    shutil.copytree(shop.folder, folder)
    other = Shop.__new__(Shop)
    other.folder, other.config = folder, dict(shop.config)
    return other


def pull(into, source):
    """Take the other checkout's certificates as they are."""
    shutil.rmtree(into.folder / "certificates")
    shutil.copytree(source.folder / "certificates", into.folder / "certificates")


def merge_ledgers(into, source):
    ours, theirs = (shop.folder / "certificates" / "ledger.jsonl" for shop in (into, source))
    lines = [path.read_text().splitlines() if path.exists() else [] for path in (theirs, ours)]
    ours.parent.mkdir(exist_ok=True)
    ours.write_text("".join(f"{line}\n" for line in dict.fromkeys(lines[0] + lines[1])))


def said(result):
    return " ".join(repr(result).split())
