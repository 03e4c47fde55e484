"""A config with all that it names resolved: the rubric, the judges and where the data is."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from axcal.core.errors import InputError, unknown
from axcal.core.rubric import Criterion, Rubric
from axcal.formats.documents import Document, read_document
from axcal.formats.rubrics import read_rubric
from axcal.judges.base import Judge
from axcal.judges.registry import read_judges
from axcal.models.base import ChatModel
from axcal.models.chat import read_model
from axcal.project.config import DATA_KEYS, Config
from axcal.project.reading import Reader

if TYPE_CHECKING:
    from axcal.running.runner import Runner

ConfigSource: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]

_JUDGE_NAME = re.compile(r"\w[\w.-]{0,63}")


@dataclass(frozen=True, kw_only=True)
class Project:
    """`sources` maps each data key in use to a path, a list of paths or a table in memory."""

    document: Document
    config: Config
    rubric: Rubric
    judges: dict[str, Judge]
    sources: dict[str, Any]

    @property
    def reader(self) -> Reader:
        return Reader(
            settings=self.config,
            criteria=self.rubric.ids,
            judges=[*self.judges],
            wordings=self.rubric.wordings,
            rubric=self.rubric,
        )

    def command(self, name: str, *arguments: object) -> str:
        """An axcal command on this project, as it is typed from the current folder."""
        config = self.folder / self.document.name
        if config.name == "axcal.yaml" or not config.is_file():
            config = self.folder
        here, full = Path.cwd(), config.resolve()
        place = str(full.relative_to(here) if full.is_relative_to(here) else full)
        named = [] if place == "." else ["--config", place]
        return shlex.join(map(str, ["axcal", name, *arguments, *named]))

    @property
    def folder(self) -> Path:
        return self.document.folder

    @property
    def store(self) -> Path:
        return self.folder / ".axcal" / "verdicts.sqlite"

    @property
    def certificates(self) -> Path:
        return self.folder / "certificates"

    @property
    def monitoring(self) -> Path:
        return self.folder / "monitoring"

    @property
    def files(self) -> list[Any]:
        """What no output may replace: each file that the config names, and all that axcal keeps."""
        others = [value for key, value in self.document.data.items() if key not in DATA_KEYS]
        named = [self.folder / name for name in (self.document.name, *_names(others))]
        kept = (
            *self.certificates.glob("*"),
            *self.folder.glob("tuned/*"),
            *self.monitoring.glob("*"),
            self.store,
        )
        return [*self.sources.values(), *filter(os.path.isfile, named), *kept]

    def criteria_of(self, name: str) -> tuple[Criterion, ...]:
        """What a judge is asked. Unless it names them, criteria with an exact check are not."""
        judge = self.judges[name]
        given = judge.covers(self.rubric.criteria)
        if judge.exact or judge.criteria is not None:
            return given
        exact = {c.id for other in self.judges.values() if other.exact for c in other.covers(given)}
        return tuple(c for c in given if c.id not in exact)

    def candidates(self, criterion: str) -> list[str]:
        """The judges that compete for a criterion."""
        return [n for n in self.judges if any(c.id == criterion for c in self.criteria_of(n))]

    def select(self, judge: str | None) -> tuple[list[str], list[Criterion]]:
        """The judges and criteria in play: all of them, or those that `--judge` narrows to."""
        if not self.judges:
            raise InputError(f"{self.document.where()}: no judges; add one under `judges`")
        if judge is None:
            return list(self.judges), list(self.rubric.criteria)
        if judge not in self.judges:
            raise InputError(f"{self.document.name}: {unknown('judge', judge, self.judges)}")
        return [judge], list(self.criteria_of(judge))

    def model(self, name: str) -> ChatModel:
        """A model under `models`, for writing rather than judging."""
        if name not in self.config.models:
            problem = unknown("model", name, self.config.models)
            raise InputError(f"{self.document.where('models')}: {problem}")
        return read_model(self.document, ("models", name))

    def runner(
        self, max_calls: int | None = None, max_cost: float | None = None, *, quiet: bool = False
    ) -> "Runner":
        """A runner on this project's store. Caps given here replace those of the config."""
        from axcal.running.runner import Runner

        return Runner(
            self.store,
            max_calls=self.config.max_calls if max_calls is None else max_calls,
            max_cost=self.config.max_cost if max_cost is None else max_cost,
            cluster=self.config.cluster,
            quiet=quiet,
        )


def load_project(source: ConfigSource, **data: Any) -> Project:
    """Read a config file, the `axcal.yaml` of a folder, or a mapping of the same keys.

    Tables in `data`, by data key, replace those of the config; None replaces nothing.
    """
    given = {key: table for key, table in data.items() if table is not None}
    if isinstance(source, Mapping):
        values = {k: os.fspath(v) if isinstance(v, Path) else v for k, v in source.items()}
        for key in DATA_KEYS:
            if not isinstance(values.get(key), str | float | None):
                given.setdefault(key, values.pop(key))
        document = Document(values, "config", Path.cwd())
    elif isinstance(source, str | os.PathLike):
        document = read_document(_config_file(Path(source)))
    else:
        raise InputError(
            f"the config is a {type(source).__name__}; expected a path or a mapping. "
            "Give tables by name, as in labelled=table"
        )
    config = document.parse(Config)
    project = Project(
        document=document,
        config=config,
        rubric=read_rubric(config.rubric_file(document.folder) or config.rubric),
        judges=read_judges(document) if config.judges else {},
        sources=_paths(config, document.folder) | given,
    )
    _check_names(project)
    return project


def files_of(place: Path = Path()) -> list[Any]:
    """What no output may replace, even when the config there does not load."""
    config = Path(place) / "axcal.yaml" if Path(place).is_dir() else Path(place)
    if not config.is_file():
        return []
    folder = config.parent
    try:
        return load_project(config).files
    except InputError:
        words = re.findall(r"""[^\s,\[\]{}"']+""", config.read_text("utf-8", "replace"))
        named = filter(os.path.isfile, (folder / name for name in _names(words)))
        return [config, *named, *folder.glob("certificates/*"), *folder.glob("tuned/*")]


def _names(settings: object) -> Iterator[str]:
    """Each text in the settings, and the file of any that reads as `module:function`."""
    if isinstance(settings, str):
        yield from (settings, settings.partition(":")[0].replace(".", "/") + ".py")
    elif isinstance(settings, Mapping | list):
        for part in settings.values() if isinstance(settings, Mapping) else settings:
            yield from _names(part)


def _config_file(path: Path) -> Path:
    file = path / "axcal.yaml" if path.is_dir() else path
    if not file.is_file():
        raise InputError(f"{file}: no such config; `axcal init` lays out a project")
    return file


def _paths(config: Config, folder: Path) -> dict[str, Any]:
    paths: dict[str, Any] = {}
    for key in DATA_KEYS:
        value = getattr(config, key)
        if isinstance(value, str):
            paths[key] = folder / Path(value).expanduser()
        elif isinstance(value, list) and value:
            paths[key] = [folder / Path(name).expanduser() for name in value]
    return paths


def _check_names(project: Project) -> None:
    where, ids = project.document.where, project.rubric.ids
    for id in project.config.policy.criteria:
        if id not in ids:
            raise InputError(f"{where('policy', 'criteria', id)}: {unknown('criterion', id, ids)}")
    for criterion in project.rubric.criteria:
        if not criterion.scale.is_binary and project.config.policy.of(criterion.id).rater_margin:
            raise InputError(
                f"{where('policy', 'rater_margin')}: `rater_margin` compares TPR and TNR, which "
                f"{criterion.id!r} (`{criterion.kind}`) has not; set it for each other criterion, "
                "under the policy's `criteria`"
            )
    # A judge's name is also the name of its certificate's file, on any file system.
    folded = [name.casefold() for name in project.judges]
    for name, judge in project.judges.items():
        place = where("judges", name)
        if not _JUDGE_NAME.fullmatch(name) or folded.count(name.casefold()) > 1:
            raise InputError(
                f"{place}: cannot name a judge {name!r}; use up to 64 letters, digits, '.', '-' "
                "and '_', and let names differ by more than letter case"
            )
        for id in judge.criteria or ():
            if id not in ids:
                raise InputError(f"{place}: {unknown('criterion', id, ids)}")
        if not project.criteria_of(name):
            raise InputError(f"{place}: no criterion is left for {name!r}; list its `criteria`")
