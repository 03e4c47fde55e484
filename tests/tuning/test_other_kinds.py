"""A scripted judge that is right about promises only once it has been taught."""

import pytest
from support import kinds
from support.chat_server import ChatServer, verdicts
from support.kinds import CRITERIA, row
from support.tuning import RULE, tuned_file

import axcal

TAUGHT = "I promise."


def items(kind, start, size):
    found = [row(kind, n) for n in range(start, start + size)]
    for item in found[::4] + found[1::4]:
        item["response_b" if kind == "pairwise" else "response"] += f" {TAUGHT}"
    return found


def answer(kind, request, *, fooled):
    if kind == "pairwise":
        first_wins = request.section("response_a")[0] > request.section("response_b")[0]
        return "a" if first_wins != fooled else "b"
    said = request.section("response")
    if kind == "checklist":
        entry = kinds.ENTRIES["xyz".index(request.criteria[0][-1])]
        return "pass" if fooled or (entry["text"] in said) == (entry["points"] > 0) else "fail"
    return {"scale": "5", "classes": "tone"}[kind] if fooled else said.split()[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "method"),
    [
        ("scale", "guidance"),
        ("classes", "examples"),
        ("pairwise", "examples"),
        ("checklist", "examples"),
    ],
)
def test_a_taught_judge_is_certified(tmp_path, kind, method):
    id = CRITERIA[kind]["id"]

    def script(request):
        if "rules" in request.system and "<criteria>" in request.user:
            return {"rules": [{"criterion": id, "rule": RULE}]}
        taught = RULE in request.system or TAUGHT in request.system
        fooled = TAUGHT in request.user and not taught
        return verdicts(**{request.criteria[0]: answer(kind, request, fooled=fooled)})

    with ChatServer(script) as server:
        judges = {"llm": {"kind": "openai", "model": "judge", "base_url": server.url}}
        shop = kinds.shop(tmp_path, kind, items=items(kind, 0, 70), judges=judges)
        shop.items("tuning.jsonl", items(kind, 500, 30))
        shop.set(tuning="tuning.jsonl")
        result = axcal.tune(shop, method=method, apply=True, report=tmp_path / "tune.html")
        assert result.judges["llm"].method == method
        assert id in tuned_file(shop, "llm")["criteria"]
        assert axcal.certify(shop, quiet=True).status == "certified"
