"""What `certify` has models write before it measures: good items, modes and their variants."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from axcal.core.errors import InputError, RunStoppedError
from axcal.core.notes import Note
from axcal.core.results import OPTIONAL
from axcal.core.text import listing
from axcal.degradation.planting import RecipeCounts
from axcal.formats.outputs import check_output
from axcal.generation.mode_variants import ModeVariants
from axcal.generation.variants import estimate, rewriter_of
from axcal.models.base import ChatModel, Prompt
from axcal.project.loading import Project
from axcal.running.budget import Spend
from axcal.running.runner import Runner

if TYPE_CHECKING:
    from axcal.generation.good_items import GoodItems


@dataclass(frozen=True, kw_only=True)
class Authored:
    """What the writer has made for a project, in this run or before, and why the rest was dropped.

    `files` changed in this run. `models` is what the run spent or, before any call, what it would
    if every reply were usable and none were stored.
    """

    items: RecipeCounts | None = field(default=None, metadata=OPTIONAL)
    variants: dict[str, RecipeCounts] = field(default_factory=dict)
    models: dict[str, Spend]
    files: list[Path] = field(default_factory=list)
    notes: list[Note]


class Authoring:
    """Planned on construction, with no call.

    Attributes:
        forecast: The calls that `write` will take.
        preview: The project with a stand-in for all that is missing, by which the judges' calls
            and bounds are forecast.
    """

    def __init__(self, project: Project) -> None:
        self._project, config = project, project.config
        self._rewriter = rewriter_of(project, config.seed)
        self._good: GoodItems | None = None
        self._variants: ModeVariants | None = None
        sources = dict(project.sources)
        if config.agent and (path := self._output("good", "agent")):
            from axcal.generation import good_items

            self._good = good_items.GoodItems(project, path, self._rewriter)
            sources["good"] = self._good.items + self._good.stand_ins()
            if not sources["good"]:
                self._stop_without_items(self._good)
        if config.modes and (path := self._output("variants", "modes")):
            self._variants = ModeVariants(replace(project, sources=sources), path, self._rewriter)
            if variants := self._variants.with_stand_ins():
                sources["variants"] = variants
            else:
                del sources["variants"]
        self.preview = replace(project, sources=sources)
        notes = self._good.notes if self._good else []
        self.forecast = Authored(models=estimate(self._calls()), notes=notes)

    def prepare(self, judges: Sequence[str]) -> None:
        """Stop for a missing key, a model's or one of these judges', before anything is paid."""
        models = filter(None, (self._rewriter.writer, self._rewriter.checker))
        for service in (*models, *(self._project.judges[name] for name in judges)):
            service.prepare()

    def write(self, runner: Runner) -> Authored:
        """Make the calls, within the runner's caps, and bring the files up to date."""
        files, notes, variants = [], [], self._variants
        spent: dict[str, Spend] = defaultdict(Spend)
        new_runner = partial(runner.under_the_same_caps, spent)
        if self._good:
            files += self._good.write(new_runner)
            if not self._good.items:
                self._stop_without_items(self._good)
            if variants and files:
                variants = ModeVariants(self._project, variants.file.path, self._rewriter)
        if variants:
            files += variants.write(new_runner)
            notes += variants.notes
        return Authored(
            items=self._good.counts if self._good else None,
            variants=variants.counts if variants else {},
            models=dict(spent),
            files=files,
            notes=notes,
        )

    def _calls(self) -> Iterator[tuple[ChatModel, Prompt]]:
        return chain.from_iterable(part.calls() for part in (self._good, self._variants) if part)

    def _output(self, key: str, writes_it: str) -> Path | None:
        """The file under a data key; None where the caller gave a table in its place."""
        project, name = self._project, getattr(self._project.config, key)
        if name is None or Path(name).suffix != ".jsonl":
            raise InputError(
                f"{project.document.where(writes_it)}: with `{writes_it}`, certify writes the "
                f"`{key}` file; name one that ends in .jsonl, as in `{key}: generated/{key}.jsonl`"
            )
        path = project.folder / Path(name).expanduser()
        if not (isinstance(project.sources[key], Path) and project.sources[key] == path):
            return None
        check_output(path, *(file for file in project.files if file is not project.sources[key]))
        return path

    def _stop_without_items(self, good: "GoodItems") -> NoReturn:
        reasons = [f"{why} ({count:,})" for why, count in good.counts.declined.most_common()]
        raise RunStoppedError(
            f"{good.file.path.name} holds no item: {listing(reasons, 3) or 'all were deleted'}. "
            f"Change the models under `rewrites`, or the `seed`, and run "
            f"`{self._project.command('certify')}`"
        )
