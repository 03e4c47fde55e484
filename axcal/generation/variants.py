"""Variants of a table of items, for `degrade`: which recipes, of which sources, by which models."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.core.labels import by_item, truth_of, unmasked
from axcal.core.notes import Note
from axcal.core.rubric import Criterion
from axcal.core.text import several
from axcal.core.verdicts import Truth
from axcal.degradation.planting import Planting
from axcal.degradation.recipes import (
    DIMENSIONS,
    Recipe,
    load_recipes,
    read_selection,
    unused_notes,
    with_current_names,
)
from axcal.degradation.rewrites import RewriteJob, Rewriter, tally
from axcal.degradation.vetting import model_names, same_model
from axcal.formats.items import read_items
from axcal.formats.tables.reading import TableSource
from axcal.models.asking import within
from axcal.models.base import ChatModel, Prompt, Usage, estimate_tokens
from axcal.project.loading import Project
from axcal.running.budget import Spend
from axcal.running.runner import Runner, run_sync

_REPLY_TOKENS = 200


def notes_on_recipes(
    project: Project, names: Sequence[str] = (), *, stored: bool = False
) -> list[Note]:
    """On the user's own recipes that would plant nothing. `names` replace the config's.

    With `stored`, a recipe that has a `prompt` needs a file of variants.
    """
    selection, folder = (names, Path.cwd()) if names else (_selection(project), project.folder)
    own = read_selection(selection, folder)[1].values()
    notes = unused_notes(own, project.rubric.criteria)
    prompted = [recipe.name for recipe in own if recipe.prompt]
    if stored and prompted and not project.config.variants:
        notes.append(Note("recipes_unwritten", names=prompted))
    return notes


def _selection(project: Project) -> list[str]:
    """The config's `degradations`, and its `modes` once they are written."""
    modes = [name for name in several(project.config.modes) if (project.folder / name).is_file()]
    return [*several(project.config.degradations), *modes]


def select_recipes(
    project: Project | None, names: Sequence[str], dimensions: Sequence[str]
) -> tuple[list[Recipe], list[Criterion]]:
    """The recipes to apply and the criteria to label for, narrowed to any `dimensions`."""
    if project and not names:
        recipes = load_recipes(_selection(project), project.folder)
    else:
        recipes = load_recipes(names or "auto", Path.cwd())
    criteria = list(project.rubric.criteria) if project else _criterion_per_dimension(recipes)
    if not dimensions:
        return recipes, criteria
    known = {c.dimension for c in criteria if c.dimension}.union(() if project else DIMENSIONS)
    for name in dimensions:
        if name not in known:
            raise InputError(unknown("dimension", name, known))
    criteria = [with_current_names(c, recipes) for c in criteria if c.dimension in dimensions]
    wanted = (None, *dimensions)
    return [r for r in recipes if r.dimension in wanted or any(map(r.targets, criteria))], criteria


def read_sources(
    table: TableSource, project: Project | None, criteria: Sequence[Criterion], *, flawless: bool
) -> tuple[list[Item], list[Note]]:
    """The good items, labelled for each criterion. A `flawless` one fails no criterion at all."""
    read = (project.reader.items if project else read_items)(table, check_groups=False)
    sources = []
    for item in _with_labels(project, read.items) if project else read.items:
        fails = "fail" in item.labels.values()
        # With no rubric to match labels to, any fail counts.
        unlabelled: Truth = "fail" if fails and not project else "pass"
        labels = {c.id: item.labels.get(c.id, unlabelled) for c in criteria}
        if "pass" in labels.values() and not item.edit and not (flawless and fails):
            sources.append(replace(item, labels=labels))
    if not sources:
        raise InputError("no good item to degrade: each is a variant or is not labelled as a pass")
    notes = list(read.notes)
    if left_out := len(read.items) - len(sources):
        notes.append(Note("sources_left_out", count=left_out))
    return sources, notes


def rewrite_items(
    project: Project, jobs: Sequence[RewriteJob], runner: Runner | None, seed: int
) -> tuple[Planting, dict[str, Spend]]:
    """The rewrites, and what each model spent. With no runner: none, and the most it would."""
    rewriter = rewriter_of(project, seed)
    if not runner:
        return Planting([], {}, []), estimate(rewriting_calls(rewriter, jobs))
    outcomes = run_sync(within(runner, rewriter.run(jobs, runner.ask)))
    counts = tally(jobs, (outcome if isinstance(outcome, str) else None for outcome in outcomes))
    return Planting([v for v in outcomes if isinstance(v, Item)], counts, []), runner.spent


def rewriting_calls(
    rewriter: Rewriter, jobs: Sequence[RewriteJob]
) -> Iterator[tuple[ChatModel, Prompt]]:
    """The calls that the jobs take if every reply is usable. A source stands for its variant."""
    yield from ((rewriter.writer, job.writing()) for job in jobs)
    if rewriter.checker:
        # Each variant is checked, and each source once for each criterion.
        prompts = [job.checking(job.source) for job in jobs]
        prompts += dict.fromkeys(prompts)
        prompts += [job.comparing(job.source) for job in jobs if job.recipe.is_mode]
        yield from ((rewriter.checker, prompt) for prompt in prompts)


def rewriter_of(project: Project, seed: int) -> Rewriter:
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
    return Rewriter(writer=writer, checker=checker, seed=seed)


def estimate(calls: Iterable[tuple[ChatModel, Prompt]]) -> dict[str, Spend]:
    """By model."""
    spent: dict[str, Spend] = defaultdict(Spend)
    for model, prompt in calls:
        usage = Usage(estimate_tokens(prompt.system + prompt.user), _REPLY_TOKENS)
        spent[model_names(model)[0]].add(Spend.of_call(usage, model.cost_of(usage)))
    return dict(spent)


def _criterion_per_dimension(recipes: Sequence[Recipe]) -> list[Criterion]:
    """Stand-ins for a rubric: each dimension, with all the recipes that bear on it.

    Recipes that break nothing are planted for the dimensions that they leave alone or skip.
    """
    broken = [r.criterion or r.dimension or r.name for r in recipes if r.kind == "defect"]
    others = filter(None, (r.criterion or r.dimension for r in recipes))
    return [
        Criterion(
            id=name,
            text=name,
            dimension=name,
            degradations=tuple(r.name for r in recipes if r.dimension == name),
        )
        for name in dict.fromkeys(broken or [*DIMENSIONS, *others])
    ]


def _with_labels(project: Project, items: list[Item]) -> list[Item]:
    """The items, failing whatever the project's labels say that they or their copies fail."""
    reader, tables = project.reader, project.sources
    known = list(items)
    for key in ("labelled", "tuning"):
        if key in tables:
            known += reader.items(tables[key]).items
    labels = by_item(unmasked(reader.labels(tables["labels"]), known) if "labels" in tables else ())
    failed: dict[str, dict[str, Truth]] = defaultdict(dict)
    for item in known:
        truths = truth_of(item, labels[item.id], tuning=True).labels
        failed[item.fingerprint()] |= {c: truth for c, truth in truths.items() if truth != "pass"}
    return [replace(i, labels={**i.labels, **failed[i.fingerprint()]}) for i in items]
