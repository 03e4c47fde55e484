"""Releases without labels, and a scripted rater who fills in a spot check's sheet."""

import shutil
from itertools import count

from support.projects import rows

import axcal
from axcal.formats.tables.reading import read_table, write_table

_SHEETS = count()


def release(good, bad=0, unseen=0, start=500, **fields):
    """The judges of these tests miss the `unseen` defects, which people fail."""
    items = [item | {"labels": None} | fields for item in rows(good + unseen, bad, start)]
    for item in items[good : good + unseen]:
        item["response"] += " It seldom does."
    return items


def truth(row):
    if "Hello" in row["response"]:
        return "skip"
    return "fail" if "wrong" in row["response"] or "seldom" in row["response"] else "pass"


def drawn(shop, *releases, size=60, suffix="csv", **options):
    """The sheet's path, and its rows."""
    sheet = shop.folder / f"sheet-{next(_SHEETS)}.{suffix}"
    axcal.label(config=shop, spot_check=list(releases), size=size, output=sheet, **options)
    return sheet, [row for _, row in read_table(sheet)]


def filled(shop, *releases, rate=truth, rater="A", **options):
    """The path of a sheet with `rate(row)` in each row."""
    sheet, found = drawn(shop, *releases, **options)
    write_table(sheet, [row | {"label": rate(row), "rater": rater} for row in found])
    return sheet


def forget_spot_checks(shop, folders=("spot-checks", "monitoring")):
    """Put a shared project back as it was certified."""
    for folder in folders:
        shutil.rmtree(shop.folder / folder, ignore_errors=True)
    ledger = shop.folder / "certificates" / "ledger.jsonl"
    lines = ledger.read_text("utf-8").splitlines(keepends=True)
    ledger.write_text("".join(x for x in lines if '"spot_check"' not in x), "utf-8")
    return shop
