"""`axcal verify`."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Literal

from axcal.certificates.gate import Requirements, check_gate
from axcal.core.policy import Level
from axcal.core.text import several
from axcal.formats.tables.reading import TableSource
from axcal.project.loading import ConfigSource, load_project
from axcal.report.results.certificates import VerifyResult


def verify(
    config: ConfigSource = ".",
    *,
    judge: str | None = None,
    require: Literal["provisional", "certified"] = "certified",
    require_data: bool = False,
    trust: Sequence[str | PathLike[str]] | str | PathLike[str] = (),
    min_level: Level | None = None,
    allow_unlevelled: bool = False,
    good: TableSource | None = None,
    labelled: TableSource | None = None,
    labels: TableSource | None = None,
    tuning: TableSource | None = None,
) -> VerifyResult:
    """Check, offline, that a valid certificate covers every criterion as things are now.

    The result is true when one does.

    Args:
        config: `axcal.yaml`, its folder, or a mapping of the same keys.
        judge: Only this judge, and its criteria.
        require: The least status that will do.
        require_data: Fail when the data is not here to recheck.
        trust: Files of Ed25519 public keys, one of which must have signed each certificate.
        min_level: A floor that the config cannot lower.
        allow_unlevelled: Let a certificate on examples or a program's labels meet that floor.
        good: A table or a path in place of the config's `good`.
        labelled: The same for `labelled`.
        labels: The same for `labels`.
        tuning: The same for `tuning`.
    """
    project = load_project(config, good=good, labelled=labelled, labels=labels, tuning=tuning)
    required = Requirements(
        status=require,
        data=require_data,
        trust=[Path(key) for key in several(trust)],
        min_level=min_level,
        allow_unlevelled=allow_unlevelled,
    )
    return VerifyResult.of(check_gate(project, judge, required), required)
