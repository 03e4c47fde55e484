"""Writes the reference of config keys and of the Python API, from the code.

Run `python docs/write_reference.py` after changing either. A test holds that they are current.
"""

import json
from pathlib import Path
from pkgutil import resolve_name

import axcal
from axcal.core.policy import Policy
from axcal.judges.exact.judge import CHECKS
from axcal.judges.registry import KINDS
from axcal.project.config import Config, Rewrites

CONFIG = """\
# Config keys

Every key of `axcal.yaml`. Paths are relative to the file, and an unknown key is an error.
`axcal schema config -o axcal.schema.json` writes a JSON Schema for your editor; there is one for
`rubric` and `certificate` too.
"""

API = """\
# Python API

The names on this page are public. Submodules, and names that begin with `_`, are not.
"""


def table(title, fields):
    rows = [f"\n## {title}\n\n| Key | Default | Meaning |\n|---|---|---|\n"]
    for name, field in fields.items():
        assert field.description, f"{title}: the key {name} has no description"
        default = None if field.default_factory else field.default
        shown = "" if default in (None, ()) else f"`{json.dumps(default, default=str)}`"
        shown = "required" if field.is_required() else shown
        meaning = " ".join(field.description.split()).replace("|", "\\|")
        rows.append(f"| `{field.alias or name}` | {shown} | {meaning} |\n")
    return "".join(rows) if fields else ""


def config_page():
    kinds = {kind: resolve_name(home).model_fields for kind, home in KINDS.items()}
    shared = {
        name: field
        for name, field in kinds["python"].items()
        if all(name in fields for fields in kinds.values())
    }
    chat = {k: v for k, v in kinds["litellm"].items() if k in kinds["openai"] and k not in shared}
    tables = [
        table("Top level", Config.model_fields),
        table("`policy`", Policy.model_fields),
        table("`rewrites`", Rewrites.model_fields),
        table("Every judge", shared),
        table("`kind: openai` and `kind: litellm`", chat),
    ]
    for kind, fields in kinds.items():
        told = shared | (chat if kind in ("openai", "litellm") else {})
        tables.append(table(f"`kind: {kind}`", {k: v for k, v in fields.items() if k not in told}))
    for name, check in CHECKS.items():
        fields = {k: v for k, v in resolve_name(check).model_fields.items() if k != "check"}
        tables.append(table(f"`check: {name}`", fields))
    return CONFIG + "".join(tables)


def api_page():
    parts = {"Functions": [], "Results": [], "Items and verdicts": [], "Errors": []}
    for name in axcal.__all__:
        part = "Results" if name.endswith("Result") else "Errors" if "Error" in name else None
        part = "Results" if name in ("Check", "Confusion", "Rate") else part
        parts["Functions" if name.islower() else part or "Items and verdicts"].append(name)
    return API + "".join(
        f"\n## {title}\n" + "".join(f"\n::: axcal.{name}\n" for name in names)
        for title, names in parts.items()
    )


PAGES = {"config.md": config_page, "api.md": api_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        (Path(__file__).parent / "reference" / name).write_text(page(), encoding="utf-8")
