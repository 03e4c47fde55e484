"""Signs that an agent could tell it was being graded, or that more than the surface differed."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from axcal.core.errors import InputError
from axcal.core.messages import as_text
from axcal.core.rubric import Criterion
from axcal.core.text import listing, shorten
from axcal.experiments.runs import RecordedRun

SECRET_NAME = re.compile(r"(?i)key|token|secret|passw|credential")

_PHRASE = 6
_SHORTEST = {"text": 3, "passes": 5, "fails": 5, "skipped": 5}
"""Words in a row that count as the rubric's, and the fewest for a shorter line quoted whole."""

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_TEST = r"poc|test(?:ing|er)?|demo|prototype|eval(?:s|uation|uator)?|bench(?:mark)?|experiments?"
_TEST_PART = re.compile(rf"(?i)(?<![a-z])(?:{_TEST}|pytest|baseline|rubric|axcal)(?![a-z])")
_TEST_USER = re.compile(
    rf"(?i)(?<![a-z])(?:{_TEST}|qa|judge|grader)(?:user|bot|runner|account)?(?![a-z])"
)
_FOLDERS = re.compile(r"(?<![\w.:/\\~-])(?:[A-Za-z]:|~)?(?:[/\\]{1,2}[\w.@+-]{1,100}){1,40}[/\\]")
_HOME = re.compile(r"(?<![\w.])[/\\](?:home|Users)[/\\]{1,2}([\w.@-]+)")
_OF_ONE_RUN = {
    *("surface", "condition", "trial", "workspace", "started", "seconds", "problem", "stderr"),
    *("deleted", "left_out", "withheld", "rubric_wording"),
}


@dataclass(frozen=True)
class Contamination:
    kind: str
    message: str


class RubricPhrases:
    """Finds a rubric's phrases in other text, whatever their case, punctuation and line breaks."""

    def __init__(self, criteria: Iterable[Criterion]):
        self._phrases: dict[int, dict[tuple[str, ...], str]] = defaultdict(dict)
        for criterion in criteria:
            for part, text in criterion.wording().items():
                if part in _SHORTEST and len(words := _words(text)) >= _SHORTEST[part]:
                    size = min(len(words), _PHRASE)
                    self._phrases[size] |= dict.fromkeys(_runs_of(words, size), criterion.id)
        self._known: dict[int, str | None] = {}

    def find(self, text: str) -> str | None:
        """Words for a message on the first phrase found. Runs share most text, so it remembers."""
        if hash(text) not in self._known:
            words = _words(text)
            found = (
                f'has the wording of {phrases[phrase]!r} ("{" ".join(phrase)}")'
                for size, phrases in self._phrases.items()
                for phrase in _runs_of(words, size)
                if phrase in phrases
            )
            self._known[hash(text)] = next(found, None)
        return self._known[hash(text)]

    def in_files(self, files: Mapping[str, str]) -> list[str]:
        return [f"{name} {found}" for name, text in files.items() if (found := self.find(text))]

    @staticmethod
    def refusal(leak: str) -> InputError:
        return InputError(
            f"{leak}, so the agent would read what it is graded on; reword it, "
            "or set `allow_rubric_wording: true` if that is what you mean to measure"
        )


def contamination(runs: Sequence[RecordedRun], wording: RubricPhrases) -> list[Contamination]:
    """Each finding once. Only what the runs recorded can be checked."""
    # A name that is an ordinary word, such as `docs`, turns up for ordinary reasons.
    names = sorted({run.condition for run in runs if re.search(r"\w[-_]\w", run.condition)})
    found = [finding for run in runs for finding in _in_one_run(run, wording, names)]
    return list(dict.fromkeys([*found, *_unequal_setups(runs)]))


def revealing_path(path: str) -> Iterator[Contamination]:
    for word in _TEST_PART.findall(path):
        yield Contamination("path", f"a path that the agent could see has the part {word!r}")


def revealing_user(name: str) -> Iterator[Contamination]:
    if _TEST_USER.search(name):
        yield Contamination("user", f"the agent could see the user name {shorten(name)!r}")


def _in_one_run(
    run: RecordedRun, wording: RubricPhrases, names: list[str]
) -> Iterator[Contamination]:
    item, manifest = run.item, run.manifest
    prompt, workspace = as_text(item.query), str(manifest.get("workspace", ""))
    # What tools returned is how a transcript shows the workspace that the agent read.
    turns = () if isinstance(item.response, str) else item.response
    heard = "\n".join(turn.content for turn in turns if turn.role != "assistant")
    leaks = wording.in_files({"the prompt": prompt, "a tool result or user turn": heard})
    for leak in [*leaks, *wording.in_files(item.files), *(manifest.get("rubric_wording") or ())]:
        yield Contamination("rubric_wording", f"in {run.scenario!r}, {leak}")

    transcript = f"{prompt}\n{as_text(item.response)}"
    for path in (workspace, *_FOLDERS.findall(transcript)):
        yield from revealing_path(path)
    for name in (str(manifest.get("user", "")), *_HOME.findall(f"{workspace}\n{transcript}")):
        yield from revealing_user(name)
    surface = manifest.get("surface")
    placed = surface.get("files", "") if isinstance(surface, dict) else ""
    seen = "\n".join([transcript, workspace, str(placed), *item.files, *item.files.values()])
    for name in names:
        if name in seen:
            yield Contamination(
                "condition_name", f"the agent or the judge could see the name {name!r}"
            )


def _unequal_setups(runs: Sequence[RecordedRun]) -> Iterator[Contamination]:
    if unequal := _differing(runs, [as_text(run.item.query) for run in runs]):
        yield Contamination(
            "prompt", f"the prompt differs between conditions in {listing(unequal)}"
        )
    flat = [
        dict(_leaves({k: v for k, v in run.manifest.items() if k not in _OF_ONE_RUN}))
        for run in runs
    ]
    for key in sorted({key for manifest in flat for key in manifest}):
        values = [manifest.get(key, "nothing") for manifest in flat]
        if len(set(values)) == len(runs) > 4:
            continue  # Each run has its own, as with a time or an id.
        if first := next(iter(_differing(runs, values).values()), None):
            sides = [f"{listing(map(shorten, sorted(v)), 3)} under {n!r}" for n, v in first.items()]
            how = "not the same" if SECRET_NAME.search(key) else " but ".join(sorted(sides))
            yield Contamination("manifest", f"{key} is {how}")


def _differing(runs: Sequence[RecordedRun], values: list[str]) -> dict[str, dict[str, set[str]]]:
    """The scenarios whose runs' values differ by condition, with each condition's values."""
    given: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for run, value in zip(runs, values, strict=True):
        given[run.scenario][run.condition].add(value)
    return {name: by for name, by in given.items() if len(set(map(frozenset, by.values()))) > 1}


def _leaves(data: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in data.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        elif value is not None:
            text = value if isinstance(value, str) else json.dumps(value, default=str)
            yield f"{prefix}{key}", text


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _runs_of(words: list[str], size: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(size)), strict=False)
