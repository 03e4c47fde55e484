"""From the `judges` block of a config to judges."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, cast

from axcal.core.errors import InputError, unknown
from axcal.formats.documents import Document, Keys
from axcal.judges.base import Judge
from axcal.judges.combined.base import CombinedJudge
from axcal.judges.combined.tuned import TunableJudge, TunedJudge
from axcal.judges.tuned_file import TunedLocation
from axcal.models.chat import read_kind

KINDS = {
    "cascade": "axcal.judges.combined.cascade:CascadeJudge",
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
    "stack": "axcal.judges.combined.tuned:StackJudge",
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
    judges: dict[str, Judge] = {}

    def named(name: str, inside: tuple[str, ...]) -> Judge:
        if name not in judges:
            at = ("judges", next(key for key in blocks if str(key) == name))
            judges[name] = _tuned(doc, name, build(name, at, blocks[at[1]], (*inside, name)))
        return judges[name]

    def build(name: str, at: Keys, block: Any, inside: tuple[str, ...]) -> Judge:
        judge = _read(doc, at, block)
        judge.take_name(name)
        if not isinstance(judge, CombinedJudge):
            return judge
        members: list[tuple[str, Judge]] = []
        for index, given in enumerate(judge.members):
            own = (*at, "members", index)
            where = f"{doc.where(*own)}: judges.{name}.members"
            if not isinstance(given, str):
                label = f"{name}.{index + 1}"
                member = build(label, own, given, inside)
                if member.tuned or isinstance(member, TunableJudge):
                    raise InputError(f"{where}: to tune {label}, give it a name under `judges`")
            elif given in inside:
                raise InputError(f"{where}: {given} is a {judge.kind} itself, and contains {name}")
            elif given in map(str, blocks):
                label, member = given, named(given, inside)
            else:
                raise InputError(f"{where}: {unknown('judge', given, map(str, blocks))}")
            if problem := _unfit(judge, label, member, [label for label, _ in members]):
                raise InputError(f"{where}: {label} {problem}")
            members.append((label, member))
        judge.set_members(members)
        return judge

    return {name: named(name, ()) for name in map(str, blocks)}


def _read(doc: Document, at: Keys, block: Any) -> Judge:
    if callable(block):
        return cast(Judge, resolve_name(KINDS["python"])(kind="python", function=block))
    return cast(Judge, read_kind(doc, at, KINDS))


def _tuned(doc: Document, name: str, judge: Judge) -> Judge:
    """The judge with its tuned file, if it uses one."""
    if isinstance(judge, TunableJudge):
        judge.keep_at(TunedLocation(doc, name))
    elif judge.tuned:
        if judge.exact or isinstance(judge, CombinedJudge):
            raise InputError(
                f"{doc.where('judges', name, 'tuned')}: judges.{name}: a judge of the kind "
                f"{judge.kind!r} has nothing to tune; remove `tuned`"
            )
        return TunedJudge.around(judge, TunedLocation(doc, name))
    return judge


def _unfit(judge: Judge, name: str, member: Judge, earlier: list[str]) -> str | None:
    """Why this judge cannot have this member."""
    if member.kind == "cascade" or member.kind == judge.kind == "panel":
        return f"is a {member.kind} itself; list its members instead"
    if member.threshold == "tuned" and judge.kind != "stack":
        return "needs a number as its `threshold`, or `tuned: true`, to give a verdict"
    return "is listed twice" if name in earlier and judge.kind != "panel" else None
