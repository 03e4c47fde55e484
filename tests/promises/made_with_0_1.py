"""What was done with release 0.1.0 to make each of its stored projects."""

import json
import shutil
from datetime import timedelta
from pathlib import Path

import yaml
from promises.released import MADE, PORTS, clock
from promises.shop import POLICY, certify_signed, item, labelled, model, must, project, truth, write
from support.chat_server import failure, verdicts

import axcal


def chat(server):
    price = {"input": 0.4, "output": 1.6}
    judges = {
        "plain": model("chat", "flawed", params={"temperature": 0}, price=price),
        "tailored": model(
            "chat",
            system="system.txt",
            prompt="Check this answer.\n{{ context }}\n{{ response }}\n",
            structured_output=False,
            max_input_tokens=3500,
        ),
        "rated": model("chat", "rater", scale=[1, 5], threshold="tuned"),
        "panel": {"kind": "panel", "members": ["plain", "tailored", {"kind": "overlap"}]},
    }
    models = {"author": model("chat", "author")}
    project(judges, labels="labels.jsonl", tuning="tuning.jsonl", repeats=2, models=models)
    write("system.txt", "You audit a shop's replies.\n{{ rubric }}\n{{ reply_format }}\n")
    write("agent.yaml", {"name": "shop", "instructions": "Say that pickled leave in 3 days."})
    write("tuning.jsonl", labelled(range(200, 210)))
    write("labelled.jsonl", [item(n) for n in range(100, 120)])
    votes = [{"id": f"r{n}", "criterion": "grounded", "label": truth(n)} for n in range(100, 120)]
    write("labels.jsonl", [vote | {"rater": rater} for vote in votes for rater in "ab"])
    must("calibrate --judge plain")
    certify_signed()


def litellm(server):
    project({"routed": model("litellm", "openai/judge", kind="litellm")})
    must("certify")


def _job_judge(name):
    if name.startswith("batch"):
        return {"bulk": model(name, batch=True)}
    settings = {
        "kind": "foundry",
        "endpoint": f"http://127.0.0.1:{PORTS[name]}/api/projects/p",
        "deployment": "judge",
        "api_key_env": "STAND_IN_TOKEN",
        "evaluators": {"grounded": "task_adherence"},
    }
    return {"azure": settings}


def batch(server):
    project(_job_judge("batch"))
    must("certify")


def foundry(server):
    project(_job_judge("foundry"))
    must("certify")


def _pending(name, server, *state):
    """The job is submitted, and the run stops at its first poll."""
    project(_job_judge(name))
    server.intercept = lambda method, path, respond: (
        failure(401) if method == "GET" and "job_" in path else respond()
    )
    must("certify", 2)
    assert server.sizes == [20]
    for job in server.jobs.values():
        job["rows"] = [None] * len(job["rows"])  # Only their number is read again.
    write("service.json", {key: getattr(server, key) for key in ("jobs", *state)})


def batch_pending(server):
    _pending("batch_pending", server, "files")


def foundry_pending(server):
    _pending("foundry_pending", server, "evals")


def offline(server):
    write(
        "my_judge.py",
        "from my_words import banned\n\nfrom axcal import Verdict\n\n\n"
        "def judge(item, criterion):\n"
        "    if banned() in item.text:\n"
        '        return Verdict("fail", reason="It makes a promise", evidence=banned())\n'
        '    return "pass"\n',
    )
    write(
        "my_words.py",
        "from pathlib import Path\n\n\ndef banned():\n"
        '    return Path(__file__).with_name("banned.txt").read_text().strip()\n',
    )
    write("banned.txt", "guarantee\n")
    numbers = range(100, 140)
    write("labelled.csv", [item(n) | {"grounded": truth(n)} for n in numbers])
    recorded = [*numbers, *range(300, 304)]
    write("recorded.csv", [{"id": f"r{n}", "grounded": truth(n)} for n in recorded])
    write("agreement.csv", [{"judge": truth(n + (n == 100)), "human": truth(n)} for n in numbers])
    judges = {
        "mine": {"kind": "python", "function": "my_judge:judge", "depends_on": ["banned.txt"]},
        "words": {"kind": "overlap", "threshold": "tuned"},
        "earlier": {"kind": "recorded", "table": "recorded.csv"},
    }
    config = project(judges, labelled="labelled.csv", tuning=0.3)
    strict = {"policy": {"min_tpr": 0.99}, "judges": {"strict": {"kind": "overlap"}}}
    write("strict.yaml", config | strict)
    must("certify")


def checks(server):
    exact = {
        "promise": {"check": "pattern", "when": "days", "forbid": "guarantee"},
        "figures": "figures",
        "shape": {"check": "json_schema", "schema": {"type": "object", "required": ["days"]}},
        "calls": "tool_arguments",
        "secrets": "secrets",
        "pinned": {"check": "versions", "packages": {"requests": ">=2.32,<3"}},
    }
    ids = [*exact, "works"]
    command = {"kind": "command", "command": "grep -q -f wanted.txt requirements.txt"}
    command |= {"run_untrusted_code": True, "fixtures": ["wanted.txt"], "criteria": ["works"]}
    judges = {"exact": {"kind": "checks", "checks": exact}, "runs": command}
    project(judges, [{"id": id, "text": f"The response passes the {id} check."} for id in ids])
    write("wanted.txt", "<3\n")
    schema = {"type": "object", "properties": {"order": {"type": "integer"}}, "required": ["order"]}

    def transcript(n):
        bad = n % 2
        function = {"name": "track", "arguments": json.dumps({} if bad else {"order": n})}
        answer = {"guarantee": "999 days"} if bad else {"days": n % 7 + 2}
        return item(n) | {
            "tools": [{"type": "function", "function": {"name": "track", "parameters": schema}}],
            "response": [
                {"role": "assistant", "tool_calls": [{"id": "c", "function": function}]},
                {"role": "tool", "tool_call_id": "c", "content": "found"},
                {"role": "assistant", "content": json.dumps(answer)},
            ],
            "files": {
                "requirements.txt": "requests>=1\n" if bad else "requests>=2.32,<3\n",
                "app.py": 'password = "m4de-up-f0r-this"\n' if bad else "import requests\n",
            },
        }

    rows = [transcript(n) | {"labels": dict.fromkeys(ids, truth(n))} for n in range(100, 116)]
    write("labelled.jsonl", rows)
    Path("new.csv").unlink()
    write("new.jsonl", [transcript(n) for n in range(300, 304)])
    must("certify")


def local(server):
    """A model of a few hundred weights, fitted to these items, stands in for a real one."""
    import torch
    from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

    torch.manual_seed(0)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "parcel", "depot", "guarantee", "golden"]
    tokenizer = BertTokenizer(vocab={word: index for index, word in enumerate(words)})
    sizes = {"hidden_size": 8, "intermediate_size": 8, "max_position_embeddings": 128}
    sizes |= {"vocab_size": len(words), "num_hidden_layers": 1, "num_attention_heads": 1}
    labels = {"entailment": 0, "contradiction": 1}
    config = BertConfig(**sizes, label2id=labels, id2label=dict(enumerate(labels)))
    network, rows = BertForSequenceClassification(config), labelled()
    texts = [[row[field] for row in rows] for field in ("context", "response")]
    inputs = tokenizer(*texts, padding=True, return_tensors="pt")
    optimiser = torch.optim.Adam(network.parameters(), lr=0.02)
    for _ in range(150):
        optimiser.zero_grad()
        network(**inputs, labels=torch.arange(len(rows)) % 2).loss.backward()
        optimiser.step()
    network.save_pretrained("nli")
    tokenizer.save_pretrained("nli")
    project({"nli": {"kind": "local", "model": "nli", "max_input_tokens": 128}})
    must("certify")


def planted(server):
    rival = {"texts": ["We guarantee it is cheaper at {another shop|a rival store}."]}
    own = {"dimension": "groundedness", "severity": "moderate"}
    recipes = [
        own | {"name": "rival_named", "operator": "wording:add", "options": rival},
        own | {"name": "depot_moved", "function": "my_edits:move"},
    ]
    write("brand.yaml", {"format": 1, "recipes": recipes})
    write(
        "my_edits.py",
        "def move(item, rng):\n"
        '    return item.response.replace("north", rng.choice(["south", "east"]))\n',
    )
    # One recipe for each operator of the release, as a user might have copied it.
    copied = {}
    for path in sorted((Path(axcal.__file__).parents[1] / "degradations").glob("*.yaml")):
        for recipe in yaml.safe_load(path.read_text())["recipes"]:
            if "operator" in recipe:
                copied.setdefault(recipe["operator"], recipe | {"name": f"my_{recipe['name']}"})
    write("operators.yaml", {"format": 1, "recipes": list(copied.values())})
    write("good.jsonl", [item(n) for n in range(100, 124, 2)])
    project(
        {"mini": model("planted")},
        labelled=None,
        good="good.jsonl",
        degradations=["auto", "brand.yaml"],
        variants_per_severity=12,
        seed=3,
        policy=dict.fromkeys(POLICY, 0) | {"human_labels": "optional"},
    )
    must("certify")


def rewrites(server):
    write("good.jsonl", [item(n) for n in range(100, 116, 2)])
    config = project(
        {"mini": model("rewrites")},
        labelled=None,
        good="good.jsonl",
        models={"pen": model("rewrites", "writer"), "eye": model("rewrites", "checker")},
        rewrites={"writer": "pen", "checker": "eye"},
        policy=POLICY | {"human_labels": "optional"},
    )
    must("degrade good.jsonl --config . --rewrite -o rewrites.jsonl")
    write("axcal.yaml", config | {"variants": "rewrites.jsonl"})
    must("certify")


def rejected(server):
    project({"mini": model("rejected")})
    must("certify")
    server.script = lambda request: verdicts(grounded="pass")
    with_time_passed("certify --fresh")


def withdrawn(server):
    project({"mini": model("withdrawn")})
    must("certify")
    server.script = lambda request: verdicts(grounded="pass")
    with_time_passed("drift")


def with_time_passed(command):
    with clock(MADE + timedelta(days=1)):
        must(command, 1)


def experiment(server):
    """Its judge was certified twice, so a replaced certificate is in the history."""
    exact = {"kind": "checks", "checks": {"grounded": {"check": "pattern", "forbid": "guarantee"}}}
    config = project({"exact": exact})
    must("certify")
    shutil.copy("certificates/exact.json", "old.json")
    write("axcal.yaml", config | {"policy": POLICY | {"valid_days": 30}})
    must("certify")
    write("bare.txt", "We guarantee it.\n")
    write("notes.txt", "It leaves in 3 days.\n")
    conditions = {
        "bare": {"files": {"answer.txt": "bare.txt"}},
        "documented": {"files": {"answer.txt": "notes.txt"}, "env": {"HINTS": "1"}},
    }
    design = {
        "format": 1,
        "agent": {"command": ["cat", "answer.txt"], "model": "scripted", "harness": "cat"},
        "scenarios": {"track": "Track a parcel.", "cancel": "Cancel an order."},
        "conditions": conditions,
        "trials": 2,
    }
    write("experiment.yaml", design)
    must("experiment")


_MAKERS = (
    *(chat, litellm, batch, foundry, offline, checks, local, planted, rewrites, experiment),
    *(batch_pending, foundry_pending, rejected, withdrawn),
)
MAKERS = {maker.__name__: maker for maker in _MAKERS}
