"""All attempts on one body of labels share one risk, so that each certificate stands alone."""

import errno
import os
import re

import pytest
from support.chat_server import ChatServer, verdicts
from support.gate import NEVER, Hosted, project, said, shops
from support.projects import RUBRIC, check
from support.tuning import items, script, team

import axcal

TWO = RUBRIC + "  - {id: polite, text: The reply is polite}\n"


def certify(shop, **options):
    return axcal.certify(shop.folder, quiet=True, **options)


def taken(result, judge="mine", criterion="grounded"):
    return result.judges[judge].criteria[criterion].attempt


def missing(numbers):
    return NEVER.replace("else", f"and int(item.response.split()[1]) not in {list(numbers)} else")


class Slipping(Hosted):
    """It misses the defects of the shops in `slips`."""

    slips = ()

    def _judge(self, request):
        if int(request.section("response").split()[1]) in self.slips:
            return verdicts(grounded="pass")
        return super()._judge(request)


def test_trying_until_it_passes_gets_ever_wider_bounds(tmp_path):
    shop, risks = project(tmp_path, shops(80), stop_early=False), []
    for version, caught in enumerate([30, 30, 33, 33, 37]):
        shop.judge("mine", f"# {version}\n" + missing(range(1, 80 - 2 * caught, 2)))
        result = certify(shop)
        risks.append(1 - check(result, "tpr")["confidence"])
        assert result.status == "inconclusive"
    assert risks == pytest.approx([0.03, 0.0125, 0.004, 0.0015, 0.0008])


@pytest.mark.slow
def test_once_the_risk_is_spent_it_says_how_many_new_labels_start_again(tmp_path):
    shop, risks = project(tmp_path, shops(60)), []
    for version in range(11):
        shop.judge("mine", f"# {version}\n{NEVER}")
        risks.append(taken(result := certify(shop)).risk)
    assert (sum(risks), risks[-1], result.status) == (pytest.approx(0.05), 0, "inconclusive")
    count = int(re.search(r"label about (\d+) new responses", said(result))[1])
    shop.items("labelled.jsonl", shops(60 + count))
    result = certify(shop)
    assert (result.status, taken(result).risk) == ("certified", 0.03)
    assert check(result, "accuracy")["n"] < count


def test_more_labels_draw_on_the_same_risk_and_plan_knows_it(tmp_path):
    shop = project(tmp_path, shops(60), missing(range(1, 10, 2)))
    first = axcal.plan(shop.folder)
    assert certify(shop).status == "inconclusive"
    second = axcal.plan(shop.folder)
    assert (first.risk, second.risk, second.labels > first.labels) == (0.03, 0.0125, True)
    shop.items("labelled.jsonl", shops(120))
    assert taken(certify(shop)).risk == 0.0125


@pytest.mark.slow
def test_certify_tune_certify_three_renewals_and_a_new_model_all_verify(tmp_path):
    with ChatServer(script) as server:
        shop = team(tmp_path, server, labelled=items(50, 20, 30))
        shop.set(tuning=None, repeats=1)
        assert certify(shop).status == "rejected"
        axcal.tune(shop, apply=True)
        for fresh in (False, True, True, True):
            assert taken(certify(shop, fresh=fresh), "llm").number == 1
            assert axcal.verify(shop.folder, min_level="basic")
        shop.edit("axcal.yaml", "model: judge", "model: newer")
        assert taken(certify(shop), "llm").number == 2
        assert axcal.verify(shop.folder, min_level="basic")


def test_a_renewal_is_no_attempt_and_never_raises_the_level(tmp_path):
    with Slipping() as server:
        shop = project(tmp_path, shops(80), judges={"j": server.settings})
        for server.slips in ((1,), (), (3,)):
            result = certify(shop, fresh=True)
            assert (result.level, taken(result, "j").number) == ("standard", 1)
            assert axcal.verify(shop.folder, min_level="basic")


def test_a_later_run_that_is_clearly_worse_withdraws_the_certificate(tmp_path):
    with Slipping() as server:
        shop = project(tmp_path, shops(80), judges={"j": server.settings})
        assert certify(shop).level == "strict"
        held = (tmp_path / "certificates" / "j.json").read_text()
        server.slips = range(1, 20, 2)
        result = certify(shop, fresh=True)
        assert (result.status, result.judges["j"].withdrawn) == ("inconclusive", True)
        shop.write("certificates/j.json", held)
        (tmp_path / "labelled.jsonl").unlink()
        assert "fell from 1.00 to 0.75" in axcal.verify(shop.folder).problems[0]
        with pytest.raises(axcal.NotCertifiedError):
            axcal.grade(shops(4, 500), shop.folder)


def test_rewording_one_criterion_is_no_attempt_for_another(tmp_path):
    shop = project(tmp_path, shops(80, criteria=["grounded", "polite"]), rubric=TWO)
    certify(shop)
    shop.edit("rubric.yaml", "is polite", "is courteous")
    result = certify(shop)
    assert [taken(result, criterion=id).number for id in ("grounded", "polite")] == [1, 2]
    assert axcal.verify(shop.folder, min_level="basic")


def test_a_rejected_judge_has_no_level_and_is_told_of_one_that_it_would_earn(tmp_path):
    shop = project(tmp_path, shops(200), missing(range(1, 40, 2)), policy={"level": "strict"})
    shop.set(stop_early=False)
    result = certify(shop)
    own = result.judges["mine"].criteria["grounded"]
    assert (result.status, result.level, own.level, own.next_level) == ("rejected", *[None] * 3)
    assert ("fit for" in said(result), "level: basic" in own.next_steps[-1]) == (False, True)
    shop.set(policy={"level": "basic"})
    result = certify(shop)
    assert (result.status, taken(result).number) == ("certified", 1)
    assert "weaker" not in said(result) + said(axcal.verify(shop.folder))


@pytest.mark.slow
def test_a_fresh_run_of_one_member_leaves_a_panels_others_alone(tmp_path):
    with Hosted() as server:
        judges = {"a": server.settings, "b": server.settings | {"model": "other"}}
        shop = project(tmp_path, shops(60), judges=judges)
        shop.set(judges=judges | {"both": {"kind": "panel", "members": ["a", "b"]}})
        certify(shop)
        certify(shop, judge="a", fresh=True)
        server.requests.clear()
        assert (certify(shop).status, server.requests) == ("certified", [])


def test_a_full_disk_leaves_the_ledger_whole_and_names_the_cause(tmp_path, monkeypatch, cli):
    shop = project(tmp_path)
    certify(shop)
    ledger, write = tmp_path / "certificates" / "ledger.jsonl", os.write
    before = ledger.read_bytes()

    def fill_up(descriptor, data):
        if os.fstat(descriptor).st_size > len(before):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write(descriptor, data[:50])

    shop.judge("mine", f"# Edited.\n{NEVER}")
    with monkeypatch.context() as patch:
        patch.setattr("axcal.certificates.ledger.os.write", fill_up)
        result = cli("certify", shop)
    assert (result.exit_code, ledger.read_bytes()) == (2, before)
    assert re.search(r"ledger.jsonl.*No space left", " ".join(result.stderr.split()))
    ledger.write_bytes(before + b'{"format":3,"event":"us')
    assert certify(shop).status == "certified"
    assert axcal.verify(shop.folder)


def test_the_old_certificate_stands_until_the_new_one_is_in_place(tmp_path, monkeypatch):
    shop = project(tmp_path)
    certify(shop)
    before, replace = shop.certificate(), os.replace

    def fail_on_the_certificate(source, target):
        if os.path.basename(target) == "mine.json":  # noqa: PTH119
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        replace(source, target)

    monkeypatch.setattr("os.replace", fail_on_the_certificate)
    with pytest.raises(axcal.InputError, match=r"mine\.json.*No space left"):
        certify(shop, fresh=True)
    assert shop.certificate() == before
    assert axcal.verify(shop.folder)
