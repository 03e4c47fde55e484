"""Which stored verdicts may count, across checkouts, merges and clocks."""

import json
import shutil
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import time_machine
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from support.gate import Hosted, copy, merge_ledgers, project, pull, said, shops
from support.projects import RUBRIC

import axcal

FORMAT_1_FIELDS = "at event judge identity pair statuses setup result sketch"


@pytest.fixture
def server():
    with Hosted() as hosted:
        yield hosted


@pytest.fixture
def shop(tmp_path, server):
    return project(tmp_path / "a", shops(40), judges={"j": server.settings})


def certify(shop, **options):
    return axcal.certify(shop.folder, quiet=True, **options)


@pytest.mark.slow
@pytest.mark.parametrize("edit", [None, ('version: "1"', 'version: "2"')])
def test_an_old_store_does_not_overturn_a_rejection(shop, server, tmp_path, edit):
    assert certify(shop).status == "certified"
    other = copy(shop, tmp_path / "b")
    server.turned_bad = True
    assert certify(shop, fresh=True).status == "rejected"
    pull(other, shop)
    if edit:
        other.edit("rubric.yaml", *edit)
    assert certify(other, dry_run=True).forecasts["j"].spend.calls == 40
    result = certify(other)
    assert (result.status, result.judges["j"].spend.calls) == ("rejected", len(result.items))
    assert certify(other).judges["j"].spend.calls == 0


@pytest.mark.parametrize("fresh", [True, False])
@pytest.mark.slow
def test_a_panel_does_not_bring_a_rejected_members_old_verdicts_back(shop, server, tmp_path, fresh):
    shop.set(judges={"j": server.settings, "k": server.settings | {"params": {"seed": 1}}})
    assert certify(shop).status == "certified"
    other = copy(shop, tmp_path / "b")
    server.turned_bad = True
    if not fresh:
        shop.items("labelled.jsonl", shops(120))
    assert certify(shop, fresh=fresh).status == "rejected"
    pull(other, shop)
    other.set(judges={"both": {"kind": "panel", "members": [*shop.config["judges"].values()]}})
    assert certify(other).status == "rejected"


@pytest.mark.slow
@pytest.mark.parametrize("released", [False, True])
def test_a_rejection_voids_a_later_certificate_on_older_verdicts(shop, server, tmp_path, released):
    certify(shop)
    other = copy(shop, tmp_path / "b")
    server.turned_bad = True
    assert certify(shop, fresh=True).status == "rejected"
    if released:
        path, kept = shop.folder / "certificates" / "ledger.jsonl", FORMAT_1_FIELDS.split()
        entries = [
            e | {"identity": e["judge_hash"], "pair": e["pair_hash"], "result": e["at"]}
            for e in map(json.loads, path.read_text().splitlines())
            if e["event"] == "certify"
        ]
        lines = (json.dumps({key: e.get(key, "") for key in kept}) for e in entries)
        path.write_text("".join(f"{line}\n" for line in lines))
    other.set(seed=7)
    assert certify(other).status == "certified"
    merge_ledgers(other, shop)
    assert "when it was rejected" in axcal.verify(other.folder).problems[0]


def test_another_checkout_does_not_reuse_what_a_fresh_run_replaced(shop, tmp_path):
    certify(shop)
    other = copy(shop, tmp_path / "b")
    certify(shop, fresh=True)
    pull(other, shop)
    assert certify(other).judges["j"].spend.calls == 40


def test_grade_reuses_no_verdict_from_before_a_rejection(shop, server):
    certify(shop)
    server.turned_bad, new = True, [row | {"labels": {}} for row in shops(10, 500)]
    assert set(axcal.grade(new, shop.folder).to_frame().verdict) == {"pass"}
    assert certify(shop, fresh=True).status == "rejected"
    server.turned_bad = False
    assert certify(shop, fresh=True).status == "certified"
    assert set(axcal.grade(new, shop.folder).to_frame().verdict) == {"pass", "fail"}


def test_old_verdicts_can_confirm_a_rejection_but_not_overturn_it(shop, server):
    certify(shop)
    server.turned_bad = True
    shop.items("labelled.jsonl", shops(100))
    assert certify(shop).status == "rejected"
    again = certify(shop)
    assert (again.status, again.judges["j"].spend.calls) == ("rejected", 0)
    shop.items("labelled.jsonl", shops(40))
    back = certify(shop)
    assert (back.status, back.judges["j"].spend.calls) == ("rejected", len(back.items))
    assert "from before its rejection" in said(back)


def test_the_verdicts_that_rejected_a_judge_are_not_paid_for_again(shop, server):
    server.turned_bad = True
    assert (first := certify(shop)).status == "rejected"
    shop.set(policy={"min_tpr": 0, "min_accuracy": 0.1, "min_kappa": 0})
    result = certify(shop)
    assert result.status != "rejected"
    assert result.judges["j"].spend.calls == 40 - first.judges["j"].spend.calls


@pytest.mark.parametrize("change", ["name", "seed"])
def test_a_withdrawal_voids_a_later_certificate_on_older_verdicts(shop, server, tmp_path, change):
    certify(shop)
    other = copy(shop, tmp_path / "b")
    server.turned_bad = True
    assert axcal.drift(shop.folder, size=40).drifted
    other.set(**{"judges": {"k": server.settings}} if change == "name" else {"seed": 7})
    assert certify(other).status == "certified"
    merge_ledgers(other, shop)
    assert "withdrawn" in said(result := axcal.verify(other.folder))
    assert not result


@pytest.mark.slow
@pytest.mark.parametrize(("made", "fresh"), [(8, False), (25, False), (8, True), (30, True)])
def test_an_interrupted_fresh_run_is_finished(shop, server, made, fresh):
    certify(shop)
    server.turned_bad = True
    with pytest.raises(axcal.RunStoppedError):
        certify(shop, fresh=True, max_calls=made)
    result = certify(shop, fresh=fresh)
    assert (result.status, result.judges["j"].spend.calls) == ("rejected", 40 - made)
    assert "was unfinished" in said(result)
    assert certify(shop, fresh=True).judges["j"].spend.reused == 0


def test_a_fresh_run_that_made_no_call_leaves_the_store_in_use(shop):
    certify(shop)
    with pytest.raises(axcal.RunStoppedError):
        certify(shop, fresh=True, max_calls=0)
    assert certify(shop).judges["j"].spend.calls == 0


@pytest.mark.slow
@pytest.mark.parametrize(("days", "fresh"), [(5 * 365, True), (2, False)])
def test_nothing_from_the_future_counts(shop, server, days, fresh):
    ahead = datetime.now(UTC) + timedelta(days=days)
    with time_machine.travel(ahead):
        assert certify(shop).status == "certified"
    result = axcal.verify(shop.folder)
    assert not result
    assert f"issued on {ahead:%Y-%m-%d}" in said(result)
    server.turned_bad = True
    result = certify(shop, fresh=fresh)
    assert (result.status, result.judges["j"].spend.calls) == ("rejected", 40)


class Histories(RuleBasedStateMachine):
    """The judge turns bad once and stays so: all that it can earn rests on older verdicts."""

    def __init__(self):
        super().__init__()
        self.root, self.server = Path(tempfile.mkdtemp()), Hosted().__enter__()
        policy = {"min_tpr": 0.5, "min_tnr": 0.5, "min_accuracy": 0.5, "min_kappa": 0.2}
        first = project(
            self.root / "a", shops(12), judges={"j": self.server.settings}, policy=policy
        )
        assert certify(first).status == "certified"
        self.checkouts, self.knows = [first, copy(first, self.root / "b")], [False, False]

    def teardown(self):
        self.server.__exit__()
        shutil.rmtree(self.root)

    side = st.sampled_from([0, 1])

    @precondition(lambda self: not self.server.turned_bad)
    @rule()
    def turn_bad(self):
        self.server.turned_bad = True

    @rule(side=side, fresh=st.booleans(), cap=st.sampled_from([None, None, 5]), bad=st.booleans())
    def certify(self, side, fresh, cap, bad):
        self.server.turned_bad |= bad
        try:
            result = certify(self.checkouts[side], fresh=fresh, max_calls=cap)
        except axcal.RunStoppedError:
            return
        self.knows[side] |= result.status == "rejected"

    @rule(side=side)
    def drift(self, side):
        if axcal.verify(self.checkouts[side].folder):
            self.knows[side] |= axcal.drift(self.checkouts[side].folder, size=20).drifted

    @rule(side=side, edit=st.sampled_from(["name", "seed", "version", "more", "fewer"]))
    def edit_and_certify(self, side, edit):
        shop = self.checkouts[side]
        if edit == "name":
            shop.set(judges={next(iter(shop.config["judges"])) + "x": self.server.settings})
        elif edit == "seed":
            shop.set(seed=shop.config.get("seed", 0) + 1)
        elif edit == "version":
            shop.write("rubric.yaml", RUBRIC.replace('"1"', '"2"'))
        else:
            shop.items("labelled.jsonl", shops(90 if edit == "more" else 12))
        self.certify(side, fresh=False, cap=None, bad=False)

    @rule(side=side)
    def copy_checkout(self, side):
        folder = self.checkouts[side].folder
        shutil.rmtree(folder)
        self.checkouts[side] = copy(self.checkouts[1 - side], folder)
        self.knows[side] = self.knows[1 - side]

    @rule(side=side)
    def merge(self, side):
        merge_ledgers(self.checkouts[side], self.checkouts[1 - side])
        self.knows[side] |= self.knows[1 - side]

    @invariant()
    def no_checkout_with_the_record_verifies(self):
        for shop, knows in zip(self.checkouts, self.knows, strict=True):
            assert not (knows and axcal.verify(shop.folder))


TestHistories = Histories.TestCase
TestHistories.settings = settings(settings.default, max_examples=12, stateful_step_count=10)
