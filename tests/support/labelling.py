"""Unlabelled projects, a rater at the labelling page, and `axcal review` in a process."""

import json
import re
import signal
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager

from support.projects import rows

HOSTILE = '"></dd></script><img src=x onerror=alert(1)><script>alert(2)</script><!-- {{7*7}} 日本語'
SEEN = 0.31
"""Seconds that the page waits before it takes another label."""


def unlabelled(good, bad, start=0):
    return [{k: v for k, v in row.items() if k != "labels"} for row in rows(good, bad, start)]


def truth(item):
    return "fail" if "wrong" in item["response"] else "pass"


def data_in(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page, re.S)[1])


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


class Rater:
    def __init__(self, tab):
        self.tab, self._pressed = tab, 0

    def start(self, page, name):
        self.tab.open(page)
        self.sign_in(name)

    def sign_in(self, name):
        if not self.tab.texts("#welcome"):
            self.tab.click("#who")
        self.tab.run("document.getElementById('rater').value = arguments[0]", name)
        self.tab.click("#sign-in button")
        self.tab.until(lambda: not self.tab.texts("#welcome"))

    def read(self):
        time.sleep(max(0, self._pressed + SEEN - time.monotonic()))

    def label(self, *keys):
        for key in keys:
            self.read()
            self.tab.type(key)
            self.wait()

    def wait(self):
        """Until all is saved."""
        self.tab.until(lambda: self.tab.run("return document.body.ariaBusy") == "false")
        self._pressed = time.monotonic()

    @property
    def place(self):
        return int(self.tab.text("#place").split()[0])

    @property
    def count(self):
        return int(self.tab.text("#count").split()[0])


class Review:
    """The page's own calls, made without a browser."""

    def __init__(self, process, address):
        self.process, self.address = process, address
        self.origin, self.token = address.split("/?token=")

    def page(self):
        return self.request(self.address).decode()

    def request(self, url, body=None, **headers):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(urllib.request.Request(url, body, headers), timeout=30) as reply:
            return reply.read()

    def call(self, rater, task=None, label=None, everything=False, **given):
        body = {"rater": rater, "task": task, "everything": everything}
        body |= {"given": {"label": label, **given}} if label else {}
        reply = self.request(
            f"{self.origin}/labels", json.dumps(body).encode(), Authorization=f"Bearer {self.token}"
        )
        return json.loads(reply)

    def stop(self):
        """What `--json` printed."""
        self.process.send_signal(signal.SIGINT)
        out, self.stderr = self.process.communicate(timeout=60)
        assert self.process.returncode == 0, self.stderr
        return json.loads(out)


@contextmanager
def review(*arguments):
    command = [sys.executable, "-m", "axcal", "review", *map(str, arguments), "--json"]
    with subprocess.Popen(command, stdout=-1, stderr=-1, text=True) as process:
        try:
            said = []
            while not (said and said[-1].startswith("http://")):
                said.append(process.stderr.readline())
                assert said[-1], "".join(said)
            yield Review(process, said[-1].strip())
        finally:
            process.kill()
