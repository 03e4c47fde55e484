"""The items that spot checks drew, split into open and sealed like a project's own."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np

from axcal.certification.account import OPEN_SHARE, Account
from axcal.certification.cases import build_suite
from axcal.certification.judge_run import JudgeRun, new_judge_run
from axcal.core.items import Item
from axcal.core.rubric import criterion_of
from axcal.core.verdicts import Truth
from axcal.decision.decide import Decision, Terms, decide
from axcal.decision.spot_checks import SpotCheckEvidence, weigh_spot_checks
from axcal.project.data import Data, Sample, hash_fraction
from axcal.project.entries import items_by_entry
from axcal.project.loading import Project
from axcal.project.spot_checks.stored import DrawnLabel, items_of, read_spot_checks
from axcal.project.spot_checks.truths import truths_by_text

MOST_ITEMS = 1000
"""On each side, so that a year of spot checks does not make a new judge costly."""


@dataclass(frozen=True, kw_only=True)
class Fall:
    """What spot checks have found on a criterion, under whichever judge.

    Attributes:
        at: When they last withdrew a certificate.
        rates: The names of the checks that fell.
        before: The releases that were checked before the latest fall began.
    """

    at: datetime | None = None
    rates: tuple[str, ...] = ()
    before: frozenset[str] = frozenset()


@dataclass(frozen=True, kw_only=True)
class DrawnItems:
    """The labelled items on each side. `releases` has those of each item, by its fingerprint.

    `renamed` are the releases whose ids a later one has given to other text.
    """

    open: list[Item] = field(default_factory=list)
    sealed: list[Item] = field(default_factory=list)
    releases: dict[str, set[str]] = field(default_factory=dict)
    renamed: set[str] = field(default_factory=set)

    def came_after(self, item: Item, before: Collection[str]) -> bool:
        return not self.releases[(item.whole or item).fingerprint()].issubset(before)


def drawn_items(project: Project, shown: Collection[str] = ()) -> DrawnItems:
    """The latest come first. `shown` are the groups that are open among the project's own items."""
    drawn = read_spot_checks(project)
    drawn.sort(key=lambda x: -x.label.at.timestamp() if x.label.at else 0)
    labels: dict[str, dict[str, Truth]] = defaultdict(dict)
    for (text, question), truth in truths_by_text(project, [x.label for x in drawn]).items():
        passed_over = truth == "skip" and not project.rubric[criterion_of(question)].skipped
        labels[text] |= {question: truth} if truth and not passed_over else {}
    releases = defaultdict(set)
    for x in drawn:
        releases[x.text].add(x.release)
    items, found = items_of(drawn), DrawnItems(renamed=_renamed(drawn))
    share = project.config.tuning if isinstance(project.config.tuning, float) else OPEN_SHARE
    for text, row in {x.text: x.row for x in drawn if labels[x.text]}.items():
        item = replace(items[text], id=row["id"], labels=labels[text])
        is_open = item.group in shown or hash_fraction(item.group, "tuning") < share
        parts = items_by_entry(project.rubric, [item])
        (found.open if is_open else found.sealed).extend(part for part in parts if part.labels)
        found.releases[item.fingerprint()] = releases[text]
    return found


def _renamed(drawn: Iterable[DrawnLabel]) -> set[str]:
    in_order = sorted(drawn, key=lambda x: x.kept)
    latest = {x.row["id"]: x for x in in_order}
    return {
        x.release
        for x in in_order
        if (now := latest[x.row["id"]]).release != x.release and now.text != x.text
    }


def drawn_beside(account: Account) -> DrawnItems:
    """An item of a group that is open in the project is open here too."""
    set_apart = {item.group for item in account.data.set_apart.real}
    return drawn_items(account.project, account.open_groups | set_apart)


def with_open_spot_checks(account: Account) -> Data:
    """The account's split, with the open items of spot checks among those to tune on."""
    data, drawn = account.split, drawn_beside(account).open[:MOST_ITEMS]
    known = {item.fingerprint() for item in (*data.tuning.real, *data.certification.real)}
    new = [item for item in drawn if item.fingerprint() not in known]
    return replace(data, tuning=replace(data.tuning, labelled=[*data.tuning.labelled, *new]))


class SpotCheckRun:
    """One judge's calls on the sealed items. `falls` are by criterion."""

    def __init__(self, account: Account, name: str, drawn: DrawnItems, falls: Mapping[str, Fall]):
        project, judge = account.project, account.project.judges[name]
        self._drawn, self._falls = drawn, falls
        learned, rows = judge.learned_from(), judge.recorded_rows()
        # Another tool may not have judged them all, which is no fault unless they show a fall.
        items = [
            item
            for item in drawn.sealed
            if not learned & item.hashes()
            if not judge.sees_ids or drawn.came_after(item, drawn.renamed)
            if not judge.sees_ids or (item.whole or item).id in rows or self._is_recent(item, falls)
        ]
        items.sort(key=lambda item: not self._is_recent(item, falls))
        once = replace(project, config=project.config.model_copy(update={"repeats": 1}))
        suite = build_suite(once, Sample(labelled=items[:MOST_ITEMS]), [])
        self.run: JudgeRun = new_judge_run(once, name, suite)

    def evidence(self, id: str, decision: Decision) -> SpotCheckEvidence:
        """`decision` is the one on the project's own labels."""
        policy, certified, share = decision.thresholds, decision.checks, decision.terms.share
        table, items = self.run.observations(id), self.run.suite.items
        fall = self._falls.get(id, Fall())
        recent = np.array([self._is_recent(items[item], [id]) for item in table.item], bool)
        found = weigh_spot_checks(
            id, table, policy, fallen=fall.rates, since_the_fall=recent, certified=certified
        )
        if not table.has_both_classes("human") or decision.basis != "human":
            return found
        anytime = policy.model_copy(update={"looks": "any"})
        terms = Terms(share=share, levels=found.levels)
        return replace(found, level=decide(id, table, anytime, terms=terms).level)

    def _is_recent(self, item: Item, criteria: Collection[str]) -> bool:
        falls = (self._falls[id] for id in criteria if id in self._falls)
        return any(self._drawn.came_after(item, fall.before) for fall in falls)
