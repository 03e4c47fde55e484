"""The manual's examples run as written, and its links lead somewhere.

A page's blocks run in order in one scratch folder, which holds a copy of `datasets/`.

- A command must exit 0, unless its line ends in a comment such as `# exits 1`.
- A block that opens with a comment such as `# my_judge.py` is saved under that name first.
- YAML is read as a config, a rubric, recipes or an experiment, whichever its keys suggest.
- `<!-- not run: REASON -->` above a block excuses it, and `<!-- not run (pip, git): REASON -->`
  excuses only those programs. Its axcal commands and settings must still parse.
"""

import ast
import json
import os
import re
import runpy
import shlex
import shutil
import socket
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import click
import pytest
import yaml
from click.testing import CliRunner

import axcal
from axcal.cli import main
from axcal.degradation.recipes import load_recipes
from axcal.experiments.design import Design
from axcal.formats.documents import read_document
from axcal.formats.rubrics import read_rubric
from axcal.judges.registry import read_judges
from axcal.models.chat import read_model
from axcal.project.config import Config

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
LINKING = [*PAGES, *sorted(ROOT.glob("datasets/*/README.md")), *sorted(ROOT.glob("notebooks/*.*"))]

FENCE = re.compile(
    r"(?:<!-- not run(?: \((?P<programs>[^)]+)\))?: (?P<reason>[^\n]+) -->\s*)?"
    r"^ *```(?P<language>\w*)\n(?P<code>.*?)^ *```$",
    re.DOTALL | re.MULTILINE,
)
COMMAND = re.compile(r"^[^\n]*<<'(\w+)'\n.*?^\1$|^[^\n]+", re.DOTALL | re.MULTILINE)
# A subprocess is beyond the socket guard, so only programs that need no network may run.
OFFLINE_PROGRAMS = {"cat", "cp", "echo", "mkdir", "openssl"}
# Settings are valid only if the files that they name exist, and a page leaves these to its reader.
READERS_OWN = {"experiments.md": ["apps/old/app.js", "docs/guide.md"]}


@dataclass
class Block:
    place: str
    language: str
    code: str
    excused: bool
    excused_programs: list[str]


def blocks(page):
    text = page.read_text(encoding="utf-8")
    found = list(FENCE.finditer(text))
    assert len(re.findall(r"^[ >]*(?:```|~~~)", text, re.MULTILINE)) == 2 * len(found), page
    assert text.count("<!-- not run") == sum(bool(match["reason"]) for match in found), page
    for match in found:
        line = text.count("\n", 0, match.start("code"))
        yield Block(
            place=f"{page.name} line {line}",
            language=match["language"],
            code=textwrap.dedent(match["code"]),
            excused=bool(match["reason"]) and not match["programs"],
            excused_programs=match["programs"].split(", ") if match["programs"] else [],
        )


def name_of(path):
    return path.relative_to(ROOT).as_posix()


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Work in an empty folder, from which only loopback can be reached."""
    refused = []

    def guard(owner, name, host_of):
        real = getattr(owner, name)

        def guarded(*args, **options):
            if (host := host_of(*args, **options)) not in ("127.0.0.1", "::1", "localhost"):
                refused.append(host)
                raise PermissionError(f"an example tried to reach {host}")
            return real(*args, **options)

        monkeypatch.setattr(owner, name, guarded)

    guard(socket, "getaddrinfo", lambda host, *_, **__: host)
    guard(socket.socket, "connect", lambda _, address: address[0])
    guard(socket.socket, "connect_ex", lambda _, address: address[0])
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)  # A proxy on loopback would pass the guard.
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("MPLBACKEND", "agg")
    shutil.copytree(ROOT / "datasets", tmp_path / "datasets")
    monkeypatch.chdir(tmp_path)
    yield
    assert not refused  # A judge may have turned the refusal into an error verdict.


@pytest.mark.slow
@pytest.mark.usefixtures("scratch")
@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_examples_run(page, request):
    if page.name == "tutorial.md":  # Its download then finds the data in the cache.
        axcal.load_dataset("begin-test", source=request.getfixturevalue("public_data") / "begin")
    names = {"__name__": "example"}
    for block in blocks(page):
        if named := re.match(r"# (\w+\.py)\b", block.code):
            saved(block, named[1])
    for path in READERS_OWN.get(page.name, []):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).touch()
    for block in blocks(page):
        print(block.place)
        match block.language:
            case "sh" | "bash" | "console":
                run_commands(block)
            case "python":
                run_python(block, names)
            case "yaml":
                read_settings(block)
            case "json":
                json.loads(block.code)
            case "markdown":
                read_rubric(saved(block, "example.md"))
            case _:
                assert block.excused or block.language == "text", f"{block.place} is unchecked"


def run_commands(block):
    code = block.code.replace("\\\n", " ").replace(" && ", "\n")
    if prompted := re.findall(r"^\$ (.*)", code, re.MULTILINE):
        code = "\n".join(prompted)
    for command in (match[0] for match in COMMAND.finditer(code)):
        words = shlex.split(command.splitlines()[0], comments=True)
        if words[:1] == ["axcal"]:
            parse(words[1:])
        else:
            assert not re.search(r"[&|;] *axcal ", command), "give axcal a line of its own"
        if not words or block.excused or words[0] in block.excused_programs:
            continue
        if words[0] == "axcal":
            result = CliRunner().invoke(main, words[1:], catch_exceptions=False)
            status, output = result.exit_code, result.output
        elif words[0] == "cd":
            os.chdir(words[1])
            continue
        else:
            assert words[0] in OFFLINE_PROGRAMS, f"{block.place}: say why {words[0]} is not run"
            done = subprocess.run(["sh", "-ec", command], capture_output=True, text=True)
            status, output = done.returncode, done.stderr
        stated = re.search(r"#.*\bexits (\d+)", command)
        assert status == (int(stated[1]) if stated else 0), f"{block.place}: {command}\n{output}"


def parse(words):
    if words[0] not in ("--help", "--version"):
        context = click.Context(main)
        name, command, arguments = main.resolve_command(context, words)
        command.make_context(name, [word for word in arguments if word != "--help"], context)


def run_python(block, names):
    tree = ast.parse(block.code, block.place)
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "axcal":
            assert hasattr(axcal, node.attr), f"{block.place}: no axcal.{node.attr}"
    if block.excused:
        return
    if "\ndef test_" in block.code:
        test = saved(block, "test_example.py")
        # The guard cannot reach a subprocess, so this run loads axcal's plugin and no other.
        command = [sys.executable, "-m", "pytest", "--strict-markers", "-p", "axcal.pytest_plugin"]
        environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        subprocess.run([*command, test], env=environment, check=True)
    else:
        exec(compile(tree, block.place, "exec"), names)


def read_settings(block):
    keys = set(yaml.safe_load(block.code))
    path = saved(block, "example.yaml")
    if "criteria" in keys:
        read_rubric(path)
    elif "recipes" in keys:
        assert load_recipes([path.name], path.parent)
    elif "scenarios" in keys:
        read_document(path).parse(Design)
    elif keys & set(Config.model_fields):
        if "rubric" not in keys:
            path.write_text(f"{block.code}rubric: builtin:groundedness\n", encoding="utf-8")
        document = read_document(path)
        config = document.parse(Config)
        read_judges(document)
        for name in config.models:
            read_model(document, ("models", name))
    else:
        assert block.excused, f"{block.place} is no file of axcal's, and gives no reason"


def saved(block, name):
    path = Path(name).absolute()
    path.write_text(block.code, encoding="utf-8")
    return path


@pytest.mark.parametrize("page", LINKING, ids=name_of)
def test_links_and_anchors_resolve(page):
    text = re.sub(r"`[^`\n]+`", "code", prose(page))
    broken = []
    for link in re.findall(r"\]\((?!https?://)([^)\s]+)\)", text):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def test_the_reference_is_what_the_code_gives():
    pages = runpy.run_path(str(ROOT / "docs" / "write_reference.py"))["PAGES"]
    for name, page in pages.items():
        written = (ROOT / "docs" / "reference" / name).read_text(encoding="utf-8")
        assert written == page(), "run python docs/write_reference.py"


def prose(page):
    text = page.read_text(encoding="utf-8")
    if page.suffix == ".ipynb":
        cells = json.loads(text)["cells"]
        return "\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")
    return FENCE.sub("", text)


def anchors(page):
    """The ids that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
