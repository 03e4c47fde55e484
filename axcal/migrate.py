"""Opens what earlier releases stored. No other code knows of an earlier format.

Each reader hands over the data that it read, and gets it back in today's form. Files are never
rewritten, and their digests and signatures are checked before they come here.

Much of what is stored is a hash, which cannot be converted. So the project as it is now is hashed
the way that release did it. Where that gives the stored hash, today's hash takes its place.
"""

import json
import logging
import re
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias

from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.rubric import Criterion
from axcal.formats.bundled import bundled

if TYPE_CHECKING:
    from axcal.project.loading import Project

Stored: TypeAlias = dict[str, Any]

_RELEASES = {1: "0.1.0", 2: "0.2.0"}
_UNUSABLE_REPLY = re.compile("the model refused|the reply (was|is empty)|too long|blocked by")
_REFUSED = re.compile(r"(?s)(?:refused by the server \(|the judge raised .*?code: )(\d{3})\W+(.*)")
_REFUSED_PARAMETER = re.compile(r"(?i)unsupported.(parameter|value)")  # On Foundry's rows.
_UNBOUND = ("headers", "server_from_environment", "reads")
"""Parts of a judge's identity that no release bound. It cannot be told what they were then."""
_DEFAULT_SETTINGS = {"columns": {}, "repeats": 3, "seed": 0}
_LEDGER_NAMES = {
    "identity": "judge_hash",
    "pair": "pair_hash",
    "terms": "bindings_hash",
    "setup": "project_hash",
    "design": "config_hash",
    "result": "verdicts_hash",
    "sketch": "item_sample",
    "responses": "response_sample",
}


def answer(stored: Stored) -> Stored | None:
    """A judge's row of the verdict store; None for one that is to be asked again."""
    if "format" in stored:
        return stored
    stored.pop("bound", None)
    errors = [v["reason"] for _, v in stored["verdicts"] if v.get("outcome") == "error"]
    if "versions" not in stored:  # Format 1 kept a reply's problem only as its verdicts' reason.
        stored["problem"] = next(filter(_UNUSABLE_REPLY.match, errors), None)
    return None if not stored.get("raw") and any(map(_was_no_error, errors)) else stored


def reply(stored: Stored) -> Stored | None:
    """A writing model's row of the verdict store; None for one that is to be asked again."""
    return None if "format" not in stored and _was_no_error(stored["problem"] or "") else stored


def keeps_labels(page: bytes) -> bool:
    """Whether it is a labelling page of 0.1.0, which alone can download what was labelled in it."""
    return b"axcal-labels-" in page and b"axcal-2:" not in page


def _was_no_error(reason: str) -> bool:
    """Whether a fault of the moment or of the set-up was stored as an item's error."""
    from axcal.models.faults import TransientError, fault, is_over_the_rate

    if reason.startswith("too long for the rate limit"):
        return not is_over_the_rate(reason)
    if refused := _REFUSED.match(reason):
        today = fault(int(refused[1]), refused[2], {}, who="")
        return isinstance(today, TransientError) and today.refusal is None
    return bool(_REFUSED_PARAMETER.search(reason)) and not reason.startswith("the judge raised")


def recipe_name(name: str) -> str | None:
    """Today's name for a built-in recipe; None for one that was retired with no successor."""
    return _successor("recipe", name)


def operator_name(name: str) -> str | None:
    """Today's name for an operator, which once had a prefix, as in `wording:add`."""
    return _successor("operator", name.rpartition(":")[2])


def certificate(stored: Stored, project: "Project") -> Stored:
    """A certificate, for use in this project."""
    if stored["format"] not in _RELEASES:
        return stored
    if stored["format"] == 1:
        stored = _certificate_of_format_1(stored, project)
    uses = stored.pop("also_bound", None) or {}
    if uses and _rests_on_format_1(stored, project):
        uses = {}  # Those verdicts may be from other code than the certificate names.
    stored.pop("reader_version", None)
    reworded = [note for note in stored["notes"] if note.startswith("The wording of")]
    stored["warnings"] = [*reworded, *stored["warnings"]]
    return _bindings(stored, stored["name"], project, uses)


def ledger(entries: list[Stored], project: "Project") -> list[Stored]:
    """A ledger's lines. Each stays the attempt, rejection or withdrawal that it was."""
    if not (old := [entry for entry in entries if entry.get("format", 1) in _RELEASES]):
        return entries
    judges, pairs = _todays_hashes(project)
    wordings = {c.id: {"wording": digest(c.wording())[:12]} for c in project.rubric.criteria}
    for entry in old:
        if entry["event"] == "certify" and not entry.get("outcomes"):
            entry["asked"] = _end_of_the_run_before(entry, old)
    for entry in old:
        if pair := pairs.get(entry.get("pair", "")):
            entry["pair"], entry["threshold"] = pair
            entry.setdefault("outcomes", {id: wordings[id] for id in entry["statuses"]})
        entry["identity"] = judges.get(entry["identity"], entry["identity"])
        entry["release"] = _RELEASES[entry.pop("format", 1)]
        entry.pop("operators_version", None)
        for name in entry.keys() & _LEDGER_NAMES:
            entry[_LEDGER_NAMES[name]] = entry.pop(name)
    return entries


def report_runs(stored: Stored, project: "Project") -> list[Stored]:
    """The runs of a report's record."""
    runs: list[Stored] = stored["runs"] if stored["format"] > 1 else [_run_of_format_1(stored)]
    for run in runs if stored["format"] in _RELEASES else ():
        for finding in run["summary"]["lint"]["findings"]:
            finding["fix"] = finding.pop("mend")
        run["bindings"] = {
            name: _bindings(bound, name, project, None) for name, bound in run["bindings"].items()
        }
    return runs


def _successor(what: str, name: str) -> str | None:
    successor: str | None = _data("retired.json")[f"{what}s"].get(name, name)
    if successor is None:
        _warn_once(f"The {what} {name!r} is retired, so nothing is planted for it; remove it.")
    return successor


@cache
def _warn_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)


@cache
def _data(name: str) -> Any:
    return json.loads((bundled("degradations") / name).read_bytes())


def _bindings(stored: Stored, name: str, project: "Project", uses: Stored | None) -> Stored:
    """`uses` is what was bound of a Python judge's outside modules; None if that is not known."""
    from axcal.degradation.recipes import planting_digest

    settings = stored["settings"].items()
    stored["settings"] = {key: v for key, v in settings if v != _DEFAULT_SETTINGS.get(key)}
    with suppress(InputError, KeyError):
        now = _identity(project, name)
        then, used = _released_identity(now), _used_by(now)
        differing = {
            key for key in stored["judge"] | then if stored["judge"].get(key) != then.get(key)
        }
        if uses is not None and sorted(uses.values()) != sorted(used):
            differing |= {"uses", "members"}
            stored["judge"] |= {"uses": uses} if uses else {}
        differing |= _unbound_then(now)
        kept = {key: value for key, value in now.items() if key not in differing}
        stored["judge"] = kept | {k: v for k, v in stored["judge"].items() if k in differing}
    with suppress(InputError):
        if stored["degradations"] == _released_planting(stored["rubric"]["criteria"], project):
            stored["degradations"] = planting_digest(project.config.degradations, project.folder)
    return stored


def _identity(project: "Project", name: str) -> Stored:
    identity: Stored = json.loads(json.dumps(project.judges[name].identity()))
    return identity


def _released_identity(identity: Stored) -> Stored:
    then = {key: value for key, value in identity.items() if key not in ("uses", *_UNBOUND)}
    if "members" in then:
        then["members"] = [_released_identity(member) for member in then["members"]]
    return then


def _unbound_then(identity: Stored) -> set[str]:
    in_a_member = any(map(_unbound_then, identity.get("members", ())))
    return identity.keys() & _UNBOUND | ({"members"} if in_a_member else set())


def _used_by(identity: Stored) -> list[str]:
    """A tuned judge is its own one member, and counts once."""
    if "members" in identity:
        return [found for member in identity["members"] for found in _used_by(member)]
    return list(identity.get("uses", {}).values())


def _todays_hashes(project: "Project") -> tuple[dict[str, str], dict[str, tuple[str, object]]]:
    """By the hash that a ledger has: today's for each judge, and each pair's with its threshold."""
    judges: dict[str, str] = {}
    pairs: dict[str, tuple[str, object]] = {}
    for name, judge in project.judges.items():
        with suppress(InputError):  # One that is still to be tuned has no identity.
            now = _identity(project, name)
            members = [
                {k: v for k, v in m.items() if k != "threshold"} for m in now.get("members", ())
            ]
            judges |= {digest(_released_identity(part)): digest(part) for part in (now, *members)}
            old, new = (
                digest([project.rubric.hash, identity, judge.threshold])
                for identity in (_released_identity(now), now)
            )
            pairs[old] = new, judge.threshold
    return judges, pairs


def _end_of_the_run_before(entry: Stored, entries: list[Stored]) -> str | None:
    """Format 1 does not say when its verdicts were asked for, but it was after this."""
    earlier = (
        other["at"]
        for other in entries
        if other.get("pair") == entry["pair"]
        and other.get("result") != entry["result"]
        and datetime.fromisoformat(other["at"]) < datetime.fromisoformat(entry["at"])
    )
    return max(earlier, key=datetime.fromisoformat, default=None)


def _rests_on_format_1(stored: Stored, project: "Project") -> bool:
    """Whether a certificate's oldest verdict is from before the first release's last run."""
    from axcal.certificates.ledger import Ledger

    days = min(policy["valid_days"] for policy in stored["policy"].values())
    oldest = datetime.fromisoformat(stored["expires"]) - timedelta(days=days)
    runs = (entry for entry in Ledger(project).entries if entry.event == "certify")
    return any(run.release == _RELEASES[1] and run.at >= oldest for run in runs)


def _released_planting(criteria: list[Stored], project: "Project") -> str:
    """The digest of the recipes in use, with the built-in ones as the first release had them."""
    from axcal.degradation.recipes import RecipeFile, in_use, read_selection

    names, own = read_selection(project.config.degradations, project.folder)
    released = RecipeFile.model_validate(_data("released.json")).recipes if names else ()
    recipes = {r.name: r for r in released if r.selectors.intersection(names)} | own
    bound: Stored = {
        recipe.name: [
            recipe.model_dump(mode="json", exclude={"description"}, exclude_defaults=True),
            recipe.code.sources if recipe.code else 1,
        ]
        for criterion in criteria
        for recipe in in_use(Criterion(**criterion), list(recipes.values()))
    }
    listed = {name for criterion in criteria for name in criterion.get("degradations", ())}
    known = set(own).union(*(recipe.selectors for recipe in released))
    if names and {*names, *listed} - known:
        bound["(selection)"] = sorted(set(names))
    return digest(bound)


def _certificate_of_format_1(stored: Stored, project: "Project") -> Stored:
    from axcal.decision.levels import highest_shown

    for id, criterion in stored["criteria"].items():
        checks = (c for c in stored["checks"] if (c["criterion"], c["evidence"]) == (id, "human"))
        # Its bounds already allow for looks and candidates. At under 95% they show no level.
        if stored["policy"][id]["confidence"] >= 0.95:
            criterion["level"] = highest_shown({check["name"]: check["low"] for check in checks})
        criterion["basis"] = "human" if criterion["status"] == "certified" else "planted"
    warning = (
        "It was issued before axcal checked evidence for copies and leaks; "
        f"`{project.command('certify')}` does, on the stored verdicts."
    )
    config = _config_with(stored["rubric"]["hash"], project)
    return stored | {
        "versions": {},
        "operators_version": 1,
        "config": config,
        "warnings": [warning],
    }


def _config_with(rubric_hash: str, project: "Project") -> str:
    """Format 1 does not name its config, which is known among others by its rubric."""
    from axcal.project.loading import load_project

    for path in project.folder.glob("*.y*ml") if rubric_hash != project.rubric.hash else ():
        with suppress(InputError):
            if load_project(path).rubric.hash == rubric_hash:
                return path.name
    return project.document.name


def _run_of_format_1(stored: Stored) -> Stored:
    """Format 1 held one run, and only its mistakes."""
    rows = stored["mistakes"]
    for row in rows:
        row |= {"roles": [row.pop("role")], "item": row.pop("texts"), "wrong": True}
    kept = {key: stored[key] for key in ("at", "summary", "bindings", "data", "matrices")}
    added = {"total": stored["mistaken"], "whole": False, "expires": {}, "tunings": {}}
    return kept | added | {"rows": rows}
