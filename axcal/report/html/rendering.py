"""A template with its style and script, as one HTML file that loads nothing."""

import json
import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import axcal
from axcal.core.text import printable
from axcal.report.html.charts import MARKS
from axcal.report.view import TONES, dollars

_TEMPLATES = Path(__file__).with_name("templates")


_ASSETS = {
    "label": {
        "style": ["base.css", "label.css"],
        "script": ["item.js", "storing.js", "model.js", "finding.js", "label.js", "controls.js"],
    },
    "report": {"style": ["base.css", "report.css"], "script": ["item.js", "report.js"]},
}


def render_page(name: str, *, live: bool = False, **context: Any) -> str:
    """A `live` page may call the server that it came from. No other asks anything of anyone."""
    from markupsafe import Markup

    # Only these two texts may act as style or script, whatever else gets into the page.
    assets = {
        kind: "\n".join((_TEMPLATES / file).read_text(encoding="utf-8") for file in files)
        for kind, files in _ASSETS[name].items()
    }
    rules = ["default-src 'none'", "base-uri 'none'", "form-action 'none'", "img-src data:"]
    rules += ["connect-src 'self'"] * live
    allowed = (
        f"{kind}-src 'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
        for kind, text in assets.items()
    )
    html: str = (
        environment()
        .get_template(f"{name}.html")
        .render(
            policy="; ".join([*rules, *allowed]),
            **{kind: Markup(text) for kind, text in assets.items()},
            **context,
        )
    )
    return html


@cache
def environment() -> Any:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined
    from markupsafe import Markup, escape

    def prose(text: str) -> Markup:
        return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(printable(text)))))

    def script_json(data: object) -> Markup:
        text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
        return Markup(text.replace("<", "\\u003c").encode(errors="backslashreplace").decode())

    templates = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    templates.filters.update(
        prose=prose,
        script_json=script_json,
        dollars=dollars,
        count="{:,}".format,
        kind=lambda part: type(part).__name__,
    )
    templates.globals.update(marks=MARKS, tones=TONES, version=axcal.__version__)
    return templates
