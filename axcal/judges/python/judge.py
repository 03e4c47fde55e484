"""A judge that is the user's own function."""

import inspect
import re
import traceback
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar

from pydantic import Field, ValidationInfo, field_validator

from axcal.core.digest import digest
from axcal.core.errors import InputError, RunStoppedError
from axcal.core.items import Item
from axcal.core.notes import Note
from axcal.core.rubric import Criterion
from axcal.core.settings import folder_of
from axcal.core.text import shorten
from axcal.core.verdicts import Verdict
from axcal.judges.base import Answer, Call, Json
from axcal.judges.outcomes import ScaledJudge, probability, shown_text, with_evidence
from axcal.judges.paths import ExistingPath, digest_files
from axcal.judges.processes import in_thread
from axcal.judges.python.binding import Binding, noting_the_environment
from axcal.judges.python.callables import Description, describe
from axcal.judges.python.modules import Snapshot, is_installed
from axcal.models.faults import TransientError, fault
from axcal.models.keys import scrub

_UNREACHABLE = re.compile(r"Connect|Timeout(?!Expired)|^URLError$|^gaierror$")


class PythonJudge(ScaledJudge):
    """Your own `judge(item, criterion)`, plain or async."""

    function: Any = Field(description="The function, or its name as `module:function`.")
    depends_on: tuple[ExistingPath, ...] = Field(
        (), description="Files or folders that it reads, such as a prompt. They count as its code."
    )
    ignore: tuple[str, ...] = Field(
        (), description="Variables, files and other names in its code that cannot change a verdict."
    )

    per_criterion: ClassVar[bool] = True

    _folder: Path

    @field_validator("function")
    @classmethod
    def _find(cls, value: Any, info: ValidationInfo) -> Any:
        if callable(value):
            return value
        module, _, name = str(value).partition(":")
        module = module.removesuffix(".py").removeprefix("./").replace("/", ".")
        if not all(part.isidentifier() for part in f"{module}.{name}".split(".")):
            raise ValueError(f"write it as module:function, as in my_judge:judge, not {value!r}")
        return Snapshot.take(module, name, folder_of(info))

    def model_post_init(self, context: Any) -> None:
        self._folder = (context or {}).get("folder", Path.cwd())

    def identity(self) -> Json:
        own = {"kind": self.kind, **self._code, "scale": self.scale and list(self.scale)}
        reached = {"uses": self._uses, "reads": self._reads}
        return own | {name: hashes for name, hashes in reached.items() if hashes}

    def prepare(self) -> None:
        self._binding.drop_stale_modules()
        with noting_the_environment():
            function = self.load()
        try:
            inspect.signature(function).bind("item", "criterion")
        except (TypeError, ValueError):
            name = self._code["function"]
            raise InputError(f"{name} must be a function of (item, criterion)") from None
        for file in self.function.unbound_imports() if isinstance(self.function, Snapshot) else ():
            if not any(file.is_relative_to(path.resolve()) for path in self.depends_on):
                raise InputError(
                    f"{self._code['function']} imports {file}, which a certificate would not "
                    "bind; list it under the judge's `depends_on`"
                )

    def prepare_for_images(self) -> None:
        """The function finds them in `item.images`."""

    def caveats(self) -> list[Note]:
        return self._binding.caveats(self._code["function"], set(self.ignore))

    def prompt_text(self) -> str:
        return self._binding.text(set(self.ignore))

    async def answer(self, calls: Sequence[Call]) -> list[Answer]:
        function = self.load()
        return [
            Answer.joined([await self._ask(function, call.item, c) for c in call.criteria])
            for call in calls
        ]

    async def _ask(self, function: Callable[..., Any], item: Item, criterion: Criterion) -> Answer:
        try:
            if inspect.iscoroutinefunction(function):
                said = function(item, criterion)
            else:
                said = await in_thread(function, item, criterion)
            if inspect.isawaitable(said):
                said = await said
        except RunStoppedError as error:
            raise RunStoppedError(scrub(str(error))) from None
        except (Exception, SystemExit) as error:
            reason = f"the judge raised {_failure(error)}"
            _raise_if_outage(error, reason)
            return Answer(verdicts={criterion.id: Verdict("error", reason=reason)}, crashed=True)
        return Answer(verdicts={criterion.id: self.answering(criterion.scale)._verdict(said, item)})

    def _verdict(self, said: Any, item: Item) -> Verdict:
        if not isinstance(said, Verdict):
            return self.verdict_for(said)
        reason, quote = str(said.reason or ""), str(said.evidence or "")
        if said.outcome == "error":
            return Verdict("error", reason=reason or "the judge gave up")
        if self.scale and said.outcome != "skip":
            verdict = self.verdict_for(said.score, reason)
        else:
            verdict = self.verdict_for(said.outcome, reason)
            if isinstance(said.score, int | float) and abs(said.score) < 1e300:
                verdict = replace(verdict, score=float(said.score))
            verdict = replace(verdict, confidence=probability(said.confidence))
        return with_evidence(verdict, quote, "\n".join(shown_text(item).values()))

    def load(self) -> Any:
        """The function itself, imported from the text that was hashed."""
        if not isinstance(self.function, Snapshot):
            return self.function
        try:
            return resolve_name(self._snapshot.install())
        except (Exception, SystemExit) as error:
            name = self._code["function"]
            cause = _failure(error).replace(f"{self._snapshot.package}.", "")
            raise InputError(f"could not load {name}: {cause}") from None

    @cached_property
    def _code(self) -> Json:
        function = self.function
        if isinstance(function, Snapshot):
            name = f"{function.module}:{function.name}"
            source: Any = {path: digest(text) for path, text in function.sources.items()}
        else:
            name = getattr(function, "__name__", type(function).__name__)
            source = self._described.digest
        return {"function": name, "source": source, "depends_on": digest_files(self.depends_on)}

    @cached_property
    def _described(self) -> Description:
        return describe(self.function)

    @cached_property
    def _binding(self) -> Binding:
        code = self.function if isinstance(self.function, Snapshot) else self._described
        return Binding(code, self._folder, self.depends_on)

    @cached_property
    def _uses(self) -> dict[str, str]:
        """Digests, by name, of the modules and objects that it reaches beyond its own files."""
        return self._binding.digests()

    @cached_property
    def _reads(self) -> dict[str, str]:
        return self._binding.reads(set(self.ignore), salt=self._code["function"])

    @cached_property
    def _snapshot(self) -> Snapshot:
        snapshot: Snapshot = self.function
        return replace(snapshot, also=digest([self._uses, self._reads, self._code["depends_on"]]))


def _raise_if_outage(error: BaseException, reason: str) -> None:
    """A service that the judge calls may be down, which says nothing about the judge."""
    holders = (error, getattr(error, "response", None))
    found = (
        getattr(holder, name, None) for holder in holders for name in ("status_code", "status")
    )
    status = next(filter(None, found), None)
    # A service that turns down what the judge sent it has answered: that is the judge's error.
    if isinstance(status, int) and 400 < status < 600 and status not in (404, 413, 422, 451):
        raise fault(status, str(error), _headers_of(error), who="the judge's service") from None
    # Each HTTP library has a class of its own, and they share only a word in their names.
    kinds = [kind.__name__ for kind in type(error).__mro__]
    if not status and any(_UNREACHABLE.search(kind) for kind in kinds):
        raise TransientError(reason) from None


def _headers_of(error: BaseException) -> dict[str, str]:
    headers: Any = getattr(getattr(error, "response", error), "headers", None)
    return {str(k).lower(): str(v) for k, v in headers.items()} if hasattr(headers, "items") else {}


def _failure(error: BaseException) -> str:
    frames = [(Path(f.filename), f.lineno) for f in traceback.extract_tb(error.__traceback__)]
    users = [f for f in frames if not (f[0].name.startswith("<frozen") or is_installed(f[0]))]
    file, line = (users or frames)[-1]
    ours = file.parent == Path(__file__).parent or file.name == "pkgutil.py"
    place = "" if ours else f" ({file.name} line {line})"
    return f"{type(error).__name__}: {shorten(scrub(str(error)), 300)}{place}"
