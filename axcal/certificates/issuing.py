"""Record an attempt in the ledger, and issue or withdraw certificates as it calls for."""

import platform
import sys
from collections.abc import Callable
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import numpy as np

import axcal
from axcal.certificates.certificate import (
    Attempts,
    Bindings,
    Certificate,
    Standing,
    digest_of,
    path_of,
    read_certificate,
    retire,
    write_certificate,
)
from axcal.certificates.drift import baseline_of
from axcal.certificates.freshness import valid_seconds
from axcal.certificates.ledger import Entry, Ledger, hashes_of, sketch_of
from axcal.certification.evaluation import Assessment, Evaluation
from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.decision.evidence import FAIL, PASS, SKIP, Evidence
from axcal.decision.status import GRANTED
from axcal.degradation.recipes import OPERATORS_VERSION
from axcal.stats.corrected import grouped_share

_LIBRARIES = ("numpy", "scipy", "pydantic")
_JUDGES_LIBRARIES = ("litellm", "torch", "transformers")


class Issuer:
    """Call `record`, and then `issue` for each judge."""

    def __init__(
        self,
        evaluation: Evaluation,
        assessments: dict[str, Assessment],
        ledger: Ledger,
        bindings: dict[str, Bindings],
    ):
        self.evaluation, self.assessments = evaluation, assessments
        self.project, self.ledger = evaluation.project, ledger
        self.hashes = hashes_of(evaluation.data.certification.items)
        self.bindings = bindings
        self.withdrawn: list[str] = []

    def record(self) -> None:
        """Enter the attempt in the ledger, and withdraw what it refutes."""
        evaluation = self.evaluation
        bound = {name: bindings.model_dump() for name, bindings in self.bindings.items()}
        setup = digest([bound, {k: s["digest"] for k, s in evaluation.data.summaries.items()}])
        for name in self.assessments:
            self._record(name, setup)

    def attempts(self, name: str) -> Attempts:
        ids = self.assessments[name].decisions
        policies = [self.project.config.policy.of(id) for id in ids]
        made = max(1, self.ledger.attempts(self.hashes, ids))
        risk = max((1 - policy.confidence) * max(1, made / policy.looks) for policy in policies)
        return Attempts(
            made=made,
            planned=min(policy.looks for policy in policies),
            confidence=round(max(0.0, 1 - risk), 6),
            tuned_on_this_data=self.ledger.tuned_on(self.hashes),
            rejections=self.ledger.rejections(
                self.bindings[name].pair, [id for id in ids if ids[id].status in GRANTED]
            ),
        )

    def issue(self, name: str, sign: Callable[[str], str] | None) -> Path | None:
        """Write the judge's certificate, if it has earned one that could be used.

        A judge that passed only some criteria gets one when the others have other candidates.
        """
        decisions = self.assessments[name].decisions
        missed = [id for id, decision in decisions.items() if decision.status not in GRANTED]
        if len(missed) == len(decisions) or any(
            self.project.candidates(i) == [name] for i in missed
        ):
            return None
        path = path_of(self.project, name)
        new, old = self._certificate(name), _readable(path)
        # A rerun that shows nothing new leaves the file, and so git and the signature, alone.
        if old and not self.ledger.withdrawal(old) and _substance(old) == _substance(new):
            new = old
        if sign:
            new = new.model_copy(update={"signature": sign(new.digest)})
        if new != old:
            write_certificate(path, new)
        return path

    def _record(self, name: str, setup: str) -> None:
        assessment, path = self.assessments[name], path_of(self.project, name)
        statuses: dict[str, str] = {id: d.status for id, d in assessment.decisions.items()}
        verdicts = [assessment.run.evidence(id).verdicts.tolist() for id in statuses]
        bindings, held = self.bindings[name], _readable(path)
        lost = held and any(statuses.get(id) == "rejected" for id in held.granted)
        if held and lost and held.pair == bindings.pair:
            retire(path)
            self.withdrawn.append(name)
        self.ledger.add(
            Entry(
                event="certify",
                judge=name,
                identity=bindings.identity,
                pair=bindings.pair,
                statuses=statuses,
                setup=setup[:16],
                result=digest(verdicts)[:16],
                sketch=sketch_of(self.hashes),
                reason="withdrew its certificate" if name in self.withdrawn else "",
            )
        )

    def _certificate(self, name: str) -> Certificate:
        assessment, evaluation = self.assessments[name], self.evaluation
        run, decisions = assessment.run, assessment.decisions
        judged = [run.suite.items[item] for item, _ in run.answers]
        now = datetime.now(UTC)
        oldest = min(now.timestamp(), *(answer.at for answer in run.answers.values()))
        provisional = any(decision.status == "provisional" for decision in decisions.values())
        libraries = [*_LIBRARIES, *(lib for lib in _JUDGES_LIBRARIES if lib in sys.modules)]
        certificate = Certificate(
            **dict(self.bindings[name]),
            format=2,
            name=name,
            status="provisional" if provisional else "certified",
            issued=now,
            expires=datetime.fromtimestamp(oldest + valid_seconds(self.project, name), UTC),
            criteria={
                id: Standing(
                    status=decision.status,
                    threshold=run.thresholds[id],
                    accuracy=assessment.accuracy(id),
                    rates=_rates(run.evidence(id)),
                    notes=decision.notes,
                    baseline=baseline_of(run, id),
                )
                for id, decision in decisions.items()
            },
            checks=[check.to_dict() for d in decisions.values() for check in d.checks],
            models_answered=run.models,
            fields=sorted(set.intersection(*(set(item.content()) for item in judged))),
            cost_per_call=assessment.cost_per_call,
            data=evaluation.data.summaries,
            attempts=self.attempts(name),
            notes=[*evaluation.data.notes, *evaluation.suite.notes],
            versions=run.versions,
            operators_version=OPERATORS_VERSION,
            reader_version=self.project.reader_version,
            signature=None,
            environment={
                "axcal": axcal.__version__,
                "python": platform.python_version(),
                "os": f"{platform.system()} {platform.release()} {platform.machine()}",
                **{library: version(library) for library in libraries},
            },
        )
        return certificate.model_copy(update={"digest": digest_of(certificate.to_dict())})


def _rates(evidence: Evidence) -> dict[str, tuple[float, float]] | None:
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


def _readable(path: Path) -> Certificate | None:
    try:
        return read_certificate(path) if path.exists() else None
    except InputError:
        return None


def _substance(certificate: Certificate) -> str:
    apart = {"issued", "environment", "digest", "signature"}
    return digest(certificate.model_dump(mode="json", exclude=apart))
