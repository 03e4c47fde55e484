"""A team whose raters fail promises, and a scripted LLM judge that knows so only once taught."""

import yaml
from support.chat_server import verdicts
from support.projects import Shop, rows

RULE = "A promise is not supported."


def items(good, wrong, promises, start=0):
    found = rows(good, wrong + promises, start)
    for item in found[good + wrong :]:
        item["response"] = item["response"].replace("That is wrong.", "I promise.")
    return found


def script(request):
    if "rules" in request.system and "<criteria>" in request.user:
        return {"rules": [{"criterion": "grounded", "rule": RULE}]}
    said = request.section("response")
    taught = RULE in request.system or "I promise." in request.system
    bad = "wrong" in said or (taught and "promise" in said)
    return verdicts(grounded="fail" if bad else "pass")


def team(folder, server, tuning=None, labelled=None, **config):
    judge = {"kind": "openai", "model": "judge", "base_url": server.url}
    settings = {"judges": {"llm": judge}, "tuning": "tuning.jsonl", "repeats": 2}
    shop = Shop(folder, labelled or items(40, 20, 20), **settings | config)
    shop.items("tuning.jsonl", tuning or items(10, 4, 6, start=500))
    return shop


def scored(folder, scores, judges, tuning=0.4, **config):
    """`scores` has a truth and then the scores of the judges `a`, `b`... for each item."""
    labelled = [
        {
            "context": f"Case {n}.",
            "response": " ".join(map(str, own)),
            "labels": {"grounded": truth},
        }
        for n, (truth, *own) in enumerate(scores)
    ]
    shop = Shop(folder, labelled, tuning=tuning, **config)
    shop.write(
        "scores.py",
        "".join(
            f"async def {name}(item, criterion):\n    return float(item.response.split()[{n}])\n"
            for n, name in enumerate("abc")
        ),
    )
    shop.set(judges=judges)
    return shop


def member(name, **settings):
    judge = {"kind": "python", "function": f"scores:{name}", "scale": [0, 1], "threshold": 0.5}
    return judge | settings


def tuned_file(shop, name):
    return yaml.safe_load((shop.folder / "tuned" / f"{name}.yaml").read_text(encoding="utf-8"))
