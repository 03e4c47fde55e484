"""The most that tuning a judge would spend."""

from functools import partial

from axcal.core.errors import AxcalError
from axcal.judges.tuned_file import Learned
from axcal.models.asking import TRIES
from axcal.models.base import Usage
from axcal.running.budget import Spend
from axcal.tuning.search import TEACHING, LearnedBySplit, Search
from axcal.tuning.teaching import GUIDANCE_TOKENS


async def most_spent(search: Search) -> Spend:
    """Its runner must allow no call. A prompt that is not known yet counts at its longest."""
    runner, training = search.runner, search.training
    estimate = partial(runner.estimate, not_before=search.not_before)
    spend = Spend()
    parts = [estimate(run.judge, search.calls(training.everything)) for run in search.baselines]
    for part in parts:
        spend.add(part)
    plans: dict[str, LearnedBySplit | None] = dict.fromkeys(
        m for m in TEACHING if m in search.methods
    )
    if plans and not parts[0].calls:
        search.baselines[0].recall(runner, not_before=search.not_before)
        try:
            plans = {method: own for method, own in (await search.teaching()).items() if own}
        except AxcalError:  # The guidance is not stored.
            plans |= {"examples": search.examples()} if "examples" in plans else {}

    guidance = GUIDANCE_TOKENS * len(search.criteria)
    if any(method != "examples" and not by_split for method, by_split in plans.items()):
        usage = Usage(2 * search.example_tokens, guidance)
        for _ in range(TRIES * len(training.splits)):
            spend.add(Spend.of_call(usage, search.writing_model.cost_of(usage)))
    for method, by_split in plans.items():
        tokens = (method != "guidance") * search.example_tokens + (method != "examples") * guidance
        as_long = {search.criteria[0].id: Learned(guidance="word" * tokens)}
        for index, fold in enumerate(training.folds):
            taught = search.with_learned(by_split[index] if by_split else as_long)
            spend.add(estimate(taught, search.calls(fold)))
    return spend
