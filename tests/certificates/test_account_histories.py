"""Whatever a team opens, edits and renews, in any order, the two rules hold."""

import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule
from support.gate import project, shops
from support.projects import RUBRIC

import axcal
from axcal.decision.levels import reaches

JUDGE = """\
# Version {}.
slips = item.response.split()[1] == os.environ.get("SLIP")
return "fail" if "never" in item.response and not slips else "pass"
"""


class Team(RuleBasedStateMachine):
    """It knows from outside what was shown, and which of that may have shaped the judge."""

    def __init__(self):
        super().__init__()
        self.root, self.count, self.edits, self.prefix = Path(tempfile.mkdtemp()), 60, 0, "s"
        self.shop = project(self.root, shops(60), JUDGE.format(0), policy={"level": "basic"})
        self.shown, self.shaped, self.risks, self.held = set(), set(), {}, None
        self.unsealed = False

    def teardown(self):
        shutil.rmtree(self.root)

    @initialize()
    def start(self):
        self.certify(fresh=False, unseal=False)

    @rule(fresh=st.booleans(), unseal=st.sampled_from([False] * 5 + [True]))
    def certify_again(self, fresh, unseal):
        self.certify(fresh, unseal)

    def certify(self, fresh, unseal):
        result = axcal.certify(self.root, quiet=True, fresh=fresh, unseal=unseal)
        own = result.judges["mine"].criteria["grounded"]
        assert self.shown <= set(result.items.response)
        self.shown, self.unsealed = set(result.items.response), self.unsealed or unseal
        if own.attempt.number:
            assert result.judges["mine"].checks[2].n <= self.count - len(self.shaped)
            assert self.risks.setdefault(own.attempt.number, own.attempt.risk) == own.attempt.risk
        if result.status == "certified" and not self.held:
            self.held = own
        assert bool(axcal.verify(self.root, min_level="basic")) == bool(self.held)
        return own

    @precondition(lambda self: self.held)
    @rule(slip=st.sampled_from(["", "1", "3"]))
    def renew(self, slip):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SLIP", slip)
            own = self.certify(fresh=True, unseal=False)
        assert own.attempt.number == self.held.attempt.number
        assert not own.level or reaches(self.held.level, own.level)

    @rule()
    def calibrate(self):
        self.shown |= set(axcal.calibrate(self.root).items.response)

    @rule(what=st.sampled_from(["judge", "rubric"]))
    def edit(self, what):
        self.edits, self.shaped, self.held = self.edits + 1, set(self.shown), None
        if what == "judge":
            self.shop.judge("mine", JUDGE.format(self.edits))
        else:
            self.shop.write("rubric.yaml", RUBRIC.replace("Every", "Every" + " one" * self.edits))
        self._attempt_again()

    @rule(new_ids=st.booleans())
    def add_labels(self, new_ids):
        self.count, self.held = self.count + 20, None
        self.prefix += "x" * new_ids
        rows = (row | {"id": f"{self.prefix}{n}"} for n, row in enumerate(shops(self.count)))
        self.shop.items("labelled.jsonl", rows)
        self._attempt_again()

    def _attempt_again(self):
        """A change takes the next share, unless unsealing has taken all the used labels away."""
        last = max(self.risks)
        own = self.certify(fresh=False, unseal=False)
        if not self.unsealed:
            assert own.attempt.number == last + 1
        assert sum(self.risks.values()) <= 0.05 + 1e-9


TestTeam = pytest.mark.slow(Team.TestCase)
TestTeam.settings = settings(
    settings.default,
    max_examples=5,
    stateful_step_count=6,
    phases=[Phase.generate],
    report_multiple_bugs=False,
)
