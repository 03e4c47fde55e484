"""The one rule for which stored verdicts may count.

A verdict does not count once it has expired, if it is dated in the future, or if it was given
before the judge was withdrawn or was run `--fresh`. One from before a rejection can confirm that
rejection, and nothing else. The ledger carries these times to every checkout.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from axcal.certificates.certificate import Bindings, bindings_of
from axcal.certificates.ledger import Ledger, judge_hashes
from axcal.core.digest import digest
from axcal.core.errors import AxcalError, InputError, ModelChangedError
from axcal.core.settings import Settings
from axcal.formats.files import read_text, write_text
from axcal.judges.combined.base import sends_jobs
from axcal.project.loading import Project
from axcal.running.runner import Runner

_DAY = 86_400


class _Unfinished(Settings):
    """The file that marks a `--fresh` run from its start to its end."""

    format: Literal[1] = 1
    began: float


def valid_seconds(project: Project, name: str) -> float:
    """How long a judge's verdicts count: the shortest `valid_days` of its criteria."""
    return _DAY * min(project.config.policy.of(c.id).valid_days for c in project.criteria_of(name))


def reusable_since(project: Project, name: str, fresh: bool = False) -> float:
    """The time from which stored verdicts may be used, other than as evidence."""
    if fresh:
        return time.time()
    ledger, own = Ledger(project), bindings_of(project, name)
    # A judge that stands rejected cannot grade, and is tuned on the verdicts that it gave.
    overturned = [
        at
        for id, at in rejected_before(ledger, own).items()
        if any(entry.statuses[key] != "rejected" for entry, key in ledger.runs(own, id)[-1:])
    ]
    return max([unexpired_since(project, name, ledger), *overturned])


def fresh_starts(
    project: Project, names: Sequence[str], command: str, fresh: bool = False
) -> dict[str, float]:
    """When each judge's fresh run began: an unfinished one of this command, or with `fresh` now."""
    starts = {}
    for name in names:
        began = [_began(path) for path in _markers(project, name, command) if path.exists()]
        began = [at for at in began if at <= time.time()]
        if began or fresh:
            starts[name] = max(began, default=time.time())
    return starts


@contextmanager
def fresh_run(
    project: Project, starts: Mapping[str, float], command: str, runner: Runner
) -> Iterator[None]:
    """Mark the fresh runs as unfinished while the calls are made, so that the next run resumes."""
    markers = {path: name for name in starts for path in _markers(project, name, command)}
    new = [path for path in markers if not path.exists()]
    for path, name in markers.items():
        write_text(path, _Unfinished(began=starts[name]).model_dump_json())
    done: Sequence[Path] = ()
    try:
        yield
        done = [*markers]
    except ModelChangedError:
        done = [*markers]  # To resume would keep the mixture.
        raise
    except AxcalError:
        asked = {
            name for name in starts if runner.spent[name].calls or sends_jobs(project.judges[name])
        }
        done = [path for path in new if markers[path] not in asked]
        raise
    finally:
        for path in done:
            path.unlink(missing_ok=True)


def unexpired_since(project: Project, name: str, ledger: Ledger) -> float:
    drifts = ledger.drifts(project.judges[name].identity())
    return max([time.time() - valid_seconds(project, name), *(e.at.timestamp() for e in drifts)])


def rejected_before(ledger: Ledger, own: Bindings) -> dict[str, float]:
    found = {id: ledger.refutations(own, id) for id in own.asked}
    return {
        id: max(entry.asked_at for entry in entries) for id, entries in found.items() if entries
    }


def _markers(project: Project, name: str, command: str) -> list[Path]:
    """One for the judge and each member, since they share stored verdicts."""
    asked = [criterion.wording() for criterion in project.criteria_of(name)]
    return [
        project.store.with_name(f"fresh-{command}-{digest([judge, asked])[:16]}.json")
        for judge in judge_hashes(project.judges[name].identity())
    ]


def _began(path: Path) -> float:
    try:
        return _Unfinished.model_validate_json(read_text(path)).began
    except ValidationError:
        raise InputError(f"{path}: damaged; delete it, and run again with --fresh") from None
