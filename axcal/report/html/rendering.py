"""A template with its style and script, as one HTML file that loads nothing."""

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


def render_page(name: str, **context: Any) -> str:
    from markupsafe import Markup

    # Only these two texts may act as style or script, whatever else gets into the page.
    assets = {
        kind: (_TEMPLATES / f"{name}.{suffix}").read_text(encoding="utf-8")
        for kind, suffix in (("style", "css"), ("script", "js"))
    }
    allowed = (
        f"{kind}-src 'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
        for kind, text in assets.items()
    )
    html: str = (
        environment()
        .get_template(f"{name}.html")
        .render(
            policy="; ".join(
                ["default-src 'none'", "base-uri 'none'", "form-action 'none'", *allowed]
            ),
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

    templates = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    templates.filters.update(
        prose=prose, dollars=dollars, count="{:,}".format, kind=lambda part: type(part).__name__
    )
    templates.globals.update(marks=MARKS, tones=TONES, version=axcal.__version__)
    return templates
