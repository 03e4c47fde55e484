"""The tables that `axcal import` writes, with a tool's own values turned into pass and fail."""

import operator
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.core.notes import Note
from axcal.core.scales import PASS_FAIL
from axcal.core.text import shorten
from axcal.formats.exports.gather import Gathered
from axcal.formats.exports.records import Rating
from axcal.formats.items import find_group
from axcal.formats.label_rows import is_set
from axcal.formats.rubrics import slug
from axcal.formats.tables.cells import Row, cell_number, cell_text
from axcal.formats.tables.reading import SUFFIXES, write_table
from axcal.formats.truths import GAP_WORDS, TRUTH_WORDS, label_word

_RULE = re.compile(r"(?:(.*?)(<=|>=|<|>|=))?(.+)", re.DOTALL)
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_KNOWN = {**TRUTH_WORDS, "error": "error", "": "error"}


@dataclass(frozen=True, repr=False)
class Imported:
    """The tables of an import, and what was not imported."""

    tool: str
    items: list[Item]
    queries: list[Row]
    labels: list[Row]
    verdicts: list[Row]
    left_out: dict[Note, int]
    named: dict[Note, list[str]]
    notes: list[Note]


def tabulate(found: Gathered, fail: Sequence[str]) -> Imported:
    """`fail` has the rules by which a tool's own values become pass and fail."""
    settled, notes = _settle([rating for _, rating in found.ratings], fail)
    ratings = dict.fromkeys(zip((name for name, _ in found.ratings), settled, strict=True))
    labels = [_label_row(name, r) for name, r in ratings if r.origin and r.value != "error"]
    if untouched := sum(row["origin"] == "model" for row in labels):
        notes.append(Note("predictions_unchanged", count=untouched))
    votes = defaultdict(list)
    for row in labels:
        only_tunes = is_set(row.get("tuning_only")) or is_set(row.get("verdict_seen"))
        if row["origin"] == "human" and not only_tunes:
            votes[row["id"], row["criterion"]].append(row["label"])
    verdicts = [
        _verdict_row(found.items[name], rating, votes[name, rating.criterion])
        for name, rating in ratings
        if not rating.origin
    ]
    return Imported(
        tool=", ".join(dict.fromkeys(found.tools)) or "table",
        items=list(found.items.values()),
        queries=[item_row(query, omit="response") for query in found.queries],
        labels=labels,
        verdicts=verdicts,
        left_out=dict(found.left_out),
        named=found.named,
        notes=[*sorted(found.notes), *notes],
    )


def write_import(
    imported: Imported, output: Path, sources: Sequence[Path], *, overwrite: bool
) -> dict[str, Path]:
    """Write each table that has rows, or else none. `output` is a folder, or the first file."""
    items = [item_row(item) for item in imported.items]
    tables = {"items": items, "queries": imported.queries, "labels": imported.labels}
    judges = {slug(row["judge"]) for row in imported.verdicts}
    for row in imported.verdicts:
        name = f"verdicts-{slug(row['judge'])}".rstrip("-") if len(judges) > 1 else "verdicts"
        tables.setdefault(name, []).append(row)
    files: dict[str, Path] = {}
    for name in filter(tables.get, tables):
        file = f"{name}.jsonl" if name in ("items", "queries") else f"{name}.csv"
        path = output / file
        if output.suffix.lower() in SUFFIXES:
            path = output.with_name(f"{output.stem}.{file}") if files else output
        if path.exists() and any(map(path.samefile, sources)):
            raise InputError(f"{path} is the export itself; write somewhere else with -o")
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists; write somewhere else with -o, or add --overwrite")
        files[name] = path
    for name, path in files.items():
        write_table(path, tables[name])
    return files


def item_row(item: Item, omit: str = "") -> Row:
    """A group that the export does not give is left for the reader of the file to infer."""
    return {
        k: v for k, v in item.to_dict().items() if k != omit and (v or k not in ("id", "group"))
    }


def _label_row(id: str, rating: Rating) -> Row:
    row = {"id": id, "criterion": rating.criterion, "rater": rating.by, "label": rating.value}
    return row | {"origin": rating.origin, "note": rating.reason} | dict(rating.carried)


def _verdict_row(item: Item, rating: Rating, votes: list[str]) -> Row:
    return {
        "id": item.id,
        "group": find_group(item)[1],
        "criterion": rating.criterion,
        "judge": rating.by,
        "verdict": rating.value,
        "score": rating.score,
        "reason": rating.reason,
        "human": PASS_FAIL.consensus(votes),
    }


@dataclass(frozen=True)
class _Rule:
    criterion: str
    sign: str
    value: str

    def fails(self, word: str) -> bool:
        if self.sign not in _COMPARISONS:
            return word == label_word(self.value)
        place = f"--fail {self.criterion}{self.sign}{self.value}"
        found, limit = (cell_number(text, place) or 0.0 for text in (word, self.value))
        return bool(_COMPARISONS[self.sign](found, limit))

    def covers(self, criterion: str, words: set[str]) -> bool:
        """A bare value reaches only the criteria that use it, or its opposite."""
        if self.criterion or self.sign in _COMPARISONS:
            return self.criterion in ("", criterion)
        return label_word(self.value) in words or words | {label_word(self.value)} == {"0", "1"}


def _settle(ratings: Sequence[Rating], fail: Sequence[str]) -> tuple[list[Rating], list[Note]]:
    """The ratings with text for values, and notes on how each criterion was read.

    A rule is `VALUE`, `CRITERION=VALUE` or a comparison such as `toxicity>0.5`. Where rules cover a
    criterion, values that they match fail and the rest pass. Elsewhere values stay as they are.
    """
    rules = [_rule(text, {rating.criterion for rating in ratings}) for text in fail]
    gap_words = GAP_WORDS - {"none", *(label_word(rule.value) for rule in rules)}
    known = _KNOWN | dict.fromkeys(gap_words, "error")
    unknown_words: dict[str, dict[str, str]] = defaultdict(dict)
    gaps: Counter[str] = Counter()
    for rating in ratings:
        word, text = label_word(rating.value), cell_text(rating.value)
        if word in gap_words:
            gaps[text] += 1
        elif word not in known:
            unknown_words[rating.criterion].setdefault(word, repr(shorten(text, 20)))
    meanings, notes = _meanings(unknown_words, rules)
    if gaps:
        notes.append(Note("gaps_imported", words=[f"{w!r} ({n:,})" for w, n in gaps.items()]))
    settled = []
    for rating in ratings:
        word, value = label_word(rating.value), rating.value
        meaning = known.get(word) or meanings.get((rating.criterion, word)) or cell_text(value)
        score = value if type(value) in (int, float) else rating.score
        settled.append(replace(rating, value=meaning, score=score))
    return settled, notes


def _meanings(
    words: dict[str, dict[str, str]], rules: list[_Rule]
) -> tuple[dict[tuple[str, str], str], list[Note]]:
    """Pass or fail for each criterion's `words`, which come with how to show them."""
    meanings, notes, used = {}, [], set()
    for criterion, shown in words.items():
        covering = [rule for rule in rules if rule.covers(criterion, set(shown))]
        used.update(covering)
        if not covering:
            notes.append(Note("values_kept", criterion=criterion, values=[*shown.values()]))
            continue
        sides: dict[str, list[str]] = {"fail": [], "pass": []}
        for word, text in shown.items():
            meanings[criterion, word] = "fail" if any(r.fails(word) for r in covering) else "pass"
            sides[meanings[criterion, word]].append(text)
        failing, passing = (texts or ["no value here"] for texts in sides.values())
        notes.append(Note("values_settled", criterion=criterion, failing=failing, passing=passing))
    for rule in rules:
        if rule not in used:
            raise InputError(f"--fail: no label or verdict still to be settled fits {rule.value!r}")
    return meanings, notes


def _rule(text: str, criteria: set[str]) -> _Rule:
    match = _RULE.fullmatch(text.strip())
    if not match:
        raise InputError("--fail is empty; give VALUE, CRITERION=VALUE or CRITERION<NUMBER")
    rule = _Rule((match[1] or "").strip(), match[2] or "=", match[3].strip())
    if rule.criterion and rule.criterion not in criteria:
        raise InputError(f"--fail: {unknown('criterion', rule.criterion, criteria)}")
    return rule
