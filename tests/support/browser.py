"""Headless Chromium at the width of a desk, and Firefox at that of a phone.

In a slow test module: `from support.browser import tab`. Each browser is started once a process.
"""

import atexit
import os
import shutil
import tempfile
import time
from functools import cache
from pathlib import Path

import pytest

SCREENS = {"desk": (1280, 800), "phone": (375, 667)}
PROGRAMS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr", "geckodriver")}

_CHROMIUM = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_FIREFOX = {
    "network.proxy.type": 0,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "toolkit.telemetry.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "dom.push.connection.enabled": False,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
}


@pytest.fixture(params=["chromium-desk", "firefox-phone"])
def tab(request):
    """Fails the test if its pages logged an error or asked anything of the network."""
    pytest.importorskip("selenium")
    name, screen = request.param.split("-")
    if not all(map(shutil.which, PROGRAMS[name])):
        pytest.skip(f"needs {' and '.join(PROGRAMS[name])} on the PATH")
    shared = start(name)
    shared.resize(*SCREENS[screen])
    yield shared
    problems, urls = shared.reset()
    assert problems == []
    assert [
        u for u in urls if not u.startswith(("file:", "blob:", "data:", "http://127.0.0.1"))
    ] == []


@cache
def start(name):
    os.environ.update(SE_AVOID_STATS="true", SE_OFFLINE="true")
    from selenium import webdriver

    binary, program = map(shutil.which, PROGRAMS[name])
    downloads = tempfile.TemporaryDirectory()
    if name == "chromium":
        options, service = webdriver.ChromeOptions(), webdriver.ChromeService(program)
        as_root = hasattr(os, "geteuid") and os.geteuid() == 0
        options.arguments.extend(_CHROMIUM + ["--no-sandbox"] * as_root)
        options.add_experimental_option("prefs", {"download.default_directory": downloads.name})
    else:
        options, service = webdriver.FirefoxOptions(), webdriver.FirefoxService(program)
        options.add_argument("-headless")
        options.preferences.update(_FIREFOX | {"browser.download.dir": downloads.name})
    options.binary_location, options.enable_bidi = binary, True
    driver = (webdriver.Chrome if name == "chromium" else webdriver.Firefox)(options, service)
    atexit.register(downloads.cleanup)
    atexit.register(driver.quit)
    return Tab(driver, Path(downloads.name))


class Tab:
    """A browser tab, worked with real key presses and clicks. Elements are CSS selectors."""

    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads
        self.problems, self.urls = [], []
        driver.script.add_javascript_error_handler(lambda entry: self.problems.append(entry.text))
        driver.network.add_event_handler("before_request_sent", self._requested)

    def _requested(self, event):
        self.urls.append(
            event["request"]["url"] if isinstance(event, dict) else event.request["url"]
        )

    def resize(self, width, height):
        self.size = width, height
        self.driver.browsing_context.set_viewport(
            context=self.driver.current_window_handle, viewport={"width": width, "height": height}
        )

    def reset(self):
        self.run("try { localStorage.clear(); sessionStorage.clear() } catch {}")
        self.driver.get("about:blank")
        seen, self.problems, self.urls = (self.problems, self.urls), [], []
        return seen

    def open(self, page):
        self.driver.get(page.as_uri() if isinstance(page, Path) else page)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        """What each visible match says. A row of a long list has no `innerText` until drawn."""
        return self.run(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter((e) => e.checkVisibility()).map((e) => (e.innerText || e.textContent).trim())",
            selector,
        )

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def click(self, selector):
        element = self.find(selector)
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def actions(self):
        from selenium.webdriver import ActionChains

        return ActionChains(self.driver, duration=0)

    def type(self, *keys):
        self.actions().send_keys(*keys).perform()

    def until(self, condition, seconds=30):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, f"still false; the page says:\n{self.text('body')}"
            time.sleep(0.02)
        return found

    def download(self, selector, path):
        """Click, and move the file that the browser saves to `path`."""
        self.click(selector)
        done = self.until(lambda: [f for f in self.downloads.glob("*.jsonl") if f.stat().st_size])
        return Path(shutil.move(done[0], path))

    def faults(self):
        """What axe-core finds serious or critical, or too wide, at each width."""
        own, found = self.size, []
        for size in dict.fromkeys([own, *SCREENS.values()]):
            self.resize(*size)
            found += self._faults()
        self.resize(*own)
        return found

    def _faults(self):
        if not (axe := os.environ.get("AXCAL_TEST_AXE")):
            pytest.skip("set AXCAL_TEST_AXE to the path of axe.min.js")
        if not self.run("return 'axe' in window"):
            self.run(Path(axe).read_text(encoding="utf-8"))
        found = self.driver.execute_async_script(
            "axe.run({resultTypes: ['violations'], preload: false})"
            ".then((result) => arguments[0](result.violations))"
        )
        wide = self.run("return document.documentElement.scrollWidth > innerWidth")
        return ["too wide"] * wide + [
            f"{rule['id']}: {[node['html'][:120] for node in rule['nodes'][:3]]}"
            for rule in found
            if rule["impact"] in ("serious", "critical")
        ]
