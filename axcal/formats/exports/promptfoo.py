"""promptfoo's results, from `promptfoo eval -o FILE.json` or `FILE.jsonl`."""

from collections import Counter

from axcal.formats.exports.records import (
    Export,
    Mark,
    Record,
    decoded,
    exchange,
    pass_or_fail,
    present,
)
from axcal.formats.tables.cells import Row


def read_result(result: Row) -> Record:
    """Each assertion is a verdict, and so is `overall`, which a thumb in the viewer labels."""
    output = (result.get("response") or {}).get("output")
    if output is None:
        return Record(row=None, left_out=["results in which the provider gave no output"])
    variables = result.get("vars") or (result.get("testCase") or {}).get("vars") or {}
    provider = result.get("provider") or {}
    metadata = {"provider": provider.get("label") or provider.get("id"), **variables}
    metadata.pop("context", None)
    unread: Counter[str] = Counter()
    row = exchange(decoded(result["prompt"]["raw"]), output, unread)
    test, context = f"test-{result['testIdx']}", variables.get("context")
    row |= {"context": context} if context else {"group": test}
    return Record(
        id=f"{test}-prompt-{result['promptIdx']}",
        row=row | {"metadata": present(metadata)},
        unread=unread,
        marks=_marks(result.get("gradingResult") or {}),
    )


def _marks(grading: Row) -> list[Mark]:
    verdicts, labels = [], []
    met: Counter[str] = Counter()
    for part in grading.get("componentResults") or []:
        assertion = part.get("assertion") or {}
        failed_to_grade = (part.get("metadata") or {}).get("graderError")
        value = "error" if failed_to_grade else pass_or_fail(part.get("pass"))
        if assertion.get("type") == "human":
            note = part.get("comment") or ""
            labels.append(Mark(criterion="overall", value=value, origin="human", reason=note))
        elif name := assertion.get("metric") or assertion.get("type"):
            met[name] += 1
            verdicts.append(
                Mark(
                    criterion=name if met[name] == 1 else f"{name}_{met[name]}",
                    value=value,
                    score=None if failed_to_grade else part.get("score"),
                    reason=part.get("reason") or "",
                )
            )
    values = {verdict.value for verdict in verdicts}
    if verdicts:
        # A person's rating overwrites `pass`, which then no longer says what the judges found.
        passed = values == {"pass"} if labels else grading.get("pass")
        unsure = "error" in values and "fail" not in values
        verdicts.append(
            Mark(criterion="overall", value="error" if unsure else pass_or_fail(passed))
        )
    return verdicts + labels


EXPORT = Export(name="promptfoo", keys=[{"promptIdx", "testIdx"}], read_entry=read_result)
