"""Opens what earlier releases stored. No other code knows of an earlier format.

Each reader hands over the data that it read, and gets it back in today's form. Files are never
rewritten, and their digests and signatures are checked before they come here.

Much of what is stored is a hash, which cannot be converted. So the project as it is now is hashed
the way that release did it. Where that gives the stored hash, today's hash takes its place.
"""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache, cached_property
from math import log, sqrt
from typing import TYPE_CHECKING, Any, TypeAlias

from axcal.core.digest import digest, scrambled
from axcal.core.errors import InputError
from axcal.core.messages import as_text
from axcal.core.notes import Note
from axcal.core.rubric import Criterion
from axcal.core.text import folded
from axcal.formats.bundled import bundled

if TYPE_CHECKING:
    from axcal.certificates.certificate import Certificate
    from axcal.certification.account import Account
    from axcal.certification.uses import ItemList, Pairing, Use
    from axcal.project.loading import Project

Stored: TypeAlias = dict[str, Any]

_RELEASES = {1: "0.1.0", 2: "0.2.0"}
_UNUSABLE_REPLY = re.compile("the model refused|the reply (was|is empty)|too long|blocked by")
_REFUSED = re.compile(r"(?s)(?:refused by the server \(|the judge raised .*?code: )(\d{3})\W+(.*)")
_REFUSED_PARAMETER = re.compile(r"(?i)unsupported.(parameter|value)")  # On Foundry's rows.
_UNBOUND = ("headers", "server_from_environment", "reads")
"""Parts of a judge's identity that no release bound. It cannot be told what they were then."""
_DEFAULT_SETTINGS = {"columns": {}, "repeats": 3, "seed": 0}
_CORRECTED_FAULTS = re.compile(
    "^The wording of|near-cop(y|ies) of other items|^The code of .* holds the responses"
    "|away: it is filled in for one class only"
)
"""Warnings that a certificate carries about what is no evidence today."""

_SKETCH_SIZE = 24
_GRANTED = ("certified", "provisional")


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
    said = dict.fromkeys([*stored["notes"], *stored["warnings"]])
    faults = filter(_CORRECTED_FAULTS.search, said)
    stored["faults"] = [Note("rests_on_a_fault", warning=warning) for warning in faults]
    stored["attempts"] = _one_risk(stored)
    for criterion in stored["criteria"].values():
        items, right = criterion["baseline"]["items"], criterion["baseline"]["right"]
        right |= {name: scrambled(marks, items + name) for name, marks in right.items()}
    for field in (stored.get("profile") or {}).get("fields", {}).values():
        del field["languages"]
    return _bindings(stored, stored["name"], project, uses)


class LedgerUpgrade:
    """A ledger's lines. Each stays the rejection or withdrawal that it was; see `uses` too."""

    def __init__(self, lines: Iterable[Stored], project: "Project"):
        self._old, self._project = _released_lines(lines), project

    @cached_property
    def _hashes(self) -> tuple[dict[str, str], dict[str, tuple[str, object]]]:
        return _todays_hashes(self._project)

    def line(self, old: Stored) -> Stored | None:
        """None for one that only tells what was shown."""
        if old.get("format", 1) not in _RELEASES:
            return old
        if old["event"] == "calibrate":
            return None
        judges, pairs = self._hashes
        kept = ("at", "event", "config", "judge", "threshold", "statuses", "fresh", "asked")
        new = {key: old[key] for key in (*kept, "reason") if key in old}
        new["release"] = _RELEASES[old.get("format", 1)]
        new["judge_hash"] = judges.get(old["identity"], old["identity"])
        new["pair_hash"] = old.get("pair", "")
        wordings = {id: own["wording"] for id, own in old.get("outcomes", {}).items()}
        if old["event"] == "certify" and not wordings:
            new["asked"] = _end_of_the_run_before(old, self._old)
        if pair := pairs.get(new["pair_hash"]):
            new["pair_hash"], new["threshold"] = pair
            rubric = self._project.rubric
            wordings = wordings or {id: digest(rubric[id].wording())[:12] for id in old["statuses"]}
        new["outcomes"] = {
            id: {"wording": wording, "fall": _fall(old, id, self._old)}
            for id, wording in wordings.items()
        }
        return new


def uses(lines: Iterable[Stored], account: "Account") -> "list[Use | ItemList]":
    """The attempts that an earlier release made on these items, where no line has them yet.

    It kept only a sample of the items. So a run on any of today's is taken to have used them all,
    and to have opened only their open share.
    """
    old, known = _released_lines(lines), {(p.use.at, p.use.judge) for p in account.past}
    waiting = [e for e in old if (datetime.fromisoformat(e["at"]), e["judge"]) not in known]
    if not any(entry["event"] != "drift" for entry in waiting):
        return []
    runs = _ReleasedRuns(old, account)
    return [line for entry in waiting if runs.is_on_this_data(entry) for line in runs.uses(entry)]


def report_runs(stored: Stored, project: "Project") -> list[Stored]:
    """The runs of a report's record."""
    runs: list[Stored] = stored["runs"] if stored["format"] > 1 else [_run_of_format_1(stored)]
    for run in runs if stored["format"] in _RELEASES else ():
        for finding in run["summary"]["lint"]["findings"]:
            finding["fix"] = finding.pop("mend")
        for judge in run["summary"]["judges"].values():
            judge["attempts"] = {key: judge["attempts"][key] for key in ("made", "confidence")}
        _seal(run, project)
        run["bindings"] = {
            name: _bindings(bound, name, project, None) for name, bound in run["bindings"].items()
        }
    return runs


class _ReleasedRuns:
    """The runs of earlier releases, beside the project as it is now."""

    def __init__(self, entries: list[Stored], account: "Account"):
        self._entries, self._account, self._project = entries, account, account.project
        self._upgrade, data = LedgerUpgrade(entries, account.project), account.data
        self._evidence = {item.fingerprint()[:10]: item for item in data.certification.items}
        self._items = {item.fingerprint()[:10]: item for item in data.tuning.items} | self._evidence
        responses = (as_text(item.response) for item in self._evidence.values())
        self._responses = {digest(folded(text))[:10] for text in responses}

    def is_on_this_data(self, entry: Stored) -> bool:
        # A few stock responses are in any data, so most of those must match.
        theirs = set(entry.get("responses", "").split())
        same_items = not self._items.keys().isdisjoint(entry.get("sketch", "").split())
        return same_items or 2 * len(theirs & self._responses) > len(theirs)

    def uses(self, entry: Stored) -> "Iterator[Use | ItemList]":
        account, at = self._account, datetime.fromisoformat(entry["at"])
        for id in self._project.rubric.ids:
            pairing = self._pairing(entry, id)
            if entry["event"] == "calibrate":
                shown = (self._items[h] for h in entry["sketch"].split() if h in self._items)
                compared = pairing.model_copy(update={"judge_hash": ""})
                yield from account.lines(compared, at, opened=set(map(account.key, shown)))
            elif then := self._id_then(entry, id):
                rivals = (e for e in self._entries if e.get("setup") == entry["setup"])
                setups = sorted({self._pairing(rival, id).setup for rival in rivals})
                yield from account.lines(
                    pairing, at, setups=setups, **self._attempt(entry, id, then)
                )

    def _attempt(self, entry: Stored, id: str, then: str) -> Stored:
        """The fields of the `Use`. The criterion `id` was called `then`."""
        from axcal.core.policy import attempt_share

        account, policy = self._account, self._project.config.policy.of(id)
        runs = [e for e in self._entries if self.is_on_this_data(e) and self._id_then(e, id)]
        ids = _attempt_ids(runs)
        own = ids[runs.index(entry)]
        earlier = [*dict.fromkeys(ids[: ids.index(own)])]
        status, held = entry["statuses"][then], self._certificate(entry, then)
        planned = 1 if policy.anytime else int(policy.looks)
        candidates = max(len(self._project.candidates(id)), 1)
        share = 1 / (planned * candidates)
        if held and (checks := [c for c in held.checks_of(then) if c.role == "required"]):
            share = 1 / round((1 - held.policy[then]["confidence"]) / (1 - checks[0].confidence))
        if len(earlier) >= planned and status == "inconclusive":
            share = attempt_share(len(earlier) + 1) / candidates
        keys, same = account.with_truth(id), self._has_todays_labels(entry, id, then, held)
        if not same and entry.get("design"):
            looks = runs[: runs.index(entry) + 1]
            looks = [e for e, attempt in zip(looks, ids, strict=False) if attempt == own]
            if used := self._used_by_looks(looks, id, then):
                keys, same = used, True
        return {
            "counted": keys,
            "absent": account.with_truth(id) - keys,
            "attempt": own,
            "after": earlier,
            "share": share,
            "evidence": account.evidence_hash(id, keys) if same else "",
            "goes_on": bool(entry.get("design")),
            # Past the tries that were planned, its share was too large to be taken up again.
            "renewal": len(earlier) >= planned and status in _GRANTED,
            "granted": status in _GRANTED,
        }

    def _pairing(self, entry: Stored, id: str) -> "Pairing":
        """With today's hashes where the judge is one of today's, but for the name of its model."""
        from axcal.certification.uses import Pairing, without_model

        project, new = self._project, self._upgrade.line(entry) or {}
        config = entry.get("config") or project.document.name
        found = dict.fromkeys(("judge_hash", "setup", "method"), entry["identity"][:12])
        wording = digest(project.rubric[id].wording())[:12]
        then = new.get("outcomes", {}).get(self._id_then(entry, id), {}).get("wording", "")
        held = self._certificate(entry, id)
        for name in project.candidates(id) if then == wording else ():
            with suppress(InputError):
                now, today = _identity(project, name), self._account.pairing(name, id)
                if new.get("threshold") != project.judges[name].threshold:
                    continue
                if digest(now) == new["judge_hash"]:
                    same_bounds = bool(entry.get("design")) == project.config.policy.of(id).anytime
                    method = today.method if same_bounds else ""
                    found = {"judge_hash": today.judge_hash, "setup": today.setup, "method": method}
                    break
                if held and without_model(held.judge) == without_model(now):
                    found["setup"] = today.setup
        return Pairing(config=config, judge=entry["judge"], criterion=id, wording=then, **found)

    def _id_then(self, entry: Stored, id: str) -> str | None:
        """The id that this criterion had in a run. A renamed one is known by its labels."""
        if entry["event"] != "certify" or id in entry["statuses"]:
            return id if entry["event"] == "certify" else None
        for then in (then for then in entry["statuses"] if then not in self._project.rubric.ids):
            same = self._agreement(entry, id, then)
            if not same or sum(same) >= 0.9 * len(same):
                return str(then)
        return None

    def _agreement(self, entry: Stored, id: str, then: str) -> list[bool]:
        """For each item of the run's sample that is still here: whether its label is the same."""
        truths = entry.get("outcomes", {}).get(then, {}).get("truths", "")
        pairs = zip(entry["sketch"].split(), truths, strict=False)
        items = self._evidence
        return [items[h].labels.get(id, "-")[0] == truth for h, truth in pairs if h in items]

    def _has_todays_labels(
        self, entry: Stored, id: str, then: str, held: "Certificate | None"
    ) -> bool:
        data = self._account.data
        if held:
            same_tables = held.data.keys() == data.digests.keys()
            return same_tables and all(held.data[k].matches(data.digests[k]) for k in held.data)
        labelled = (item for item in data.certification.labelled if item.origin != "model")
        count = sum(item.labels.get(id) in ("pass", "fail") for item in labelled)
        return (
            entry["sketch"].split() == sorted(self._evidence)[:_SKETCH_SIZE]
            and all(self._agreement(entry, id, then))
            and entry.get("outcomes", {}).get(then, {}).get("labels", count) in (0, count)
        )

    def _used_by_looks(self, looks: list[Stored], id: str, then: str) -> set[str]:
        """Under `looks: any` each item was listed. Empty unless all are here, labelled alike."""
        hashes = {h for look in looks for h in look["outcomes"][then].get("added", "").split()}
        if hashes <= self._evidence.keys() and all(self._agreement(looks[-1], id, then)):
            return {self._account.key(self._evidence[h]) for h in hashes}
        return set()

    def _certificate(self, entry: Stored, id: str) -> "Certificate | None":
        """The judge's certificate, if this was the last run to earn one for the criterion."""
        from axcal.certificates.certificate import held_certificate

        own = (e for e in self._entries if e["judge"] == entry["judge"] and e["event"] == "certify")
        if [e for e in own if e["statuses"].get(id) in _GRANTED][-1:] != [entry]:
            return None
        held = held_certificate(self._project, entry["judge"])
        return held if held and held.format in _RELEASES and id in held.granted else None


def _released_lines(lines: Iterable[Stored]) -> list[Stored]:
    """Oldest first. One that has no time is left for its reader to refuse."""
    old = [line for line in lines if line.get("format", 1) in _RELEASES]
    return sorted(old, key=lambda line: str(line.get("at")).removesuffix("Z"))


def _attempt_ids(runs: list[Stored]) -> list[str]:
    """One for each run. The judges of a project made one attempt, and each new result another."""
    results: dict[tuple[str, str], list[str]] = defaultdict(list)
    ids = []
    for run in runs:
        setup, result = run.get("continues") or (run["setup"], run["result"])
        if result not in (own := results[setup, run["judge"]]):
            own.append(result)
        ids.append(digest([setup, own.index(result)])[:12])
    return ids


def _fall(entry: Stored, id: str, entries: list[Stored]) -> str:
    """Whether an inconclusive run's accuracy was clearly below that of the last one to pass."""

    def accuracy(run: Stored) -> tuple[float, int]:
        outcome = run.get("outcomes", {}).get(id, {})
        return outcome.get("figures", {}).get("accuracy", 0.0), outcome.get("labels", 0)

    earlier = (e for e in entries[: entries.index(entry)] if e.get("pair") == entry.get("pair"))
    passed = [accuracy(e) for e in earlier if e["statuses"].get(id) == "certified"]
    if entry["statuses"].get(id) != "inconclusive" or not passed:
        return ""
    (before, size_before), (after, size_after) = passed[-1], accuracy(entry)
    if not (size_before and size_after):
        return ""
    both = (before * size_before + after * size_after) / (size_before + size_after)
    error = sqrt(both * (1 - both) * (1 / size_before + 1 / size_after))
    clear = before - after > 2.33 * error
    return f"accuracy fell from {before:.2f} to {after:.2f} for {id}" if clear else ""


def _one_risk(stored: Stored) -> Stored:
    """Past the planned tries, a level holds only if it would at that attempt's share today.

    A bound's distance from its value grows no faster than the logarithm of the risk.
    """
    from axcal.core.policy import attempt_share
    from axcal.decision.levels import highest_shown, reaches

    made, planned = stored["attempts"]["made"], stored["attempts"]["planned"]
    for id, criterion in stored["criteria"].items() if made > planned else ():
        lows = {}
        for check in (
            c for c in stored["checks"] if (c["criterion"], c["evidence"]) == (id, "human")
        ):
            if check["low"] is not None and attempt_share(made):
                risk = 1 - check["confidence"]
                wider = max(log(risk * planned * attempt_share(made)) / log(risk), 1)
                lows[check["name"]] = check["value"] - wider * (check["value"] - check["low"])
        if (shown := highest_shown(lows)) is None or reaches(criterion.get("level"), shown):
            criterion["level"] = shown
    return {"made": made, "confidence": stored["attempts"]["confidence"]}


def _seal(run: Stored, project: "Project") -> None:
    """A run's record listed every item. Today it keeps the open ones and the planted defects."""
    from axcal.certificates.certifying import account_of

    shown: set[str] = set()
    with suppress(InputError):
        shown = {item.id for item in account_of(project).split.tuning.real}
    defects = {"defect", "disguise", "inapplicable", "example"}
    rows = [
        row
        for row in run["rows"]
        if defects.intersection(row["roles"]) or row["id"].partition("~")[0] in shown
    ]
    run["total"] -= len(run["rows"]) - len(rows)
    run["rows"], listed = rows, {row["id"] for row in rows}
    for judge in run["summary"]["judges"].values():
        for repeats in (criterion["repeats"] for criterion in judge["criteria"].values()):
            repeats["flipped"] = [id for id in repeats["flipped"] if id in listed]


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

    for id, policy in stored["policy"].items():
        stored["policy"][id] = {key: value for key, value in policy.items() if value is not None}
    settings = stored["settings"].items()
    stored["settings"] = {key: v for key, v in settings if v != _DEFAULT_SETTINGS.get(key)}
    with suppress(InputError, KeyError):
        now = _identity(project, name)
        then, used = _released_identity(now, project), _used_by(now)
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


def _released_identity(identity: Stored, project: "Project") -> Stored:
    then = {key: value for key, value in identity.items() if key not in ("uses", *_UNBOUND)}
    if then["kind"] == "recorded":  # It was known by its whole table.
        del then["version"]
        then["table"] = _judge_named(then.pop("name"), project).request_identity()["table"]
    if "members" in then:
        then["members"] = [_released_identity(member, project) for member in then["members"]]
    return then


def _judge_named(name: str, project: "Project") -> Any:
    """A judge of the config, or one that is written out as a member of another."""
    waiting: list[Any] = list(project.judges.values())
    while getattr(judge := waiting.pop(), "_name", None) != name:
        waiting += getattr(judge, "judges", ())
    return judge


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
            judges |= {
                digest(_released_identity(part, project)): digest(part) for part in (now, *members)
            }
            old, new = (
                digest([project.rubric.hash, identity, judge.threshold])
                for identity in (_released_identity(now, project), now)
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
