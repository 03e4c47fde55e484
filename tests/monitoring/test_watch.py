"""Labels from spot checks withdraw, lower, renew and raise a certificate."""

import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import time_machine
from support.monitoring import CATCHES_ALL, certified, day, traffic
from support.projects import RIGHT
from support.spot_checks import filled, release, truth

import axcal


def cover(shop, **options):
    return axcal.verify(shop, **options).criteria["grounded"]


def later(days):
    return time_machine.travel(datetime.now(UTC) + timedelta(days=days))


def blind_day(shop, number=1, **more):
    return day(shop, number, 120, good=60, unseen=60, **more)


@pytest.fixture(scope="module")
def _withdrawn(tmp_path_factory):
    shop = certified(tmp_path_factory.mktemp("withdrawn") / "shop")
    shop.result = blind_day(shop, named=False, options={"min_pass_rate": 0.3})
    shutil.copytree(shop, shop.folder.with_name("as-it-was"))
    return shop, dict(shop.config)


@pytest.fixture
def withdrawn(_withdrawn):
    shop, config = _withdrawn
    shutil.rmtree(shop)
    shutil.copytree(shop.folder.with_name("as-it-was"), shop)
    shop.config = dict(config)
    return shop


def test_missed_defects_withdraw_it_in_every_checkout(withdrawn, tmp_path):
    assert "withdrew the certificate of mine" in withdrawn.result.notes[0]
    shutil.copytree(withdrawn, tmp_path / "clone", ignore=shutil.ignore_patterns(".axcal"))
    [problem] = axcal.verify(tmp_path / "clone").problems
    assert "as mine fell short on grounded: TPR on spot checks was 0.00" in problem
    assert [alarm.criterion for alarm in axcal.monitor(tmp_path / "clone").alarms] == ["grounded"]


def test_only_the_release_that_withdrew_it_is_still_decided(withdrawn):
    assert withdrawn.result.criteria["grounded"].gate.result == "pass"
    same, calls = withdrawn.folder / "day1.jsonl", len(withdrawn.seen())
    assert axcal.grade(same, withdrawn, min_pass_rate=0.3).exit_code == 0
    assert axcal.grade(same, withdrawn, min_pass_rate=0.8).exit_code == 1
    for items, options in ((same, {"judge_only": True}), (traffic(withdrawn, 2), {})):
        with pytest.raises(axcal.NotCertifiedError, match="on spot checks"):
            axcal.grade(items, withdrawn, min_pass_rate=0.3, **options)
    assert len(withdrawn.seen()) == calls
    last = withdrawn.items("last.jsonl", release(120, start=2000))
    assert axcal.compare(last, withdrawn, new=same, no_worse=True).exit_code == 3
    with pytest.raises(axcal.NotCertifiedError, match="on spot checks"):
        axcal.compare(same, withdrawn, new=last, no_worse=True)


@pytest.mark.parametrize(
    ("body", "fresh"), [(RIGHT, False), (RIGHT, True), (f"x = 1\n{RIGHT}", False)]
)
def test_the_old_labels_bring_back_neither_the_judge_nor_an_edit(withdrawn, body, fresh):
    withdrawn.judge("mine", body)
    result = axcal.certify(withdrawn, quiet=True, fresh=fresh)
    assert result.status == "rejected"
    assert "TPR on spot checks" in result.judges["mine"].criteria["grounded"].reasons[0]
    assert not axcal.verify(withdrawn)


def test_new_words_for_the_criterion_do_not_undo_it(withdrawn):
    withdrawn.edit("rubric.yaml", "Every claim", "Each claim")
    assert axcal.certify(withdrawn, quiet=True).status == "inconclusive"


def test_a_better_judge_takes_over_with_no_new_label_and_the_trend_runs_on(withdrawn):
    assert axcal.grade(withdrawn.folder / "day1.jsonl", withdrawn, name="day 1")
    withdrawn.set(judges={"new": withdrawn.judge("new", CATCHES_ALL)})
    assert axcal.certify(withdrawn, quiet=True)
    day(withdrawn, 2, good=20, unseen=20)
    result = axcal.monitor(withdrawn)
    assert result.alarms == []
    runs = [run.criteria["grounded"] for run in result.runs]
    assert [(run.judge, run.totals.corrected_pass_rate.value, run.average) for run in runs] == [
        ("mine", 0.5, 0.5),
        ("new", 0.5, 0.5),
    ]


def test_tuning_sees_only_the_open_share_of_the_drawn_items(withdrawn):
    missed = axcal.calibrate(withdrawn).judges["mine"].disagreements
    assert 8 <= len(missed) <= 30
    withdrawn.set(judges={"new": withdrawn.judge("new", CATCHES_ALL)})
    checks = axcal.certify(withdrawn, quiet=True).judges["new"].checks
    [sealed] = [c.n for c in checks if (c.name, c.evidence) == ("tpr", "spot_checks")]
    assert sealed + len(missed) == 60


@pytest.mark.slow
def test_another_certified_judge_must_answer_for_the_fall_too(tmp_path):
    shop = certified(tmp_path)
    shop.set(judges=shop.config["judges"] | {"other": shop.judge("other", CATCHES_ALL)})
    assert axcal.certify(shop, quiet=True)
    blind_day(shop, options={"judge": "mine"})
    assert not axcal.verify(shop)
    assert axcal.certify(shop, quiet=True)
    assert cover(shop).judge == "other"


@pytest.mark.slow
def test_months_of_easy_labels_do_not_carry_a_judge_that_is_blind_to_what_is_new(tmp_path):
    shop = certified(tmp_path, policy={"level": "basic"})
    day(shop, 1, 400, good=100, bad=300)
    day(shop, 2, 30, good=15, unseen=15)
    assert not axcal.verify(shop)
    shop.judge("mine", f"x = 1\n{RIGHT}")
    result = axcal.certify(shop, quiet=True)
    assert result.status == "inconclusive"
    assert result.judges["mine"].criteria["grounded"].reasons[0].code == "short_since_the_fall"


def test_each_label_counts_once_and_only_if_it_was_drawn(tmp_path):
    shop = certified(tmp_path)
    items = traffic(shop, 1, good=10, unseen=4)
    sheet = filled(shop, items)
    for name in "abc":
        axcal.grade(items, shop, labels=sheet, name=name)
    picked = [item | {"labels": {"grounded": truth(item)}} for item in release(0, unseen=50)]
    axcal.grade(picked, shop, name="picked")
    assert axcal.verify(shop)
    day(shop, 2, good=10, unseen=5)
    assert not axcal.verify(shop)


def test_good_labels_void_nothing_and_renew_it(tmp_path):
    shop = certified(tmp_path)
    issued, file = cover(shop), shop.certificate()
    with later(60):
        day(shop, 1, 10, good=8, bad=2)
        assert cover(shop) == issued
        day(shop, 2, 80, good=40, bad=40)
    with later(120):
        assert (cover(shop).level, shop.certificate()) == ("strict", file)
        renewed = cover(shop).expires
        assert axcal.history(shop).certificates[0].expires == renewed
        assert renewed.isoformat() in Path(axcal.write_report(shop).report).read_text("utf-8")
        day(shop, 3, 10, good=8, bad=2)  # Too few to show it once more.
    with later(151):
        assert "expired" in axcal.verify(shop).problems[0]


@pytest.mark.slow
def test_labels_add_up_to_a_higher_level_that_a_new_judge_can_take_over(tmp_path):
    shop = certified(tmp_path, 14, 14, policy={"level": "basic"})
    levels = [cover(shop).level]
    for number in range(3):
        day(shop, number, 60, good=30, bad=30)
        levels.append(cover(shop).level)
    assert levels == ["basic", "standard", "strict", "strict"]
    shop = certified(tmp_path / "second", 30, 30, policy={"level": "basic"})
    day(shop, 0, 240, good=120, bad=120)
    shop.set(judges={"new": shop.judge("new", CATCHES_ALL)})
    assert axcal.certify(shop, quiet=True).level == "strict"


@pytest.mark.slow
def test_labels_after_an_item_that_was_passed_over_renew_nothing(tmp_path):
    shop = certified(tmp_path)
    issued, items = cover(shop), traffic(shop, 1, good=50, bad=50)
    sheet = filled(shop, items, size=100)
    text = sheet.read_text("utf-8").splitlines()
    sheet.write_text("\n".join([text[0], *text[2:]]), "utf-8")
    with later(30):
        axcal.grade(items, shop, labels=sheet)
        assert cover(shop) == issued


@pytest.mark.slow
def test_a_judge_that_keeps_its_policy_loses_only_the_level_above(tmp_path):
    shop = certified(tmp_path, policy={"level": "basic"})
    assert cover(shop).level == "strict"
    day(shop, 1, 500, good=100, bad=330, unseen=70)
    assert cover(shop).level in ("basic", "standard")
    assert axcal.monitor(shop).alarms == []
    assert "no longer has the level strict" in axcal.write_report(shop).changes[0]
    again = axcal.certify(shop, quiet=True).judges["mine"].criteria["grounded"]
    assert again.level == cover(shop).level != "strict"
    assert axcal.write_report(shop).changes == []


@pytest.mark.slow
def test_a_signed_certificate_gains_nothing_that_no_key_has_signed(tmp_path):
    from cryptography.hazmat.primitives import serialization as forms
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    shop, key = certified(tmp_path, 14, 14, policy={"level": "basic"}), Ed25519PrivateKey.generate()
    private = key.private_bytes(forms.Encoding.PEM, forms.PrivateFormat.PKCS8, forms.NoEncryption())
    public = key.public_key().public_bytes(
        forms.Encoding.PEM, forms.PublicFormat.SubjectPublicKeyInfo
    )
    assert axcal.certify(shop, quiet=True, sign=shop.write("key.pem", private.decode()))
    day(shop, 1, 60, good=30, bad=30)
    trusted = cover(shop, trust=shop.write("public.pem", public.decode()))
    assert (cover(shop).level, trusted.level) == ("standard", "basic")


@pytest.mark.slow
def test_a_comparison_s_labels_watch_the_judge_too(tmp_path):
    shop = certified(tmp_path)
    old, new = release(60), release(20, unseen=40)
    result = axcal.compare(old, shop, new=new, labels=filled(shop, old, new), no_worse=True)
    assert result.exit_code == 1
    assert not axcal.verify(shop)


@pytest.mark.slow
def test_a_judge_that_does_not_grade_by_default_is_watched_too(tmp_path):
    shop = certified(tmp_path)
    shop.set(judges=shop.config["judges"] | {"other": shop.judge("other", f"x = 1\n{RIGHT}")})
    assert axcal.certify(shop, quiet=True)
    assert cover(shop).judge == "mine"
    blind_day(shop, options={"judge": "other"})
    assert [alarm.judge for alarm in axcal.monitor(shop).alarms] == ["other"]


@pytest.mark.slow
def test_a_sheet_is_kept_while_no_judge_grades_and_then_raises_no_level(tmp_path):
    shop = certified(tmp_path, policy={"level": "basic"})
    day(shop, 1, 20, good=10, unseen=10)
    shop.judge("mine", CATCHES_ALL)
    assert axcal.certify(shop, quiet=True).status == "inconclusive"
    items = traffic(shop, 2, good=60, unseen=60)
    with pytest.raises(axcal.NotCertifiedError, match="axcal calibrate"):
        axcal.grade(items, shop, labels=filled(shop, items, size=120))
    assert axcal.certify(shop, quiet=True)
    # The judge may have been tuned on the open ones.
    axcal.grade(items, shop)
    assert [found.finding for found in axcal.monitor(shop).findings] == ["withdrawn"]


def test_a_spot_check_of_the_projects_open_items_renews_nothing(tmp_path):
    shop = certified(tmp_path)
    items = release(40, 40, start=0)
    axcal.grade(items, shop, labels=filled(shop, items, size=80))
    assert axcal.monitor(shop).findings == []


def test_a_judge_that_could_not_run_at_all_is_not_withdrawn(tmp_path, monkeypatch):
    shop = certified(tmp_path, body=f'assert not os.environ.get("DOWN")\n{RIGHT}')
    monkeypatch.setenv("DOWN", "1")
    assert day(shop, 1, 15, good=8, bad=7).exit_code == 2
    assert axcal.verify(shop)
