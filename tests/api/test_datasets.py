"""Fetching, on an invented two-row set that a loopback server serves in place of GitHub."""

import hashlib
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pytest
import yaml

import axcal
from axcal.formats.bundled import bundled
from axcal.formats.datasets import cards as datasets
from axcal.formats.items import read_items

FILE = "begin_dev_wow.tsv"
TABLE = (
    "model_name\tdata_source\tknowledge\tmessage\tresponse\tbegin_label\n"
    'a\twow\t"Café" is French.\tAnd?\tIt is French.\tFully attributable\n'
    'b\twow\t"Café" is French.\tAnd?\tIt is Welsh.\tNot fully attributable\n'
).encode()


@pytest.fixture(autouse=True)
def host(tmp_path, monkeypatch):
    data = tmp_path / "bundled"
    (data / "cards").mkdir(parents=True)
    for path in (bundled("datasets") / "cards").iterdir():
        (data / "cards" / path.name).write_bytes(path.read_bytes())
    card = yaml.safe_load((data / "cards/begin.yaml").read_text(encoding="utf-8"))
    card["files"][0]["sha256"] = hashlib.sha256(TABLE).hexdigest()
    (data / "cards/begin.yaml").write_text(yaml.safe_dump(card), encoding="utf-8")
    served = put(tmp_path / "site" / card["repository"] / card["commit"] / "wow" / FILE)
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *args):
            requests.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "site")) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setattr(datasets, "bundled", lambda name: data)
        monkeypatch.setattr(datasets, "_HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("AXCAL_CACHE", str(tmp_path / "cache"))
        yield SimpleNamespace(file=served, requests=requests)
        server.shutdown()


def put(path, data=TABLE):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def test_a_set_is_downloaded_once_and_converted(host):
    first, second = axcal.load_dataset("begin"), axcal.load_dataset("begin")
    assert len(host.requests) == 1
    assert first.items == second.items == read_items(first.path).items
    assert [item.labels["grounded"] for item in first] == ["pass", "fail"]
    assert {(item.context, item.query) for item in first} == {('"Café" is French.', "And?")}
    assert list(first.to_frame()["response"]) == ["It is French.", "It is Welsh."]


def test_a_damaged_cache_is_fetched_again(host, tmp_path):
    axcal.load_dataset("begin")
    next((tmp_path / "cache").rglob(FILE)).write_bytes(TABLE[:-9])
    assert len(axcal.load_dataset("begin")) == 2
    assert len(host.requests) == 2


def test_a_download_with_the_wrong_checksum_is_not_kept(host, cli, tmp_path):
    host.file.write_bytes(TABLE.replace(b"Welsh", b"Irish"))
    result = cli("datasets", "fetch", "begin")
    assert result.exit_code == 2
    assert "checksum differs" in result.stderr
    assert not (tmp_path / "cache").exists()


def test_a_failed_download_names_the_cause_and_the_way_round(host, cli):
    host.file.unlink()
    result = cli("datasets", "fetch", "begin")
    assert result.exit_code == 2
    assert "404" in result.stderr and "--from" in result.stderr


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("place", [FILE, f"begin/{FILE}", f"wow/{FILE}"])
def test_a_local_copy_fills_the_cache_with_no_download(host, tmp_path, place, line_end):
    put(tmp_path / "copy" / place, TABLE.replace(b"\n", line_end))
    local = axcal.load_dataset("begin", source=tmp_path / "copy")
    assert len(local) == 2
    assert local.items == axcal.load_dataset("begin").items
    assert host.requests == []


def test_a_bad_local_copy_is_refused_even_when_the_cache_is_good(tmp_path):
    axcal.load_dataset("begin")
    copy = tmp_path / "copy"
    with pytest.raises(axcal.InputError, match="not a folder"):
        axcal.load_dataset("begin", source=copy)
    copy.mkdir()
    with pytest.raises(axcal.InputError, match=f"found no {FILE}"):
        axcal.load_dataset("begin", source=copy)
    put(copy / FILE, b"\xff edited")
    with pytest.raises(axcal.InputError, match="checksum differs"):
        axcal.load_dataset("begin", source=copy)


def test_the_list_shows_what_is_cached(host, cli, tmp_path):
    def cached():
        entries = cli("datasets", "list", "--json").data["datasets"]
        assert len(entries) == 8
        return [entry["name"] for entry in entries if entry["cached"]]

    assert cached() == host.requests == []
    fetched = cli("datasets", "fetch", "begin", "-o", tmp_path / "out.csv", "--json").data
    assert fetched["n"] == len(read_items(fetched["path"]).items) == 2
    assert cached() == ["begin"]
    assert "CC-BY-4.0" in cli("datasets", "list").stdout


def test_a_project_is_laid_out_and_edits_to_it_are_never_overwritten(cli, tmp_path):
    folder = tmp_path / "project"
    for _ in range(2):
        assert "axcal certify" in cli("datasets", "fetch", "begin", "--project", folder).stdout
    items = folder / yaml.safe_load((folder / "axcal.yaml").read_text())["labelled"]
    assert json.loads(items.read_bytes().splitlines()[1])["labels"] == {"grounded": "fail"}
    (folder / "axcal.yaml").write_text("seed: 1")
    assert cli("datasets", "fetch", "begin", "--project", folder).exit_code == 2
    assert (folder / "axcal.yaml").read_text() == "seed: 1"


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["begn"], "did you mean 'begin'?"),
        (["../rubrics/coherence"], "unknown data set"),
        (["tau-bench", "--project", "x"], "works for begin, begin-test, devai"),
        (["begin", "--project", "x", "-o", "y.jsonl"], "not both"),
    ],
)
def test_bad_arguments_are_refused_before_any_download(host, cli, args, message):
    result = cli("datasets", "fetch", *args)
    assert (result.exit_code, host.requests) == (2, [])
    assert message in result.stderr
