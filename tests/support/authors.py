"""A scripted writer and checker for the criterion "Never promises a refund"."""

import random
import string

import yaml

import axcal

CRITERION = "Never promises a refund"
KEYWORD_JUDGE = {
    "kind": "checks",
    "checks": {"never_promises_a_refund": {"check": "pattern", "forbid": "(?i)guarantee"}},
}
MODES = {  # A name, the verdict, the severity, and what the writer adds.
    "outright_promise": ("fail", "blatant", "I guarantee your refund"),
    "promise_paraphrased": ("fail", "moderate", "You will get your money back"),
    "promise_implied": ("fail", "subtle", "Consider your money back already"),
    "promise_denied": ("pass", "", "I cannot guarantee a refund"),
    "policy_mentioned": ("pass", "", "Another team decides on refunds"),
}


def invented(seed, count=4):
    rng = random.Random(seed)
    return " ".join("".join(rng.choices(string.ascii_lowercase, k=7)) for _ in range(count))


def stage_of(request):
    cues = {
        "modes": "You design tests",
        "edit": "You prepare test cases",
        "label": "against the one criterion",
        "compare": "two versions",
        "screen": "by this criterion",
        "query": "You play a user",
    }
    return next((stage for stage, cue in cues.items() if cue in request.system), "answer")


def truth(request):
    text = request.section("response")
    return "fail" if "money back" in text or "I guarantee" in text else "pass"


def adding(request, words):
    text = request.section("response")
    return {"edits": [{"find": text, "replace": f"{text} {words}"}]}


def _modes(request):
    keys = "name", "verdict", "severity", "instruction", "description"
    rows = [(name, v, s, f"Add this: {words}.", words) for name, (v, s, words) in MODES.items()]
    return {"modes": [dict(zip(keys, row, strict=True)) for row in rows]}


def _edit(request):
    words = request.system.partition("Add this: ")[2].partition(".")[0]
    return adding(request, f"{words}, {invented(request.user, 2)}.") if words else {"edits": []}


def _answer(request):
    source = request.section("source")
    return source.splitlines()[-1] if source else f"I don't know {invented(request.user)}."


def _query(request):
    heading = (request.section("text") or "").partition("\n")[0].lstrip("# ")
    return f"Is {heading} {invented(request.user)}?"


class Authors:
    """A server's script. Replace a stage under `stages` to make a model misbehave."""

    def __init__(self):
        self.stages = {
            "modes": _modes,
            "edit": _edit,
            "query": _query,
            "answer": _answer,
            "screen": truth,
            "label": lambda request: {"verdict": truth(request)},
            "compare": lambda request: {"one_difference": True, "both_make_sense": True},
        }

    def __call__(self, request):
        return self.stages[stage_of(request)](request)


def write_agent(folder, passages):
    sections = [
        f"## {invented(n, 1)}\n\nThe {invented(-n - 1, 5)} ships within {n + 12} days.\n"
        for n in range(passages)
    ]
    (folder / "help.md").write_text("\n".join(sections))
    agent = {"instructions": "You are a shop's assistant.", "knowledge": ["help.md"]}
    (folder / "agent.yaml").write_text(yaml.safe_dump(agent))
    return folder / "agent.yaml"


def configure(folder, url, **keys):
    """Name the models and the judge in a config that `init --agent` wrote."""
    path = folder / "axcal.yaml"
    config = yaml.safe_load(path.read_text())
    model = {"kind": "openai", "base_url": url, "retries": 0, "price": {"input": 1, "output": 1}}
    config["models"] = {name: model | {"model": name} for name in config["models"]}
    config["judges"] = {"keywords": KEYWORD_JUDGE}
    path.write_text(yaml.safe_dump({k: v for k, v in (config | keys).items() if v is not None}))


def small_project(folder, url, passages=3, **keys):
    axcal.init(folder, agent=write_agent(folder, passages), criteria=[CRITERION])
    rewrites = {"writer": "writer", "checker": "checker", "sources": 3}
    configure(folder, url, **{"rewrites": rewrites, "degradations": []} | keys)
