"""Record an attempt in the ledger, and issue or withdraw certificates as it calls for."""

import platform
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from math import hypot
from pathlib import Path

import numpy as np

import axcal
from axcal.certificates.certificate import (
    FORMAT,
    Attempts,
    Baseline,
    Bindings,
    Certificate,
    CriterionRecord,
    digest_of,
    held_certificate,
    is_anothers,
    own_path_of,
    path_of,
    read_certificate,
    retire,
    write_certificate,
)
from axcal.certificates.drift import baseline_of
from axcal.certificates.freshness import valid_seconds
from axcal.certificates.ledger import CriterionEntry, Entry, Ledger, Line
from axcal.certificates.recorded import bind_rows
from axcal.certification.evaluation import Evaluation
from axcal.certification.examination import Assessment
from axcal.certification.judge_run import JudgedItem, JudgeRun
from axcal.certification.shown import shown_rows
from axcal.certification.spot_checks import Fall
from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.core.profile import Profile
from axcal.decision.checks import Check
from axcal.decision.levels import GRANTED
from axcal.degradation.recipes import OPERATORS_VERSION
from axcal.measuring.observations import FAIL, PASS, SKIP, Observations
from axcal.project.loading import Project
from axcal.stats.corrected import grouped_share

_LIBRARIES = ("numpy", "scipy", "pydantic")
_NO_BASELINE = Baseline(items="", right={})
_JUDGES_LIBRARIES = ("litellm", "torch", "transformers")


@dataclass(kw_only=True)
class Issuer:
    """Call `record`, and then `issue` for each judge. The run began at `started`."""

    evaluation: Evaluation
    assessments: dict[str, Assessment]
    ledger: Ledger
    bindings: dict[str, Bindings]
    started: float
    withdrawn: list[str] = field(default_factory=list)
    falls: dict[str, list[str]] = field(default_factory=dict)
    issued: dict[str, Path] = field(default_factory=dict)

    @property
    def project(self) -> Project:
        return self.evaluation.project

    @cached_property
    def shown(self) -> dict[str, list[JudgedItem]]:
        """By judge, the verdicts that a person may see."""
        return shown_rows(self.evaluation, self.assessments)

    def record(self, *, shown: bool = True) -> None:
        """Enter the runs in the ledger, and then withdraw the certificates that they refute."""
        evaluation, at = self.evaluation, datetime.now(UTC)
        lines: list[Line] = []
        lost = []
        for name, assessment in self.assessments.items():
            held = held_certificate(self.project, name)
            entry = self._entry(assessment, held, at).model_copy(update={"shown": shown})
            ids = [entry.id_of(held, id) for id in held.granted] if held else []
            if refuted := [id for id in ids if id and entry.refutes(id)]:
                self.withdrawn.append(name)
                entry = entry.model_copy(update={"reason": "withdrew its certificate"})
            if refuted and len(refuted) == len(ids):
                lost.append(name)
            self.falls[name] = [own.fall for own in entry.outcomes.values() if own.fall]
            lines += [*evaluation.judges[name].lines(assessment, at, evaluation.unseal), entry]
        self.ledger.add(*lines, always=evaluation.account.unwritten)
        for name in lost:
            retire(path_of(self.project, name))

    def _entry(self, assessment: Assessment, held: Certificate | None, at: datetime) -> Entry:
        run, decisions = assessment.run, assessment.decisions
        own, fresh = self.bindings[run.name], self.evaluation.judges[run.name].cutoffs.fresh
        outcomes = {}
        for id, decision in decisions.items():
            fall = ""
            if held and decision.status == "inconclusive" and id in assessment.attempts:
                fall = _fall(held.checks_of(id), decision.checks) if held.is_of(own, id) else ""
            outcomes[id] = CriterionEntry(wording=own.wording_hash(id), fall=fall)
        return Entry(
            at=at,
            event="certify",
            config=self.project.document.name,
            judge=run.name,
            threshold=own.threshold,
            statuses={id: decision.status for id, decision in decisions.items()},
            outcomes=outcomes,
            judge_hash=own.judge_hash,
            pair_hash=own.pair_hash,
            fresh=_moment(fresh),
            asked=_moment(self._newest_asked(run, fresh or self.started)),
        )

    def _newest_asked(self, run: JudgeRun, started: float) -> float:
        """This run's start if it made a call; else the end of the run before its newest verdict."""
        newest = max((answer.at for answer in run.answers.values()), default=0.0)
        judge = self.bindings[run.name].judge_hash
        ends = (e.at.timestamp() for e in self.ledger.entries if e.judge_hash == judge)
        return started if newest >= started else max((t for t in ends if t < newest), default=0.0)

    def attempts(self, name: str) -> Attempts:
        judge, taken = self.evaluation.judges[name], self.assessments[name].attempts
        made = [attempt.number for attempt in taken.values()]
        for id in judge.standings.keys() - taken:
            made.append(judge.made(id, None) if judge.standings[id].has_truths else 1)
        confidence = min(self.project.config.policy.of(id).confidence for id in judge.standings)
        return Attempts(made=max(made), confidence=confidence)

    def issue(self, name: str, sign: Callable[[str], str] | None) -> None:
        """Write the judge's certificate, if it has earned one for some criterion."""
        if not any(d.status in GRANTED for d in self.assessments[name].decisions.values()):
            return
        path = path_of(self.project, name)
        new, old = self._certificate(name), _readable(path, self.project)
        if old and is_anothers(self.project, old):
            path, old = own_path_of(self.project, name), None
        # A rerun that shows nothing new leaves the file, and so git and the signature, alone.
        stands = old and not any(self.ledger.withdrawal(old, id) for id in old.granted)
        same = old and stands and old.issued <= new.issued and _content(old) == _content(new)
        if not (old and same and (not sign or old.signature == sign(old.digest))):
            signature = sign(new.digest) if sign else None
            write_certificate(path, new.model_copy(update={"signature": signature}))
        self.issued[name] = path

    def _certificate(self, name: str) -> Certificate:
        assessment, evaluation = self.assessments[name], self.evaluation
        run, decisions = assessment.run, assessment.decisions
        judged = [run.suite.items[item] for item, repeat in run.answers if not repeat]
        now, falls = datetime.now(UTC), evaluation.judges[name].cutoffs.falls
        oldest = min(now.timestamp(), run.oldest)
        real = [item for item in judged if not item.edit]
        provisional = any(decision.status == "provisional" for decision in decisions.values())
        libraries = [*_LIBRARIES, *(lib for lib in _JUDGES_LIBRARIES if lib in sys.modules)]
        certificate = Certificate(
            **dict(self.bindings[name]),
            format=FORMAT,
            name=name,
            status="provisional" if provisional else "certified",
            issued=now,
            expires=datetime.fromtimestamp(oldest + valid_seconds(self.project, name), UTC),
            criteria={
                id: CriterionRecord(
                    status=decision.status,
                    threshold=run.thresholds[id],
                    accuracy=assessment.accuracy(id),
                    rates=None
                    if decision.basis in ("program", "examples")
                    or self.project.rubric[id].kind != "pass_fail"
                    else _rates(decision.observations),
                    level=decision.level,
                    attempt=assessment.attempts[id].number if id in assessment.attempts else None,
                    risk=round(decision.thresholds.risk(decision.terms.share), 9),
                    after_withdrawal=falls.get(id, Fall()).at,
                    basis=decision.basis,
                    notes=decision.notes,
                    baseline=baseline_of(run, id) if decision.status in GRANTED else _NO_BASELINE,
                )
                for id, decision in decisions.items()
            },
            checks=[check for d in decisions.values() for check in d.checks],
            models_answered=run.models,
            fields=sorted(set.intersection(*(set(item.content()) for item in judged))),
            cost_per_call=assessment.cost_per_call,
            data=evaluation.data.digests,
            recorded=bind_rows(run.judge, [*evaluation.data.set_apart.real, *run.suite.items]),
            attempts=self.attempts(name),
            notes=evaluation.notes,
            config=self.project.document.name,
            warnings=[*evaluation.warnings, *run.judge.caveats()],
            profile=Profile.of(real),
            versions=run.versions,
            operators_version=OPERATORS_VERSION,
            signature=None,
            environment={
                "axcal": axcal.__version__,
                "python": platform.python_version(),
                "os": f"{platform.system()} {platform.release()} {platform.machine()}",
                **{library: version(library) for library in libraries},
            },
        )
        return certificate.model_copy(update={"digest": digest_of(certificate.to_dict())})


def _rates(evidence: Observations) -> dict[str, tuple[float, float]] | None:
    """Counted as `grade` counts a pass rate: skips are left out, and an error is no pass."""
    given = evidence.verdicts[:, 0]
    rates = {}
    for name, truth in (("good_passed", PASS), ("bad_not_passed", FAIL)):
        rows = (evidence.role == "human") & (evidence.truth == truth) & (given != SKIP)
        if not rows.any():
            return None
        _, group = np.unique(evidence.group[rows], return_inverse=True)
        hits = (given[rows] == PASS) == (truth == PASS)
        share = grouped_share(np.bincount(group, hits), np.bincount(group))
        rates[name] = (share.value, share.size)
    return rates


def _readable(path: Path, project: Project) -> Certificate | None:
    try:
        return read_certificate(path, project) if path.exists() else None
    except InputError:
        return None


def _fall(certified: Sequence[Check], now: Sequence[Check]) -> str:
    """Names a rate that is clearly lower than it was, by Newcombe's interval for a difference."""
    before = {(c.name, c.evidence): c for c in certified if c.role == "required"}
    for check in now:
        old = before.get((check.name, check.evidence))
        if not (old and check.family.startswith(("tpr", "tnr", "accuracy"))):
            continue
        if old.value is None or old.low is None or check.value is None or check.high is None:
            continue
        if old.value - check.value > hypot(old.value - old.low, check.high - check.value):
            return Note("fell", check=check, before=old.value)
    return ""


def _moment(timestamp: float | None) -> datetime | None:
    # Rounded down, so that no verdict of the run seems to come before it.
    return datetime.fromtimestamp(timestamp - 1e-6, UTC) if timestamp else None


def _content(certificate: Certificate) -> str:
    apart = {"issued", "environment", "digest", "signature"}
    return digest(certificate.model_dump(mode="json", exclude=apart))
