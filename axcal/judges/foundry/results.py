"""Reading the output items of a Foundry run. A row's own status and counts are not trusted."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from math import isfinite

from axcal.core.verdicts import Verdict
from axcal.judges.base import Answer, Call, Json
from axcal.judges.foundry.evaluators import Evaluator
from axcal.judges.jobs import Calls, Finished
from axcal.models.base import Usage
from axcal.models.completions import read_usage

# Foundry reports trouble with the deployment as an error on each row. It is no verdict.
_OUTAGE = re.compile(
    r"(?:^|code\W+|status\W+)(?:40[1348]|429|50[0234])\b|rate.?limit|too.?many.?requests"
    r"|timed? ?out|service.?unavailable|internal.?server|connection.?error|insufficient.?quota"
    r"|deployment.?not.?found|permission.?denied",
    re.IGNORECASE,
)


def read_rows(rows: Iterable[Json], calls: Calls, evaluators: Mapping[str, Evaluator]) -> Finished:
    """Match rows to calls by the id that they echo, never by their place."""
    finished = Finished()
    by_key = {row_id(row): row for row in rows}
    for key, call in calls.items():
        results = by_key.get(key, {}).get("results") or []
        answer = _answer(results, call, evaluators)
        errors = answer.errors
        if outages := [reason for reason in errors.values() if _OUTAGE.search(reason)]:
            finished.faults[key] = outages[0]
            if sound := {id: v for id, v in answer.verdicts.items() if id not in errors}:
                finished.partial[key] = replace(answer, verdicts=sound)
        else:
            (finished.answers if results else finished.last_resort)[key] = answer
    return finished


def row_id(row: Json) -> str | None:
    key: str | None = (row.get("datasource_item") or {}).get("row_id")
    return key


def _answer(results: list[Json], call: Call, evaluators: Mapping[str, Evaluator]) -> Answer:
    verdicts = {}
    for criterion in call.criteria:
        own = [result for result in results if result.get("name") == criterion.id]
        verdicts[criterion.id] = _verdict(own, evaluators[criterion.id])
    samples = [result.get("sample") or {} for result in results]
    return Answer(
        verdicts=verdicts,
        model=next(filter(None, (sample.get("model") for sample in samples)), None),
        usage=Usage.total(read_usage(sample.get("usage")) for sample in samples),
    )


def _verdict(results: list[Json], evaluator: Evaluator) -> Verdict:
    if not results:
        return Verdict("error", reason=f"Foundry returned no result from {evaluator.name}")
    metric = evaluator.metric or evaluator.name.partition(".")[2]
    chosen = [result for result in results if result.get("metric") == metric]
    if not chosen and len(results) == 1 and not (evaluator.metric and results[0].get("metric")):
        chosen = results
    if len(chosen) != 1:
        names = ", ".join(str(result.get("metric")) for result in results)
        return Verdict("error", reason=f"{evaluator.name} gave {names}; pick one with `metric`")
    return _read(chosen[0])


def _read(result: Json) -> Verdict:
    reason, status = str(result.get("reason") or ""), result.get("status")
    error = (result.get("sample") or {}).get("error") or {}
    cause = ": ".join(str(error[part]) for part in ("code", "message") if error.get(part))
    if status == "skipped" or result.get("label") == "not_applicable":
        return Verdict("skip", reason=reason)
    if cause or status in ("error", "errored") or not isinstance(result.get("passed"), bool):
        return Verdict("error", reason=cause or reason or "Foundry gave neither pass nor fail")
    score = result.get("score")
    # Some evaluators ignore their own threshold, so `passed` is never worked out from the score.
    return Verdict(
        "pass" if result["passed"] else "fail",
        reason=reason,
        score=float(score) if isinstance(score, int | float) and isfinite(score) else None,
    )
