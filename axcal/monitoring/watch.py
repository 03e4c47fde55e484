"""Spot checks watch a certified judge: they withdraw, lower, renew or raise its certificate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import groupby, product

import numpy as np

from axcal.certificates.certificate import Certificate
from axcal.certificates.findings import SpotCheckFinding, cover_of, watched_hash, withdrawals
from axcal.certificates.gate import check_gate
from axcal.certificates.ledger import Ledger
from axcal.core.notes import Note
from axcal.core.policy import LEVELS, Level, Thresholds
from axcal.core.rubric import Criterion
from axcal.decision.checks import Check
from axcal.decision.decide import Decision, decide
from axcal.decision.levels import reaches
from axcal.decision.measures import measure
from axcal.decision.spot_checks import watched_rates
from axcal.measuring.metrics import Metrics
from axcal.measuring.observations import Observations
from axcal.monitoring.falls import FallTest
from axcal.monitoring.history import Checked, each_once, tabulate
from axcal.monitoring.records import RunRecord
from axcal.project.loading import Project


@dataclass(frozen=True, kw_only=True)
class Alarm:
    """A rate has fallen. `check` measures it on the labels from the `first` to the `last`."""

    check: Check
    first: Checked
    last: Checked


def watch_judges(project: Project, records: Sequence[RunRecord]) -> list[SpotCheckFinding]:
    """Enter in the ledger what these records show and it does not say yet, and return that."""
    if not any(record.checked for record in records):
        return []
    ledger, found = Ledger(project), list[SpotCheckFinding]()
    # `--judge` and `--min-level` can pick another judge than the one that grades by default.
    for valid, criterion in product(
        check_gate(project).validations.values(), project.rubric.criteria
    ):
        id, certificate = criterion.id, valid.certificate
        if certificate and id in certificate.granted and not valid.problems_for(id):
            watch = Watch(
                criterion=criterion,
                policy=project.config.policy.of(id),
                certificate=certificate,
                records=records,
                findings=[*ledger.findings, *found],
            )
            found += watch.new_findings()
    ledger.add(*found)
    return found


def first_alarm(
    id: str,
    labels: Sequence[Checked],
    table: Observations,
    policy: Thresholds,
    certified: Sequence[Check] = (),
) -> Alarm | None:
    """The earliest among the rates, which share the policy's risk. `table` has a row a label."""
    specs, alarms = watched_rates(table, policy, certified), []
    for spec in (spec for spec in specs if spec.threshold):
        test = FallTest(floor=spec.threshold or 0, risk=policy.risk(1 / len(specs)))
        by_release = groupby(spec.rows.tolist(), lambda row: labels[row].record.release)
        batches = []
        for rows in (np.array(list(batch)) for _, batch in by_release):
            batches.append(rows)
            if test.add(table.right[rows], table.group[rows]):
                since = np.concatenate(batches[-test.batches_since_the_fall :])
                check = measure(
                    id, replace(spec, rows=since, evidence="spot_checks"), Metrics(table)
                )
                alarms.append(Alarm(check=check, first=labels[since[0]], last=labels[since[-1]]))
                break
    return min(alarms, key=lambda alarm: alarm.last.at, default=None)


@dataclass(frozen=True, kw_only=True)
class Watch:
    """One criterion and the judge that grades it. `findings` are those that the ledger has."""

    criterion: Criterion
    policy: Thresholds
    certificate: Certificate
    records: Sequence[RunRecord]
    findings: Sequence[SpotCheckFinding]

    def new_findings(self) -> list[SpotCheckFinding]:
        if alarm := self._alarm(self.policy, self._labels_since()):
            return [self._fell("withdrawn", alarm, None)]
        if self.certificate.criteria[self.criterion.id].basis != "human":
            return []
        return list(self._lowered()) or list(self._shown())

    def _lowered(self) -> Iterator[SpotCheckFinding]:
        """A judge that earned more than its policy asks loses that, and goes on grading."""
        held = [level for level in LEVELS if reaches(self._level, level)]
        for below, level in zip([None, *held], held, strict=False):
            if LEVELS[level].rate <= min(self.policy.min_tpr, self.policy.min_tnr):
                continue
            shown = [f for f in self._own if f.finding == "shown" and reaches(f.level, level)]
            labels = self._labels_since(*self._lowerings, *shown[:1])
            if alarm := self._alarm(self.policy.for_level(level), labels):
                yield self._fell("lowered", alarm, below)
                return

    def _shown(self) -> Iterator[SpotCheckFinding]:
        """All the labels together can raise the level. Only new ones can renew it."""
        every = [x for x in self._labels_since(*self._lowerings) if x.in_sequence]
        new = [x for x in self._labels_since(*self._own) if x.in_sequence]
        if not new or (whole := self._decision(every)).status != "certified":
            return
        raised = whole.level and not reaches(self._level, whole.level)
        if raised or len(new) == len(every) or self._decision(new).status == "certified":
            reason = Note("shown_by_spot_checks", labels=every if raised else new)
            yield self._finding("shown", new[-1], level=whole.level, reason=reason)

    def _alarm(self, policy: Thresholds, labels: list[Checked]) -> Alarm | None:
        id = self.criterion.id
        table = tabulate([label.item for label in labels], self.criterion.scale)
        return first_alarm(id, labels, table, policy, self.certificate.checks_of(id))

    def _decision(self, labels: list[Checked]) -> Decision:
        table = tabulate([label.item for label in labels], self.criterion.scale)
        anytime = self.policy.model_copy(update={"looks": "any", "human_labels": "required"})
        return decide(self.criterion.id, table, anytime)

    def _fell(self, finding: str, alarm: Alarm, level: Level | None) -> SpotCheckFinding:
        releases = {r.release for r in self.records if r.checked and r.at < alarm.first.at}
        before = releases - {x.record.release for x in self._labels if x.at >= alarm.first.at}
        return self._finding(
            finding,
            alarm.last,
            level=level,
            rates=[alarm.check.name],
            before=sorted(before) if finding == "withdrawn" else (),
            reason=Note("fell_in_spot_checks", check=alarm.check, since=alarm.first.at),
        )

    def _finding(self, finding: str, last: Checked, **details: object) -> SpotCheckFinding:
        id, certificate = self.criterion.id, self.certificate
        return SpotCheckFinding.model_validate(
            {
                # A showing lasts from its labels' time, however late a merge brings them together.
                "at": last.at if finding == "shown" else datetime.now(UTC),
                "finding": finding,
                "criterion": id,
                "wording": certificate.wording_hash(id),
                "judge": certificate.name,
                "judge_hash": watched_hash(certificate),
                "release": last.record.release,
                **details,
            }
        )

    def _labels_since(self, *findings: SpotCheckFinding) -> list[Checked]:
        """The judge's labels that came after these findings, and after any withdrawal."""
        earlier = [*findings, *withdrawals(self.findings, self.criterion)]
        last = max((finding.at for finding in earlier), default=None)
        return [label for label in self._labels if not last or label.at > last]

    @cached_property
    def _labels(self) -> list[Checked]:
        every = each_once(self.records, self.certificate.wording_hash(self.criterion.id))
        own = watched_hash(self.certificate)
        return [label for label in every if label.record.judge_hash == own]

    @cached_property
    def _own(self) -> list[SpotCheckFinding]:
        return [f for f in self.findings if f.is_about(self.certificate, self.criterion.id)]

    @property
    def _lowerings(self) -> list[SpotCheckFinding]:
        return [finding for finding in self._own if finding.finding == "lowered"]

    @cached_property
    def _level(self) -> Level | None:
        return cover_of(self.findings, self.certificate, self.criterion.id, gains=True).level
