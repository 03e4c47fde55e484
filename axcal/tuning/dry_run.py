"""The most that tuning a judge would spend."""

from functools import partial

from axcal.core.errors import RunStoppedError
from axcal.judges.llm.seen import instructions
from axcal.judges.tuned_file import Learned
from axcal.models.asking import TRIES
from axcal.models.base import Usage, estimate_tokens
from axcal.running.budget import Spend
from axcal.tuning.search import Lessons, Search
from axcal.tuning.teaching import GUIDANCE_TOKENS


async def most_spent(search: Search) -> Spend:
    """Its runner must allow no call. It follows the search as far as the store goes.

    From there on every method counts, and a prompt that is not known yet counts at its longest.
    """
    training, spend = search.training, Spend()
    estimate = partial(search.runner.estimate, not_before=search.not_before)
    for run in search.baselines:
        spend.add(estimate(run.judge, search.calls(training.everything)))
    if search.teaching_methods:
        await _add_teaching(search, spend)
    return spend


async def _add_teaching(search: Search, spend: Spend) -> None:
    training = search.training
    estimate = partial(search.runner.estimate, not_before=search.not_before)
    if started := not spend.calls:
        await search.start()
    writings = 0
    for method in search.teaching_methods:
        if not (spend.calls or writings or search.is_worth_trying(method)):
            continue
        lessons = await _stored_lessons(search, method) if started else None
        if lessons == []:
            continue
        if lessons is None and method != "examples":
            writings = len(training.folds)
        for fold, learned in zip(training.folds, lessons or _longest(search, method), strict=True):
            spend.add(estimate(search.with_learned(learned), search.calls(fold)))
        if lessons and not (spend.calls or writings):
            await search.teach(method, lessons)
    if search.teaching_methods != ["examples"] and (
        spend.calls or writings or not await _finishes(search)
    ):
        for _ in range(TRIES * (writings + 1)):
            spend.add(_writing(search))


async def _stored_lessons(search: Search, method: str) -> Lessons | None:
    try:
        return await search.lessons(method)
    except RunStoppedError:
        return None


async def _finishes(search: Search) -> bool:
    try:
        await search.finish()
    except RunStoppedError:
        return False
    return True


def _longest(search: Search, method: str) -> Lessons:
    tokens = search.teacher.tokens if method != "guidance" else 0
    tokens += GUIDANCE_TOKENS * len(search.criteria) if method != "examples" else 0
    return [{search.criteria[0].id: Learned(guidance="word" * tokens)}] * len(search.training.folds)


def _writing(search: Search) -> Spend:
    teacher, item = search.teacher, search.training.suite.items[0]
    fixed = estimate_tokens(instructions(teacher.judge, search.criteria, item))
    usage = Usage(2 * (fixed + teacher.writer_tokens), GUIDANCE_TOKENS * len(search.criteria))
    return Spend.of_call(usage, search.writing_model.cost_of(usage))
