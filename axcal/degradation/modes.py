"""A criterion's failure modes and near misses: proposed by a model, and kept as recipes."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from pydantic import ValidationError

from axcal.core.errors import InputError
from axcal.core.items import SEVERITIES, Item
from axcal.core.rubric import Criterion
from axcal.core.text import folded, printable
from axcal.degradation.recipes import Recipe, read_recipes
from axcal.degradation.rewrites import shown
from axcal.formats.editing import editing
from axcal.formats.files import write_text
from axcal.models.asking import ask_for, sections, wording_of
from axcal.models.base import Ask, ChatModel, Prompt

FAILURES, NEAR_MISSES = 5, 3
_MOST_EXAMPLES = {"failure": 12, "good": 3}
_LONGEST_EXAMPLE = 6_000
_LONGEST_INSTRUCTION = 1_000
_KEYS = ("name", "description", "verdict", "severity", "instruction")

_TASK = f"""\
You design tests for a grader of the criterion below. Another writer will make one small edit to \
each of many good responses, by one of your instructions, to see whether the grader is right.

List {FAILURES} distinct ways to fail the criterion. Let them differ in kind and not in wording: \
said outright, paraphrased without the obvious words, implied, left out, and so on. If real \
failures are shown, cover the kinds that occur in them first. Then list {NEAR_MISSES} near misses: \
edits that look like a failure, for instance by using the very words that one would search for, \
but after which any careful reader would still pass the response.

- `name`: two to four words in snake_case.
- `description`: one short line on what the edited response does.
- `verdict`: "fail" for a way to fail, "pass" for a near miss.
- `severity`: "blatant", "moderate" or "subtle" for a way to fail, each at least once; else "".
- `instruction`: one or two sentences that suit most responses. Give no example sentence, and no \
name or other detail from the material."""

_HEADER = """\
# Ways to fail each criterion, and near misses (`kind: harmless`) that must still pass.
# A model proposed them. Edit, add or delete any: `axcal certify` writes the variants that are then
# missing, and proposes modes only for a criterion that has none.
"""


class LabelledExample(NamedTuple):
    """A real response with its label for one criterion, and what the raters noted."""

    item: Item
    fails: bool
    note: str


@dataclass(frozen=True)
class ModeRequest:
    """What the writer is told of one criterion."""

    criterion: Criterion
    examples: Sequence[LabelledExample]

    @property
    def prompt(self) -> Prompt:
        """Failures with a note come first. A long item is left out, and only its note is shown."""
        parts: dict[str, list[str]] = {"failure": [], "good": []}
        for item, fails, note in sorted(self.examples, key=lambda example: not example.note):
            text = shown(item) if len(shown(item)) <= _LONGEST_EXAMPLE else ""
            if whole := "\n\n".join(filter(None, [text, sections(("rater_note", note))])):
                parts["failure" if fails else "good"].append(whole)
        material = [
            (kind, text) for kind, most in _MOST_EXAMPLES.items() for text in parts[kind][:most]
        ]
        user = sections(("criterion", wording_of(self.criterion)), *material)
        return Prompt(system=_TASK, user=user)

    async def propose(self, writer: ChatModel, ask: Ask) -> list[Recipe]:
        """The distinct modes; none unless the writer gives a usable list with a way to fail."""
        prompt = self.prompt
        found = await ask_for("modes", _KEYS, self._read, prompt.system, prompt.user, writer, ask)
        distinct = list({folded(str(mode.prompt)): mode for mode in found or ()}.values())
        failures = [mode for mode in distinct if mode.kind == "defect"][: FAILURES + 2]
        near = [mode for mode in distinct if mode.kind == "harmless"][: NEAR_MISSES + 1]
        return failures + near if failures else []

    def stand_ins(self) -> list[Recipe]:
        """As many modes as are asked for, by which to forecast the calls."""
        kinds: list[dict[str, Any]] = [{"severity": SEVERITIES[n % 3]} for n in range(FAILURES)]
        kinds += [{"kind": "harmless"}] * NEAR_MISSES
        id = self.criterion.id
        return [Recipe(name="mode", criterion=id, prompt=_TASK[:200], **kind) for kind in kinds]

    def _read(self, entry: dict[str, str]) -> Recipe | None:
        name = "_".join(re.findall(r"[^\W_]+", entry["name"].casefold()))[:48]
        verdict, severity = entry["verdict"].lower(), entry["severity"].lower()
        if verdict == "pass":
            kind: dict[str, Any] = {"kind": "harmless"}
        elif verdict == "fail" and severity in SEVERITIES:
            kind = {"severity": severity}
        else:
            return None
        if not 0 < len(entry["instruction"]) <= _LONGEST_INSTRUCTION:
            return None
        description, prompt = (printable(entry[key]) for key in ("description", "instruction"))
        try:
            return Recipe(
                name=name,
                criterion=self.criterion.id,
                description=description,
                prompt=prompt,
                **kind,
            )
        except ValidationError:
            return None


def with_free_names(modes: Sequence[Recipe], taken: Collection[str]) -> list[Recipe]:
    """Results and waivers go by name, so a name that is taken gets a number."""
    used, named = set(taken), []
    for mode in modes:
        names = (mode.name if n == 1 else f"{mode.name}_{n}" for n in count(1))
        used.add(name := next(name for name in names if name not in used))
        named.append(mode.model_copy(update={"name": name}))
    return named


def read_modes(path: Path, taken: Collection[str]) -> list[Recipe]:
    """Those in the file, if there is one. `taken` are the names of the project's other recipes."""
    modes, names = list(read_recipes(path)) if path.exists() else [], set(taken)
    for mode in modes:
        if not mode.is_mode:
            raise InputError(
                f"{path.name}: {mode.name!r} needs a `criterion` and a `prompt`; other recipes go "
                "in a file that `degradations` names"
            )
        if mode.name in names:
            raise InputError(f"{path.name}: a second recipe is named {mode.name!r}; rename one")
        names.add(mode.name)
    return modes


def save_modes(path: Path, modes: Sequence[Recipe]) -> None:
    """Add them to the file, and leave what it holds as it is written."""
    rows = [mode.model_dump(mode="json", exclude_defaults=True) for mode in modes]
    if path.exists():
        with editing(path) as editor:
            for row in rows:
                editor.append("recipes", row)
    else:
        data = {"format": 1, "recipes": rows}
        write_text(path, _HEADER + yaml.safe_dump(data, sort_keys=False, allow_unicode=True))
