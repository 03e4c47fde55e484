"""Tuning one judge, from its first call to its file."""

from collections.abc import Sequence
from dataclasses import replace

from axcal.certificates.freshness import fresh_run
from axcal.core.errors import InputError
from axcal.core.text import listing
from axcal.judges.base import Judge
from axcal.judges.combined.base import CombinedJudge
from axcal.judges.tuned_file import TunedFile
from axcal.project.loading import Project
from axcal.tuning.calibration import record_calibration
from axcal.tuning.results import JudgeTuning, summarise, tuned_file
from axcal.tuning.saving import set_tuned, write_tuned
from axcal.tuning.search import Search, methods_for, untuned


def choose_judges(project: Project, judge: str | None, methods: Sequence[str]) -> list[str]:
    """Those that some method applies to, each after its members."""
    names, _ = project.select(judge)
    apply = {name: methods_for(project.judges[name]) for name in names}
    if chosen := [n for n in names if set(apply[n]) & set(methods or apply[n])]:
        return sorted(chosen, key=lambda name: _depth(project.judges[name]))
    where = project.document.where("judges", *([judge] if judge else []))
    if others := dict.fromkeys(method for own in apply.values() for method in own):
        raise InputError(
            f"{where}: --method {listing(methods)} does not apply to {listing(names)}; "
            f"expected {listing(others)}"
        )
    raise InputError(
        f"{where}: {listing(names)} gives no score and has no prompt, so there is nothing to tune. "
        "Give it a `scale`, tune a panel's members, or combine it with others in a `stack`; "
        f"`{project.command('calibrate')}` shows where it is wrong"
    )


async def tune_judge(project: Project, search: Search, *, apply: bool) -> JudgeTuning:
    """When nothing helps, the config and any earlier tuned file stay as they are."""
    training, place = search.training, search.judge.place
    name = training.name
    earlier = place.read() if place.path.exists() else None
    with fresh_run(search.untuned_project, search.starts, "tune", search.runner):
        kept = await search.run()
    record_calibration(search.untuned_project, training.data, name)
    # What an earlier run saw has shaped the choices made since.
    hashes = training.hashes() | (earlier.hashes() if earlier else frozenset())
    result = (
        search.judge.having(TunedFile.of(kept.learned, learned_from=hashes))
        if kept
        else search.base
    )
    found = summarise(replace(project, judges=project.judges | {name: result}), search, kept)

    notes, applied = list(found.notes), project.judges[name].tuned
    if kept and kept.method == "stack" and not training.improves(search.baseline, kept.run):
        notes.append(f"The stack is not clearly better than {search.baseline.name} alone.")
    if taught := [r.name for r in search.baselines if r.judge.learned_from() & training.hashes()]:
        notes.append(f"{listing(taught)} learned from these items too, so the figures flatter.")
    if not kept and (earlier or not applied):
        if earlier:
            notes.append(f"tuned/{name}.yaml is from an earlier run, and stays as it is.")
        return replace(found, applied=applied, notes=notes)

    file = tuned_file(found, kept, hashes)
    if aside := write_tuned(place, file):
        notes.append(f"You had edited the tuned file; that version is now tuned/{aside.name}.")
    if any(learned.examples or learned.guidance for learned in file.criteria.values()):
        notes.append(f"tuned/{name}.yaml can hold your users' text: read it before you commit it.")
    if apply and not applied:
        set_tuned(project.document, name)
    return replace(found, file=place.path, applied=applied or apply, notes=notes)


def _depth(judge: Judge) -> int:
    judge = untuned(judge)
    return 1 + max(map(_depth, judge.judges)) if isinstance(judge, CombinedJudge) else 0
