"""Days of traffic, each graded with a scripted rater's spot check."""

from support.projects import Shop, rows
from support.spot_checks import filled, release

import axcal

CATCHES_ALL = 'return "fail" if "wrong" in item.response or "seldom" in item.response else "pass"'


def certified(folder, good=40, bad=40, **config):
    shop = Shop(folder, rows(good, bad), repeats=1, **config)
    assert axcal.certify(shop, quiet=True)
    return shop


def traffic(shop, number, good=40, bad=0, unseen=0):
    return shop.items(f"day{number}.jsonl", release(good, bad, unseen, start=1000 * (number + 1)))


def day(shop, number, size=40, *, named=True, options=None, **kinds):
    """Grade a day's items with `size` drawn labels."""
    items = traffic(shop, number, **kinds)
    name = f"day {number}" if named else None
    sheet = filled(shop, items, size=size)
    return axcal.grade(items, shop, labels=sheet, name=name, **(options or {}))
