import json
import shutil
import subprocess
import sys
import time

import pandas as pd
import pytest
from support.chat_server import ChatServer, completion, verdicts
from support.projects import RIGHT, Shop, rows

import axcal


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path / "shop")
    assert axcal.certify(shop).status == "certified"
    return shop


def assert_shut(cli, shop, words, calls=None):
    calls = calls or (lambda: len(shop.seen()))
    before = calls()
    result = cli("verify", shop)
    assert result.exit_code == 1
    assert words in result.stdout
    items = shop.items("new.jsonl", rows(2, 2, start=900))
    assert cli("grade", items, "--config", shop, "-o", shop.folder / "out.csv").exit_code == 1
    with pytest.raises(axcal.NotCertifiedError):
        axcal.grade(items, shop)
    assert calls() == before
    assert not (shop.folder / "out.csv").exists()


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("rubric.yaml", "Each fact", "Every fact", "in criterion grounded, `passes` changed"),
        ("rubric.yaml", "Each fact", "Every fact", "edited under an unchanged version (1)"),
        ("rubric.yaml", '"1"', '"2"', 'the rubric\'s version changed from "1" to "2"'),
        ("mine.py", '"wrong"', '"wron"', "the judge's source.mine.py changed"),
        ("labelled.jsonl", '"pass"', '"fail"', "the `labelled` data changed"),
        ("labelled.jsonl", "Leeds", "York", "the `labelled` data changed"),
        ("labelled.jsonl", "}}\n", "}\n", "the `labelled` data changed, and no longer reads"),
        (
            "axcal.yaml",
            "repeats: 2",
            "repeats: 2\npolicy: {min_tpr: 0.9}",
            "min_tpr changed from 0.8 to 0.9",
        ),
        ("axcal.yaml", "repeats: 2", "repeats: 1", "`repeats` changed"),
        ("axcal.yaml", "repeats: 2", "repeats: 2\ngood: labelled.jsonl", "`good` data was added"),
        ("axcal.yaml", "labelled: l", "good: l", "`labelled` data was removed"),
        ("axcal.yaml", "degradations: []", "degradations: auto", "the degradations changed"),
        ("certificates/mine.json", '"expires": "2', '"expires": "3', "was edited"),
        ("certificates/mine.json", "{", "", "was edited"),
    ],
)
def test_any_change_shuts_the_gate_and_is_named(cli, shop, file, old, new, words):
    shop.edit(file, old, new)
    assert_shut(cli, shop, words)


def llm_shop(tmp_path, server):
    shop = Shop(tmp_path)
    shop.write("prompt.txt", "Judge it.\n{{ criteria }}\n{{ response }}")
    judge = {"kind": "openai", "model": "small", "base_url": server.url, "params": {"seed": 1}}
    shop.set(judges={"mine": judge | {"prompt": "prompt.txt"}})
    assert axcal.certify(shop).status == "certified"
    return shop


def by_the_words(request):
    return verdicts(grounded="fail" if "wrong" in request.section("response") else "pass")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("axcal.yaml", "small", "large", 'model changed from "small" to "large"'),
        ("axcal.yaml", "seed: 1", "seed: 2", "params.seed changed from 1 to 2"),
        ("prompt.txt", "Judge it", "Judge this", "the judge's prompt"),
    ],
)
def test_a_changed_llm_judge_shuts_the_gate_and_reuses_no_verdict(
    tmp_path, cli, file, old, new, words
):
    with ChatServer(by_the_words) as server:
        shop = llm_shop(tmp_path, server)
        shop.edit(file, old, new)
        assert_shut(cli, shop, words, calls=lambda: len(server.requests))
        assert axcal.certify(shop, dry_run=True).to_dict()["judges"]["mine"]["reused"] == 0


def test_a_certificate_holds_no_key_and_no_graded_text(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret-0123456789")
    with ChatServer(by_the_words) as server:
        llm_shop(tmp_path, server)
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"very-secret" not in written
    assert all("Leeds" not in path.read_text() for path in (tmp_path / "certificates").iterdir())


def test_a_clone_with_other_line_ends_and_pacing_still_verifies(shop, tmp_path):
    shop.set(judges={"mine": shop.config["judges"]["mine"] | {"concurrency": 2}}, max_calls=5)
    shop.edit(
        "rubric.yaml", "Each fact is in the context", ">\n      Each fact is\n      in the context"
    )
    clone = shutil.copytree(
        shop.folder, tmp_path / "clone", ignore=shutil.ignore_patterns(".axcal")
    )
    for path in filter(lambda path: path.is_file(), clone.rglob("*")):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert axcal.verify(clone, require_data=True, require="certified")


def test_expiry_runs_from_the_oldest_verdict_and_replay_renews_nothing(tmp_path, cli, monkeypatch):
    shop = Shop(tmp_path)
    now = time.time
    with monkeypatch.context() as patch:
        patch.setattr("axcal.running.direct.time", lambda: now() - 60 * 86_400)
        axcal.certify(shop)
    expires = shop.certificate()["expires"]
    assert 29 <= (pd.Timestamp(expires) - pd.Timestamp.now("UTC")).days <= 30
    (tmp_path / "certificates" / "mine.json").unlink()
    assert axcal.certify(shop).to_dict()["judges"]["mine"]["calls"] == 0
    assert shop.certificate()["expires"] == expires


def test_an_expired_certificate_shuts_the_gate_and_its_verdicts_are_asked_again(
    tmp_path, cli, monkeypatch
):
    shop = Shop(tmp_path)
    now = time.time
    with monkeypatch.context() as patch:
        patch.setattr("axcal.running.direct.time", lambda: now() - 91 * 86_400)
        axcal.certify(shop)
    assert_shut(cli, shop, "expired on")
    assert axcal.certify(shop).to_dict()["judges"]["mine"]["reused"] == 0
    assert axcal.verify(shop)


def test_a_later_rejection_withdraws_the_certificate_even_if_it_is_put_back(
    tmp_path, cli, monkeypatch
):
    shop = Shop(tmp_path, body=f'if os.environ.get("BROKEN"):\n    return "pass"\n{RIGHT}')
    axcal.certify(shop)
    saved = (tmp_path / "certificates" / "mine.json").read_text()
    monkeypatch.setenv("BROKEN", "1")
    assert axcal.certify(shop, fresh=True).to_dict()["judges"]["mine"]["withdrawn"]
    axcal.certify(shop)
    assert_shut(cli, shop, "withdrawn")
    shop.write("certificates/mine.json", saved)
    assert_shut(cli, shop, "withdrawn")


def test_absent_data_is_not_rechecked_and_fails_only_when_required(shop, cli):
    (shop.folder / "labelled.jsonl").unlink()
    result = cli("verify", shop)
    assert (result.exit_code, "not rechecked" in result.stdout) == (0, True)
    assert cli("verify", shop, "--require-data").exit_code == 1


def test_a_frame_is_rechecked_when_it_is_given_again(tmp_path):
    shop = Shop(tmp_path, labelled=None)
    frame = pd.DataFrame(rows(40, 40))
    axcal.certify(shop, labelled=frame)
    assert "not rechecked" in axcal.verify(shop).to_dict()["notes"][0]
    assert axcal.verify(shop, labelled=frame, require_data=True)
    assert not axcal.verify(shop, labelled=frame[1:])


def test_only_a_trusted_signature_will_do(shop, cli, tmp_path):
    from cryptography.hazmat.primitives import serialization as pem
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    for name in ("ours", "theirs"):
        key = Ed25519PrivateKey.generate()
        private = key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption())
        public = key.public_key().public_bytes(
            pem.Encoding.PEM, pem.PublicFormat.SubjectPublicKeyInfo
        )
        (tmp_path / f"{name}.key").write_bytes(private)
        (tmp_path / f"{name}.pub").write_bytes(public)
    assert "is not signed" in cli("verify", shop, "--trust", tmp_path / "ours.pub").stdout
    assert cli("certify", shop, "--sign", tmp_path / "ours.pub").exit_code == 2
    assert cli("certify", shop, "--sign", tmp_path / "ours.key").exit_code == 0
    assert axcal.verify(shop, trust=[tmp_path / "theirs.pub", tmp_path / "ours.pub"])
    assert not axcal.verify(shop, trust=tmp_path / "theirs.pub")

    from axcal.certificates.certificate import digest_of

    forged = shop.certificate() | {"expires": "2999-01-01T00:00:00Z"}
    shop.write("certificates/mine.json", json.dumps(forged | {"digest": digest_of(forged)}))
    assert axcal.verify(shop)
    assert not axcal.verify(shop, trust=tmp_path / "ours.pub")


def test_verify_imports_nothing_heavy_and_writes_nothing(shop):
    before = {path: path.stat().st_mtime_ns for path in shop.folder.rglob("*")}
    code = (
        "import sys, axcal; assert repr(axcal.verify(sys.argv[1])).startswith('Valid');"
        "print(sorted({'numpy', 'pandas', 'aiohttp', 'jinja2', 'scipy'} & set(sys.modules)))"
    )
    out = subprocess.run(
        [sys.executable, "-c", code, shop], capture_output=True, text=True, check=True
    )
    assert out.stdout.strip() == "[]"
    assert {path: path.stat().st_mtime_ns for path in shop.folder.rglob("*")} == before


def test_a_rejection_on_other_data_stays_on_a_later_certificate(shop, cli):
    flipped = [row | {"labels": {"grounded": "fail"}} for row in rows(40, 0, start=500)]
    shop.items("labelled.jsonl", flipped + rows(40, 0, start=600))
    assert axcal.certify(shop).status == "rejected"
    shop.items("labelled.jsonl", rows(40, 40))
    assert not axcal.verify(shop)
    ledger = shop.folder / "certificates" / "ledger.jsonl"
    ledger.write_text(ledger.read_text().rstrip())
    axcal.certify(shop)
    assert "this judge failed grounded" in cli("verify", shop).stdout


def test_naming_other_data_that_is_absent_is_a_change(shop, cli):
    shop.set(labelled="other.jsonl")
    assert_shut(cli, shop, "changed to other.jsonl")


@pytest.mark.slow
def test_verdicts_from_two_models_certify_neither(tmp_path):
    def script(request):
        name = "b" if "1007" in request.section("response") else "a"
        return completion(by_the_words(request), model=name)

    with ChatServer(script) as server, pytest.raises(axcal.RunStoppedError, match=r"\(a, b\)"):
        llm_shop(tmp_path, server)


@pytest.mark.slow
def test_a_valid_certificate_that_falls_short_is_not_sent_to_certify_again(tmp_path):
    axcal.certify(shop := Shop(tmp_path / "labels", rows(20, 20), repeats=1), quiet=True)
    assert "Next: `axcal plan --level strict" in str(axcal.verify(shop, min_level="strict"))
    axcal.demo(tmp_path / "demo")
    assert "verify --require provisional" in str(axcal.verify(tmp_path / "demo", judge="exact"))
