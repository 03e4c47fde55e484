"""`axcal tune`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from typing import Any

from axcal.api.calibrate import CalibrateResult, calibrate
from axcal.core.errors import InputError, unknown
from axcal.core.results import as_data
from axcal.formats.tables.reading import TableSource
from axcal.project.data import load_data
from axcal.project.loading import ConfigSource, Project, load_project
from axcal.report.result import Result
from axcal.report.terminal.certification import to_spend
from axcal.report.terminal.tuning import tuning_view
from axcal.report.view import Block, Text
from axcal.running.budget import Spend
from axcal.running.sync import run_sync
from axcal.tuning.dry_run import most_spent
from axcal.tuning.results import JudgeTuning
from axcal.tuning.search import TEACHING, Search, methods_for
from axcal.tuning.teaching import EXAMPLE_TOKENS
from axcal.tuning.training import propose_a_share, training_for
from axcal.tuning.tuner import choose_judges, tune_judge

_METHODS = (*TEACHING, "threshold", "stack", "cascade", "rewording")


def tune(
    config: ConfigSource = ".",
    *,
    judge: str | None = None,
    method: str | Sequence[str] | None = None,
    apply: bool = False,
    model: str | None = None,
    example_tokens: int = EXAMPLE_TOKENS,
    suggest: bool = False,
    accept: int | None = None,
    output: str | PathLike[str] | None = None,
    dry_run: bool = False,
    fresh: bool = False,
    max_calls: int | None = None,
    max_cost: float | None = None,
    good: TableSource | None = None,
    labelled: TableSource | None = None,
    labels: TableSource | None = None,
    tuning: TableSource | None = None,
) -> "TuneResult":
    """Learn from the tuning data, and write what helps each judge to `tuned/NAME.yaml`.

    `method` narrows what is tried: `examples`, `guidance` or `both` for an LLM judge, `threshold`
    for one that gives scores, and `stack` or `cascade` for those kinds. `apply` sets `tuned: true`
    in the config's file. `model` is the one of the config's `models` that writes guidance: by
    default the only one, or else the judge's own. Examples take up to `example_tokens` of a prompt.

    `suggest` (or the method `rewording`), `accept` and `output` propose a new wording of the
    rubric instead, as in `calibrate`. Other arguments are those of `certify`.
    """
    methods = [method] if isinstance(method, str) else list(method or ())
    if strange := [name for name in methods if name not in _METHODS]:
        raise InputError(unknown("method", strange[0], _METHODS))
    tables: dict[str, Any] = {
        "good": good,
        "labelled": labelled,
        "labels": labels,
        "tuning": tuning,
    }
    load = partial(load_project, config, **tables)
    project = load()
    if suggest or "rewording" in methods or accept is not None or output is not None:
        if apply or dry_run or set(methods) - {"rewording"}:
            raise InputError(
                "rewording changes the rubric and not the judge, so it goes without --apply, "
                "--dry-run and other methods; take a suggestion with --accept N -o FILE"
            )
        tables |= {"fresh": fresh, "max_calls": max_calls, "max_cost": max_cost}
        found = calibrate(
            config, judge=judge, suggest=True, model=model, accept=accept, output=output, **tables
        )
        return TuneResult(rewording=found, _project=project)
    if apply and isinstance(config, Mapping):
        raise InputError("`apply` edits a config file; in a mapping, set `tuned: True` yourself")

    names, data = choose_judges(project, judge, methods), load_data(project)
    if not data.tuning.items:
        raise InputError(propose_a_share(project, data))
    models = list(project.config.models)
    model = models[0] if model is None and len(models) == 1 else model
    writer = None if model is None else project.model(model)
    runner = project.runner(0 if dry_run else max_calls, max_cost)

    def search_for(project: Project, name: str) -> Search:
        own = methods_for(project.judges[name])
        return Search(
            training=training_for(project, data, name),
            runner=runner,
            methods=[m for m in own if m in methods or not methods],
            fresh=fresh,
            writer=writer,
            example_tokens=example_tokens,
        )

    async def work() -> dict[str, JudgeTuning]:
        results: dict[str, JudgeTuning] = {}
        async with runner:
            for name in names:
                # A judge's members may just have been tuned.
                now = load() if results and not dry_run else project
                search = search_for(now, name)
                if dry_run:
                    results[name] = JudgeTuning(spend=await most_spent(search))
                else:
                    results[name] = await tune_judge(now, search, apply=apply)
        return results

    judges = run_sync(work())
    return TuneResult(
        judges=judges,
        models={name: spend for name, spend in runner.spent.items() if name not in judges},
        notes=data.notes,
        dry_run=dry_run,
        _project=project,
    )


@dataclass(frozen=True, kw_only=True, repr=False)
class TuneResult(Result):
    """`to_frame()` has a row for each judge, criterion and method, the untuned judge included.

    `models` is what writing guidance took. After `suggest`, the result is in `rewording`.
    """

    judges: dict[str, JudgeTuning] = field(default_factory=dict)
    models: dict[str, Spend] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    dry_run: bool = False
    rewording: CalibrateResult | None = None
    _project: Project

    def to_dict(self) -> dict[str, Any]:
        return self.rewording.to_dict() if self.rewording is not None else super().to_dict()

    def _records(self) -> Sequence[object]:
        if self.rewording is not None:
            return self.rewording._records()
        return [
            {"judge": name, "criterion": id, "method": method, **as_data(figures)}
            for name, judge in self.judges.items()
            for id, found in judge.criteria.items()
            for method, figures in ({"none": found.before} | found.tried).items()
        ]

    def _view(self) -> list[Block]:
        if self.rewording is not None:
            return self.rewording._view()
        if self.dry_run:
            most = [Text(f"{name}: at most {to_spend(j.spend)}") for name, j in self.judges.items()]
            return [*most, Text("Dry run: no call was made.", "quiet")]
        return list(tuning_view(self.judges, self.models, self.notes, self._project))
