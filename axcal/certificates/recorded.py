"""What a certificate binds of a judge that runs elsewhere: its verdicts on the certified items.

Rows for other items can come and go. The certificate has hashes of the ids, so it is rechecked
where the data is absent too.
"""

from collections.abc import Iterable, Iterator

from axcal.certificates.certificate import Certificate
from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.notes import Note
from axcal.core.text import shorten
from axcal.judges.base import Judge


def bind_rows(judge: Judge, items: Iterable[Item]) -> dict[str, tuple[str, str]]:
    """By the hash of each item's id: the hashes of its text and of its recorded verdicts."""
    if not judge.sees_ids:
        return {}
    rows, items = judge.recorded_rows(), (item.whole or item for item in items)
    bound = {_hash(item.id): (_hash(item.texts()), _hash(rows.get(item.id))) for item in items}
    return dict(sorted(bound.items()))


def changed_rows(certificate: Certificate, judge: Judge) -> Iterator[Note]:
    if not certificate.recorded:
        return
    now = {_hash(id): rows for id, rows in judge.recorded_rows().items()}
    changed = [id for id, (_, rows) in certificate.recorded.items() if _hash(now.get(id)) != rows]
    if changed:
        yield Note("recorded_verdicts_changed", count=len(changed))


def refuse_other_text(certificate: Certificate, item: Item, *, known: bool) -> None:
    """Raise InputError for an item that would get the verdict recorded for other text.

    `known` says that an earlier run took that verdict for another response.
    """
    bound = certificate.recorded.get(_hash(item.id)) if certificate.recorded else None
    if known or (bound and bound[0] != _hash(item.texts())):
        raise InputError(
            f"judge {certificate.name!r} looks verdicts up by id, and the id {shorten(item.id)!r} "
            f"named other text when it was {'last graded' if known else 'certified'}; give new "
            "responses new ids, and add their verdicts to its table"
        )


def _hash(value: object) -> str:
    return digest(value)[:12]
