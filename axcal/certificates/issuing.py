"""Record an attempt in the ledger, and issue or withdraw certificates as it calls for."""

import platform
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import numpy as np

import axcal
from axcal.certificates.attempts import count_attempts, entry_for
from axcal.certificates.certificate import (
    FORMAT,
    Attempts,
    Bindings,
    Certificate,
    CriterionRecord,
    digest_of,
    own_path_of,
    path_of,
    read_certificate,
    retire,
    write_certificate,
)
from axcal.certificates.drift import baseline_of
from axcal.certificates.freshness import valid_seconds
from axcal.certificates.ledger import Entry, Ledger
from axcal.certification.evaluation import Assessment, Evaluation
from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.profile import Profile
from axcal.decision.levels import GRANTED
from axcal.degradation.recipes import OPERATORS_VERSION
from axcal.measuring.observations import FAIL, PASS, SKIP, Observations
from axcal.project.loading import Project
from axcal.stats.corrected import grouped_share

_LIBRARIES = ("numpy", "scipy", "pydantic")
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
    issued: dict[str, Path] = field(default_factory=dict)

    @property
    def project(self) -> Project:
        return self.evaluation.project

    def record(self) -> None:
        """Enter the attempt in the ledger, and withdraw the certificates that it refutes."""
        for name, assessment in self.assessments.items():
            entry = entry_for(self.evaluation, assessment, self.bindings, self.ledger, self.started)
            if self._withdraw(name, entry):
                self.withdrawn.append(name)
                entry = entry.model_copy(update={"reason": "withdrew its certificate"})
            self.ledger.add(entry)

    def _withdraw(self, name: str, entry: Entry) -> bool:
        """Whether this run rejects what the judge's certificate grants. If all, it is retired."""
        certificate = _readable(path := path_of(self.project, name), self.project)
        # Another config's is refuted only by newer verdicts, and the ledger sees to that.
        if not certificate or _is_anothers(self.project, certificate):
            return False
        ids = [entry.id_of(certificate, id) for id in certificate.granted]
        rejected = [id for id in ids if id and entry.statuses[id] == "rejected"]
        if len(rejected) == len(ids):
            retire(path)
        return bool(rejected)

    def attempts(self, name: str) -> Attempts:
        decisions, data = self.assessments[name].decisions, self.evaluation.data
        policies = [self.project.config.policy.of(id) for id in decisions]
        made = max(1, count_attempts(self.ledger, self.project, data, decisions))
        risk = max((1 - p.confidence) * max(1, made / p.planned_looks) for p in policies)
        granted = (id for id, decision in decisions.items() if decision.status in GRANTED)
        lost = (e for id in granted for e in self.ledger.rejections(self.bindings[name], id))
        return Attempts(
            made=made,
            planned=min(policy.planned_looks for policy in policies),
            confidence=round(max(0.0, 1 - risk), 6),
            tuned_on_this_data=self.ledger.tuned_on(set(data.by_hash)),
            rejections=len({entry.attempt for entry in lost}),
        )

    def issue(self, name: str, sign: Callable[[str], str] | None) -> None:
        """Write the judge's certificate, if it has earned one for some criterion."""
        if not any(d.status in GRANTED for d in self.assessments[name].decisions.values()):
            return
        path = path_of(self.project, name)
        new, old = self._certificate(name), _readable(path, self.project)
        if old and _is_anothers(self.project, old):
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
        now = datetime.now(UTC)
        oldest = min(now.timestamp(), run.oldest)
        real = [item for item in judged if not item.edit]
        provisional = any(decision.status == "provisional" for decision in decisions.values())
        libraries = [*_LIBRARIES, *(lib for lib in _JUDGES_LIBRARIES if lib in sys.modules)]
        reworded = [note for note in evaluation.notes if getattr(note, "code", "") == "reworded"]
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
                    else _rates(decision.observations),
                    level=decision.level,
                    basis=decision.basis,
                    notes=decision.notes,
                    baseline=baseline_of(run, id),
                )
                for id, decision in decisions.items()
            },
            checks=[check for d in decisions.values() for check in d.checks],
            models_answered=run.models,
            fields=sorted(set.intersection(*(set(item.content()) for item in judged))),
            cost_per_call=assessment.cost_per_call,
            data=evaluation.data.digests,
            attempts=self.attempts(name),
            notes=evaluation.notes,
            config=self.project.document.name,
            warnings=[*reworded, *evaluation.warnings, *run.judge.caveats()],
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


def _is_anothers(project: Project, certificate: Certificate) -> bool:
    """Whether a certificate belongs to another config in the same folder."""
    config = certificate.config
    return config != project.document.name and (project.folder / config).is_file()


def _content(certificate: Certificate) -> str:
    apart = {"issued", "environment", "digest", "signature"}
    return digest(certificate.model_dump(mode="json", exclude=apart))
