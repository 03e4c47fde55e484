"""Images reach the model, or the judge is refused."""

import io
from base64 import b64decode
from importlib.util import find_spec

import pytest
from PIL import Image
from support.chat_server import ChatServer, failure, verdicts
from support.pictures import data_url, picture
from support.projects import Shop
from support.scripted import CRITERION, hurry, judge_from, outcomes, run

import axcal
from axcal import InputError, RunStoppedError
from axcal.formats.items import read_items
from axcal.judges.base import Call

RED, BLUE = data_url(picture("red")), data_url(picture("blue"))


def calls_of(*rows):
    items = read_items([{"response": "It is red."} | row for row in rows]).items
    return [Call(item, (CRITERION,)) for item in items]


def judge_of(server, **settings):
    return judge_from({"kind": "openai", "model": "m", "base_url": server.url} | settings)


def sent(request):
    return [part.get("text") or part["image_url"]["url"] for part in request.user]


def is_red(request):
    [url] = (part for part in sent(request) if part.startswith("data:"))
    red, _, blue = Image.open(io.BytesIO(b64decode(url.partition(",")[2]))).getpixel((0, 0))
    return verdicts(**dict.fromkeys(request.criteria, "pass" if red > blue else "fail"))


def test_each_image_is_sent_in_its_place_and_keys_the_store(tmp_path):
    asked = [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": BLUE}}]}]
    calls = calls_of({"images": RED}, {"query": asked}, {"images": RED})
    with ChatServer(is_red) as server:
        answers, spent = run(tmp_path, judge_of(server, concurrency=1), calls)
    assert (outcomes(answers), spent.calls) == (["pass", "fail", "pass"], 2)
    before, image, after = sent(server.requests[1])
    assert (before, image) == (f"<query>\n[user] {calls[1].item.images[0].name}", BLUE)
    assert after.startswith("\n</query>")


def test_a_teams_own_prompt_gets_the_images_first_and_is_unchanged(tmp_path):
    with ChatServer(["pass"]) as server:
        judge = judge_of(server, system="", prompt="True? {answer}", verdict={})
        run(tmp_path, judge, calls_of({"images": [RED, BLUE]}))
    assert sent(server.requests[0]) == [RED, BLUE, "True? It is red."]


def test_images_count_in_the_estimate_and_against_the_input_limit(tmp_path):
    [plain, large] = calls_of({}, {"images": data_url(picture("red", size=1400))})
    with ChatServer([verdicts(c="pass")]) as server:
        judge = judge_of(server, max_input_tokens=2000)
        assert judge.expected_usage(large).input - judge.expected_usage(plain).input >= 2500
        assert outcomes(run(tmp_path, judge, [plain, large])[0]) == ["pass", "error"]


def test_a_server_that_takes_no_images_stops_the_run_and_blames_no_item(tmp_path, monkeypatch):
    hurry(monkeypatch)
    refusal = failure(400, "image input is not supported")
    server = ChatServer(lambda r: verdicts(c="pass") if isinstance(r.user, str) else refusal)
    with server, pytest.raises(RunStoppedError, match="Check that the model sees images"):
        run(tmp_path, judge_of(server), calls_of({"images": RED}, {"images": BLUE}))


def test_a_judge_that_cannot_see_is_refused_before_any_call(tmp_path):
    calls = calls_of({}, {"images": RED})
    with ChatServer(is_red) as server:
        for judge in (judge_from({"kind": "overlap"}), judge_of(server, vision=False)):
            with pytest.raises(InputError, match="see images"):
                run(tmp_path, judge, calls)
    assert not server.requests
    sees = lambda item, criterion: "pass" if item.images else "fail"  # noqa: E731
    judge = judge_from({"kind": "python", "function": sees})
    assert outcomes(run(tmp_path, judge, calls)[0]) == ["fail", "pass"]


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("litellm"), reason="needs litellm")
def test_litellm_is_refused_for_a_model_whose_images_it_would_drop(tmp_path):
    with ChatServer(is_red) as server:
        blind, own = (
            judge_of(server, kind="litellm", model=name)
            for name in ("deepseek/deepseek-chat", "openai/own")
        )
        with pytest.raises(InputError, match="not known to see images"):
            run(tmp_path, blind, calls_of({"images": RED}))
        assert outcomes(run(tmp_path, own, calls_of({"images": RED}))[0]) == ["pass"]
    assert len(server.requests) == 1


def test_replacing_an_image_voids_the_certificate(tmp_path):
    rows = []
    for n in range(80):
        (tmp_path / f"{n}.png").write_bytes(picture((255, n, 0) if n % 2 else (0, n, 255)))
        label = "pass" if n % 2 else "fail"
        rows.append({"id": n, "response": "It is red.", "images": f"{n}.png", "grounded": label})
    with ChatServer(is_red) as server:
        judges = {"j": {"kind": "openai", "model": "m", "base_url": server.url}}
        shop = Shop(tmp_path, rows, judges=judges, repeats=1)
        assert axcal.certify(shop).status == "certified"
    assert axcal.verify(shop)
    (tmp_path / "7.png").write_bytes(picture("green"))
    assert not axcal.verify(shop)
