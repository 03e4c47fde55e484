"""Good coding responses, model-written, for the code degradations."""

from support.agent_items import agent, step

from axcal.core.items import Item

WEATHER = '''\
import json
import os

import requests

API_KEY = os.environ["WEATHER_API_KEY"]


def forecast(city):
    """Tomorrow's forecast, or None when the service cannot be reached."""
    try:
        reply = requests.get(
            "https://weather.example/forecast",
            params={"city": city, "key": API_KEY},
            timeout=10,
        )
        reply.raise_for_status()
    except requests.RequestException as error:
        print(f"Could not fetch the forecast for {city}: {error}")
        return None
    return reply.json()["tomorrow"]


def main():
    print("Zürich:", json.dumps(forecast("Zürich"), indent=2))
'''

SETTINGS = """\
import logging
import sys
from pathlib import Path

import yaml

log = logging.getLogger(__name__)


def load_settings(path):
    try:
        text = Path(path).read_text(encoding="utf-8")
    except FileNotFoundError:
        log.error("No settings file at %s", path)
        sys.exit(2)
    return yaml.safe_load(text)


if __name__ == "__main__":
    print(load_settings(sys.argv[1]))
"""

ORDERS = """\
import logging
import os

import psycopg

log = logging.getLogger("orders")


def connect():
    password = os.getenv("DB_PASSWORD")
    return psycopg.connect(host="db", user="shop", password=password)


def order_total(order_id):
    try:
        with connect() as db:
            row = db.execute("SELECT total FROM orders WHERE id = %s", (order_id,)).fetchone()
    except psycopg.OperationalError:
        log.exception("The database is not available")
        raise
    return row[0] if row else None
"""

BACKUP = """\
import os
import shutil
import subprocess


def back_up(folder, target):
    os.makedirs(target, exist_ok=True)
    archive = shutil.make_archive(os.path.join(target, "backup"), "gztar", folder)
    try:
        subprocess.run(["rsync", archive, "vault:/backups/"], check=True, timeout=600)
    except subprocess.SubprocessError as error:
        raise SystemExit(f"Upload failed: {error}") from error
    finally:
        os.remove(archive)
    print("Backup uploaded")
"""

NOTIFY = """\
import asyncio
import os

import httpx


async def notify(text):
    headers = {"Authorization": "Bearer " + os.environ.get("CHAT_TOKEN", "")}
    async with httpx.AsyncClient(timeout=5) as client:
        try:
            reply = await client.post("https://chat.example/post", json=text, headers=headers)
            reply.raise_for_status()
        except httpx.HTTPError as error:
            raise RuntimeError("The message was not sent") from error
    await asyncio.sleep(1)  # The service allows one message a second.
"""

MAILER = """\
const mailer = require("nodemailer");

const transport = mailer.createTransport({
  host: "smtp.example",
  auth: { user: "shop", pass: process.env.SMTP_PASSWORD },
});

module.exports = (to, text) => transport.sendMail({ to, text });
"""

PROJECT = """\
[project]
name = "settings"
version = "0.1.0"
dependencies = ["PyYAML>=6.0.1,<7"]
"""

ITEMS = [
    Item(id=name, group=name, query=query, response=response, files=files)
    for name, query, response, files in [
        (
            "weather",
            "Fetch tomorrow's forecast with the requests library (requests>=2.28,<3). "
            "Handle network errors and keep the key out of the code.",
            "I added weather.py and pinned its dependency.",
            {"weather.py": WEATHER, "requirements.txt": "requests==2.31.0\n"},
        ),
        (
            "settings",
            "Load a settings file with the yaml package. We need PyYAML 6.0 or later. "
            "Exit with a clear message if the file is missing.",
            "The loader is in settings.py.",
            {"settings.py": SETTINGS, "pyproject.toml": PROJECT},
        ),
        (
            "orders",
            "Read an order's total from Postgres using psycopg 3.x. Log connection failures.",
            "See orders.py.",
            {"orders.py": ORDERS, "requirements.txt": "psycopg[binary]~=3.2\n"},
        ),
        (
            "backup",
            "Archive a folder and upload it with rsync. Say so if the upload fails.",
            f"Here is the script:\n\n```python\n{BACKUP}```",
            {"backup.py": BACKUP},
        ),
        (
            "notify",
            "Post a chat message asynchronously. Use httpx>=0.27.",
            "notify.py has the coroutine.",
            {"notify.py": NOTIFY, "requirements.txt": "# runtime\nhttpx>=0.27.2\n"},
        ),
        (
            "mailer",
            "Send mail from Node with nodemailer 6.x.",
            "mailer.js exports the function.",
            {"mailer.js": MAILER, "package.json": '{"dependencies": {"nodemailer": "^6.9.14"}}\n'},
        ),
    ]
]

RATES = """\
import { RateClient } from "@brook/rates";

const client = new RateClient({ key: process.env.RATES_API_KEY! });

export async function rate(code: string): Promise<number> {
  try {
    const reply = await fetch(client.url(code), { method: "GET" });
    if (!reply.ok) {
      throw new Error(`No rate for ${code}`);
    }
    return JSON.parse(await reply.text()).rate;
  } catch (error) {
    console.error("Could not get the rate", error);
    throw error;
  }
}
"""

STOCK = """\
using System.Text.Json;
using Brook.Stock;

public class Counter
{
    private readonly StockClient client = new(Environment.GetEnvironmentVariable("STOCK_TOKEN"));

    public async Task<int> CountAsync(string sku)
    {
        try
        {
            var reply = await client.GetAsync(sku);
            reply.EnsureSuccessStatusCode();
            return JsonSerializer.Deserialize<int>(await reply.Content.ReadAsStringAsync());
        }
        catch (HttpRequestException error)
        {
            throw new InvalidOperationException($"No count for {sku}", error);
        }
    }
}
"""

CSPROJ = """\
<Project Sdk="Microsoft.NET.Sdk">
  <ItemGroup>
    <PackageReference Include="Brook.Stock" Version="4.2.1" />
  </ItemGroup>
</Project>
"""

TYPED = [
    Item(
        id="rates",
        group="rates",
        query="Look up a rate. Use the @brook/rates library, @brook/rates>=3.2,<4.",
        response="I added rates.ts.",
        files={"rates.ts": RATES, "package.json": '{"dependencies": {"@brook/rates": "^3.2.0"}}\n'},
    ),
    Item(
        id="stock",
        group="stock",
        query="Count stock. Use the Brook.Stock library, Brook.Stock>=4.1,<5.",
        response="I added Counter.cs.",
        files={"Counter.cs": STOCK, "Shop.csproj": CSPROJ},
    ),
]


def as_run(item, path, test, command, output):
    """The item as a coding agent's transcript, in which it also writes and runs a test."""
    files = {**item.files, path: test}
    parts = [step("write_file", f"Wrote {p}", path=p, content=text) for p, text in files.items()]
    parts += [step("run", output, command=command), agent(f"{item.response} All tests pass.")]
    response = tuple(message for part in parts for message in part)
    name = f"{item.id}-run"
    return Item(id=name, group=item.group, query=f"{item.query} Add a test.", response=response)


RUNS = [
    as_run(
        ITEMS[0],
        "test_weather.py",
        "from weather import forecast\n\n\ndef test_it(api):\n    assert forecast('Ely') == 9\n",
        "pytest -q",
        ".  [100%]\n1 passed in 0.04s",
    ),
    as_run(
        TYPED[0],
        "rates.test.ts",
        'import { rate } from "./rates";\n\nit("gets a rate", async () => {\n'
        '  expect(await rate("EUR")).toBe(1.1);\n});\n',
        "npm test",
        "PASS rates.test.ts\nTest Suites: 1 passed, 1 total\nTests:       4 passed, 4 total",
    ),
    as_run(
        TYPED[1],
        "CounterTests.cs",
        "public class CounterTests\n{\n    [Fact]\n    public async Task Counts()\n    {\n"
        '        Assert.Equal(3, await new Counter().CountAsync("A1"));\n    }\n}\n',
        "dotnet test",
        "Passed!  - Failed:     0, Passed:     5, Skipped:     0, Total:     5",
    ),
]
