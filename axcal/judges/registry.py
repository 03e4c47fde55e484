"""From the `judges` block of a config to judges."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, cast

from axcal.core.errors import InputError, unknown
from axcal.formats.documents import Document
from axcal.judges.base import Judge
from axcal.judges.combined.panel import PanelJudge
from axcal.models.registry import read_kind

KINDS = {
    "checks": "axcal.judges.exact.judge:ChecksJudge",
    "command": "axcal.judges.command:CommandJudge",
    "foundry": "axcal.judges.foundry.judge:FoundryJudge",
    "litellm": "axcal.judges.llm.judge:LiteLLMJudge",
    "local": "axcal.judges.local:LocalJudge",
    "openai": "axcal.judges.llm.judge:OpenAIJudge",
    "overlap": "axcal.judges.overlap:OverlapJudge",
    "panel": "axcal.judges.combined.panel:PanelJudge",
    "python": "axcal.judges.python.judge:PythonJudge",
    "recorded": "axcal.judges.recorded:RecordedJudge",
}


def read_judges(doc: Document) -> dict[str, Judge]:
    """The judges of a config, by name. A bare function stands for a `python` judge.

    No judge's code is run, and no key or extra is needed, until a judge is prepared.
    """
    blocks = doc.data.get("judges") or {}
    if not isinstance(blocks, Mapping):
        raise InputError(
            f"{doc.where('judges')}: judges must map names to settings, "
            "as in `judges: {mini: {kind: openai, model: NAME}}`"
        )
    judges = {str(name): _read(doc, ("judges", name), block) for name, block in blocks.items()}
    for name in blocks:
        if isinstance(panel := judges[str(name)], PanelJudge):
            panel.seat([_member(doc, name, i, m, judges) for i, m in enumerate(panel.members)])
    return judges


def _read(doc: Document, at: tuple[str | int, ...], block: Any) -> Judge:
    if callable(block):
        return cast(Judge, resolve_name(KINDS["python"])(kind="python", function=block))
    return cast(Judge, read_kind(doc, at, KINDS))


def _member(
    doc: Document, panel: str, index: int, block: Any, judges: Mapping[str, Judge]
) -> tuple[str, Judge]:
    at = ("judges", panel, "members", index)
    where = f"{doc.where(*at)}: judges.{panel}.members"
    if not isinstance(block, str):
        name, judge = f"{panel}.{index + 1}", _read(doc, at, block)
    elif block in judges:
        name, judge = block, judges[block]
    else:
        raise InputError(f"{where}: {unknown('judge', block, judges)}")
    if isinstance(judge, PanelJudge):
        raise InputError(f"{where}: {name} is a panel itself; list its members instead")
    if judge.threshold == "tuned":
        raise InputError(f"{where}: {name} needs a number as its `threshold` to cast a vote")
    return name, judge
