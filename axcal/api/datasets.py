"""`axcal datasets`."""

from os import PathLike
from pathlib import Path

from axcal.formats.datasets.cards import card_names, convert, read_card
from axcal.report.results.files import DatasetListResult, DatasetResult


def load_dataset(
    name: str,
    *,
    source: str | PathLike[str] | None = None,
    output: str | PathLike[str] | None = None,
    project: str | PathLike[str] | None = None,
) -> DatasetResult:
    """Fetch a public data set, check it against its card, and convert it.

    Args:
        name: One of the sets that `datasets` lists.
        source: A local copy, in place of a download: the set's folder, its parent, or a clone.
        output: The converted file; by default in the cache.
        project: A folder to lay out for `certify`, in place of `output`.

    Raises:
        InputError: A file cannot be had, fails its checksum, or would replace one that differs.
    """
    card = read_card(name)
    copy, file, folder = (Path(p).expanduser() if p else None for p in (source, output, project))
    return DatasetResult(card, *convert(card, copy, file, folder), folder)


def datasets() -> DatasetListResult:
    """List the public data sets, with the licence and credit of each. Needs no network."""
    return DatasetListResult([read_card(name) for name in card_names()])
