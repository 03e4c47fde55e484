from dataclasses import replace

import pytest
from support.job_servers import TOKEN, FoundryServer
from support.scripted import CRITERION, calls_for, hurry, judge_from, outcomes, run

from axcal.core.errors import RunStoppedError

CALLS = [
    replace(call, item=replace(call.item, query="Well?"))
    for call in calls_for(3, (CRITERION, replace(CRITERION, id="d")))
]
TIMED_OUT = [{"status": "error", "sample": {"error": {"message": "Request timed out"}}}]


@pytest.mark.parametrize("timeouts", [3, 9])
def test_only_the_evaluator_that_timed_out_is_run_again(tmp_path, monkeypatch, timeouts):
    hurry(monkeypatch)
    monkeypatch.setenv("FOUNDRY_TOKEN", TOKEN)
    asked = []

    def grade(item, criterion):
        asked.append(name := criterion["name"])
        late = name == "d" and asked.count("d") <= timeouts
        return TIMED_OUT if late else [{"passed": name == "c"}]

    with FoundryServer(grade) as server:
        block = {"kind": "foundry", "endpoint": server.endpoint, "api_key_env": "FOUNDRY_TOKEN"}
        evaluators = {"c": "task_completion", "d": "task_adherence"}
        judge = judge_from(block | {"deployment": "judge", "evaluators": evaluators})
        if timeouts > 3:
            with pytest.raises(RunStoppedError, match="failed each time, as for item 1"):
                run(tmp_path, judge, CALLS)
        answers, _ = run(tmp_path, judge, CALLS)
        assert run(tmp_path, judge, CALLS, max_calls=0)[0] == answers
    assert (outcomes(answers), outcomes(answers, "d")) == (["pass"] * 3, ["fail"] * 3)
    assert (asked.count("c"), asked.count("d")) == (3, 3 + timeouts)
