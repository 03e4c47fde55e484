import ast
import inspect
import os
import re
import subprocess
import sys
from collections import Counter
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from radon.complexity import cc_visit_ast
from support.projects import Shop

import axcal
from axcal.cli import main

PACKAGE = Path(__file__).parents[1] / "axcal"
LAYERS = [
    *("core", "stats", "formats", "models", "judges", "degradation", "running", "project"),
    *(
        "measuring",
        "agreement",
        "decision",
        "certification",
        "certificates",
        "tuning",
        "linting",
        "labelling",
    ),
    *("generation", "monitoring", "grading", "experiments", "report", "api", "cli"),
]


@cache
def tree(path):
    return ast.parse(path.read_text(encoding="utf-8"))


@cache
def imports(path):
    """Every name that may be a module, wherever in the file it is imported."""
    names = []
    for node in ast.walk(tree(path)):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
    return [name for name in names if name.startswith("axcal.")]


def imported_layers(path):
    return {name.split(".")[1] for name in imports(path)} & set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_up_the_list(layer):
    allowed = {"stats"} if layer == "stats" else set(LAYERS[: LAYERS.index(layer) + 1])
    for path in (PACKAGE / layer).rglob("*.py"):
        assert set(imported_layers(path)) <= allowed, path


def test_every_subpackage_has_a_place_in_the_list():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)


def test_no_folder_has_more_than_16_modules():
    sizes = Counter(path.parent for path in PACKAGE.rglob("*.py"))
    assert {folder.name for folder, size in sizes.items() if size > 16} <= {"api", "cli"}


def test_no_modules_import_each_other_in_a_circle():
    graph = {}
    for path in PACKAGE.rglob("*.py"):
        name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        graph[name] = {module for module in imports(path) if module.count(".") > 1}
    TopologicalSorter(graph).prepare()


def test_verify_loads_no_heavy_library(tmp_path):
    shop = Shop(tmp_path)
    assert axcal.certify(shop.folder, quiet=True)
    code = f"import sys, axcal; assert axcal.verify({str(shop)!r}); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"numpy", "pandas", "openai", "aiohttp"} & set(loaded.stdout.split())


def test_each_command_has_a_public_function_and_json_output():
    renamed = {"import": "import_items", "report": "write_report"}
    functions = {name for name in axcal.__all__ if name.islower()} - {"load_dataset"}
    assert {renamed.get(name, name) for name in main.list_commands(None)} == functions
    assert all(getattr(axcal, name).__doc__ for name in axcal.__all__)
    for name in main.list_commands(None):
        command = main.get_command(None, name)
        for leaf in getattr(command, "commands", {name: command}).values():
            assert any("--json" in option.opts for option in leaf.params), name


def test_no_function_has_a_cyclomatic_complexity_over_20():
    """Counting each `and`, `or` and comprehension too, which ruff's own limit leaves out."""
    dense = [
        f"{path.name}: {block.name}"
        for path in PACKAGE.rglob("*.py")
        for block in cc_visit_ast(tree(path))
        if block.complexity > 20
    ]
    assert dense == []


def test_no_class_name_is_defined_twice():
    classes = (node for path in PACKAGE.rglob("*.py") for node in tree(path).body)
    names = Counter(node.name for node in classes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] in ([], ["Table"])


def test_each_public_function_describes_its_arguments():
    for function in (getattr(axcal, name) for name in axcal.__all__ if name.islower()):
        described = set(re.findall(r"^ {8}(\w+):", function.__doc__.partition("Args:")[2], re.M))
        assert set(inspect.signature(function).parameters) <= described, function.__name__


@pytest.mark.slow
def test_a_skip_fails_where_every_test_must_run(tmp_path):
    (tmp_path / "test_absent.py").write_text("def test_it(): __import__('pytest').skip('no tool')")
    (tmp_path / "conftest.py").write_text(Path(__file__).with_name("conftest.py").read_text())
    strict = os.environ | {"AXCAL_TEST_NO_SKIPS": "1"}
    run = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=tmp_path, env=strict, capture_output=True
    )
    assert (run.returncode, b"must run here" in run.stdout) == (1, True)
