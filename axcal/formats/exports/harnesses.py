"""The results that evaluation harnesses save: Inspect AI, promptfoo and DeepEval."""

import json
import re
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from axcal.core.errors import InputError
from axcal.core.messages import as_json
from axcal.core.notes import Note
from axcal.formats import limits
from axcal.formats.exports import records
from axcal.formats.exports.records import Entries, Export, ExportRecord, ExportRecords, Rating
from axcal.formats.tables.cells import Row, cell_text, first, listed, present, snake_case
from axcal.formats.tables.json import parse_json
from axcal.formats.tables.table import OnError
from axcal.formats.transcripts.conversations import simplify
from axcal.formats.transcripts.parts import call, result
from axcal.formats.transcripts.reading import read_content

_INSPECT_GRADES = {"C": "pass", "I": "fail", "N": "fail", "P": "partial"}
_NO_SAMPLES = "this Inspect log holds no samples; run the task again with samples logged"
# promptfoo records these faults of a grader or an assertion as failures. Only recent versions flag
# some of them, so they are known by the reasons that promptfoo's own code gives.
_PROMPTFOO_FAULT = re.compile(
    r"No output$|Could not (extract JSON from \S+ response|perform remote grading: )"
    r"|(\S+|Model grader) produced (a )?malformed response|Error parsing output: "
    r"|Custom function threw error: |(Python|Ruby) code execution failed: "
    r"|Factuality checker output did not match |Invalid category value: "
    r"|LLM-proposed evaluation |LLM does not propose |G-Eval .* returned no output"
    r"|API error: (\d{3}|\{)|API call error: "
)


def _read_inspect_sample(sample: Row) -> ExportRecords:
    """Each epoch of a sample is an item, and they share a group. Scores are verdicts."""
    attachments = sample.get("attachments") or {}
    messages = _resolved(sample["messages"], attachments)
    generated = (m["role"] == "assistant" and m.get("source") != "input" for m in messages)
    start = next((index for index, found in enumerate(generated) if found), None)
    if start is None:
        yield ExportRecord(left_out=[Note("samples_without_reply")])
        return
    name, epoch = cell_text(sample["id"]), sample.get("epoch", 1)
    events = sample.get("events") or []
    tools = next((e["tools"] for e in events if e["event"] == "model" and e.get("tools")), None)
    unread: Counter[str] = Counter()
    row = {
        "group": name,
        "query": as_json(simplify(read_content(messages[:start], unread))) if start else None,
        "reference": sample.get("target"),
        "tools": _resolved(tools, attachments),
        "metadata": present({**(sample.get("metadata") or {}), "epoch": epoch}),
    }
    yield ExportRecord(
        id=name if epoch == 1 else f"{name}-epoch-{epoch}",
        row=present(row) | {"response": as_json(simplify(read_content(messages[start:], unread)))},
        unread=unread,
        ratings=list(_inspect_verdicts(sample.get("scores") or {})),
    )


def _inspect_verdicts(scores: Row) -> Iterator[Rating]:
    for name, score in scores.items():
        # Where a score was edited afterwards, the scorer's own is the first in its history.
        score = (score.get("history") or [score])[0]
        values = {name: score.get("value")}
        if isinstance(score.get("value"), dict):
            values = {f"{name}.{key}": value for key, value in score["value"].items()}
        for criterion, value in values.items():
            grade = "error" if value is None else _INSPECT_GRADES.get(str(value), value)
            yield Rating(criterion=criterion, value=grade, reason=score.get("explanation") or "")


def _resolved(value: Any, attachments: dict[str, str]) -> Any:
    """Inspect stores long text once, and refers to it as `attachment://HASH`."""
    if isinstance(value, dict):
        return {key: _resolved(part, attachments) for key, part in value.items()}
    if isinstance(value, list):
        return [_resolved(part, attachments) for part in value]
    if isinstance(value, str) and value.startswith("attachment://"):
        return attachments.get(value.removeprefix("attachment://"), value)
    return value


def refuse_log_without_samples(path: Path, log: object) -> None:
    if (
        isinstance(log, dict)
        and {"version", "status", "eval"} <= log.keys()
        and not log.get("samples")
    ):
        raise InputError(f"{path.name}: {_NO_SAMPLES}")


def _archived_samples(path: Path) -> Iterator[Any]:
    if sys.version_info >= (3, 14):  # Inspect compresses with Zstandard.
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile

    damaged = (zipfile.BadZipFile, zlib.error, ZstdError, OSError, UnicodeError, RuntimeError)
    try:
        with zipfile.ZipFile(path) as archive:
            if not any(name.startswith("samples/") for name in archive.namelist()):
                raise InputError(f"{path.name}: {_NO_SAMPLES}")
            # A sample that was run again is appended under the same name; the last one stands.
            for member in {m.filename: m for m in archive.infolist()}.values():
                if member.filename.startswith("samples/") and member.filename.endswith(".json"):
                    name = f"{path.name}: {member.filename}"
                    limits.check_bytes(name, member.file_size, limits.WHOLE_BYTES)
                    yield parse_json(archive.read(member).decode(), name)
    except damaged as error:
        raise InputError(f"{path.name}: cannot be read as an Inspect log ({error})") from None


def _read_promptfoo_results(results: Entries, on_error: OnError) -> ExportRecords:
    groups: dict[str, str] = {}
    for place, found in results:
        with records.setting_aside(place, "promptfoo", on_error):
            yield _promptfoo_result(place, found, groups)


def _promptfoo_group(found: Row, variables: Row, groups: dict[str, str]) -> str:
    """`--repeat` numbers each run of a test anew, so a test is known by its variables or prompt."""
    given = (found.get("testCase") or {}).get("vars") or variables
    own = {name: value for name, value in given.items() if not name.startswith("__")}
    keys = [json.dumps(part, sort_keys=True) for part in (own, found["prompt"]["raw"]) if part]
    group = next((groups[key] for key in keys if key in groups), f"test-{found['testIdx']}")
    groups.update(dict.fromkeys(keys, group))
    return group


def _promptfoo_result(place: str, found: Row, groups: dict[str, str]) -> ExportRecord:
    output = (found.get("response") or {}).get("output")
    if output is None:
        return ExportRecord(left_out=[Note("results_without_output")])
    variables = found.get("vars") or (found.get("testCase") or {}).get("vars") or {}
    provider = found.get("provider") or {}
    metadata = {"provider": provider.get("label") or provider.get("id"), **variables}
    test, context = f"test-{found['testIdx']}", metadata.pop("context", None)
    unread: Counter[str] = Counter()
    row = records.exchange(records.decoded(found["prompt"]["raw"]), output, unread)
    row |= (
        {"context": context} if context else {"group": _promptfoo_group(found, variables, groups)}
    )
    return ExportRecord(
        place=place,
        id=f"{test}-prompt-{found['promptIdx']}",
        row=row | {"metadata": present(metadata)},
        unread=unread,
        ratings=_promptfoo_ratings(found.get("gradingResult") or {}),
    )


def _promptfoo_ratings(grading: Row) -> list[Rating]:
    """Each assertion is a verdict, and so is `overall`, which a thumb in the viewer labels."""
    verdicts, labels = [], []
    for part in grading.get("componentResults") or []:
        assertion = part.get("assertion") or {}
        value, score = records.pass_or_fail(part.get("pass")), part.get("score")
        if _is_promptfoo_fault(part):
            value, score = "error", None
        if assertion.get("type") == "human":
            note = part.get("comment") or ""
            labels.append(Rating(criterion="overall", value=value, origin="human", reason=note))
        elif name := assertion.get("metric") or assertion.get("type"):
            reason = part.get("reason") or ""
            verdicts.append(Rating(criterion=name, value=value, score=score, reason=reason))
    if not (values := {verdict.value for verdict in verdicts}):
        return labels
    # A person's rating overwrites `pass`, which then no longer says what the judges found.
    passed = values == {"pass"} if labels else grading.get("pass")
    value = "error" if "error" in values and "fail" not in values else records.pass_or_fail(passed)
    return [*records.numbered(verdicts), Rating(criterion="overall", value=value), *labels]


def _is_promptfoo_fault(part: Row) -> bool:
    flags, reason = part.get("metadata") or {}, cell_text(part.get("reason"))
    return bool(
        flags.get("graderError") or flags.get("assertionError") or _PROMPTFOO_FAULT.match(reason)
    )


def _read_deepeval_runs(runs: Entries, on_error: OnError) -> ExportRecords:
    for place, run in runs:
        cases = [*listed(run.get("testCases")), *listed(run.get("conversationalTestCases"))]
        for number, case in enumerate(cases, 1):
            where = f"{place}, test case {number}"
            with records.setting_aside(where, "deepeval", on_error):
                yield _deepeval_case(where, snake_case(case))


def _deepeval_case(place: str, case: Row) -> ExportRecord:
    turns = [snake_case(turn) for turn in case.get("turns") or []]
    retrieved = [text for part in (case, *turns) for text in part.get("retrieval_context") or []]
    about = {key: case.get(key) for key in ("tags", "comments", "scenario", "expected_tools")}
    about |= {"ideal_context": case.get("context")} if retrieved else {}
    setting = {
        "context": retrieved or case.get("context"),
        "reference": first(case, "expected_output", "expected_outcome"),
        "metadata": present(about | (first(case, "metadata", "additional_metadata") or {})),
    }
    return ExportRecord(
        id=cell_text(case.get("name")),
        place=place,
        row=_deepeval_exchange(case, turns) | present(setting),
        ratings=list(records.numbered(map(_deepeval_verdict, case.get("metrics_data") or []))),
        unread=Counter("image" for _ in case.get("images_mapping") or ()),
    )


def _deepeval_exchange(case: Row, turns: list[Row]) -> Row:
    if turns:
        return {"messages": [m for n, turn in enumerate(turns, 1) for m in _deepeval_turn(turn, n)]}
    if case.get("tools_called"):
        reply = case | {"role": "assistant", "content": case.get("actual_output")}
        return {"query": case["input"], "response": _deepeval_turn(reply, 1)}
    keys = {"query": "input", "response": "actual_output"}
    return {field: case[key] for field, key in keys.items() if key in case}


def _deepeval_turn(turn: Row, number: int) -> list[Row]:
    """DeepEval lists the tools that were called beside the words, and gives the calls no ids."""
    messages = []
    for at, tool in enumerate(map(snake_case, turn.get("tools_called") or []), 1):
        id = f"call_{number}_{at}"
        parts = [call(id, tool["name"], tool.get("input_parameters"))]
        parts += [result(id, tool["output"])] if "output" in tool else []
        messages.append({"role": "assistant", "content": parts})
    if turn.get("content") is not None:
        messages.append({"role": turn["role"], "content": turn["content"]})
    return messages


def _deepeval_verdict(metric: Row) -> Rating:
    """Each metric is a criterion. Its `success` already says which way is good."""
    name = metric["name"]
    if error := metric.get("error"):
        return Rating(criterion=name, value="error", reason=error)
    value, reason = records.pass_or_fail(metric.get("success")), metric.get("reason") or ""
    return Rating(criterion=name, value=value, score=metric.get("score"), reason=reason)


INSPECT = Export(
    name="inspect",
    keys=[{"epoch", "messages", "target"}],
    stream=lambda path: _archived_samples(path) if path.suffix.lower() == ".eval" else None,
    read_entry=_read_inspect_sample,
)
PROMPTFOO = Export("promptfoo", [{"promptIdx", "testIdx"}], join=_read_promptfoo_results)
DEEPEVAL = Export(
    "deepeval", [{"testCases"}, {"conversationalTestCases"}], join=_read_deepeval_runs
)
