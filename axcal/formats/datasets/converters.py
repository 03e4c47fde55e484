"""Converting each public data set.

The files have passed their checksums, so their shape is known and is not checked again.
"""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import PurePath
from typing import TypeAlias

from axcal.core.digest import digest
from axcal.core.items import Item
from axcal.core.scales import PASS_FAIL
from axcal.formats.tables.cells import Row
from axcal.formats.transcripts.reading import read_content

Files: TypeAlias = Mapping[str, str]
Tables: TypeAlias = dict[str, list[Row]]

_UNREADABLE = "unreadable"
_SIDES = {"1": "a", "2": "b"}
_BEGIN_TEST_ROWS = 1_500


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


def _devai(files: Files) -> Iterator[Row]:
    for name, text in files.items():
        if "/human_as_a_judge/" not in name:
            continue
        agent, task = name.partition("/")[0], json.loads(text)
        judged = json.loads(files[name.replace("human_as_a_judge", "agent_as_a_judge/gray_box")])
        for place, both in enumerate(
            zip(task["requirements"], judged["requirements"], strict=True)
        ):
            human, judge = ("pass" if entry["satisfied"] else "fail" for entry in both)
            yield {
                "id": f"{agent}-{PurePath(name).name[:2]}-{place}",
                "agent": agent,
                "task": PurePath(name).stem,
                "entry": str(place),
                "human": human,
                "judge": judge,
                "text": both[0]["criteria"],
                "query": task["query"],
            }


def _llmbar_project(rows: list[Row]) -> Tables:
    judges = [name.removesuffix("_swapped") for name in rows[0] if name.endswith("_swapped")]
    items = [
        {"id": row["id"], "query": row["input"], "label": _SIDES[row["gold"]]}
        | {"response_a": row["output_1"], "response_b": row["output_2"]}
        for row in rows
    ]
    verdicts = [
        {"id": row["id"], "order": order} | {j: _SIDES.get(row[j + end], "error") for j in judges}
        for row in rows
        for order, end in (("ab", ""), ("ba", "_swapped"))
    ]
    return {"items.jsonl": items, "verdicts.jsonl": verdicts}


def _pandalm_project(rows: list[Row]) -> Tables:
    sides = _SIDES | {"tie": "tie", _UNREADABLE: "error"}
    items = [
        {"id": row["id"], "group": row["group"], "query": row["instruction"]}
        | {"context": row["input"], "response_a": row["response1"], "response_b": row["response2"]}
        for row in rows
    ]
    labels, verdicts = (
        [{"id": row["id"]} | {name: sides[row[name]] for name in names} for row in rows]
        for names in (("annotator1", "annotator2", "annotator3"), ("pandalm-7b", "gpt-3.5-turbo"))
    )
    return {"items.jsonl": items, "labels.jsonl": labels, "verdicts.jsonl": verdicts}


def _llm_rubric_project(rows: list[Row]) -> Tables:
    items = [
        {"id": row["id"], "response": f"[dialogue {row['id']}]", "label": row["Q0_human"]}
        | {"dialogue_system": row["dialogue_system"]}
        for row in rows
    ]
    verdicts = [{"id": row["id"], "verdict": row["Q0_judge"]} for row in rows]
    return {"items.jsonl": items, "verdicts.jsonl": verdicts}


def _devai_project(rows: list[Row]) -> Tables:
    items: dict[str, Row] = {}
    verdicts = []
    for row in rows:
        id, entry = row["id"].rpartition("-")[0], row["entry"]
        item = {"id": id, "group": row["task"], "query": row["query"], "agent": row["agent"]}
        item |= {"response": f"[the work of {row['agent']} on {row['task']}]"}
        item = items.setdefault(id, item | {"checklist": [], "label": {}})
        item["checklist"].append({"id": entry, "text": row["text"], "points": 1})
        item["label"][entry] = row["human"]
        verdicts.append({"id": id, "entry": entry, "verdict": row["judge"]})
    return {"items.jsonl": list(items.values()), "verdicts.jsonl": verdicts}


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
    "devai": _devai,
}
PROJECTS: dict[str, Callable[[list[Row]], Tables]] = {
    "llmbar": _llmbar_project,
    "pandalm": _pandalm_project,
    "llm-rubric": _llm_rubric_project,
    "devai": _devai_project,
}
"""From a set's recorded verdicts, the tables that its card's `config` names."""
