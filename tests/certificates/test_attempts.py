"""What counts as another attempt, and what `verify` says of the runs around a certificate."""

import pytest
from support.gate import NEVER, project, shops
from support.projects import RUBRIC

import axcal

MISSES = NEVER.replace("else", "and int(item.response.split()[1]) not in {} else")


def certify(shop, *arguments, **options):
    return axcal.certify(shop.folder.joinpath(*arguments), quiet=True, **options)


def made(shop, **options):
    return certify(shop, **options).judges["mine"].attempts.made


def test_a_clearly_worse_run_on_more_data_withdraws_the_certificate(tmp_path):
    shop = project(tmp_path, shops(60), MISSES.format("range(61, 105)"))
    assert certify(shop).status == "certified"
    shop.items("more.jsonl", shops(200))
    shop.set(labelled="more.jsonl")
    assert certify(shop).status == "inconclusive"
    shop.set(labelled="labelled.jsonl")
    assert "fell from 1.00 to 0.78" in axcal.verify(shop.folder).problems[0]


@pytest.mark.slow
@pytest.mark.parametrize("reword", [False, True])
def test_a_renamed_criterion_keeps_its_attempts(tmp_path, reword):
    shop = project(tmp_path)
    for edit in range(3):
        shop.judge("mine", f"# {edit}\n{NEVER}")
        assert made(shop) == edit + 1
    shop.edit("rubric.yaml", "id: grounded", "id: faithful")
    if reword:
        shop.edit("rubric.yaml", "Every claim", "Each claim")
    shop.items("labelled.jsonl", shops(criteria=["faithful"]))
    assert made(shop) == 3 + reword


def test_another_criterion_with_other_labels_starts_its_own_count(tmp_path):
    shop = project(tmp_path)
    certify(shop)
    shop.edit("rubric.yaml", "id: grounded", "id: polite")
    shop.items("labelled.jsonl", shops(criteria=["polite"], every=2))
    rows = [
        row | {"labels": {"polite": "fail" if n < 50 else "pass"}} for n, row in enumerate(shops())
    ]
    shop.items("labelled.jsonl", rows)
    assert made(shop) == 1


@pytest.mark.parametrize("apart", [False, True])
def test_a_row_with_no_label_changes_nothing(tmp_path, apart):
    rows = shops()
    shop = project(tmp_path, rows)
    if apart:
        labels = [
            {"id": r["id"], "criterion": "grounded", "label": r.pop("labels")["grounded"]}
            for r in rows
        ]
        shop.items("labels.jsonl", labels)
        shop.items("labelled.jsonl", rows)
        shop.set(labels="labels.jsonl")
    certify(shop)
    shop.items(
        "labelled.jsonl", [*rows, {"id": "new", "context": "It is new.", "response": "New."}]
    )
    assert axcal.verify(shop.folder)
    assert made(shop) == 1
    shop.items("labelled.jsonl", [rows[0] | {"response": "Edited."}, *rows[1:]])
    assert not axcal.verify(shop.folder)


@pytest.mark.slow
@pytest.mark.parametrize("order", [("axcal.yaml", "other.yaml"), ("other.yaml", "axcal.yaml")])
def test_two_configs_in_a_folder_keep_their_certificates(tmp_path, order):
    shop = project(tmp_path)
    shop.write("second.yaml", RUBRIC.replace("Every claim", "No claim but one"))
    shop.write(
        "other.yaml", (tmp_path / "axcal.yaml").read_text().replace("rubric.yaml", "second.yaml")
    )
    for name in (*order, *order):
        assert certify(shop, name).status == "certified"
    assert all(axcal.verify(tmp_path / name) for name in order)
    assert len(list((tmp_path / "certificates").glob("*.json"))) == 2


@pytest.fixture
def anytime(tmp_path):
    shop = project(tmp_path, shops(20), policy={"looks": "any"})
    assert certify(shop).status == "inconclusive"
    return shop


@pytest.mark.slow
def test_more_labels_are_no_new_attempt_under_any(anytime):
    for count in (40, 60, 200):
        anytime.items("labelled.jsonl", shops(count)[::-1])
        result = certify(anytime)
    judge = result.judges["mine"]
    assert (result.status, judge.attempts.made, judge.attempts.confidence) == ("certified", 1, 0.95)
    assert len(anytime.seen()) == 200
    assert axcal.verify(anytime.folder, min_level="standard")


@pytest.mark.slow
@pytest.mark.parametrize("change", ["label", "removed", "judge", "fixed"])
def test_anything_but_more_labels_is_an_attempt_under_any(anytime, change):
    rows = shops(40)
    if change == "label":
        rows[0]["labels"]["grounded"] = "fail"
    elif change == "judge":
        anytime.judge("mine", f"# edited\n{NEVER}")
    elif change == "fixed":
        anytime.set(policy={})
    anytime.items("labelled.jsonl", rows[change == "removed" :])
    assert made(anytime) == 2
    if change != "fixed":
        anytime.items("labelled.jsonl", rows[change == "removed" :] + shops(20, 40))
        assert made(anytime) == 2


@pytest.mark.parametrize(
    ("response", "status"), [("Shut for good.", "rejected"), ("It never opens.", "inconclusive")]
)
def test_labels_in_groups_that_have_counted_are_evidence(anytime, response, status):
    late = [
        row | {"id": f"late{n}", "response": response, "labels": {"grounded": "fail"}}
        for n, row in enumerate(shops(20))
    ]
    anytime.items("labelled.jsonl", shops(20) + late)
    result = certify(anytime, unseal=True)
    assert (result.status, len(result.items)) == (status, 40)


@pytest.mark.parametrize("change", [{"query": "When?"}, {"reference": "At nine."}])
def test_showing_the_judge_another_column_keeps_the_count(tmp_path, change):
    shop = project(tmp_path)
    certify(shop)
    shop.items("labelled.jsonl", [row | change for row in shops()])
    assert made(shop) == 2


def test_a_rejection_on_the_same_verdicts_withdraws_a_certificate_that_is_put_back(tmp_path):
    shop = project(tmp_path, shops(200), MISSES.format("range(40)"), policy={"level": "basic"})
    assert certify(shop).status == "certified"
    held = (tmp_path / "certificates" / "mine.json").read_text()
    shop.set(policy={"level": "strict"})
    assert certify(shop).status == "rejected"
    shop.set(policy={"level": "basic"})
    shop.write("certificates/mine.json", held)
    assert "when it was rejected" in axcal.verify(shop.folder).problems[0]


def test_a_stricter_config_does_not_withdraw_anothers_certificate(tmp_path):
    shop = project(tmp_path, shops(400), MISSES.format("range(60)"), policy={"level": "basic"})
    assert certify(shop).status == "certified"
    shop.write("other.yaml", (tmp_path / "axcal.yaml").read_text().replace("basic", "strict"))
    assert certify(shop, "other.yaml").status == "rejected"
    assert axcal.verify(shop.folder)


def test_the_repeated_sample_only_grows_under_any(tmp_path):
    shop = project(tmp_path, shops(40), policy={"looks": "any", "repeat_items": 30}, repeats=2)
    certify(shop)
    shop.items("labelled.jsonl", shops(100))
    assert certify(shop).judges["mine"].spend.calls == 60
