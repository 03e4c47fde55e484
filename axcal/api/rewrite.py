"""The `--rewrite` part of `axcal degrade`: variants from the models that a config names."""

from collections.abc import Sequence

from axcal.core.errors import InputError
from axcal.degradation.planting import Planting
from axcal.degradation.rewrites import Job, rewrite
from axcal.degradation.vetting import model_names, same_model
from axcal.models.base import ChatModel, Prompt, Usage
from axcal.models.prompts import estimate_tokens
from axcal.project.loading import Project
from axcal.running.budget import Spend
from axcal.running.runner import Runner
from axcal.running.sync import run_sync

_REPLY_TOKENS = 200


def rewrite_items(
    project: Project, jobs: Sequence[Job], runner: Runner | None, seed: int
) -> tuple[Planting, dict[str, Spend]]:
    """The rewrites, and what each model spent. With no runner: none, and the most it would."""
    names = project.config.rewrites
    if names is None:
        raise InputError(
            f"{project.document.where()}: rewriting needs `rewrites: {{writer: NAME, checker: "
            "NAME}`, with both names under `models`; leave out the checker to have a person confirm"
        )
    writer = project.model(names.writer)
    checker = project.model(names.checker) if names.checker else None
    # Certification would refuse these variants, so say so before they are paid for.
    used = model_names(writer) + (model_names(checker) if checker else [])
    for name, judge in project.judges.items():
        if model := same_model(model_names(judge), used):
            raise InputError(
                f"{project.document.where('rewrites')}: {model!r} is also the model of judge "
                f"{name!r}, which must not write or vet its own test items; name another model"
            )

    if runner is None:
        spent = {model_names(writer)[0]: _most(writer, [job.writing() for job in jobs])}
        if checker:
            # Each variant is checked, and each source once for each criterion.
            prompts = [job.checking(job.source) for job in jobs]
            once = {(prompt.system, prompt.user): prompt for prompt in prompts}
            spent[model_names(checker)[0]] = _most(checker, [*prompts, *once.values()])
        return Planting([], {}, []), spent

    async def run(runner: Runner) -> Planting:
        async with runner:
            return await rewrite(jobs, writer=writer, checker=checker, ask=runner.ask, seed=seed)

    return run_sync(run(runner)), runner.spent


def _most(model: ChatModel, prompts: Sequence[Prompt]) -> Spend:
    spend = Spend()
    for prompt in prompts:
        usage = Usage(estimate_tokens(prompt.system + prompt.user), _REPLY_TOKENS)
        spend.add(usage, model.price.of(usage) if model.price else None)
    return spend
