"""The `--rewrite` part of `axcal degrade`: variants from the models that a config names."""

from collections.abc import Sequence

from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.rubric import Criterion
from axcal.degradation.planting import Planting
from axcal.degradation.recipes import Recipe
from axcal.degradation.rewrites import COUNT, rewrite
from axcal.degradation.vetting import model_names, same_model
from axcal.project.loading import Project
from axcal.running.budget import Spend
from axcal.running.sync import run_sync


def rewrite_items(
    project: Project,
    sources: Sequence[Item],
    criteria: Sequence[Criterion],
    recipes: Sequence[Recipe],
    *,
    seed: int,
    cap: int | None = None,
) -> tuple[Planting, dict[str, Spend]]:
    """The rewrites, and what each model spent. Calls go through the project's store and caps.

    `cap` is the number of sources tried for each recipe and criterion.
    """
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

    async def run() -> tuple[Planting, dict[str, Spend]]:
        async with project.runner() as runner:
            made = await rewrite(
                sources,
                criteria,
                recipes,
                writer=writer,
                checker=checker,
                ask=runner.ask,
                seed=seed,
                count=cap or COUNT,
            )
        return made, runner.spent

    return run_sync(run())
