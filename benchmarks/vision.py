"""A real vision model, over HTTP, on two items that differ only in their image.

    python benchmarks/vision.py

It needs transformers[serving] and torch, and downloads 500 MB. Exits 1 unless the
model passes the item whose image is red and fails the other.
"""

import asyncio
import json
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import snapshot_download
from PIL import Image

from axcal import Criterion
from axcal.formats.documents import Document
from axcal.formats.items import read_items
from axcal.judges.base import Call
from axcal.judges.registry import read_judges
from axcal.running.runner import Runner

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
JUDGE = {
    "kind": "openai",
    "system": "",
    "prompt": "Is this true of the image? {response} Answer Yes or No.",
    "verdict": {"pass": "Yes", "fail": "No"},
    "params": {"max_tokens": 8, "temperature": 0},
    "concurrency": 1,
}


def main():
    with tempfile.TemporaryDirectory() as temporary:
        folder, rows = Path(temporary), []
        for number, colour in enumerate(["red", "blue"]):
            Image.new("RGB", (256, 256), colour).save(folder / f"{number}.png")
            rows.append({"id": colour, "response": "It is red.", "images": [f"{number}.png"]})
        (folder / "items.json").write_text(json.dumps(rows))
        items = read_items(folder / "items.json").items
        with served(folder / "model") as url:
            settings = JUDGE | {"model": str(folder / "model"), "base_url": url}
            judge = read_judges(Document({"judges": {"j": settings}}, "axcal.yaml", folder))["j"]
            answers = asyncio.run(ask(judge, items, folder))
    outcomes = [answer.verdicts["true"].outcome for answer in answers]
    for item, answer, outcome in zip(items, answers, outcomes, strict=True):
        print(f"{item.id}: {answer.raw!r} is {outcome}; {answer.usage.input} input tokens")
    sys.exit(outcomes != ["pass", "fail"])


async def ask(judge, items, folder):
    criteria = (Criterion(id="true", text="The response is true of the image"),)
    async with Runner(folder / "verdicts.sqlite") as runner:
        return await runner.judge("j", judge, [Call(item, criteria) for item in items])


@contextmanager
def served(copy):
    """The model sees each image as one tile, and not as seventeen, which takes minutes on a CPU."""
    shutil.copytree(snapshot_download(MODEL, ignore_patterns=["onnx/*"]), copy)
    settings = copy / "preprocessor_config.json"
    settings.write_text(
        json.dumps(json.loads(settings.read_text()) | {"do_image_splitting": False})
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    program = Path(sys.executable).with_name("transformers")
    options = ["--host", address[0], "--port", str(address[1]), "--dtype", "float32"]
    with subprocess.Popen([program, "serve", copy, *options]) as server:
        try:
            while server.poll() is None and not listening(address):
                time.sleep(0.5)
            yield f"http://{address[0]}:{address[1]}/v1"
        finally:
            server.kill()


def listening(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0


if __name__ == "__main__":
    main()
