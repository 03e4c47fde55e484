import json
import re
from pathlib import Path

import pytest
from support.chat_server import ChatServer, completion
from support.judging import ask_all, criteria, make_judge

from axcal import Item
from axcal.judges.base import Call

pytestmark = pytest.mark.slow

PAGE = Path(__file__).parents[2] / "docs/how-to/adapters.md"


def inspect_reply(request, good):
    return f"Because.\nGRADE: {'C' if good else 'I'}"


def deepeval_reply(request, good):
    return {"reason": "Because.", "score": 9 if good else 1}


def pydantic_reply(request, good):
    result = json.dumps({"reason": "Because.", "pass": good, "score": float(good)})
    if not request.body.get("tools"):
        return result
    function = {"name": request.body["tools"][0]["function"]["name"], "arguments": result}
    calls = [{"id": "1", "type": "function", "function": function}]
    return completion(None, finish_reason="tool_calls", tool_calls=calls)


@pytest.mark.parametrize(
    ("heading", "module", "reply"),
    [
        ("Inspect AI", "inspect_ai", inspect_reply),
        ("DeepEval", "deepeval", deepeval_reply),
        ("pydantic-evals", "pydantic_evals", pydantic_reply),
    ],
)
def test_the_recipe_on_the_page_gives_verdicts(tmp_path, monkeypatch, heading, module, reply):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DEEPEVAL_TELEMETRY_OPT_OUT", "1")
    monkeypatch.setenv("DEEPEVAL_DISABLE_DOTENV", "1")
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    pytest.importorskip(module)
    page = PAGE.read_text(encoding="utf-8")
    recipe = re.search(rf"## {heading}\n.*?```python\n(.*?)```", page, re.DOTALL)[1]
    (tmp_path / "adapter.py").write_text(recipe)

    def script(request):
        sent = json.dumps(request.body["messages"])
        return "Mumble." if "at dusk" in sent else reply(request, "at noon" not in sent)

    items = [Item(response=f"Open at {t}.", context="Opens: 9") for t in ("nine", "noon", "dusk")]
    with ChatServer(script) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        judge = make_judge(tmp_path, kind="python", function="adapter:judge")
        answers = ask_all(judge, [Call(item, criteria("a")) for item in items])
    results = [answer.verdicts["a"] for answer in answers]
    assert [result.outcome for result in results] == ["pass", "fail", "error"], results
    assert "Because." in results[1].reason
    assert "Opens: 9" in json.dumps(server.requests[0].body)
