import json
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError

import pytest
from support.labelling import data_in, lines, review, truth, unlabelled
from support.projects import Shop, check

import axcal

pytestmark = pytest.mark.slow


def truths(server):
    data = data_in(server.page())
    return [truth(data["items"][task["item"]]["content"]) for task in data["tasks"]]


def test_only_the_page_with_the_token_is_answered(tmp_path):
    with review(Shop(tmp_path, unlabelled(2, 2))) as server:
        body = json.dumps({"rater": "a", "task": 0, "given": {"label": "pass"}}).encode()
        url, token = f"{server.origin}/labels", {"Authorization": f"Bearer {server.token}"}
        assert server.origin.startswith("http://127.0.0.1:")
        for status, target, data, headers in (
            (403, server.origin, None, {}),
            (403, f"{server.origin}/?token=%C3%A9", None, {}),
            (403, server.address, None, {"Host": "example.test"}),
            (403, url, body, {}),
            (403, url, body, token | {"Origin": "http://example.test"}),
            (403, url, body, token | {"Origin": "null"}),
            (400, url, b"{", token),
            (400, url, body.replace(b"pass", b"maybe"), token),
            (400, url, body.replace(b"0", b"4"), token),
            (400, url, body.replace(b'"a"', b'" "'), token),
        ):
            with pytest.raises(HTTPError) as refusal:
                server.request(target, data, **headers)
            assert refusal.value.code == status
        assert not (tmp_path / "labels.jsonl").exists()
        server.request(url, body, **token, Origin=server.origin)
        assert server.stop() | {"output": ""} == {
            "labels": 1,
            "raters": ["a"],
            "output": "",
            "status": None,
        }


def test_two_raters_at_once_lose_nothing_to_a_kill_and_go_on_where_they_were(tmp_path):
    shop = Shop(tmp_path, unlabelled(50, 50), repeats=1)
    with review(shop) as server, ThreadPoolExecutor(2) as pool:
        given = truths(server)

        def work(rater, tasks):
            return [server.call(rater, task, given[task]) for task in tasks]

        list(pool.map(work, "ab", (range(50), range(40, 90))))
    assert len(lines(tmp_path / "labels.jsonl")) == 100
    with (tmp_path / "labels.jsonl").open("a") as file:
        file.write('{"id": "i3", "crit')
    with review(shop) as server:
        state = server.call("A", everything=True)
        assert (sum(map(len, state["mine"].values())), len(state["taken"])) == (50, 50)
    result = axcal.certify(shop, quiet=True)
    assert (result.status, check(result, "accuracy")["n"]) == ("certified", 90)


@pytest.mark.parametrize(("body", "status"), [(None, "certified"), ('return "pass"', "rejected")])
def test_under_any_looks_it_gives_no_hint_until_it_says_stop(tmp_path, body, status):
    options = {"body": body} if body else {}
    shop = Shop(tmp_path, unlabelled(150, 150), repeats=1, policy={"looks": "any"}, **options)
    with review(shop) as server:
        given = truths(server)
        start = 10 * (status == "certified")
        if start:  # A slip that is put right after a look is no second attempt.
            for task in range(start):
                server.call("a", task, given[task] if task else "skip")
            while not shop.seen():
                time.sleep(0.05)
            reply = server.call("a", 0, given[0])
            assert (reply["answer"], (tmp_path / "reports").exists()) == ("", False)
        for task in range(start, 295):
            server.call("a", task, given[task])
        deadline = time.monotonic() + 120
        while not (answer := server.call("a")["answer"]) and time.monotonic() < deadline:
            time.sleep(0.05)
        assert answer.startswith(f"You can stop: the judge is {status}")
        for task in range(295, 300):  # A fast rater goes on.
            server.call("a", task, given[task])
        assert server.stop()["status"] == status
    assert len(shop.seen()) == len(set(shop.seen()))
    assert axcal.certify(shop, quiet=True).judges["mine"].attempts.made == (status == "certified")
    assert axcal.verify(shop).exit_code == (status == "rejected")


def test_a_cap_holds_over_all_looks_and_labelling_goes_on(tmp_path):
    shop = Shop(tmp_path, unlabelled(30, 30), repeats=1, policy={"looks": "any"})
    shop.set(labelled=None, good="labelled.jsonl")  # As `init` leaves it.
    with review(shop, "--max-calls", "15") as server:
        for task, label in enumerate(truths(server)[:21]):
            while task == 10 and len(shop.seen()) < 10:
                time.sleep(0.05)
            server.call("a", task, label)
        while not (answer := server.call("a")["answer"]):
            time.sleep(0.05)
        server.call("a", 21, "pass")
        assert (answer[:17], len(shop.seen())) == ("Judging is paused", 15)
        assert server.stop()["labels"] == 22
    assert "mine" in (tmp_path / "certificates" / "ledger.jsonl").read_text()
