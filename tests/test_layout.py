import ast
from pathlib import Path

import pytest

import axcal
from axcal.cli import main

PACKAGE = Path(__file__).parents[1] / "axcal"
LAYERS = [
    *("core", "stats", "formats", "models", "judges", "degradation", "running", "project"),
    *("agreement", "decision", "certification", "certificates", "tuning", "linting", "labelling"),
    *("generation", "grading", "experiments", "report", "api", "cli"),
]


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for parts in (name.split(".") for name in names):
            if parts[0] == "axcal" and len(parts) > 1 and parts[1] in LAYERS:
                yield parts[1]


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_up_the_list(layer):
    allowed = {"stats"} if layer == "stats" else set(LAYERS[: LAYERS.index(layer) + 1])
    for path in (PACKAGE / layer).rglob("*.py"):
        assert set(imported_layers(path)) <= allowed, path


def test_every_subpackage_has_a_place_in_the_list():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)


def test_each_command_has_a_public_function_and_json_output():
    renamed = {"import": "import_items", "report": "write_report"}
    functions = {name for name in axcal.__all__ if name.islower()} - {"load_dataset"}
    assert {renamed.get(name, name) for name in main.list_commands(None)} == functions
    assert all(getattr(axcal, name).__doc__ for name in axcal.__all__)
    for name in main.list_commands(None):
        command = main.get_command(None, name)
        for leaf in getattr(command, "commands", {name: command}).values():
            assert any("--json" in option.opts for option in leaf.params), name
