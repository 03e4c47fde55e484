"""The public interface as flat facts, so that one version's can be looked up in another's."""

import dataclasses
import inspect
import json
import re
from pathlib import Path

import click
import yaml
from promises.released import opened, run

import axcal
from axcal.cli import main

# By project: real runs, in order. Between them they use every command and exit codes 0 to 3.
COMMANDS = {
    "chat": [
        "verify",
        "verify --judge plain --trust trusted.pem",
        "report -o page.html",
        "history",
        "certify --dry-run",
        "certify --judge plain",
        "calibrate --judge plain",
        "grade new.csv --judge plain --dry-run",
        "grade new.csv --judge plain -o graded.csv",
        "grade labelled.jsonl --judge plain --labels labels.jsonl",
        "drift --judge plain --size 20",
        "label new.csv -o label.html --size 5",
        "lint rubric.yaml",
        "plan",
        "plan --pass-rates 0.5 0.9",
        "generate agent.yaml -o generated.jsonl --count 1 --way single_turn --model author",
        "quality labelled.jsonl --agent agent.yaml",
        "certify --judge plain --fresh --max-calls 0",
    ],
    "offline": [
        "agree agreement.csv --judge judge --human human",
        "import labelled.csv -o imported.jsonl",
        "init started",
        "init adopted --from labelled.csv",
        "datasets list",
        "certify strict.yaml",
        "certify missing.yaml",
    ],
    "planted": [
        "degrade --list",
        "degrade good.jsonl --degradation brand.yaml -o variants.jsonl",
        "verify --require certified",
    ],
    "rejected": ["verify", "certify", "grade new.csv", "history"],
    "withdrawn": ["verify", "history"],
    "experiment": [
        "experiment --dry-run",
        "experiment",
        "compare runs.jsonl --baseline bare",
        "history --diff old.json certificates/exact.json",
    ],
    "checks": ["demo shop"],
}
CALLS = {
    "chat": {
        "verify": lambda: axcal.verify(),
        "certify": lambda: axcal.certify(judge="plain"),
        "certify dry_run": lambda: axcal.certify(dry_run=True),
        "write_report": lambda: axcal.write_report(".", "page.html"),
        "calibrate": lambda: axcal.calibrate(judge="plain"),
        "grade": lambda: axcal.grade("new.csv", judge="plain"),
        "drift": lambda: axcal.drift(judge="plain", size=20),
        "history": lambda: axcal.history(),
        "label": lambda: axcal.label("new.csv", output="label.html", size=5),
        "lint": lambda: axcal.lint("rubric.yaml"),
        "plan": lambda: axcal.plan(),
        "plan pass_rates": lambda: axcal.plan(pass_rates=(0.5, 0.9)),
        "generate": lambda: axcal.generate(
            "agent.yaml", output="generated.jsonl", count=1, model="author"
        ),
        "quality": lambda: axcal.quality("labelled.jsonl"),
    },
    "offline": {
        "agree": lambda: axcal.agree("agreement.csv", judge="judge", human="human"),
        "import_items": lambda: axcal.import_items("labelled.csv"),
        "init": lambda: axcal.init("started"),
        "datasets": lambda: axcal.datasets(),
        "schema": lambda: axcal.schema("rubric"),
    },
    "planted": {
        "degrade": lambda: axcal.degrade("good.jsonl", degradations=["brand.yaml"]),
        "degrade list": lambda: axcal.degrade(),
    },
    "experiment": {
        "experiment": lambda: axcal.experiment(),
        "compare": lambda: axcal.compare("runs.jsonl", baseline="bare"),
        "history diff": lambda: axcal.history(diff=("old.json", "certificates/exact.json")),
    },
    "checks": {
        "demo": lambda: axcal.demo("shop"),
        # Its items hold the messages and calls that a user's judge reads.
        "import_items transcripts": lambda: axcal.import_items("labelled.jsonl"),
    },
}


def _plain(value):
    if isinstance(value, list | tuple):
        return [_plain(one) for one in value]
    if isinstance(value, Path):
        return str(value)
    return value if isinstance(value, str | int | float | None) else "an object"


def _signature(name, function):
    parameters = inspect.signature(function).parameters.values()
    parameters = [p for p in parameters if p.name != "self" and not p.name.startswith("_")]
    needed = [p.name for p in parameters if p.default is p.empty and "VAR" not in p.kind.name]
    yield f"{name} requires", sorted(needed)
    for place, parameter in enumerate(parameters):
        key = f"{name}({parameter.name})"
        if "POSITIONAL" in parameter.kind.name:
            yield f"{key} position", place
        if "KEYWORD" in parameter.kind.name:
            yield f"{key} by name", True
        if parameter.default is not parameter.empty:
            yield f"{key} default", _plain(parameter.default)


def _is_ours(kind):
    return kind.__module__.partition(".")[0] == "axcal"


def _members(name, kind):
    own = {key for base in kind.__mro__ if _is_ours(base) for key in vars(base)}
    if dataclasses.is_dataclass(kind):
        own |= {field.name for field in dataclasses.fields(kind)}
    own |= set(getattr(kind, "model_fields", ()))
    protocols = ("__bool__", "__len__", "__iter__", "__getitem__", "_repr_html_")
    for key in sorted(own):
        if key in protocols or not key.startswith(("_", "model_")):
            yield f"{name}.{key}", True
            if key not in protocols and inspect.isfunction(method := getattr(kind, key, None)):
                yield from _signature(f"{name}.{key}", method)


def names():
    # It needs a public data set to run, so its result is read from the annotation.
    returned = inspect.signature(axcal.load_dataset, eval_str=True).return_annotation
    yield from _members("load_dataset()", returned)
    for name in axcal.__all__:
        thing = getattr(axcal, name)
        yield name, True
        if not inspect.isclass(thing):
            yield from _signature(name, thing)
            continue
        yield from _members(name, thing)
        if issubclass(thing, Exception):
            yield f"{name} exit code", thing.exit_code
            yield from ((f"{name} is a {base.__name__}", True) for base in thing.__mro__[1:])
        else:
            yield from _signature(name, thing)


def flags(command=main, name="axcal", parent=None):
    context = click.Context(command, parent, **command.context_settings)
    parameters = command.get_params(context)
    yield f"{name} requires", sum(parameter.required for parameter in parameters)
    arguments = [p for p in parameters if isinstance(p, click.Argument)]
    for parameter in parameters:
        about = parameter.to_info_dict()
        default = _plain(about["default"])
        spellings = [*parameter.opts, *parameter.secondary_opts]
        if parameter in arguments:
            spellings = [f"argument {arguments.index(parameter) + 1}"]
        for spelling in spellings:
            takes = 0 if about.get("is_flag") else parameter.nargs
            # `init --fail` took one value in the release, and taking several as well is no break.
            widened = (name, spelling) == ("axcal init", "--fail")
            repeats = ", repeats" if parameter.multiple and not widened else ""
            yield f"{name} {spelling}", f"takes {takes}{repeats}"
            yield f"{name} {spelling} default", (default or False) if takes == 0 else default
            for choice in about["type"].get("choices", ()):
                yield f"{name} {spelling} {choice}", True
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from flags(command.get_command(context, child), f"{name} {child}", context)


def _keys(name, node, definitions):
    """A schema's keys, defaults and choices, without the names of the classes behind them."""
    if not isinstance(node, dict):
        return
    if "$ref" in node:
        yield from _keys(name, definitions[node["$ref"].rpartition("/")[2]], definitions)
    if "default" in node:
        yield f"{name} default", node["default"]
    for choice in node.get("enum", [node["const"]] if "const" in node else ()):
        yield f"{name} = {choice}", True
    for key, child in node.get("properties", {}).items():
        yield f"{name}.{key}", True
        yield from _keys(f"{name}.{key}", child, definitions)
    for key in ("items", "additionalProperties"):
        yield from _keys(f"{name}.*", node.get(key), definitions)
    for child in (c for key in ("anyOf", "oneOf", "allOf") for c in node.get(key, ())):
        if "if" in child:
            kind = child["if"]["properties"]["kind"]["const"]
            yield from _keys(f"{name}[{kind}]", child["then"], definitions)
        else:
            yield from _keys(name, child, definitions)


def file_keys():
    for name in ("config", "rubric", "certificate"):
        _, schema = run(f"schema {name}")
        yield from _keys(name, schema, schema.get("$defs", {}))


def integrations():
    root = Path(axcal.__file__).resolve().parents[1]
    action = yaml.safe_load((root / "action.yml").read_text())
    for name, about in action["inputs"].items():
        yield f"action input {name}", about["default"]
    for hook in yaml.safe_load((root / ".pre-commit-hooks.yaml").read_text()):
        yield f"pre-commit hook {hook['id']}", True
    listed = set(axcal.degrade().to_frame()["name"])
    released = json.loads((root / "degradations" / "released.json").read_text())["recipes"]
    for recipe in listed | {recipe["name"] for recipe in released}:
        if recipe not in listed:  # It is retired, and naming it must still be no error.
            axcal.degrade([{"response": "We open at nine."}], degradations=[recipe])
        yield f"recipe {recipe}", True


def _fields(data, path, recipes):
    if isinstance(data, dict):
        for key, value in data.items():
            # A recipe's name, a sentence or a hash is data, even where it is a key.
            is_data = key in recipes or re.search(r"\s|[0-9a-f]{12}", key)
            inner = f"{path}.{'*' if is_data else key}"
            yield inner
            yield from _fields(value, inner, recipes)
    elif isinstance(data, list):
        for value in data:
            yield from _fields(value, f"{path}[]", recipes)


def outputs(project, folder):
    recipes = set(axcal.degrade().to_frame()["name"])
    with opened(project, folder):
        for command in COMMANDS[project]:
            code, data = run(command)
            yield command, {"exit code": code} | dict.fromkeys(_fields(data, "", recipes), True)


def _returned(name, result, depth=3):
    for key, value in _members(name, type(result)):
        yield key, value
        attribute = key.removeprefix(f"{name}.")
        if depth and attribute.isidentifier():
            inner = getattr(result, attribute, None)
            if isinstance(inner, list | tuple) and inner:
                inner, key = inner[0], f"{key}[]"
            if _is_ours(type(inner)):
                yield from _returned(key, inner, depth - 1)


def results(project, folder):
    with opened(project, folder):
        for name, call in CALLS[project].items():
            result = call()
            columns = {f"column {column}": True for column in result.to_frame().columns}
            yield name, dict(_returned("", result)) | columns


DECLARED = {f.__name__: f for f in (names, flags, file_keys, integrations)}


def _no_more(now, then):
    """An argument may become optional: `now` and `then` are those required, or their number."""
    return set(now) <= set(then) if isinstance(now, list) else now <= then


def broken(promised, present, where=""):
    """Each promised fact that is gone or has changed. New facts break nothing."""
    for key, value in promised.items():
        if key not in present:
            yield f"{where}{key}: gone"
        elif isinstance(value, dict) and isinstance(present[key], dict):
            yield from broken(value, present[key], f"{where}{key}: ")
        elif key.endswith(" requires") and _no_more(present[key], value):
            continue
        elif present[key] != value:
            yield f"{where}{key}: was {value!r}, is {present[key]!r}"
