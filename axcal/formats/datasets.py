"""Public data sets: each one's card, getting the files that it pins, and converting them.

The files have passed their checksums, so their shape is known and is not checked again.
"""

import csv
import hashlib
import io
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from http.client import HTTPException
from itertools import islice
from pathlib import Path, PurePath
from typing import TypeAlias
from urllib.request import urlopen

from platformdirs import user_cache_path

from axcal.core.digest import digest
from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.core.scales import PASS_FAIL
from axcal.core.settings import Settings
from axcal.formats.bundled import bundled
from axcal.formats.documents import read_document
from axcal.formats.files import read_text, write_text
from axcal.formats.tables.cells import Row
from axcal.formats.tables.reading import write_table
from axcal.formats.transcripts.reading import read_content

_HOST = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 30
_MOST_BYTES = 20_000_000  # Several times the largest pinned file; more fails its checksum unread.
Files: TypeAlias = Mapping[str, str]

_UNREADABLE = "unreadable"
_BEGIN_TEST_ROWS = 1_500


class PinnedFile(Settings):
    """`name` is the file's name in the set's own folder, and `path` its place in the source."""

    name: str
    path: str
    sha256: str

    def matches(self, data: bytes) -> bool:
        """Line ends do not count, since git may change them in a clone."""
        return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest() == self.sha256


class Card(Settings):
    """`config` is an axcal.yaml for the set's items; `agree` has the options for its verdicts.

    `certify` has the options of a project's first run, and `folder` is the set's own folder in a
    local copy, where that is not its name.
    """

    name: str
    summary: str
    licence: str
    credit: str
    repository: str
    commit: str
    files: list[PinnedFile]
    notes: list[str]
    config: str | None = None
    agree: str | None = None
    certify: str = ""
    folder: str | None = None

    @property
    def kind(self) -> str:
        """Whether the set holds `items` to be judged, or recorded `verdicts`."""
        return "items" if self.name in ITEM_SETS else "verdicts"

    @property
    def cached(self) -> bool:
        return all(_cached(self.name, file) for file in self.files)

    def facts(self) -> Row:
        names = ("name", "kind", "summary", "licence", "credit", "repository", "commit")
        return {name: getattr(self, name) for name in names}


def card_names() -> list[str]:
    return sorted(path.stem for path in (bundled("datasets") / "cards").glob("*.yaml"))


def read_card(name: str) -> Card:
    if name not in card_names():
        raise InputError(unknown("data set", name, card_names()))
    document = read_document(bundled("datasets") / "cards" / f"{name}.yaml")
    return replace(document, data=document.data | {"name": name}).parse(Card)


def _cache_folder(name: str) -> Path:
    root = os.environ.get("AXCAL_CACHE") or user_cache_path("axcal", appauthor=False)
    return Path(root).expanduser() / "datasets" / name


def convert(
    card: Card, source: Path | None, output: Path | None, project: Path | None
) -> tuple[Path, list[Item], list[Row]]:
    """Fetch a set and write it out. Returns the file, and its items or else its verdicts."""
    if project and output:
        raise InputError("--project names its own items file; give --project or --output, not both")
    if project and not card.config:
        ready = ", ".join(name for name in card_names() if read_card(name).config)
        raise InputError(f"{card.name} has no human-labelled items; --project works for {ready}")
    name, files = card.name, _fetch_files(card, source)
    items = list(ITEM_SETS[name](files)) if name in ITEM_SETS else []
    rows = list(VERDICT_SETS[name](files)) if name in VERDICT_SETS else []
    path = output or _cache_folder(name) / f"{name}.jsonl"
    write_table(path, rows or map(Item.to_dict, items))
    if not (project and card.config):
        return path, items, rows
    texts = {"axcal.yaml": card.config, "items.jsonl": read_text(path)}
    if name in TUNING_SETS:
        tuning = path.with_name("tuning.jsonl")
        write_table(tuning, map(Item.to_dict, TUNING_SETS[name](files)))
        texts[tuning.name] = read_text(tuning)
    _lay_out(project, texts)
    return project / "items.jsonl", items, rows


def _lay_out(folder: Path, texts: dict[str, str]) -> None:
    for name, text in texts.items():
        if (file := folder / name).exists() and read_text(file) != text:
            raise InputError(f"{file}: already there with other content; name a new folder")
    for name, text in texts.items():
        write_text(folder / name, text)


def _fetch_files(card: Card, source: Path | None) -> dict[str, str]:
    """The text of each pinned file: from `source` if given, else the cache, else GitHub.

    Only a file with the right checksum is returned or cached. A damaged cache is fetched again.
    """
    texts = {}
    for file in card.files:
        cached = _cached(card.name, file)
        data = _local(card, file, source) if source else cached or _download(card, file)
        texts[file.name] = data.decode().replace("\r\n", "\n")
        if not cached:
            write_text(_cache_folder(card.name) / "source" / file.name, texts[file.name])
    return texts


def _cached(name: str, file: PinnedFile) -> bytes | None:
    path = _cache_folder(name) / "source" / file.name
    data = path.read_bytes() if path.is_file() else b""
    return data if file.matches(data) else None


def _local(card: Card, file: PinnedFile, source: Path) -> bytes:
    if not source.is_dir():
        raise InputError(f"{source}: not a folder; name the folder that holds {file.name}")
    folder = card.folder or card.name
    places = [source / file.name, source / folder / file.name, source / file.path]
    found = next((place for place in places if place.is_file()), None)
    if found is None:
        raise InputError(
            f"{source}: found no {file.name}, {folder}/{file.name} or {file.path}; "
            f"name the set's own folder, its parent, or a clone of {card.repository}"
        )
    with found.open("rb") as stream:
        data = stream.read(_MOST_BYTES)
    if not file.matches(data):
        raise InputError(
            f"{found}: the checksum differs from the card's; "
            f"use the file as it is at commit {card.commit} of {card.repository}"
        )
    return data


def _download(card: Card, file: PinnedFile) -> bytes:
    url = f"{_HOST}/{card.repository}/{card.commit}/{file.path}"
    advice = f"try again, or clone {card.repository} and name the clone with --from"
    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as reply:
            data: bytes = reply.read(_MOST_BYTES)
    except (OSError, HTTPException) as error:
        raise InputError(f"{url}: could not be downloaded ({error}); {advice}") from error
    if not file.matches(data):
        raise InputError(
            f"{url}: the checksum differs from the card's, so it is not kept; {advice}"
        )
    return data


def _begin(files: Files) -> Iterator[Item]:
    return _begin_items(_tsv(files["begin_dev_wow.tsv"]), "begin-{:03}")


def _begin_test(files: Files) -> Iterator[Item]:
    rows = islice(_tsv(files["begin_test_wow.tsv"]), _BEGIN_TEST_ROWS)
    return _begin_items(rows, "begin-test-{:04}")


def _begin_items(rows: Iterable[Row], id: str) -> Iterator[Item]:
    for number, row in enumerate(rows, 1):
        yield Item(
            id=id.format(number),
            group=_group(row["knowledge"]),
            query=row["message"],
            context=row["knowledge"],
            response=row["response"],
            labels={"grounded": "pass" if row["begin_label"] == "Fully attributable" else "fail"},
            metadata={"model_name": row["model_name"], "data_source": row["data_source"]},
        )


def _summedits(files: Files) -> Iterator[Item]:
    for name, text in files.items():
        domain = PurePath(name).stem.removeprefix("summedits_")
        for row in json.loads(text):
            rest = {key: row[key] for key in ("split", "edit_types", "original_summary")}
            yield Item(
                id=row["id"],
                group=_group(row["doc"]),
                context=row["doc"],
                response=row["summary"],
                labels={"grounded": "pass" if row["label"] == 1 else "fail"},
                metadata={"domain": domain, **rest},
            )


def _tau_bench(files: Files) -> Iterator[Item]:
    for run in json.loads(files["gpt-4o-airline.json"]):
        # The benchmark's tools report a failure only by how their text starts.
        turns = [
            turn | {"is_error": turn["role"] == "tool" and turn["content"].startswith("Error:")}
            for turn in run["traj"]
        ]
        yield Item(
            id=f"task-{run['task_id']}-trial-{run['trial']}",
            group=f"task-{run['task_id']}",
            query=read_content(turns[:2]),  # The policy, and the user's opening message.
            response=read_content(turns[2:]),
            metadata={key: run[key] for key in ("task_id", "trial", "reward")},
        )


def _llmbar(files: Files) -> Iterator[Row]:
    judges = [PurePath(name).stem for name in files]
    for number, copies in enumerate(zip(*map(json.loads, files.values()), strict=True), 1):
        row = {"id": f"llmbar-{number:03}", "gold": str(copies[0]["label"])}
        for judge, pair in zip(judges, copies, strict=True):
            result = pair["results"][-1]
            row[judge] = result["swap = False"]["winner"] or _UNREADABLE
            row[f"{judge}_swapped"] = result["swap = True"]["winner"] or _UNREADABLE
        yield row | {key: copies[0][key] for key in ("input", "output_1", "output_2")}


def _pandalm(files: Files) -> Iterator[Row]:
    names = {"1": "1", "2": "2", "0": "tie", "Tie": "tie", "garbage": _UNREADABLE}
    judges = {
        (judge, prefix): {row["idx"]: row for row in json.loads(files[f"{judge}-testset-v1.json"])}
        for judge, prefix in (("pandalm-7b", "pandalm"), ("gpt-3.5-turbo", "gpt"))
    }
    for pair in json.loads(files["testset-v1.json"]):
        index = pair.pop("idx")
        votes: Row = {f"annotator{n}": names[str(pair.pop(f"annotator{n}"))] for n in (1, 2, 3)}
        row = {"id": str(index), "group": _group(pair["instruction"]), **votes}
        row["majority"] = PASS_FAIL.consensus(votes.values())
        for (judge, prefix), replies in judges.items():
            row[judge] = names[str(replies[index][f"{prefix}_result"])]
            row[f"{judge}_reason"] = replies[index][f"{prefix}_reason"]
        yield row | {k: json.dumps(v) if isinstance(v, bool) else v for k, v in pair.items()}


def _llm_rubric(files: Files) -> Iterator[Row]:
    replies = {
        (reply["text_id"], reply["criterion"]): reply
        for reply in _tsv(files["gpt-3.5-turbo-16k_real_evaluations_FIXED.tsv"])
    }
    for scores in _tsv(files["human_judges_real_convs_FIXED_ANON.tsv"]):
        row: Row = {"id": scores["text_id"]}
        row |= {key: scores[key] for key in ("dialogue_system", "annotator_id")}
        for question in (f"Q{n}" for n in range(9)):
            reply = replies[scores["text_id"], question]
            chances = {score: float(reply[f"answer{score}_prob"]) for score in (1, 2, 3, 4)}
            row[f"{question}_human"] = int(scores[question]) or None
            row[f"{question}_judge"] = max(chances, key=chances.__getitem__)
            row[f"{question}_sampled"] = int(reply["sample_llm"])
            row |= {f"{question}_p{score}": chance for score, chance in chances.items()}
        yield row


def _tsv(text: str) -> Iterator[dict[str, str]]:
    return csv.DictReader(io.StringIO(text), delimiter="\t", quoting=csv.QUOTE_NONE)


def _group(source: str) -> str:
    return digest(source)[:12]


ITEM_SETS: dict[str, Callable[[Files], Iterator[Item]]] = {
    "begin": _begin,
    "begin-test": _begin_test,
    "summedits": _summedits,
    "tau-bench": _tau_bench,
}
TUNING_SETS: dict[str, Callable[[Files], Iterator[Item]]] = {"begin-test": _begin}
VERDICT_SETS: dict[str, Callable[[Files], Iterator[Row]]] = {
    "llmbar": _llmbar,
    "pandalm": _pandalm,
    "llm-rubric": _llm_rubric,
}
