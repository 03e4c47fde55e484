"""`axcal import`."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

from axcal.formats.exports.gather import Gathered
from axcal.formats.exports.output import tabulate, write_import
from axcal.report.results.files import ImportResult


def import_items(
    files: str | PathLike[str] | Sequence[str | PathLike[str]],
    *,
    output: str | PathLike[str] | None = None,
    fail: str | Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    criteria: Mapping[str, str] | None = None,
    overwrite: bool = False,
    by_turn: bool = False,
) -> ImportResult:
    """Read traces, or the export of a labelling or evaluation tool.

    A machine's verdicts are kept apart from people's labels, and never become them.

    Args:
        files: Which tool wrote each is told from its content.
        output: A folder, or the items file, beside which the others go. None writes nothing.
        fail: What fails, where the tool does not say: `VALUE`, `CRITERION=VALUE` or `toxicity>0.5`.
        columns: The key of an item's field, such as `{"response": "summary"}`.
        criteria: The rubric's id for each of the tool's own names.
        overwrite: Replace the files of an earlier import.
        by_turn: Make an item of each turn of a conversation.

    Raises:
        InputError: No row can be read, an option fits nothing, or an output exists.
    """
    paths = list(dict.fromkeys(map(Path, [files] if isinstance(files, str | PathLike) else files)))
    rules = [str(rule) for rule in (fail if isinstance(fail, list | tuple) else [fail])]
    found = Gathered(columns or {}, criteria or {})
    found.read(paths, by_turn=by_turn)
    imported = tabulate(found, rules)
    written = write_import(imported, Path(output), paths, overwrite=overwrite) if output else {}
    return ImportResult(**vars(imported), files=written)
