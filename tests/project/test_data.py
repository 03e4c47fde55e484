import pytest
from support.projects import RIGHT, Shop, check, rows

import axcal
from axcal.project.data import load_data
from axcal.project.loading import load_project


def unlabelled(count):
    return [{k: v for k, v in row.items() if k != "labels"} for row in rows(count, 0)]


def data_of(tmp_path, labels, items=None, header="id,criterion,rater,label"):
    shop = Shop(tmp_path, items or unlabelled(3), labels="labels.csv")
    shop.write("labels.csv", "\n".join([header, *labels]))
    return load_data(load_project(shop))


def test_the_majority_labels_an_item_and_a_tie_is_listed(tmp_path):
    votes = ["i0,grounded,a,pass", "i0,grounded,b,fail", "i0,grounded,c,fail"]
    data = data_of(tmp_path, [*votes, "i1,grounded,a,pass", "i1,grounded,b,fail"])
    assert [(i.id, i.labels) for i in data.certification.labelled] == [("i0", {"grounded": "fail"})]
    assert "Raters tie on 1 label, left out: i1 (grounded)." in data.notes


def test_unmatched_ids_are_listed_for_both_sides(tmp_path):
    items = [row | {"id": id} for row, id in zip(unlabelled(2), ("7", "8"), strict=True)]
    data = data_of(tmp_path, ["007,grounded,a,pass", "8,grounded,a,pass"], items)
    assert {"Labels with no item (1): 007.", "Items with no label (1): 7."} <= set(data.notes)
    with pytest.raises(axcal.InputError, match=r"no id in the labels.*007.*7, 8"):
        data_of(tmp_path, ["007,grounded,a,pass"], items)


def test_a_models_label_does_not_outvote_a_persons(tmp_path):
    votes = ["i0,grounded,a,fail,human", "i0,grounded,m,pass,model", "i0,grounded,n,pass,model"]
    [item] = data_of(
        tmp_path, votes, header="id,criterion,rater,label,origin"
    ).certification.labelled
    assert (item.labels, item.origin) == ({"grounded": "fail"}, "human")


def test_labels_picked_by_a_judge_only_tune(tmp_path):
    votes = ["i0,grounded,a,fail,true", "i1,grounded,a,pass,false"]
    data = data_of(tmp_path, votes, header="id,criterion,rater,label,tuning_only")
    assert [[i.id for i in s.labelled] for s in (data.tuning, data.certification)] == [
        ["i0"],
        ["i1"],
    ]


def test_a_change_of_wording_since_labelling_is_reported(tmp_path):
    data = data_of(tmp_path, ["i0,grounded,a,fail,abc"], header="id,criterion,rater,label,wording")
    assert any("wording of grounded has changed" in note for note in data.notes)


def test_the_tuning_split_keeps_groups_whole_whatever_the_seed(tmp_path):
    items = [row | {"group": f"g{n % 50}"} for n, row in enumerate(rows(100, 100))]
    splits = []
    for seed in (0, 1):
        data = load_data(load_project(Shop(tmp_path, items, tuning=0.3, seed=seed)))
        tuning, rest = ({i.group for i in s.items} for s in (data.tuning, data.certification))
        assert (tuning & rest, len(tuning | rest)) == (set(), 50)
        splits.append(tuning)
    assert splits[0] == splits[1]
    assert 8 <= len(splits[0]) <= 22


def test_items_in_the_tuning_file_never_certify(tmp_path):
    shop = Shop(tmp_path, tuning="tuning.jsonl")
    shop.items("tuning.jsonl", [row | {"id": f"t{n}"} for n, row in enumerate(rows(10, 0))])
    result = axcal.certify(shop)
    assert check(result, "tnr")["n"] == 30
    assert "Left out 10 groups that the tuning data also holds." in result.to_dict()["notes"]


@pytest.mark.slow
@pytest.mark.parametrize("config", [{"tuning": 0.3}, {}])
def test_what_calibrate_shows_is_no_evidence_for_an_edited_judge(tmp_path, config):
    shop = Shop(tmp_path, body='return "pass"', degradations="auto", **config)
    result = axcal.calibrate(shop)
    assert not list(tmp_path.glob("certificates/*.json"))
    assert len(result.to_frame()) == len(result.to_dict()["judges"]["mine"]["disagreements"]) > 0
    shown = set(result.items[result.items.role == "human"].id)
    shop.judge("mine", RIGHT)
    assert check(axcal.certify(shop), "accuracy")["n"] == 80 - len(shown) < 70


def test_calibrate_shows_the_judges_reasons(tmp_path, cli):
    body = 'import axcal\nreturn axcal.Verdict("pass", reason="Looks fine")'
    result = cli("calibrate", Shop(tmp_path, body=body, tuning=0.5))
    assert (result.exit_code, "Looks fine" in result.stdout) == (0, True)


def test_items_that_were_set_apart_stay_open_without_the_key(tmp_path):
    shop = Shop(tmp_path, rows(70, 70), tuning=0.5)
    shown = set(axcal.calibrate(shop).items.id)
    shop.set(tuning=None)
    assert set(axcal.certify(shop).items.id) == shown


def test_the_certificate_has_its_attempt_and_risk(tmp_path, cli):
    shop = Shop(tmp_path, rows(10, 10))
    axcal.certify(shop)
    axcal.certify(shop)
    shop.items("labelled.jsonl", rows(10, 10) + rows(40, 40, start=20))
    assert "Attempt 2 on these labels" in cli("certify", shop).stdout
    record = shop.certificate()["criteria"]["grounded"]
    assert (record["attempt"], record["risk"]) == (2, 0.0125)
    shop.items("labelled.jsonl", rows(40, 40, start=200))
    axcal.certify(shop)
    assert shop.certificate()["attempts"]["made"] == 1


def test_raters_who_agree_too_little_are_reported(tmp_path):
    shop = Shop(tmp_path, unlabelled(90), labels="labels.csv")
    words = ("pass", "fail")
    votes = [f"i{n},{words[n % 2]},{words[n // 2 % 2]},{words[n // 4 % 2]}" for n in range(90)]
    long = [
        f"{v.split(',')[0]},grounded,r{k},{x}"
        for v in votes
        for k, x in enumerate(v.split(",")[1:])
    ]
    shop.write("labels.csv", "\n".join(["id,criterion,rater,label", *long]))
    humans = axcal.certify(shop).to_dict()["criteria"]["grounded"]["humans"]
    assert abs(humans["alpha"]["value"]) < 0.1
    assert humans["warning"]


def test_labels_kept_apart_also_say_which_good_items_are_not(tmp_path):
    shop = Shop(tmp_path, unlabelled(2), labels="labels.csv")
    shop.set(good="labelled.jsonl", labelled=None)
    shop.write("labels.csv", "id,label\ni0,fail\n")
    data = load_data(load_project(shop))
    assert [item.labels["grounded"] for item in data.certification.good] == ["fail", "pass"]
    assert any("under `labelled`" in note for note in data.notes)


def test_many_ties_cannot_hide_a_judges_mistakes(tmp_path):
    items = rows(60, 60)
    shop = Shop(tmp_path, items, labels="labels.csv")

    def correct(every):
        flip = {"pass": "fail", "fail": "pass"}
        lines = [f"{row['id']},{flip[row['labels']['grounded']]}" for row in items[::every]]
        shop.write("labels.csv", "\n".join(["id,label", *lines]))
        return axcal.certify(shop)

    assert "Raters tie on 40 responses" in repr(many := correct(3))
    assert (many.status, correct(10).status) == ("inconclusive", "certified")


def test_a_configured_judge_is_never_taken_for_a_rater(tmp_path):
    with pytest.raises(axcal.InputError, match="'mine' sounds like a model"):
        data_of(tmp_path, ["i0,grounded,mine,pass"])
    wide = data_of(tmp_path, ["i0,pass,fail"], header="id,first,mine")
    assert [(label.rater, label.label) for label in wide.labels] == [("first", "pass")]


def test_labels_do_not_reach_a_tuning_item_that_shares_an_id(tmp_path):
    shop = Shop(tmp_path, unlabelled(1), labels="labels.csv", tuning="tuning.jsonl")
    shop.write("labels.csv", "id,label\ni0,fail")
    twin = rows(1, 0, start=9)[0] | {"id": "i0"}
    shop.items("tuning.jsonl", [twin])
    data = load_data(load_project(shop))
    assert [s.labelled[0].labels["grounded"] for s in (data.certification, data.tuning)] == [
        "fail",
        "pass",
    ]
    shop.items("tuning.jsonl", [twin | {"labels": {}}])
    with pytest.raises(axcal.InputError, match="distinct ids"):
        load_data(load_project(shop))


@pytest.mark.parametrize(
    ("labelled", "mend"), [("labelled.jsonl", "remove `good`"), (None, "under `labelled`")]
)
def test_a_file_that_people_often_fail_is_not_taken_as_good(tmp_path, labelled, mend):
    shop = Shop(tmp_path, unlabelled(5), good="labelled.jsonl", labelled=labelled, labels="l.csv")
    shop.write("l.csv", "id,label\ni0,fail\ni1,pass")
    with pytest.raises(axcal.InputError, match=f"1 of the 2 with labels fail; .*{mend}"):
        axcal.certify(shop)


def test_only_the_groups_that_were_measured_are_counted(tmp_path):
    shop = Shop(tmp_path, [*rows(5, 5, start=100), *unlabelled(7)])
    assert "in 10 groups (same context)" in repr(axcal.certify(shop))


@pytest.mark.parametrize("name", ["recorded.jsonl", "mine.py", "rubric.yaml", "axcal.yaml"])
def test_no_output_replaces_a_file_that_the_config_names(tmp_path, cli, name):
    shop = Shop(tmp_path)
    shop.items("recorded.jsonl", [{"id": "i0", "verdict": "pass"}])
    shop.set(
        judges=shop.config["judges"] | {"old": {"kind": "recorded", "table": "recorded.jsonl"}}
    )
    before = (tmp_path / name).read_bytes()
    result = cli("verify", shop, "--markdown", tmp_path / name)
    assert (result.exit_code, (tmp_path / name).read_bytes()) == (2, before)
    assert "also an input" in result.stderr


@pytest.mark.parametrize("name", ["labelled.jsonl", "axcal.yaml"])
def test_inputs_are_spared_even_when_the_config_does_not_load(tmp_path, cli, monkeypatch, name):
    Shop(tmp_path).set(repeat=1)
    monkeypatch.chdir(tmp_path)
    before = (tmp_path / name).read_bytes()
    for command in (["verify", "--junit", name], ["schema", "config", "-o", name]):
        assert (cli(*command).exit_code, (tmp_path / name).read_bytes()) == (2, before)
