import asyncio
import json
import re
import ssl
import time
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from support.chat_server import ChatServer, Response, completion, failure, verdicts
from support.job_servers import TOKEN, BatchServer
from support.scripted import calls_for, hurry, judge_from, outcomes, run, store_in

from axcal.core.errors import InputError, RunStoppedError
from axcal.judges.llm.batch import BatchJobs
from axcal.running.runner import Runner


@pytest.fixture(autouse=True)
def _set_up(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", TOKEN)
    hurry(monkeypatch)


def batched(server, **settings):
    block = {"kind": "openai", "model": "m", "base_url": server.url, "batch": True}
    return judge_from(block | settings)


def number(body):
    return int(re.search(r"\n(\d+)\n", body["messages"][-1]["content"])[1])


def passes_even(body):
    return verdicts(c="fail" if number(body) % 2 else "pass")


def interrupt_while_polling(folder, server, calls):
    async def main():
        async with Runner(store_in(folder)) as runner:
            work = asyncio.create_task(runner.judge("j", batched(server), calls))
            while not any(job["polled"] for job in server.jobs.values()):
                await asyncio.sleep(0.001)
            work.cancel()

    server.polls = 10**6
    asyncio.run(main())
    server.polls = 0


def test_a_batch_costs_half_and_its_verdicts_serve_the_same_judge_without_batch(tmp_path):
    price = {"input": 1000, "output": 0}
    with BatchServer(passes_even) as server:
        answers, spent = run(tmp_path, batched(server, price=price), calls_for(4))
        direct, again = run(tmp_path, batched(server, batch=False), calls_for(4))
    assert outcomes(answers) == outcomes(direct) == ["pass", "fail"] * 2
    assert (spent.calls, spent.cost, again.calls) == (4, pytest.approx(0.2), 0)


def test_an_interrupted_batch_is_picked_up_even_in_parts_and_keeps_its_date(tmp_path):
    with BatchServer(passes_even) as server:
        interrupt_while_polling(tmp_path, server, calls_for(4))
        interrupted = time.time()
        assert Runner(store_in(tmp_path)).estimate(batched(server), calls_for(5)).calls == 1
        run(tmp_path, batched(server), calls_for(2), max_calls=0)
        answers, _ = run(tmp_path, batched(server), calls_for(5))
    assert (outcomes(answers), server.sizes) == (["pass", "fail", "pass", "fail", "pass"], [4, 1])
    assert [answer.at < interrupted for answer in answers] == [True] * 4 + [False]


def test_a_batch_that_the_service_has_deleted_is_named_and_a_rerun_replaces_it(tmp_path):
    with BatchServer(passes_even) as server:
        interrupt_while_polling(tmp_path, server, calls_for(2))
        server.jobs.clear()
        with pytest.raises(RunStoppedError, match="no longer has this job"):
            run(tmp_path, batched(server), calls_for(2))
        assert outcomes(run(tmp_path, batched(server), calls_for(2))[0]) == ["pass", "fail"]


def test_lost_and_garbled_replies_start_no_second_batch(tmp_path):
    garbled = [Response("<html>gateway</html>"), failure(503)]

    def meddle(method, path, respond):
        reply = respond()
        if method == "POST" and path.endswith("/batches"):
            return None
        return garbled.pop() if garbled and path.endswith("/content") else reply

    with BatchServer(passes_even) as server:
        server.intercept = meddle
        answers, _ = run(tmp_path, batched(server), calls_for(2))
    assert (outcomes(answers), server.sizes, garbled) == (["pass", "fail"], [2], [])


def test_only_expired_and_faulted_requests_are_sent_again(tmp_path):
    first = {1: None, 2: failure(500), 3: failure(400, "x", code="context_length_exceeded")}
    with BatchServer(
        lambda body: first.pop(number(body), passes_even(body)), ["expired"]
    ) as server:
        answers, spent = run(tmp_path, batched(server), calls_for(4))
    assert outcomes(answers) == ["pass", "fail", "pass", "error"]
    assert (server.sizes, spent.calls, spent.retries) == ([4, 2], 4, 2)


@pytest.mark.parametrize(
    ("ending", "reply", "cause", "sizes"),
    [
        ("cancelled", None, "ended as cancelled", [2, 1]),
        ("failed", None, "ended as failed: scripted failure", [2, 2]),
        ("completed", failure(429, "No", code="insufficient_quota"), "quota is spent", [2, 1]),
        ("completed", failure(500, "overloaded"), "failed each time.*overloaded", [2, 1, 1, 1]),
    ],
)
def test_a_batch_that_cannot_finish_stops_the_run_and_keeps_what_it_did(
    tmp_path, ending, reply, cause, sizes
):
    with BatchServer(lambda body: reply if number(body) else passes_even(body), [ending]) as server:
        judge = batched(server, params={"temperature": 0})
        with pytest.raises(RunStoppedError, match=cause):
            run(tmp_path, judge, calls_for(2))
        server.grade = passes_even
        assert outcomes(run(tmp_path, judge, calls_for(2))[0]) == ["pass", "fail"]
    assert server.sizes == sizes


def test_a_cap_sends_what_fits_and_then_stops(tmp_path):
    with BatchServer(passes_even) as server:
        with pytest.raises(RunStoppedError, match="max_calls"):
            run(tmp_path, batched(server), calls_for(9), max_calls=4)
        judge = batched(server, price={"input": 0, "output": 1000})
        with pytest.raises(RunStoppedError, match="max_cost"):
            run(tmp_path, judge, calls_for(99), max_cost=0.1)
    # A reply is expected to cost 4 cents and does cost 1, so the room left is used up in steps.
    assert server.sizes == [4, 1, 2, 1, 1, 1, 1]


def test_jobs_stay_within_the_size_limit_and_overlong_prompts_are_not_sent(tmp_path, monkeypatch):
    with BatchServer(passes_even) as server:
        judge = batched(server, max_input_tokens=1000)
        monkeypatch.setattr(BatchJobs, "most_bytes", 2 * BatchJobs(judge).size(calls_for(1)[0]))
        answers, _ = run(tmp_path, judge, calls_for([*"01234", "word " * 2000]))
    assert (server.sizes, outcomes(answers)[-2:]) == ([2, 2, 1], ["pass", "error"])


@pytest.mark.slow
@pytest.mark.parametrize("where", ["validation", "creation"])
@pytest.mark.parametrize("words", ["Enqueued token limit reached. Limit: {:,} tokens", "Full"])
def test_a_batch_over_the_queue_limit_is_sent_in_parts(tmp_path, where, words):
    with BatchServer(passes_even) as server:
        judge = batched(server)
        tokens = 4 * judge.expected_usage(calls_for(1)[0]).input
        server.queue_limit = (4, where, words.format(tokens))
        answers, spent = run(tmp_path, judge, calls_for(10), max_calls=10)
        assert (outcomes(answers), spent.calls) == (["pass", "fail"] * 5, 10)
        assert sum(server.sizes) == 10
        assert len(server.sizes) <= 5
        server.queue_limit = (0, where, words.format(tokens))
        with pytest.raises(RunStoppedError, match="even one call does not fit"):
            run(tmp_path, judge, calls_for(14))


def test_a_job_whose_status_is_unknown_or_in_capitals_is_never_sent_again(tmp_path):
    def meddle(method, path, respond):
        reply = respond()
        if "status" in reply.body and isinstance(reply.body, dict):
            reply.body["status"] = spell(reply.body["status"])
        return reply

    with BatchServer(passes_even) as server:
        server.intercept, spell = meddle, lambda status: "paused"
        with pytest.raises(RunStoppedError, match="unknown status 'paused'"):
            run(tmp_path, batched(server), calls_for(2))
        server.polls, spell = 10, str.upper
        answers, _ = run(tmp_path, batched(server), calls_for(2))
    assert (outcomes(answers), server.sizes) == (["pass", "fail"], [2])


def test_a_refused_row_is_its_items_error_unless_every_row_is_refused(tmp_path):
    refusal = failure(400, "Rejected as a content risk")
    with BatchServer(lambda body: refusal) as server:
        with pytest.raises(RunStoppedError, match=r"item \d: .*content risk"):
            run(tmp_path, batched(server), calls_for(3))
        server.grade = lambda body: refusal if number(body) == 1 else passes_even(body)
        answers, _ = run(tmp_path, batched(server), calls_for(3))
    assert (outcomes(answers), server.sizes) == (["pass", "error", "pass"], [3, 3])


def test_a_cost_cap_holds_when_replies_think_far_longer_than_expected(tmp_path):
    with BatchServer(lambda body: completion(passes_even(body), tokens=(300, 2030))) as server:
        judge = batched(server, price={"input": 0, "output": 20})
        with pytest.raises(RunStoppedError, match="max_cost"):
            run(tmp_path, judge, calls_for(50), max_cost=0.1)
    assert sum(server.sizes) == 4  # At 2 cents each.


def test_a_batch_is_sent_with_the_judges_headers(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-a")
    headers = {"authorization": "Bearer ${OPENAI_API_KEY}", "X-Team": "a"}
    with BatchServer(passes_even) as server:
        run(tmp_path, batched(server, auth="none", headers=headers), calls_for(["0\n\ud800"]))
    assert [server.last_headers[name] for name in ("OpenAI-Organization", "X-Team")] == [
        "org-a",
        "a",
    ]


def test_a_line_with_no_body_or_no_sense_costs_only_its_own_call(tmp_path):
    filtered = {"error": {"code": "content_filter", "message": "The prompt was filtered"}}

    def meddle(method, path, respond):
        reply = respond()
        if path.endswith("/content") and len(server.jobs) == 1:
            last, _, *others = reply.body.splitlines()
            odd = {"response": {"status_code": 400}, "error": {"code": None, "message": filtered}}
            reply.body = "\n".join([json.dumps(json.loads(last) | odd), "{cut", *others])
        return reply

    with BatchServer(passes_even) as server:
        server.intercept = meddle
        answers, _ = run(tmp_path, batched(server), calls_for(4))
    assert (outcomes(answers), server.sizes) == (["pass", "fail", "pass", "error"], [4, 1])
    assert "content filter: The prompt was filtered" in answers[3].problem


def test_an_upload_is_awaited_while_it_is_pending_and_expires(tmp_path):
    statuses = ["processed", "pending"]

    def meddle(method, path, respond):
        if path.endswith("/files"):
            return Response(respond().body | {"status": statuses.pop()})
        if path.endswith("/files/file_0"):
            return Response({"id": "file_0", "status": statuses.pop()})
        return failure(400, "The file is pending") if statuses else respond()

    with BatchServer(passes_even) as server:
        server.intercept = meddle
        assert outcomes(run(tmp_path, batched(server), calls_for(2))[0]) == ["pass", "fail"]
    [upload] = [body for _, path, body in server.log if path.endswith("/files")]
    assert b"expires_after[seconds]" in upload


def test_a_deployments_address_is_refused_for_batches_alone():
    settings = {
        "kind": "openai",
        "model": "m",
        "base_url": "http://127.0.0.1:9/openai/deployments/d",
    }
    judge_from(settings).prepare()
    with pytest.raises(InputError, match=r"base_url: \S+:9/openai/v1`"):
        judge_from(settings | {"batch": True}).prepare()


@pytest.mark.parametrize("batch", [False, True])
def test_a_private_authority_is_trusted_once_it_is_named(tmp_path, monkeypatch, batch):
    server = BatchServer(passes_even) if batch else ChatServer([verdicts(c="pass")])
    authority = serve_tls(server, tmp_path)
    with server:
        with pytest.raises(RunStoppedError, match="SSL_CERT_FILE"):
            run(tmp_path / "a", batched(server, batch=batch), calls_for(1))
        monkeypatch.setenv("SSL_CERT_FILE", str(authority))
        assert outcomes(run(tmp_path, batched(server, batch=batch), calls_for(1))[0]) == ["pass"]


def serve_tls(server, folder):
    """Returns the file of the certificate, which signs itself."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=loopback")
    address = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    signed = x509.CertificateBuilder(
        name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1)
    )
    signed = signed.add_extension(address, False).sign(key, SHA256())
    secret = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    (file := folder / "own.pem").write_bytes(signed.public_bytes(Encoding.PEM) + secret)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.url = server.url.replace("http:", "https:")
    return file
