import asyncio
import os
import pickle
import re
import time
from email.utils import formatdate
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.chat_server import RESET, ChatServer, Response, completion, failure
from support.scripted import stand_in_for_azure

from axcal import InputError, RunStoppedError
from axcal.formats.documents import Document
from axcal.models import http, litellm, openai
from axcal.models.base import Prompt, Token, Usage
from axcal.models.chat import read_model
from axcal.models.faults import RefusalError, TransientError
from axcal.models.keys import FOUNDRY_SCOPE, OPENAI_SCOPE

KEY = "a-very-private-key"


@pytest.fixture(params=["openai", pytest.param("litellm", marks=pytest.mark.slow)])
def kind(request):
    if request.param == "openai":
        return {"kind": "openai", "model": "m"}
    if not find_spec("litellm"):  # Only axcal may import it, with its downloads switched off.
        pytest.skip("needs litellm")
    return {"kind": "litellm", "model": "openai/m"}


def make_model(**settings):
    block = {"kind": "openai", "model": "m"} | settings
    return read_model(Document({"m": block}, "axcal.yaml", Path()), ("m",))


def complete(model, **prompt):
    async def run():
        model.prepare()
        try:
            return await model.complete(Prompt(system="Be brief.", user="Hello", **prompt))
        finally:
            await model.close()

    return asyncio.run(run())


def exchange(reply, **settings):
    with ChatServer([reply]) as server:
        return complete(make_model(base_url=server.url, **settings)), server.requests


def test_a_reply_carries_the_model_that_answered_and_its_usage(kind):
    sent = completion("Hi", model="m-2026")
    sent.body["usage"]["prompt_tokens_details"] = {"cached_tokens": 64}
    reply, [request] = exchange(sent, **kind, params={"temperature": 0})
    assert (reply.text, reply.model, reply.usage) == ("Hi", "m-2026", Usage(100, 20, 64))
    assert (request.path, request.body["temperature"]) == ("/v1/chat/completions", 0)


@pytest.mark.parametrize(
    ("reply", "wait", "throttled"),
    [
        (failure(429, headers={"Retry-After": "7"}), 7, True),
        (failure(429, headers={"Retry-After": "7", "retry-after-ms": "250"}), 0.25, True),
        (failure(429, headers={"Retry-After": formatdate(0, usegmt=True)}), 0, True),
        (failure(429, headers={"Retry-After": "soon"}), None, True),
        (failure(429, "Limit 30000, Used 29000, Requested 2000"), None, True),
        (failure(500), None, False),
        (Response("<html>Bad gateway</html>", 502), None, False),
        (Response('{"choices": ['), None, False),
        (RESET, None, False),
    ],
)
def test_a_passing_fault_is_left_for_the_scheduler_to_retry(kind, reply, wait, throttled):
    with ChatServer([reply]) as server, pytest.raises(TransientError) as raised:
        complete(make_model(**kind, base_url=server.url))
    assert (raised.value.retry_after, raised.value.throttled) == (wait, throttled)
    assert len(server.requests) == 1


def test_a_stall_is_a_passing_fault(kind):
    with ChatServer(lambda _: time.sleep(1)) as server, pytest.raises(TransientError):
        complete(make_model(**kind, base_url=server.url, timeout=0.05))


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (failure(401, f"Wrong key {KEY}"), r"Wrong key \[key\].*\nCheck the key"),
        (failure(404, "No model m", code="model_not_found"), "No model m.*\nCheck the model"),
        (failure(429, "Pay up", type="insufficient_quota"), "Pay up.*\nThe quota is spent"),
        (failure(400, "No 'temperature' here"), "here.*\nRemove or change `params.temperature`"),
        (failure(400, "Bad response_format"), "structured_output: false"),
    ],
)
def test_a_fault_in_the_set_up_stops_the_run(kind, monkeypatch, reply, message):
    monkeypatch.setenv("MINE", KEY)
    with pytest.raises(RunStoppedError, match=message) as raised:
        exchange(reply, **kind, api_key_env="MINE", params={"temperature": 0})
    assert KEY not in str(raised.value)


@pytest.mark.parametrize(
    ("sent", "reason"),
    [
        (failure(400, "This model's maximum context length is 8 tokens"), "^too long.*8 tokens"),
        (failure(400, "A content risk"), "^refused by the server .400.*content risk"),
        (failure(403, "It was flagged", code=403), "^blocked.*flagged"),
        (failure(200, "It was flagged", code=403), "^blocked.*flagged"),
        (failure(429, "Limit 6,000, Requested 9,100"), "^too long for the rate limit"),
    ],
)
def test_a_refusal_that_may_be_the_items_is_left_for_the_scheduler(kind, sent, reason):
    with pytest.raises(RefusalError) as raised:
        exchange(sent, **kind)
    assert re.search(reason, raised.value.reason)


def test_a_redirect_is_not_followed():
    with ChatServer(["Hi"]) as other, pytest.raises(RunStoppedError, match="address"):
        exchange(Response("", 307, {"Location": f"{other.url}/chat/completions"}))
    assert not other.requests


def test_keys_are_sent_as_each_service_wants_and_never_kept(monkeypatch):
    assert "Authorization" not in exchange("Hi")[1][0].headers
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-key")
    reply, [request] = exchange(f"You sent {KEY}")
    assert (request.headers["Authorization"], reply.text) == (f"Bearer {KEY}", "You sent [key]")
    assert "Authorization" not in exchange("Hi", auth="none")[1][0].headers
    with ChatServer(["Hi"]) as server:
        complete(make_model(auth="azure_key", base_url=f"{server.url}/?api-version=1"))
    [request] = server.requests
    assert request.path == "/v1/chat/completions?api-version=1"
    assert (request.headers["api-key"], request.headers["Authorization"]) == ("azure-key", None)


def test_azure_tokens_are_reused_until_they_near_expiry(monkeypatch):
    lives = [30, 3600]

    def get_token(scope):
        assert scope == OPENAI_SCOPE
        life = lives.pop(0)
        return SimpleNamespace(token=f"token-{life}", expires_on=time.time() + life)

    stand_in_for_azure(monkeypatch, get_token)
    with ChatServer(["Hi"]) as server:
        model = make_model(auth="azure_identity", base_url=server.url)
        for _ in range(3):
            complete(model)
        with pytest.raises(RunStoppedError, match="az login"):
            complete(make_model(auth="azure_identity", base_url=server.url))
    sent = [request.headers["Authorization"] for request in server.requests]
    assert sent == ["Bearer token-30", "Bearer token-3600", "Bearer token-3600"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"api_key_env": "UNSET_KEY"}, "set UNSET_KEY"),
        ({"api_key_env": "sk-Pasted123"}, "not a key"),
        ({"base_url": "127.0.0.1:9/v1"}, "must be like"),
        ({"base_url": "http://me:Pasted123@127.0.0.1:9/v1"}, "holds a user"),
        ({"headers": {"X-Gate": "${UNSET_GATE}"}}, "X-Gate needs the variable UNSET_GATE"),
        ({"headers": {"X-Gate": "Pasted123\nHost: b"}}, "line break"),
        ({"headers": {"X Gate": "Pasted123"}}, "header's name"),
        ({"headers": {"X-Gate": ["Pasted123"]}}, "X-Gate"),
        ({"params": {"extra_headers": {"X-Gate": "Pasted123"}}}, "use `headers`"),
        ({"kind": "opnai"}, "did you mean 'openai'"),
        ({"kind": None}, "needs settings with a `kind`"),
    ],
)
def test_a_bad_set_up_is_named_without_repeating_a_secret(settings, message):
    with pytest.raises(InputError, match=message) as raised:
        make_model(**settings).prepare()
    assert "Pasted123" not in str(raised.value)


def test_the_environment_names_the_server_and_the_proxy(monkeypatch):
    with ChatServer(["direct"]) as server, ChatServer(["proxied"]) as proxy:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        assert complete(make_model()).text == "direct"
        monkeypatch.setattr(http, "is_loopback", lambda url: False)
        assert complete(make_model()).text == "proxied"
        monkeypatch.setenv("http_proxy", "socks://127.0.0.1:9")
        with pytest.raises(InputError, match="must be an HTTP proxy"):
            complete(make_model())
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        assert complete(make_model()).text == "direct"


def test_a_used_model_works_in_another_loop_or_process():
    with ChatServer(["Hi"]) as server:
        model = make_model(base_url=server.url)
        assert complete(model) == complete(model) == complete(pickle.loads(pickle.dumps(model)))


def test_the_openai_packages_variables_become_headers(monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-a")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "proj_b")
    headers = exchange("Hi")[1][0].headers
    assert (headers["OpenAI-Organization"], headers["OpenAI-Project"]) == ("org-a", "proj_b")
    assert "axcal/" in headers["User-Agent"]
    monkeypatch.setenv("OPENAI_ORG_ID", "org-a\r")
    with pytest.raises(InputError, match="header OpenAI-Organization"):
        exchange("Hi")


def test_the_log_holds_no_key_and_no_text(monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with caplog.at_level("DEBUG", "axcal"):
        exchange("Private words")
    assert "answered 200" in caplog.text
    assert not any(secret in caplog.text for secret in (KEY, "Hello", "Private"))


def test_log_probabilities_are_asked_for_only_on_demand(kind):
    sent, top = (
        completion("Yes"),
        [{"token": "Yes", "logprob": -0.1}, {"token": "No", "logprob": -2}],
    )
    sent.body["choices"][0]["logprobs"] = {"content": [top[0] | {"top_logprobs": top}]}
    with ChatServer([sent, sent, "Yes"]) as server:
        model = make_model(**kind, base_url=server.url)
        plain, given, withheld = (complete(model, logprobs=on) for on in (False, True, True))
    assert given.logprobs == (Token("Yes", -0.1, {"Yes": -0.1, "No": -2}),)
    assert (plain.logprobs, withheld.logprobs, withheld.text) == ((), (), "Yes")
    assert [request.body.get("top_logprobs") for request in server.requests] == [None, 5, 5]


def test_headers_take_secrets_from_the_environment_and_never_keep_them(kind, monkeypatch):
    monkeypatch.setenv("GATE", KEY)
    headers = {"X-Team": "a", "X-Tries": 3, "X-Gate": "Token ${GATE}"}
    reply, [request] = exchange(f"You sent {KEY}", **kind, headers=headers)
    assert [request.headers[name] for name in headers] == ["a", "3", f"Token {KEY}"]
    assert reply.text == "You sent [key]"
    with pytest.raises(RunStoppedError, match=r"Bad gate \[key\]"):
        exchange(failure(401, f"Bad gate {KEY}"), **kind, headers=headers)
    assert make_model(**kind, headers=headers).identity() == make_model(**kind).identity()


def test_a_header_of_ones_own_replaces_the_keys(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    [request] = exchange("Hi", headers={"authorization": "Basic abc"})[1]
    assert request.headers.get_all("Authorization") == ["Basic abc"]


@pytest.mark.parametrize("reason", ["abort", "insufficient_system_resource", "error"])
def test_the_providers_own_finish_reason_counts(kind, reason):
    with pytest.raises(TransientError, match="aborted"):
        exchange(completion('{"a": {"evid', finish_reason=reason), **kind)


def test_thinking_that_only_the_total_shows_is_output(kind):
    sent = completion("Hi")
    sent.body["usage"]["total_tokens"] = 2120
    assert exchange(sent, **kind)[0].usage == Usage(100, 2020)


def test_a_reasoning_field_is_named(kind):
    assert (
        "reasoning field" in exchange(completion(None, reasoning_content="{}"), **kind)[0].problem
    )


def test_litellm_is_imported_with_its_downloads_switched_off(monkeypatch):
    switches = ("LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS", "LITELLM_LOCAL_MODEL_COST_MAP")
    for name in switches:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(
        litellm, "import_extra", lambda *_: SimpleNamespace(seen=[*map(os.environ.get, switches)])
    )
    assert litellm._litellm.__wrapped__().seen == ["True", "True"]


@pytest.mark.parametrize(
    ("path", "settings", "scope"),
    [
        ("/openai/v1", {}, OPENAI_SCOPE),
        ("/api/projects/p/openai/v1", {}, FOUNDRY_SCOPE),
        ("/openai/v1", {"azure_scope": "api://own/.default"}, "api://own/.default"),
    ],
)
def test_the_scope_of_a_sign_in_follows_the_address(monkeypatch, path, settings, scope):
    token = lambda asked: SimpleNamespace(token=asked, expires_on=time.time() + 3600)  # noqa: E731
    stand_in_for_azure(monkeypatch, token)
    with ChatServer(["Hi"]) as server:
        url = server.url.removesuffix("/v1") + path
        complete(make_model(base_url=url, auth="azure_identity", **settings))
    assert server.requests[0].headers["Authorization"] == f"Bearer {scope}"


@pytest.mark.parametrize(
    "path", ["", "/openai/", "/openai/deployments/d/chat/completions?api-version=2025-01-01"]
)
def test_an_address_that_is_no_base_is_refused_with_the_right_one(monkeypatch, path):
    """`prepare` sends nothing. The loopback address stands in for an Azure host."""
    monkeypatch.setattr(openai, "_AZURE_HOST", re.compile("127"))
    with pytest.raises(InputError, match=r"base_url: \S+:9/openai/v1`"):
        make_model(base_url=f"http://127.0.0.1:9{path}").prepare()
    make_model(base_url="http://127.0.0.1:9/openai/v1").prepare()


def test_an_address_that_litellm_takes_from_the_environment_is_bound(monkeypatch):
    def address(**settings):
        model = make_model(kind="litellm", model="azure/d", **settings)
        return model.routing(())["server_from_environment"]

    monkeypatch.setenv("AZURE_API_BASE", "http://127.0.0.1:9/one")
    assert (address(), address(base_url="http://127.0.0.1:9")) == ("http://127.0.0.1:9/one", None)


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("litellm"), reason="needs litellm")
def test_litellm_gets_azures_version_apart_and_passes_on_the_marks_for_caching():
    with ChatServer(["Hi"]) as server:
        root = server.url.removesuffix("/v1")
        complete(
            make_model(kind="litellm", model="azure/d", base_url=f"{root}?api-version=2030-01-01")
        )
        complete(make_model(kind="litellm", model="openai/gpt-6-luna", base_url=server.url))
        said = {"content": [{"type": "text", "text": "Hi"}], "stop_reason": "end_turn"}
        usage = {"input_tokens": 5, "output_tokens": 1, "cache_read_input_tokens": 90}
        server.script = [Response(said | {"model": "claude-x", "usage": usage})]
        reply = complete(make_model(kind="litellm", model="anthropic/claude-x", base_url=root))
    azure, gpt, claude = server.requests
    assert azure.path == "/openai/deployments/d/chat/completions?api-version=2030-01-01"
    assert gpt.body["prompt_cache_options"] == {"mode": "explicit"}
    assert "prompt_cache_breakpoint" in gpt.body["messages"][0]["content"][0]
    assert (claude.body["system"][0]["cache_control"], reply.usage.cached) == (
        {"type": "ephemeral"},
        90,
    )
