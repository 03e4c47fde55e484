"""`axcal certify`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

from axcal.certificates.certifying import Certification, cost_of_unsealing
from axcal.certificates.signing import signer
from axcal.certificates.summary import summarise_run
from axcal.certification.mistakes.slicing import check_columns
from axcal.core.text import several
from axcal.formats.tables.reading import TableSource
from axcal.generation.authoring import Authoring
from axcal.generation.variants import notes_on_recipes
from axcal.linting.measured import measured_findings
from axcal.linting.static import lint_before_certifying
from axcal.project.loading import ConfigSource, load_project
from axcal.report.recording import write_record
from axcal.report.results.certify import CertifyResult
from axcal.report.terminal.certification import (
    announce,
    announce_authoring,
    confirm_unsealing,
)


def certify(
    config: ConfigSource = ".",
    *,
    judge: str | None = None,
    by: str | Sequence[str] | None = None,
    dry_run: bool = False,
    fresh: bool = False,
    unseal: bool = False,
    quiet: bool = False,
    sign: str | PathLike[str] | None = None,
    max_calls: int | None = None,
    max_cost: float | None = None,
    good: TableSource | None = None,
    labelled: TableSource | None = None,
    labels: TableSource | None = None,
    tuning: TableSource | None = None,
) -> CertifyResult:
    """Measure each judge, decide, and write a certificate for each that earns one.

    A rejection is a result. The run is recorded for `write_report`, and drawn in `reports/`.
    With `agent` or `modes` in the config, its writer first makes what is missing.

    Args:
        config: `axcal.yaml`, its folder, or a mapping of the same keys.
        judge: Only this judge, and its criteria.
        by: Columns of the items. Give TPR and TNR for each of their values.
        dry_run: Count the calls, and the misses that each check allows; make no call.
        fresh: Ask again for verdicts that are stored.
        unseal: Show the verdict on every item. That opens them all, so a judge that is changed
            afterwards needs new labels.
        quiet: Do not tell those counts on stderr first.
        sign: The file of an Ed25519 private key.
        max_calls: Stop after this many calls, retries included.
        max_cost: Stop before spending more US dollars.
        good: A table or a path in place of the config's `good`.
        labelled: The same for `labelled`.
        labels: The same for `labels`.
        tuning: The same for `tuning`.

    Raises:
        InputError: For bad input.
        RunStoppedError: After an outage, or at a cap.
    """
    project = load_project(config, good=good, labelled=labelled, labels=labels, tuning=tuning)
    names, criteria = project.select(judge)
    signature, ids = signer(Path(sign)) if sign else None, [c.id for c in criteria]
    lint = lint_before_certifying(project, ids)
    runner = project.runner(max_calls, max_cost, quiet=quiet)
    plan = partial(Certification, names=names, runner=runner, fresh=fresh, unseal=unseal)
    own_notes, authored = notes_on_recipes(project, stored=True), None
    if project.config.agent or project.config.modes:
        authoring = Authoring(project)
        if dry_run:
            project, authored = authoring.preview, authoring.forecast
        else:
            if authoring.forecast.models:
                preview = plan(authoring.preview)
                authoring.prepare(names)
                if not quiet:
                    announce_authoring(authoring.forecast, preview)
            authored = authoring.write(runner)
            own_notes += authored.notes
    certification = plan(project)
    evaluation, forecasts = certification.evaluation, certification.forecasts
    check_columns("--by", several(by), evaluation.data.pool or evaluation.data.certification.real)
    cost = [cost_of_unsealing(evaluation.account)] if unseal else []
    if dry_run:
        notes = [*cost, *certification.notes, *evaluation.warnings, *evaluation.notes]
        notes += own_notes
        return CertifyResult(forecasts=forecasts, notes=notes, lint=lint, authored=authored)
    for note in cost:
        confirm_unsealing(note)
    to_call = [name for name in names if forecasts[name].spend.calls]
    for name in to_call:
        project.judges[name].prepare()
    if to_call and not quiet:
        announce(certification, lint)
    issuer = certification.run(signature)
    measured = [
        finding
        for finding in measured_findings(evaluation, issuer.shown)
        if finding.criterion in ids
    ]
    lint = replace(lint, findings=measured + lint.findings)
    notes = [*cost, *certification.notes, *own_notes]
    summary = summarise_run(issuer, ids, lint, notes, several(by))
    record, report = write_record(issuer, summary)
    return CertifyResult(
        **vars(summary),
        authored=authored,
        forecasts=forecasts,
        report=str(report) if report else None,
        _summary=summary,
        _record=record,
        _shown=issuer.shown,
    )
